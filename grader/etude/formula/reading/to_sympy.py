"""Trees as SymPy expressions, built by constructors alone."""

from collections.abc import Callable
from typing import Any

import sympy

from ..domains import Scope
from ..errors import MAX_COUNT, Unreadable
from ..evaluating.functions import SLOW
from ..evaluating.shapes import fit
from ..sizes import is_compound
from ..symbolic import algebra, classes, functions
from ..symbolic.algebra import entry, times
from ..symbolic.sums import summed
from ..tree import COMPARISONS, REDUCTIONS, Node, walk
from .symbols import called, declare, outcome, rows_of

_LARGEST_FACTORIAL = 5000
_MOST_FACTORS = 4  # A higher power of a matrix stays a power.


def _root(value: Any, degree: Any) -> Any:
    if degree.is_odd and not value.is_nonnegative:
        return sympy.sign(value) * abs(value) ** (1 / degree)
    return value ** (1 / degree)


def _where(test: Any, if_so: Any, if_not: Any) -> Any:
    if isinstance(test, sympy.KroneckerDelta) and if_not == 0 and if_so.is_number:
        return test * if_so
    return sympy.Piecewise((if_so, _condition(test)), (if_not, True))


def _indicator(relation: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args: sympy.Piecewise((1, relation(*args)), (0, True))


def _condition(value: Any) -> Any:
    if isinstance(value, sympy.KroneckerDelta):
        return sympy.Eq(*value.args)
    is_indicator = isinstance(value, sympy.Piecewise) and [p.expr for p in value.args] == [1, 0]
    return value.args[0].cond if is_indicator else sympy.Ne(value, 0)


# These act on each entry of an array.
_OF_NUMBERS: dict[str, Callable[..., Any]] = {
    **classes.FUNCTIONS,
    "pi": lambda: sympy.pi,
    "e": lambda: sympy.E,
    "undefined": lambda: sympy.nan,
    "add": sympy.Add,
    "div": lambda x, y: x / y,
    "hadamard": sympy.Mul,
    "pow": sympy.Pow,
    "hadamard power": sympy.Pow,
    "root": _root,
    "logbase": lambda x, base: sympy.log(x) / sympy.log(base),
    "max": sympy.Max,
    "min": sympy.Min,
    "beta": sympy.beta,
    "binomial": sympy.binomial,
    "where": _where,
    "and": _indicator(lambda x, y: sympy.And(_condition(x), _condition(y))),
    "or": _indicator(lambda x, y: sympy.Or(_condition(x), _condition(y))),
    **{op: _indicator(sympy.Rel.ValidRelationOperator[op]) for op in COMPARISONS - {"=="}},
    "==": sympy.KroneckerDelta,
}


def _matrix_power(matrix: Any, exponent: Any) -> Any:
    if exponent.is_Integer and 0 < abs(exponent) <= _MOST_FACTORS:
        return times(*[matrix if exponent > 0 else algebra.inverse(matrix)] * abs(exponent))
    return matrix**exponent


_OF_ARRAYS: dict[str, Any] = {
    "row": lambda *entries: list(entries),
    **dict.fromkeys(("list", "table"), lambda *rows: times(sympy.ImmutableMatrix(rows))),
    "kron": classes.Kron,
    "vec": classes.Vec,
    "neg": lambda value: times(-1, value),
    "mul": times,
    "entry": entry,
    "transpose": algebra.transposed,
    "matrix power": _matrix_power,
    "trace": functions.trace,
    "det": lambda value: sympy.det(value) if value.is_Matrix else value,
    **dict.fromkeys(("diag", "diagonal"), functions.diagonal),
    "ones": lambda rows, columns=1: times(sympy.OneMatrix(rows, columns)),
    "softmax": functions.softmax,
    "given": classes.Given,
    "numbered from": lambda position, _: position,
    "norm": lambda value: sympy.sqrt(functions.inner(value, value)),
    "norm1": lambda value: functions.sum_of_entries(functions.apply(sympy.Abs, value)),
    "sum of entries": functions.sum_of_entries,
    "mean of entries": lambda v: functions.sum_of_entries(v) / sympy.Mul(*algebra.shape_of(v)),
}


def to_sympy(tree: Node, scope: Scope) -> Any:
    fitted, _ = fit(tree, scope)
    try:
        result = _build(fitted, scope, {})
    except (
        TypeError,
        ValueError,
        IndexError,
        AttributeError,
        NotImplementedError,
        ZeroDivisionError,
    ) as error:
        raise Unreadable("this formula cannot be worked with symbolically.") from error
    return sympy.ImmutableMatrix(result) if isinstance(result, sympy.MatrixBase) else result


def declared(name: str, scope: Scope) -> Any:
    if scope[name].kind == "sample" and scope[name].source:
        return rows_of(name, declared(scope[name].source, scope))
    return declare(name, scope.texts[name])


def _build(node: Node, scope: Scope, indices: dict[str, Any]) -> Any:
    if node.op == "number":
        return sympy.Rational(node.value)
    if node.op == "symbol":
        if node.name in indices or node.name not in scope:
            return indices.get(node.name, declare(node.name, "count"))
        if scope.kind(node.name) == "sample":
            return functions.stacked(declared(node.name, scope))
        return declared(node.name, scope)
    if node.op in ("eye", "ones") and any(map(is_compound, shape := fit(node, scope)[1])):
        rows, columns = (declare(s, "count") if isinstance(s, str) else s for s in shape)
        return sympy.Identity(rows) if node.op == "eye" else sympy.OneMatrix(rows, columns)
    if node.op in REDUCTIONS:
        return _reduction(node, scope, indices)
    if node.op == "entry" and scope.kind(node.args[0].name) == "sample":
        first, *others = (_build(arg, scope, indices) for arg in node.args[1:])
        member = declared(node.args[0].name, scope)[first]
        return entry(member, *others) if others else member
    args = [_build(arg, scope, indices) for arg in node.args]
    arrays = [arg for arg in args if getattr(arg, "is_Matrix", False)]
    match node.op:
        case "add" if arrays == args:
            return algebra.plus(*args)
        case "table" if any(block.is_Matrix for row in args for block in row):
            return classes.Blocks(*(sympy.Tuple(*row) for row in args))
        case "eye" if args:
            [size] = args
            is_explicit = size.is_Integer and not any(map(scope.is_array, scope))
            return sympy.eye(size).as_immutable() if is_explicit else sympy.Identity(size)
        case "derivative":
            return sympy.Derivative(args[0], declared(node.name, scope))
        case "integral":
            return classes.Integrated(args[0], declared(node.name, scope))
        case "kernel":
            return classes.Kernel(declared(node.name, scope), *args)
        case "call":
            value = called(declared(node.name, scope), *args)
            return sympy.Derivative(value, *args * node.value) if node.value else value
        case "outcome" if not node.value:
            return outcome(node.name, scope.texts[node.name], *args)
        case "probability":
            sides = sympy.Tuple(*args[: node.value]), sympy.Tuple(*args[node.value :])
            return classes.Probability(declared(node.name, scope), *sides)
        case op if scope.kind(node.name) == "function":
            name, order = declared(node.name, scope), node.value if op == "apply" else 0
            return functions.apply(lambda z: classes.Applied(name, order, z), *args)
        case op if op in classes.MOMENTS:
            return classes.moment(op, *args)
        case op if op in _OF_ARRAYS:
            return _OF_ARRAYS[op](*args)
        case op if op in _OF_NUMBERS:
            _refuse_long_arithmetic(op, args)
            return functions.apply(_OF_NUMBERS[op], *args)
    raise NotImplementedError(node.op)


def _refuse_long_arithmetic(op: str, args: list[Any]) -> None:
    """SymPy works out functions of exact numbers at once, however long that takes."""
    numbers = [arg for arg in (args[1:] if op == "pow" else args) if arg.is_Rational]
    most = MAX_COUNT if op == "pow" else _LARGEST_FACTORIAL
    if (op in SLOW or op == "pow") and any(abs(number) > most for number in numbers):
        raise ValueError(f"the argument of {op} is too large")


def _reduction(node: Node, scope: Scope, indices: dict[str, Any]) -> Any:
    # An index gives up its letter if a declared symbol has it too.
    taken = {*scope, *map(str, indices.values())}
    unused = (name for name in "jlkmtsrabc" if all(each.name != name for each in walk(node)))
    letter = next((name for name in (node.name, *unused) if name not in taken), node.name)
    index = declare(letter, "count")
    body = _build(node.args[0], scope, indices | {node.name: index})
    first, last = (_build(limit, scope, indices) for limit in node.args[1:])
    limits = (index, first, last)
    if node.op == "prod" and not body.is_Matrix:
        return sympy.Product(body, limits)
    if node.op not in ("sum", "mean"):
        raise NotImplementedError(node.op)
    total = summed(body, limits) if body.is_Matrix else sympy.Sum(body, limits)
    return times(1 / (last - first + 1), total) if node.op == "mean" else total
