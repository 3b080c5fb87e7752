"""From a formula to the NumPy function that works it out, written as a person would."""

import ast
import keyword
import textwrap
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Any

import sympy
from sympy.printing.str import StrPrinter

from etude.derive import numpy_helpers
from etude.derive.code_steps import in_steps
from etude.derive.kept import kept
from etude.formula.symbolic import algebra, classes
from etude.formula.symbolic.scalars import leaves
from etude.formula.symbolic.sums import outermost

Arguments = Sequence[Any] | Mapping[str, Any]

_IN_NUMPY = {
    **{name: name for name in ("exp", "log", "sign", "floor", "sin", "cos", "tan")},
    **{name: name for name in ("sinh", "cosh", "tanh")},
    **{f"a{name}": f"arc{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "Abs": "abs",
    "ceiling": "ceil",
    "Heaviside": "heaviside",
    "Diag": "diag",
    "Trace": "trace",
    "Determinant": "linalg.det",
    "MatPow": "linalg.matrix_power",
}
_HELPERS = {"sigmoid", "Softmax", "gamma", "loggamma", "factorial", "binomial", "erf"}
_CONSTANTS = {sympy.pi: "np.pi", sympy.E: "np.e", sympy.oo: "np.inf", -sympy.oo: "(-np.inf)"}
_OPERATORS = {sympy.And: " & ", sympy.Or: " | "}


def numpy_function(
    name: str, formula: Any, arguments: Arguments, doc: str = ""
) -> Callable[..., Any]:
    """Return a function that gives a formula's value, or a tuple of values for a tuple.

    `arguments` are symbols, in a list or by the names that they are to have. A vector or a
    sample of numbers is a 1-D array, and a sample of vectors has one in each row.
    """
    return _generated(name, sympy.sympify(formula, strict=True), named(arguments), doc)


def named(arguments: Arguments) -> tuple[tuple[str, Any], ...]:
    if isinstance(arguments, Mapping):
        return tuple(arguments.items())
    names = [_whole(each).name for each in arguments]
    return tuple(zip([{"lambda": "lam"}.get(each, each) for each in names], arguments, strict=True))


@lru_cache(maxsize=4096)
def _generated(
    name: str, formula: Any, arguments: tuple[tuple[str, Any], ...], doc: str
) -> Callable[..., Any]:
    source = _source(name, formula, arguments, doc)
    defined: dict[str, Any] = {}
    exec(source, vars(numpy_helpers), defined)
    defined[name].generated_source = source
    return defined[name]


@kept
def _source(name: str, formula: Any, arguments: tuple[tuple[str, Any], ...], doc: str) -> str:
    names = [each for each, _ in arguments]
    for each in (name, *names):
        if not each.isidentifier() or keyword.iskeyword(each) or each in ("np", "sum", "range"):
            raise ValueError(f"{each!r} cannot be a name in the function. Give it another")
    printer = _Printer(arguments)
    result = printer.doprint(formula)
    sizes = [f"{size} = {source}" for size, source in printer.sizes.items()]
    parameters = ", ".join(f"{each}: {_type(_whole(symbol))}" for each, symbol in arguments)
    text = "\n\n".join(filter(None, [doc, _about_shapes(arguments, formula)]))
    text = textwrap.indent(text, "    ").lstrip() + "\n    " * ("\n" in text)
    docstring = [repr(text)] if text else []
    lines = in_steps(result, taken={name, *names, *printer.sizes})
    body = "\n".join([*docstring, *sizes, *lines])
    header = f"def {name}({parameters}) -> {_type(formula)}:"
    # The printer puts brackets around everything, and this drops those that are not needed.
    return ast.unparse(ast.parse(f"{header}\n{textwrap.indent(body, '    ')}"))


def _whole(symbol: Any) -> Any:
    """Return the sample that x_i is from, or the matrix whose row it is."""
    whole = symbol.base if isinstance(symbol, sympy.Indexed | classes.Member) else symbol
    return whole.args[4] if isinstance(whole, classes.ArraySample) and whole.args[4:] else whole


def _shape(value: Any) -> tuple[Any, ...]:
    """Return the shape of the array that stands for a value."""
    if isinstance(value, classes.ArraySample):
        return tuple(size for size in value.args[1:4] if size != 1)
    is_array = getattr(value, "is_Matrix", False) or isinstance(value, sympy.IndexedBase)
    return tuple(size for size in value.shape if size != 1) if is_array else ()


def _type(value: Any) -> str:
    if isinstance(value, sympy.Tuple):
        return "tuple"
    return "np.ndarray" if _shape(value) else "int" if value.is_integer else "float"


def _about_shapes(arguments: Sequence[tuple[str, Any]], formula: Any) -> str:
    values = [(name, _whole(symbol)) for name, symbol in arguments]
    if isinstance(formula, sympy.Tuple):
        values += [(f"result {number}", each) for number, each in enumerate(formula, 1)]
    shapes = [(name, _shape(value)) for name, value in [*values, ("the result", formula)]]
    listed = ", ".join(f"{name} {shape}" for name, shape in shapes if shape)
    return listed and textwrap.fill(f"Shapes: {listed}.", 84)


class _Printer(StrPrinter):  # type: ignore[misc]
    """SymPy prints the numbers. Whatever else is not known here is refused."""

    def __init__(self, arguments: Sequence[tuple[str, Any]]) -> None:
        super().__init__()
        self.names = {_whole(symbol): name for name, symbol in arguments}
        self.sizes: dict[str, str] = {}  # those that the formula needs, and where each comes from
        self._indices: dict[Any, Any] = {}  # for a sum's index, the loop's, which counts from 0

    def _print(self, expr: Any, **settings: Any) -> str:
        if expr in self._indices:
            return f"({self._print(self._indices[expr])})"
        if expr in self.names:
            return self.names[expr]
        if expr in _CONSTANTS:
            return _CONSTANTS[expr]
        if expr.is_Symbol and not isinstance(expr, sympy.Indexed):
            return self._symbol(expr)
        if isinstance(expr, sympy.Pow) and not expr.is_Matrix:
            return f"({self._power(*expr.args)})"
        if type(expr) is sympy.Add:
            return f"({self._terms(expr.as_ordered_terms())})"
        if type(expr) is sympy.Mul:
            return f"({self._fraction(expr)})"
        if expr.is_Number or type(expr) is sympy.Tuple:
            return str(super()._print(expr, **settings))
        return f"({self._array(expr) or self._function(expr)})"

    def _symbol(self, symbol: Any) -> str:
        if isinstance(symbol, sympy.Dummy):
            return str(symbol.name)
        for whole, name in self.names.items():
            if symbol in (shape := _shape(whole)):
                size = symbol.name + "_" * (symbol.name in self.names.values())
                self.sizes[size] = f"{name}.shape[{shape.index(symbol)}]"
                return str(size)
        raise LookupError(f"the formula needs `{symbol}`, which is not among the arguments")

    def _power(self, base: Any, exponent: Any) -> str:
        if exponent.is_Number and exponent < 0:  # NumPy refuses this power of an integer
            return f"1 / ({self._power(base, -exponent)})"
        if exponent == sympy.S.Half and (vector := _squared_vector(base)) is not None:
            return f"np.linalg.norm({self._print(vector)})"
        if exponent == sympy.S.Half:
            return f"np.sqrt({self._print(base)})"
        if exponent == 1:
            return self._print(base)
        if not (exponent.is_nonnegative or base.is_Number):
            return f"np.float_power({self._print(base)}, {self._print(exponent)})"
        shown = repr(float(base)) if base.is_Integer else self._print(base)
        return f"({shown}) ** ({self._print(exponent)})"

    def _fraction(self, product: Any) -> str:
        number, rest = _under_one_root(product).as_coeff_Mul()
        above, below = [], []
        for factor in rest.as_ordered_factors():
            if factor.is_Pow and factor.exp.is_Number and factor.exp < 0:
                below.append(f"({self._power(factor.base, -factor.exp)})")
            elif number < 0 and factor.is_Add and any(map(_is_negative, factor.args)):
                above.append(self._print(-factor))  # (a - b), and not -(b - a)
                number = -number
            elif factor != 1:
                above.append(self._print(factor))
        top, bottom = abs(number).as_numer_denom()
        # A matrix product comes last, where it keeps its brackets.
        above = [self._print(top)] * (top != 1) + sorted(above, key=lambda each: "@" in each)
        below = [self._print(bottom)] * (bottom != 1) + below
        text = "-" * bool(number < 0) + (" * ".join(above) or "1")
        return f"{text} / ({' * '.join(below)})" if below else text

    def _function(self, expr: Any) -> str:
        kind = type(expr).__name__
        if isinstance(expr, classes.Applied) and expr.known:
            return self._print(classes.FUNCTIONS[expr.known](expr.args[2]))
        if isinstance(expr, sympy.Piecewise):
            *cases, (otherwise, condition) = expr.args
            text = self._print(otherwise) if condition == sympy.true else "np.nan"
            for value, test in reversed(cases if condition == sympy.true else expr.args):
                text = f"np.where({self._print(test)}, {self._print(value)}, {text})"
            return text
        if isinstance(expr, sympy.Sum | sympy.Product | classes.MatrixSum):
            return self._series(expr)
        if kind in _IN_NUMPY or kind in _HELPERS:
            function = f"np.{_IN_NUMPY[kind]}" if kind in _IN_NUMPY else kind.lower()
            return f"{function}({', '.join(map(self._print, expr.args))})"
        if isinstance(expr, sympy.Max | sympy.Min):
            pair = f"np.{kind.lower()}imum({{}}, {{}})".format
            return str(reduce(pair, map(self._print, expr.args)))
        if isinstance(expr, sympy.KroneckerDelta):
            return f"1.0 * {self._print(sympy.Eq(*expr.args, evaluate=False))}"
        if operator := _OPERATORS.get(type(expr)) or getattr(expr, "rel_op", None):
            return str(operator.join(f"({self._print(each)})" for each in expr.args))
        raise NotImplementedError(f"{expr} cannot be written in NumPy. Write that function by hand")

    def _array(self, expr: Any) -> str | None:
        match expr:
            case sympy.MatrixSymbol() | sympy.IndexedBase() | classes.ArraySample():
                whole = _whole(expr)
                return self.names.get(whole) or self._symbol(sympy.Symbol(whole.name))
            case sympy.Indexed() | classes.Member() | classes.Entry():
                array, *positions = expr.args
                at = (self._print(each.xreplace(self._indices) - 1) for each in positions)
                return f"{self._print(array)}[{', '.join(at)}]"
            case classes.Dot():
                return self._chain(expr.args[0].args)
            case classes.Each() | classes.Entrywise() | classes.Stacked():
                return self._print(expr.args[0])
            case sympy.MatMul():
                return self._product(algebra.times(*expr.args))
            case sympy.MatAdd():
                return self._terms(expr.args)
            case sympy.Transpose():
                return self._print(expr.arg) + ".T" * (len(_shape(expr)) > 1)
            case sympy.Inverse():
                return f"np.linalg.inv({self._print(expr.arg)})"
            case sympy.Identity():
                return f"np.eye({self._print(expr.rows)})"
            case sympy.OneMatrix() | sympy.ZeroMatrix():
                make = "zeros" if algebra.is_zero(expr) else "ones"
                return f"np.{make}(({', '.join(map(self._print, _shape(expr)))}))"
            case sympy.MatrixBase():
                rows = [f"[{', '.join(map(self._print, row))}]" for row in expr.tolist()]
                flat = [self._print(each) for each in expr]
                return f"np.array([{', '.join(rows if len(_shape(expr)) > 1 else flat)}])"
        return None

    def _terms(self, terms: Sequence[Any], write: Callable[[Any], str] | None = None) -> str:
        """Begin with a positive term, if there is one."""
        write = write or self._print
        at = next((at for at, term in enumerate(terms) if not _is_negative(term)), 0)
        text = write(terms[at])
        for term in (*terms[:at], *terms[at + 1 :]):
            sign, size = ("-", algebra.times(-1, term)) if _is_negative(term) else ("+", term)
            text += f" {sign} ({write(size)})"
        return text

    def _product(self, product: Any) -> str:
        if not isinstance(product, sympy.MatMul):
            return self._print(product)
        coefficient, chain = algebra.split(product)
        halves = algebra.outer_halves(chain)
        text = f"np.outer({', '.join(map(self._print, halves))})" if halves else self._chain(chain)
        return self._scaled(coefficient, text)

    def _scaled(self, coefficient: Any, text: str) -> str:
        above, below = sympy.fraction(coefficient)
        factor = {1: "", -1: "-"}.get(above, f"({self._print(above)}) * ")
        return f"{factor}({text})" + f" / ({self._print(below)})" * (below != 1)

    def _chain(self, chain: Sequence[Any]) -> str:
        first, *rest = chain
        if rest and isinstance(first, sympy.Inverse):
            return f"np.linalg.solve({self._print(first.arg)}, {self._chain(rest)})"
        if (
            len(rest) == 1
            and isinstance(first, sympy.OneMatrix)
            and first.rows == rest[0].cols == 1
        ):
            return f"np.sum({self._print(rest[0])})"
        if any(isinstance(each, sympy.Inverse) for each in rest[:-1]):
            return f"{self._print(first)} @ ({self._chain(rest)})"
        return " @ ".join(map(self._print, chain))

    def _series(self, series: Any) -> str:
        body, (index, first, last) = outermost(series)
        is_product = isinstance(series, sympy.Product)
        if first == 1:
            with suppress(_NeedsLoop):
                return _AllTerms(self, index, last).combined(body, "prod" if is_product else "sum")
        start = f"{self._print(first - 1)}, " * (first != 1)
        steps, outer = f"range({start}{self._print(last)})", self._indices
        counter = sympy.Dummy(index.name + "_" * (index.name in self.names.values()))
        self._indices = outer | {index: counter + 1}
        terms = f"{self._print(body)} for {counter.name} in {steps}"
        self._indices = outer
        return f"np.prod([{terms}])" if is_product else f"sum({terms})"


def _is_negative(term: Any) -> bool:
    return bool(algebra.split(term)[0].could_extract_minus_sign())


def _squared_vector(value: Any) -> Any:
    """Return v if the value is vᵀv, and otherwise None."""
    chain: Any = value.args[0].args if isinstance(value, classes.Dot) else ()
    return chain[1] if len(chain) == 2 and algebra.transposed(chain[0]) == chain[1] else None


def _under_one_root(product: Any) -> Any:
    """Join the square roots in a product. SymPy writes 1/√(2πv) as √2/(2√π√v)."""
    number, rest = product.as_coeff_Mul()
    powers = [each for each in sympy.Mul.make_args(rest) if each.is_Pow and each.base.is_positive]
    roots = [each for each in powers if abs(each.exp) == sympy.S.Half]
    if len(roots) < 2:
        return product
    square = sympy.Mul(*(each.base ** (2 * each.exp) for each in roots))
    whole = square.as_coeff_Mul()[0]
    if number.is_Rational and number.q % whole == 0:
        number, square = number * whole, square / whole**2
    above, below = sympy.fraction(square)
    base, power = (below, -sympy.S.Half) if above == 1 else (square, sympy.S.Half)
    others = [each for each in sympy.Mul.make_args(rest) if each not in roots]
    return sympy.Mul(number, *others, sympy.Pow(base, power, evaluate=False), evaluate=False)


class _NeedsLoop(Exception):
    """The terms of a sum cannot all be worked out at once."""


@dataclass(frozen=True)
class _AllTerms:
    """Writes a sum or product over `index`, from 1 to `length`, with arrays and no loop."""

    printer: _Printer
    index: Any
    length: Any

    def combined(self, body: Any, operation: str) -> str:
        if not self._varies(body):
            raise _NeedsLoop
        if not body.is_Matrix:
            return f"np.{operation}({self._numbers(body)})"
        coefficient, chain = algebra.split(algebra.times(body))
        if halves := algebra.outer_halves(chain):
            left, right = halves
            return f"({self._rows(left)}).T @ ({self._rows(algebra.times(coefficient, right))})"
        if self._varies(coefficient):
            return f"({self._rows(algebra.times(*chain))}).T @ {self._numbers(coefficient)}"
        return f"np.sum({self._rows(body)}, axis=0)"

    def _varies(self, value: Any) -> bool:
        return self.index in value.free_symbols

    def _numbers(self, scalar: Any) -> str:
        """Return the 1-D array of a scalar's value at each index."""
        # Each leaf that has the index becomes a symbol, whose name is the code of its array.
        # The others stay whole: an inner sum may use the same letter for its own index.
        arrays = {
            leaf: sympy.Dummy(f"({self._leaf(leaf)})") if self._varies(leaf) else leaf
            for leaf in leaves(scalar)
        }
        whole = scalar.xreplace(arrays)
        if self._varies(whole):
            raise _NeedsLoop
        return self.printer._print(whole)

    def _leaf(self, leaf: Any) -> str:
        if isinstance(leaf, sympy.Indexed | classes.Entry):
            return self._array_of(leaf, dimensions=1)
        if not isinstance(leaf, classes.Dot):
            raise _NeedsLoop
        if (vector := _squared_vector(leaf)) is not None:
            return f"np.sum(({self._rows(vector)}) ** 2, axis=1)"
        first, *rest = leaf.args[0].args
        left, right = algebra.transposed(first), algebra.times(*rest)
        if self._varies(left) and self._varies(right):
            return f"np.sum(({self._rows(left)}) * ({self._rows(right)}), axis=1)"
        varying, fixed = (left, right) if self._varies(left) else (right, left)
        return f"({self._rows(varying)}) @ {self.printer._print(fixed)}"

    def _array_of(self, member: Any, dimensions: int) -> str:
        """Return the array of which this is entry or row `index`, if the sum goes over it all."""
        array, *positions = member.args
        shape = _shape(array)
        is_whole = positions == [self.index] and shape[:1] == (self.length,)
        if not is_whole or len(shape) != dimensions or self._varies(array):
            raise _NeedsLoop
        return self.printer._print(array)

    def _rows(self, vector: Any) -> str:
        """Return the 2-D array that has a vector's value at each index as a row."""
        if vector.cols != 1 or not self._varies(vector):
            raise _NeedsLoop
        match vector:
            case classes.Member():
                return self._array_of(vector, dimensions=2)
            case classes.Softmax():
                return f"softmax({self._rows(vector.args[0])})"
            case sympy.MatAdd():
                return self.printer._terms(vector.args, self._rows_or_fixed)
            case sympy.MatMul():
                return self._rows_of_product(*algebra.split(algebra.times(*vector.args)))
        raise _NeedsLoop

    def _rows_or_fixed(self, vector: Any) -> str:
        """A vector without the index is the same in each row, which broadcasting does."""
        return self._rows(vector) if self._varies(vector) else self.printer._print(vector)

    def _rows_of_product(self, coefficient: Any, chain: Sequence[Any]) -> str:
        *matrices, vector = chain
        if any(map(self._varies, matrices)):
            raise _NeedsLoop
        if not self._varies(vector):
            fixed = self.printer._print(algebra.times(*chain))
            return f"np.outer({self._numbers(coefficient)}, {fixed})"
        text = self._rows(vector)
        if matrices:
            on_right = algebra.transposed(algebra.times(*matrices))
            text = f"({text}) @ {self.printer._print(on_right)}"
        if not self._varies(coefficient):
            return self.printer._scaled(coefficient, text)
        return f"{self._numbers(coefficient)}[:, None] * ({text})"
