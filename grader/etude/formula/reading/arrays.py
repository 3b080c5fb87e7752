"""What a notation means for the shapes that it is used on, such as `*`, `+ b` or `X^+`.

The parser leaves the spelling of such an operation in its node's `name`. The tree that comes out
has no spellings, and says in full what NumPy or a lecturer leaves to the reader.
"""

from collections.abc import Callable
from itertools import starmap
from typing import NamedTuple

from msgspec.structs import replace

from ..domains import Scope
from ..errors import ShapeError, UnknownSize, Unreadable
from ..evaluating.shapes import ANY, ENTRY_BY_ENTRY, SCALAR, Shape, fit_one, is_square, sized_like
from ..sizes import Size
from ..tree import MINUS_ONE, ONE, TWO, ZERO, Node, call, ends, free_names, size_node, symbol, walk
from ..vocabulary import RAISED_DOT
from .blocks import sized_blocks
from .choices import Choices, Usage
from .dotted_lists import is_listed_with_dots
from .guesses import RAISED_INDEX
from .magnitudes import check_size
from .reductions import fresh_index, is_number, is_position, vector_of

_PRODUCTS = ("mul", "dot", "hadamard")
# What the parser makes for a call to use up, and what is said if none has.
_MISPLACED = {
    "mask": "a mask such as x[y == 1] can stand only in a sum, a mean or the like.",
    "option": "an option such as `axis` cannot stand here.",
    "infinity": "infinity is not a number that a formula can hold.",
    ":": "`:` can stand only for a whole row or column, as in X[i, :].",
    "None": "`None` can stand only for a new axis, as in x[:, None].",
}
_HALF = call("div", ONE, TWO)
# How lecturers leave it to the reader whether a vector is a row or a column. Two vectors side by
# side may be either of their products, and some take every vector for a row.
LOOSE_TRANSPOSES = _INNER, _OUTER, _ROWS = "inner products", "outer products", "row vectors"
ONE_ENTRY = "one entry"  # A formula for entry j, where the whole vector is asked for.


class _Shaped(NamedTuple):
    node: Node
    shape: Shape
    upright: bool = False  # Whether it is a column that NumPy would hold in two dimensions.

    @property
    def is_flat(self) -> bool:
        return self.shape[1] == 1 != self.shape[0] and not self.upright


def resolve_arrays(
    tree: Node, scope: Scope, wanted: Shape | None, styles: set[str], choices: Choices
) -> tuple[Node, Shape | None]:
    """The tree, and its shape if its sizes fit together. `styles` are those of its tokens."""
    resolver = _Resolver(scope, styles, choices)
    result = resolver.resolve(tree)
    if result.is_flat and wanted == (1, result.shape[0]) and resolver.follows_numpy():
        result = resolver.made("transpose", result)  # A flat vector is as much a row as a column.
    is_amiss = resolver.misfits or wanted not in (None, result.shape)
    # For someone whose vectors are rows, `exp(u v^T) w` is a vector too.
    has_transpose = any(node.op == "transpose" for node in walk(tree))
    for habit in LOOSE_TRANSPOSES if is_amiss else [_ROWS] * has_transpose:
        if choices.second(Usage.IMPROPER, habit):
            resolver = _Resolver(scope, styles, choices, habit)
            result = resolver.resolve(tree)
            if 1 in result.shape and result.shape[::-1] == wanted:
                result = resolver.made("transpose", result)
    free = sorted(free_names(tree) - scope.keys())
    rows, columns = wanted or SCALAR
    is_entry = columns == 1 and rows not in (1, ANY) and result.shape == SCALAR and len(free) == 1
    if is_entry and choices.second(Usage.IMPROPER, ONE_ENTRY):
        result = _Shaped(vector_of(result.node, free[0], rows), (rows, 1))
    return result.node, None if resolver.misfits else result.shape


class _Resolver:
    def __init__(self, scope: Scope, styles: set[str], choices: Choices, habit: str = "") -> None:
        self.scope, self.styles, self.choices = scope, styles, choices
        self.habit = habit  # One of `LOOSE_TRANSPOSES`, if this reading allows for it.
        self.misfits = 0

    def follows_numpy(self) -> bool:
        """Someone who has typed `@` knows that `*` is not the matrix product."""
        is_numpy = not self.styles.isdisjoint(("numpy", "matmul"))
        return is_numpy != self.choices.second(Usage.IMPROPER, "numpy")

    def resolve(self, node: Node) -> _Shaped:
        if node.op in _MISPLACED:
            raise Unreadable(_MISPLACED[node.op])
        if node.op in _PRODUCTS:
            return self.products(node)
        if self.habit == _ROWS and node.op in ("symbol", "entry", "call"):
            vector = _Resolver(self.scope, self.styles, self.choices).resolve(node)
            return self.made("transpose", vector) if vector.is_flat else vector
        if node.op == "table":
            return self.table([list(map(self.resolve, row.args)) for row in node.args])
        args = [self.resolve(arg) for arg in node.args]
        if node.op == "list" and any(arg.shape != SCALAR for arg in args):
            return self.joined(args)
        if node.op in ("trace", "det", "diag", "softmax") and args[0].shape == SCALAR:
            self.choices.guess(f"`{node.op}` was taken of one number")
        is_exponential = node.op == "exp" or (node.op == "pow" and node.args[0].op == "e")
        is_of_symbol = (is_exponential or node.op == "log") and node.args[-1].op == "symbol"
        if is_of_symbol and is_square(args[-1].shape):
            self.choices.guess("a function of a square matrix was taken entry by entry")
        if node.op in _RULES:
            return _RULES[node.op](self, node, *args)
        if node.op.endswith(" of entries") and node.value:
            return self.along_axis(node, *args)
        if node.op in ENTRY_BY_ENTRY or node.op in ("add", "div", "where"):
            args = self.broadcast(args)
        return self.made(node, *args)

    def made(self, model: Node | str, *args: _Shaped) -> _Shaped:
        """An operation on resolved arguments. One that does not fit is counted, and kept."""
        node = Node(model) if isinstance(model, str) else model
        node = node.with_args(*(arg.node for arg in args)) if args else node
        try:
            _, shape = fit_one(node, [arg.shape for arg in args], self.scope)
        except UnknownSize as error:
            raise Unreadable(error.cause) from error
        except ShapeError as error:
            if not args:  # A function's name, where a position should be.
                raise Unreadable(error.cause) from error
            self.misfits += 1
            shape = args[0].shape
        return _Shaped(node, shape, shape[1] == 1 and any(arg.upright for arg in args))

    def joined(self, parts: list[_Shaped]) -> _Shaped:
        """`[h, x]` is one long column, as a list of numbers is. Other blocks stand side by side."""
        are_columns = all(part.shape[1] == 1 for part in parts)
        if are_columns and self.choices.second(Usage.IMPROPER, "rows of a list"):  # As in NumPy.
            return self.table([[self.made("transpose", part)] for part in parts])
        if are_columns != self.choices.second(Usage.RARE, "joined"):
            return self.table([[part] for part in parts])
        return self.table([parts])

    def table(self, rows: list[list[_Shaped]]) -> _Shaped:
        parts = [part for row in rows for part in row]
        if any(part.shape != SCALAR for part in parts) and any(p.node == ZERO for p in parts):
            self.choices.guess("the size of a block of zeros is not given")
        blocks = sized_blocks([[(each.node, each.shape) for each in row] for row in rows])
        made = (self.made("row", *starmap(_Shaped, row)) for row in blocks)
        return self.made("table", *made)

    def products(self, node: Node) -> _Shaped:
        """A run of factors. In `g * W^T d`, the entrywise product waits for the matrix product."""
        steps = []
        while node.op in _PRODUCTS:
            steps.append(node)
            node = node.args[0]
        left, waiting = self.resolve(node), None
        for step in reversed(steps):
            right = self.resolve(step.args[1])
            if step.op == "dot" and left.upright and right.is_flat and step.args[1].name == ".T":
                right = self.made("transpose", right)  # NumPy has no product with a flat one.
            if self.habit in (_INNER, _OUTER) and step.op == "mul":
                left, right = self.turned_to_fit(left, right)
            elif self.habit == _INNER and step.name == RAISED_DOT:
                left, right = self.matrix_first(left, right)
            # `a ⊙ |w|` is better read with the bars acting on each entry.
            self.misfits += step.op == "hadamard" and [left.shape, right.shape].count(SCALAR) == 1
            if step.name == "⟨" and 1 not in (*left.shape, *right.shape):
                left = self.made("sum of entries", self.made("hadamard", left, right))
                continue
            is_entrywise = self.is_entrywise(step, left, right)
            is_uneven = is_entrywise and left.shape != right.shape and not self.follows_numpy()
            if is_uneven and step is not steps[0] and not waiting:
                left, waiting = right, left
            elif is_entrywise and (step.op == "hadamard" or not is_uneven):
                left = self.made("hadamard", *self.broadcast([left, right]))
            else:
                kept = step.name if step.name == RAISED_DOT else ""
                left = self.made(Node("dot" if step.op == "dot" else "mul", name=kept), left, right)
        return self.made("hadamard", waiting, left) if waiting else left

    def turned_to_fit(self, left: _Shaped, right: _Shaped) -> tuple[_Shaped, _Shaped]:
        """Two factors, with a vector transposed if only then they can be multiplied."""
        if SCALAR in (left.shape, right.shape) or left.shape[1] == right.shape[0]:
            return left, right
        # A whole product that needs turning has its factors in the wrong order.
        is_one = left.node.op != "mul" or is_number(left.node.args[0], self.scope)
        turns_left = 1 in left.shape and left.shape[0] == right.shape[0]
        turns_right = 1 in right.shape and left.shape[1] == right.shape[1]
        if (
            turns_left
            and (is_one or 1 in right.shape)
            and (self.habit == _INNER or not turns_right)
        ):
            return self.made("transpose", left), right
        return left, self.made("transpose", right) if turns_right else right

    def matrix_first(self, left: _Shaped, right: _Shaped) -> tuple[_Shaped, _Shaped]:
        """`q · K` as the inner products of a vector with the rows of a matrix, or its columns."""
        if not left.is_flat or 1 in right.shape:
            return left, right
        return right if left.shape[0] == right.shape[1] else self.made("transpose", right), left

    def is_entrywise(self, step: Node, left: _Shaped, right: _Shaped) -> bool:
        if SCALAR in (left.shape, right.shape):
            return False
        if step.op == "dot":
            is_pair = step.name == RAISED_DOT and left.shape == right.shape
            return is_pair and self.choices.second(Usage.IMPROPER, "raised dot")
        if step.op == "hadamard" or (step.name == "*" and self.follows_numpy()):
            return True
        inner = left.shape[1], right.shape[0]
        if inner[0] == inner[1] or (ANY in inner and 1 not in inner):
            return False
        if step.name == "*":
            return True
        if left.shape == right.shape and left.is_flat:
            return self.choices.second(Usage.RARE, "vectors side by side")
        return self.choices.second(Usage.IMPROPER, "side by side")

    def broadcast(self, args: list[_Shaped]) -> list[_Shaped]:
        """The operands, with any vector beside a matrix repeated as its rows or its columns."""
        arrays = [arg for arg in args if arg.shape != SCALAR and ANY not in arg.shape]
        if len({(arg.shape, arg.upright) for arg in arrays}) < 2:
            return args
        if self.habit and all(1 in arg.shape for arg in arrays):  # Rows among columns.
            return [self.made("transpose", a) if a.shape[1] != 1 else a for a in args]
        if self.follows_numpy():  # A flat vector lies along the last axis.
            if all(arg.is_flat for arg in arrays):
                return args
            args = [self.as_row(arg) if arg.is_flat else arg for arg in args]
            rows, columns = (next((a.shape[k] for a in args if a.shape[k] != 1), 1) for k in (0, 1))
            return [self.repeated(arg, rows, columns) for arg in args]
        matrix = next((arg.shape for arg in arrays if 1 not in arg.shape), None)
        return (
            [self.repeated(self.turned(arg, matrix), *matrix) for arg in args] if matrix else args
        )

    def turned(self, arg: _Shaped, matrix: Shape) -> _Shaped:
        """A column as a row, if it is to go with each row of a matrix."""
        if not arg.is_flat or arg.shape[0] != matrix[1]:
            return arg
        stays = is_square(matrix) and self.choices.second(Usage.COMMON, "broadcast")
        return arg if stays else self.as_row(arg)

    def as_row(self, arg: _Shaped) -> _Shaped:
        if arg.node.op == "neg":
            return self.made("neg", self.as_row(arg._replace(node=arg.node.args[0])))
        return self.made("transpose", arg)

    def repeated(self, arg: _Shaped, rows: Size, columns: Size) -> _Shaped:
        def ones(size: Size) -> _Shaped:
            return self.resolve(call("ones", size_node(size)))

        if 1 in (rows, columns):
            return arg
        if arg.node.op == "neg":  # A term keeps its minus sign in front.
            return self.made(
                "neg", self.repeated(arg._replace(node=arg.node.args[0]), rows, columns)
            )
        if arg.shape == (1, columns):
            return self.made("mul", ones(rows), arg)
        if arg.shape == (rows, 1):
            return self.made("mul", arg, self.made("transpose", ones(columns)))
        return arg

    def transpose(self, node: Node, arg: _Shaped) -> _Shaped:
        if self.is_matrix_entry(arg):  # Nobody transposes a number, so this is (X^T)_ij.
            matrix, row, column = arg.node.args
            return arg._replace(node=arg.node.with_args(matrix, column, row))
        is_listed = arg.node.op in ("table", "list") or is_listed_with_dots(arg.node)
        if is_listed and arg.is_flat and self.choices.second(Usage.RARE, "joined row"):
            return arg  # As in `[1, x]^T`, where the transpose only says that this is a column.
        is_numpys = node.name == ".T" and 1 in arg.shape and self.follows_numpy()
        if is_numpys and arg.is_flat:
            return arg
        return self.made("transpose", arg)._replace(upright=is_numpys and arg.shape[0] == 1)

    def power(self, node: Node, base: _Shaped, exponent: _Shaped) -> _Shaped:
        if base.shape != SCALAR and node.name == "**" and self.follows_numpy():
            return self.entrywise_power(node, base, exponent)
        if base.shape != SCALAR and not node.name and is_position(exponent.node, self.scope):
            # The parser has done the same for a bare symbol, whose shape it knows.
            is_value = 1 in base.shape and base.node.op != "symbol"
            if is_value and self.choices.second(Usage.RARE, "raised index"):
                return self.made("entry", base, exponent)
            if not is_square(base.shape):
                self.choices.guess(RAISED_INDEX)
        is_squared = base.is_flat and exponent.node == TWO and not node.name
        if is_squared and self.choices.second(Usage.IMPROPER, "squared length"):
            return self.made("pow", self.made("norm", base), exponent)
        if self.is_matrix_entry(base) and not node.name:  # As in A^{-1}_{ij}.
            matrix = self.resolve(base.node.args[0])
            positions = [_Shaped(each, SCALAR) for each in base.node.args[1:]]
            usage = Usage.COMMON if exponent.node == MINUS_ONE else Usage.IMPROPER
            if is_square(matrix.shape) and self.choices.second(usage, "entry of a power"):
                return self.made("entry", self.made("pow", matrix, exponent), *positions)
        return self.made("pow", *self.broadcast([base, exponent]))

    def is_matrix_entry(self, arg: _Shaped) -> bool:
        node = arg.node
        is_pair = node.op == "entry" and len(node.args) == 3 and not node.name
        return (
            is_pair
            and node.args[0].op == "symbol"
            and self.scope.kind(node.args[0].name) == "matrix"
        )

    def entrywise_power(self, _: Node, base: _Shaped, exponent: _Shaped) -> _Shaped:
        is_plain = base.shape == SCALAR or (1 in base.shape and exponent.node.op != "neg")
        return self.made("pow" if is_plain else "hadamard power", *self.broadcast([base, exponent]))

    def root(self, node: Node, arg: _Shaped) -> _Shaped:
        if is_square(arg.shape) and not self.follows_numpy():
            domain = self.scope.get(arg.node.name)
            is_definite = domain is not None and domain.structure == "positive-definite"
            if is_definite != self.choices.second(Usage.RARE, "matrix root"):
                return self.made("pow", arg, self.resolve(_HALF))
        return self.made(node, arg)

    def bars(self, node: Node, arg: _Shaped) -> _Shaped:
        is_sample = arg.node.op == "symbol" and self.scope.kind(arg.node.name) == "sample"
        is_counted = is_sample and not (arg.is_flat or is_square(arg.shape))  # No determinant.
        if is_counted and not self.choices.second(Usage.RARE, "bars"):
            return self.resolve(size_node(self.scope[arg.node.name].sizes[0]))
        if arg.node.op == "symbol" and arg.is_flat:
            # The bars around a list of labels give its length, and those around other data may.
            domain = self.scope[arg.node.name]
            is_length = domain.kind == "sample" and (
                domain.is_ordered or bool(domain.entries.limit)
            )
            if is_length != self.choices.second(Usage.IMPROPER, "length"):
                return self.resolve(size_node(domain.sizes[0]))
        entrywise = arg.shape != SCALAR and self.choices.second(Usage.RARE, "bars")
        made = self.made("abs" if entrywise else node, arg)
        is_determinant = not entrywise and arg.shape != SCALAR and is_square(arg.shape)
        if is_determinant and self.choices.second(Usage.IMPROPER, "size of a determinant"):
            return self.made("abs", made)
        return made

    def norm(self, node: Node, arg: _Shaped, order: _Shaped | None = None) -> _Shaped:
        """The subscript of a norm is an exponent, or the matrix of a quadratic form."""
        if order is None:
            return self.made(node, arg)
        if order.shape != SCALAR:
            check_size(arg.node)  # It is about to stand twice.
            row = self.made("mul", self.made("transpose", arg), order)
            return self.made("sqrt", self.made("mul", row, arg))
        check_size(order.node)
        powers = self.entrywise_power(node, self.made("abs", arg), order)
        return self.made("root", self.made("sum of entries", powers), order)

    def plus(self, node: Node, arg: _Shaped) -> _Shaped:
        """A raised plus is the pseudo-inverse of a matrix, and the positive part of all else."""
        is_part = 1 in arg.shape
        if node.name and is_part != (arg.shape != SCALAR and self.choices.second(Usage.RARE, "+")):
            return self.made("max", self.resolve(ZERO), arg)
        return self.made("pinv", arg)

    def entry(self, node: Node, array: _Shaped, *positions: _Shaped) -> _Shaped:
        """`x_i` is a row of X as a column, but `X_i` may as well stay a row."""
        is_sample = array.node.op == "symbol" and self.scope.kind(array.node.name) == "sample"
        if len(positions) > 1 or 1 in array.shape or is_sample or array.node.op == "transpose":
            return self.made(node, array, *positions)._replace(upright=False)
        if self.choices.second(Usage.RARE, "columns"):
            return self.made("entry", self.made("transpose", array), *positions)
        column = self.made(node, array, *positions)
        if node.name or self.follows_numpy() or not self.choices.second(Usage.COMMON, "rows"):
            return column
        return self.made("transpose", column)

    def along_axis(self, node: Node, arg: _Shaped) -> _Shaped:
        axis, keeps_sizes = node.value
        if arg.is_flat or arg.shape == SCALAR:
            return self.made(node.op, arg)
        rows = self.made("transpose", arg) if axis else arg
        index = fresh_index(arg.node, self.scope)
        row = self.made("entry", rows, _Shaped(symbol(index), SCALAR))
        limits = map(self.resolve, ends(rows.shape[0]))
        result = self.made(Node(node.op.split()[0], name=index), row, *limits)
        if keeps_sizes and not axis:
            return self.made("transpose", result)
        return result._replace(upright=keeps_sizes)

    def ones(self, node: Node, *sizes: _Shaped) -> _Shaped:
        if node.name == "𝟙" and len(sizes) < 2 and self.choices.second(Usage.RARE, "identity"):
            return self.made("eye", *sizes)
        if node.name and self.choices.second(Usage.RARE, "the number 1"):
            return self.resolve(ONE)
        ones = self.made(replace(node, name=""), *sizes)
        return ones._replace(upright="numpy" in self.styles and len(sizes) == 2 and ones.is_flat)

    def normal(self, _: Node, x: _Shaped, mean: _Shaped, variance: _Shaped) -> _Shaped:
        for arg in (x, mean, variance):
            check_size(arg.node)  # Each is about to stand twice.
        gap = self.made("add", x, self.made("neg", mean))
        if gap.shape[1] != 1 or (gap.shape == SCALAR) != (variance.shape == SCALAR):
            raise Unreadable(
                "a normal density needs a variance, or for a vector a covariance matrix."
            )
        spread = sized_like(variance.node, variance.shape, (gap.shape[0], gap.shape[0]))[0]
        scaled = call("mul", call("mul", TWO, Node("pi")), spread)
        if gap.shape == SCALAR:
            square = call("div", call("pow", gap.node, TWO), spread)
        else:
            row = call("mul", call("transpose", gap.node), call("inv", spread))
            square, scaled = call("mul", row, gap.node), call("det", scaled)
            self.misfits += variance.shape not in ((ANY, ANY), (gap.shape[0], gap.shape[0]))
        height = call("exp", call("neg", call("div", square, TWO)))
        return _Shaped(call("div", height, call("sqrt", scaled)), SCALAR)

    def called(self, node: Node, *args: _Shaped) -> _Shaped:
        """What an unknown function would make of other arguments, nobody can say."""
        try:
            fit_one(node, [arg.shape for arg in args], self.scope)
        except ShapeError as error:
            raise Unreadable(error.cause) from error
        return self.made(node, *args)._replace(upright=False)

    def diagonal(self, node: Node, arg: _Shaped) -> _Shaped:
        """`diag(λ)` has one number all along its diagonal."""
        if arg.shape == SCALAR and arg.node.op != "sum":
            return self.made("mul", arg, self.made("eye"))
        return self.made(node, arg)

    def softmax(self, node: Node, arg: _Shaped) -> _Shaped:
        """That of a matrix acts on each row, though some keep their examples in its columns."""
        is_open = 1 not in arg.shape and node.name != "axis"
        if is_open and self.choices.second(Usage.IMPROPER, "softmax of columns"):
            return self.made("transpose", self.made("softmax", self.made("transpose", arg)))
        return self.made("softmax", arg)

    def outer(self, _: Node, left: _Shaped, right: _Shaped) -> _Shaped:
        """Of two columns, `⊗` is mostly the outer product. Otherwise it is Kronecker's."""
        if left.shape[1] != 1 or right.shape[1] != 1 or self.choices.second(Usage.RARE, "⊗"):
            return self.made("kron", left, right)
        return self.made("mul", left, self.made("transpose", right))

    def solved(self, _: Node, matrix: _Shaped, right: _Shaped) -> _Shaped:
        """MATLAB's backslash, which in LaTeX is only a space."""
        if matrix.shape == SCALAR or not is_square(matrix.shape):
            raise Unreadable("a backslash needs a square matrix on its left; write inv or pinv.")
        if not self.choices.second(Usage.IMPROPER, "backslash"):
            matrix = self.made("pow", matrix, self.resolve(MINUS_ONE))
        return self.made("mul", matrix, right)

    def reshaped(self, node: Node, arg: _Shaped) -> _Shaped:
        """A vector as NumPy's "flat" vector, "column" or "row", whichever `node.name` says."""
        if 1 not in arg.shape:
            raise Unreadable("only a vector can be reshaped; use a transpose or a product.")
        if (arg.shape[0] == 1) != (node.name == "row"):
            arg = self.made("transpose", arg)
        return arg._replace(upright=node.name == "column")


_RULES: dict[str, Callable[..., _Shaped]] = {
    "transpose": _Resolver.transpose,
    "pow": _Resolver.power,
    "hadamard power": _Resolver.entrywise_power,
    "sqrt": _Resolver.root,
    "bars": _Resolver.bars,
    "norm": _Resolver.norm,
    "pinv": _Resolver.plus,
    "entry": _Resolver.entry,
    "ones": _Resolver.ones,
    "normal": _Resolver.normal,
    "call": _Resolver.called,
    "outcome": _Resolver.called,
    "diag": _Resolver.diagonal,
    "softmax": _Resolver.softmax,
    "outer": _Resolver.outer,
    "backslash": _Resolver.solved,
    "reshape": _Resolver.reshaped,
}
