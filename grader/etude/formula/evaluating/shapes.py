"""Shapes, worked out with symbolic sizes: a product must fit whatever n and d are."""

from msgspec.structs import replace

from ..domains import CALLED, Scope
from ..errors import ShapeError, UnknownSize
from ..sizes import FROM_ZERO, Size, is_endless, is_range, same_length, size_product, size_sum
from ..tree import COMPARISONS, MINUS_ONE, REDUCTIONS, Node, call, ends, size_node, symbol
from ..vocabulary import ELEMENTWISE, RAISED_DOT

Shape = tuple[Size, Size]
SCALAR: Shape = (1, 1)
ANY = "?"  # The size of `I` or of a vector of ones, until it meets another array.
_UNSIZED: dict[str, Shape] = {"eye": (ANY, ANY), "ones": (ANY, 1)}

ENTRY_BY_ENTRY = ELEMENTWISE | COMPARISONS | {"logbase", "root", "max", "min", "hadamard", "apply"}
ENTRY_BY_ENTRY |= {"and", "or", "beta", "binomial"}


def describe_shape(shape: Shape) -> str:
    if shape == SCALAR:
        return "a scalar"
    kind = "a column" if shape[1] == 1 else "a row" if shape[0] == 1 else "a matrix"
    if ANY in shape:
        return "a square matrix" if shape == (ANY, ANY) else kind
    if any(map(is_endless, shape)):
        return f"{kind} with no end"
    sizes = (str(size_sum([size])) for size in shape if size != 1)
    lengths = (f"{size.removeprefix(FROM_ZERO)}{'+1' * is_range(size)}" for size in sizes)
    return f"{kind} of {' by '.join(lengths).replace('+', ' + ')}{' entries' * (1 in shape)}"


def is_square(shape: Shape) -> bool:
    return shape[0] == shape[1] != 1


def fit(node: Node, scope: Scope) -> tuple[Node, Shape]:
    """A tree's shape, and the tree with all that depends on shapes settled.

    That is the size of `I`, whether a dot is an inner product, what bars mean, and so on.
    """
    if not node.args:
        return fit_one(node, [], scope)
    args, shapes = [], []
    for arg in node.args:
        fitted, shape = fit(arg, scope)
        args.append(fitted)
        shapes.append(shape)
    return fit_one(node.with_args(*args), shapes, scope)


def fit_one(node: Node, shapes: list[Shape], scope: Scope) -> tuple[Node, Shape]:
    """As `fit`, for one operation whose arguments have these shapes."""
    if node.op == "symbol":
        if scope.kind(node.name) in (*CALLED, "sets"):
            raise ShapeError(f"`{node.name}` is no number, vector or matrix.")
        return node, declared_shape(scope[node.name].sizes) if node.name in scope else SCALAR
    if not shapes:
        return node, _UNSIZED.get(node.op, SCALAR)
    first = shapes[0]
    match node.op:
        case "add":
            return _alike(node, shapes, "added to")
        case "mul" | "dot":
            return _product(node, shapes, scope)
        case "div" if 1 not in shapes[1] and first not in (SCALAR, shapes[1]):
            raise ShapeError("nothing can be divided by a matrix; multiply by its inverse.")
        case "div":
            return _alike(node, shapes, "divided by")
        case "pow" | "inv" | "hadamard power":
            return _power(node, *shapes)
        case "neg" | "pinned" | "matrix power" | "E" | "given" | "integral":
            return node, first
        case op if op == "run" or op.endswith(" over values"):
            if shapes[1:] != [SCALAR, SCALAR]:
                raise ShapeError("a subscript must be a whole number.")
            return node, first
        case "call":
            return node, _called(node, shapes, scope)
        case "outcome":
            sizes = scope[node.name].sizes[scope.kind(node.name) == "sample" :]
            is_entry = len(shapes) > 1 + bool(node.value)
            if shapes != [
                SCALAR if is_entry else declared_shape(sizes),
                *[SCALAR] * len(shapes[1:]),
            ]:
                raise ShapeError(f"`{node.name}` cannot be {describe_shape(first)}.")
            return node, SCALAR
        case "transpose" | "pinv":
            return node, (first[1], first[0])
        case "softmax":
            return replace(node, value="rows" if first[1] != 1 else None), first
        case "where":
            node, shape = _alike(node, shapes, "combined with")
            return _with_shape(node, shape), shape
        case op if op in ENTRY_BY_ENTRY:
            return _alike(node, shapes, "combined with")
        case op if op in REDUCTIONS and shapes[1:] == [SCALAR, SCALAR]:
            if op in ("sum", "mean") or first[1] == 1:
                return _with_shape(node, first), first
        case "row" | "table":
            return _joined(node, shapes)
        case "kron":
            if ANY in (*first, *shapes[1]):
                return fit(sized(node, _only_size(scope)), scope)
            return node, (
                size_product(first[0], shapes[1][0]),
                size_product(first[1], shapes[1][1]),
            )
        case "bars":
            node = call("abs" if first == SCALAR else "norm" if 1 in first else "det", *node.args)
        case "diag" | "diagonal" if is_square(first):
            return call("diagonal", *node.args), (first[0], 1)
        case "derivative" if scope.kind(node.name) in (*CALLED, "random"):
            raise ShapeError(f"there is no derivative by `{node.name}`.")
        case "derivative" if node.name in scope and scope[node.name].source:
            raise ShapeError(f"take the derivative by `{scope[node.name].source}`.")
        case "derivative":
            node, shape = _derivative(node, first, fit(symbol(node.name), scope)[1])
            body = node.args[0]
            is_direct = body.op == "call" and body.args == (symbol(node.name),)
            if is_direct and (shape == SCALAR or scope[body.name].signature[0].sizes):
                return replace(body, value=(body.value or 0) + 1), shape
            return node, shape
    if ANY in first and node.op != "diag":
        return fit(sized(node, _only_size(scope)), scope)
    if node.op == "entry":
        return _entry(node, shapes, scope)
    return node, _other(node, shapes)


def declared_shape(sizes: tuple[Size, ...]) -> Shape:
    if len(sizes) == 3:  # The matrices of a sample lie one below another.
        return size_product(*sizes[:2]), sizes[2]
    return sizes[0] if sizes else 1, sizes[1] if sizes[1:] else 1


def sized(node: Node, size: Size) -> Node:
    """The tree with this size given to each `I` and vector of ones that has none."""
    if node.op in ("eye", "ones") and not node.args:
        return call(node.op, size_node(size))
    return node.map(lambda arg: sized(arg, size))


def sized_like(node: Node, shape: Shape, model: Shape) -> tuple[Node, Shape]:
    """A tree and its shape, with any size that is still open taken from another shape."""
    for own, size in zip(shape, model, strict=True):
        if own == ANY and size not in (ANY, 1):
            rows, columns = (size if each == ANY else each for each in shape)
            return sized(node, size), (rows, columns)
    return node, shape


def _only_size(scope: Scope) -> Size:
    sizes = {size for domain in scope.values() for size in domain.sizes}
    if len(sizes) != 1:
        raise UnknownSize("give the size of the identity or the ones, as in eye(n) or ones(n).")
    return sizes.pop()


def _with_shape(node: Node, shape: Shape) -> Node:
    """A sum of no terms, or a scalar among cases, must still have the shape of the rest."""
    return node if shape == SCALAR or ANY in shape else replace(node, value=shape)


def _alike(node: Node, shapes: list[Shape], verb: str) -> tuple[Node, Shape]:
    """Operands of one shape. A scalar goes with each entry of an array, as in NumPy."""
    arrays = [shape for shape in shapes if shape != SCALAR]
    if not arrays:
        return node, SCALAR
    result = min(arrays, key=lambda shape: shape.count(ANY))
    args = []
    for arg, own in zip(node.args, shapes, strict=True):
        fitted, shape = sized_like(arg, own, result)
        if shape not in (result, SCALAR):
            raise ShapeError(f"{describe_shape(own)} cannot be {verb} {describe_shape(result)}.")
        args.append(fitted)
    return node.with_args(*args), result


def _product(node: Node, shapes: list[Shape], scope: Scope) -> tuple[Node, Shape]:
    (one, other), (left, right) = node.args, shapes
    if SCALAR in shapes:
        return call("mul", one, other), right if left == SCALAR else left
    if node.op == "dot" and left[1] == right[1] == 1:
        one, left = call("transpose", one), (1, left[0])
    elif node.op == "dot" and node.name != RAISED_DOT and left[1] == 1 and right[0] != 1:
        # NumPy's `v @ A` is a flat vector, and so a column here.
        one, other, left, right = call("transpose", other), one, (right[1], right[0]), left
    if left[1] == right[0] == ANY and ANY not in (left[0], right[1]):
        return fit(sized(call("mul", one, other), _only_size(scope)), scope)
    one, left = sized_like(one, left, (ANY, right[0]))
    other, right = sized_like(other, right, (left[1], ANY))
    if not same_length(left[1], right[0]):
        raise ShapeError("{} cannot multiply {}.".format(*map(describe_shape, shapes)))
    return call("mul", one, other), (left[0], right[1])


def _joined(node: Node, shapes: list[Shape]) -> tuple[Node, Shape]:
    """Entries or blocks side by side in a row, or the rows of a table one below another."""
    is_row = node.op == "row"
    if any(ANY in shape for shape in shapes):
        raise UnknownSize("give the size of the identity or the ones, as in eye(n) or ones(n).")
    shared = shapes[0][not is_row]
    if misfit := next((shape for shape in shapes if shape[not is_row] != shared), None):
        place = " cannot stand beside " if is_row else " cannot stand below "
        raise ShapeError(place.join(map(describe_shape, (misfit, shapes[0]))) + ".")
    lengths = [shape[is_row] for shape in shapes]
    total = size_sum(lengths)
    node = node if set(lengths) == {1} else replace(node, value="blocks")
    return node, (shared, total) if is_row else (total, shared)


def _power(node: Node, base: Shape, exponent: Shape = SCALAR) -> tuple[Node, Shape]:
    if node.op == "pow" and node.args[0].op == "e":
        return call("exp", node.args[1]), exponent
    power = MINUS_ONE if node.op == "inv" else node.args[1]
    if is_square(base) and exponent == SCALAR:
        op = node.op if node.op == "hadamard power" else "matrix power"
        return call(op, node.args[0], power), base
    if power == MINUS_ONE and base != SCALAR:
        if node.op != "hadamard power":
            raise ShapeError(f"{describe_shape(base)} has no inverse.")
        return node, base
    return _alike(call("pow", node.args[0], power), [base, exponent], "raised to")


def _called(node: Node, shapes: list[Shape], scope: Scope) -> Shape:
    """A function from numbers to numbers acts on each entry of an array."""
    *wanted, result = (declared_shape(part.sizes) for part in scope[node.name].signature)
    if scope[node.name].takes_any_number:
        wanted *= len(shapes)
    elif wanted == [SCALAR] == [result]:
        return shapes[0]
    if shapes != wanted:
        raise ShapeError(f"`{node.name}` takes {' and '.join(map(describe_shape, wanted))}.")
    for _ in range(node.value or 0):
        result = _derivative(node, result, wanted[0])[1]
    return result


def _derivative(node: Node, body: Shape, variable: Shape) -> tuple[Node, Shape]:
    if SCALAR in (body, variable):
        return node, variable if body == SCALAR else body
    if body[1] != 1 or variable[1] != 1:
        raise ShapeError("only a scalar has a gradient, and only a column a Jacobian.")
    return replace(node, value="jacobian"), (body[0], variable[0])


def _entry(node: Node, shapes: list[Shape], scope: Scope) -> tuple[Node, Shape]:
    """One subscript picks a row of a matrix, as a column, or a member of a sample."""
    (array, *positions), shape = node.args, shapes[0]
    if any(each != SCALAR for each in shapes[1:]):
        raise ShapeError("a subscript must be a whole number.")
    sizes = scope[array.name].sizes if array.op == "symbol" and array.name in scope else ()
    if len(sizes) == 3 and len(positions) > 1:
        return fit(call("entry", call("entry", array, positions[0]), *positions[1:]), scope)
    if len(positions) > 2:
        raise ShapeError("an entry has at most two subscripts.")
    axes = sizes or [size for size in shape if size != 1]
    for at, (position, size) in enumerate(zip(positions, axes, strict=False), 1):
        if is_range(size) and position.op != "numbered from":
            shifted = Node("numbered from", (position, ends(size)[0]), value=size)
            node = node.with_args(*node.args[:at], shifted, *node.args[at + 1 :])
    if len(sizes) == 3:
        return replace(node, value="block"), (sizes[1], sizes[2])
    if len(positions) == 1 and 1 not in shape:
        return replace(node, value="row"), (shape[1], 1)
    return node, SCALAR


def _other(node: Node, shapes: list[Shape]) -> Shape:
    op, first, last = node.op, shapes[0], shapes[-1]
    if op in ("norm", "norm1") or op.endswith(" of entries"):
        return SCALAR
    if (op in ("trace", "det") and first[0] == first[1]) or (op == "kernel" and first == last):
        return SCALAR
    if op in ("Var", "Cov") and first[1] == last[1] == 1:
        return first[0], last[0]
    if op == "sorted" and first[1] == 1:
        return first
    if op == "diag" and 1 in first:
        return (first[0], first[0]) if first[1] == 1 else (first[1], first[1])
    if op == "vec":
        return size_product(*first), 1
    if misfit := next((shape for shape in shapes if shape != SCALAR), None):
        raise ShapeError(f"{describe_shape(misfit)} cannot stand in `{op}`.")
    if op in ("eye", "ones"):
        sizes = [*map(_size, node.args), 1]
        return sizes[0], sizes[0] if op == "eye" else sizes[1]
    return (len(shapes), 1) if op == "list" else SCALAR


def _size(node: Node) -> Size:
    if node.op == "symbol":
        return node.name
    if node.op in ("add", "mul"):
        sizes = list(map(_size, node.args))
        return size_sum(sizes) if node.op == "add" else size_product(*sizes)
    if node.op != "number" or node.value.denominator != 1 or node.value < 1:
        raise ShapeError("the size of a vector or matrix is a whole number or a symbol.")
    return int(node.value)
