"""Run code that was written for older packages or a newer Python."""

import ast
import itertools
import math
import typing
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from types import GeneratorType
from typing import Any

import numpy as np

from . import differences

HELPER = "_etude_older_numpy"
_RENAMED = {
    "trapz": "trapezoid",
    "row_stack": "vstack",
    "product": "prod",
    "cumproduct": "cumprod",
    "alltrue": "all",
    "sometrue": "any",
    "round_": "round",
    "fix": "trunc",
    "mat": "asmatrix",
    "float_": "float64",
    "longfloat": "longdouble",
    "complex_": "complex128",
    "cfloat": "complex128",
    "bool8": "bool_",
    "int0": "intp",
    "string_": "bytes_",
    "unicode_": "str_",
    "NaN": "nan",
    "NAN": "nan",
    **dict.fromkeys(("Inf", "Infinity", "infty", "PINF"), "inf"),
}
_KEEP_THE_ROWS = ("fillna", "replace", "clip", "interpolate", "ffill", "bfill", "where", "mask")
_RENAMED_KEYWORDS = {"newshape": "shape", "interpolation": "method"}


def add_missing_names() -> None:
    removed = {old: getattr(np, new) for old, new in _RENAMED.items()} | {
        "in1d": lambda ar1, ar2, *rest, **how: np.isin(ar1, ar2, *rest, **how).ravel(),
        "asfarray": lambda a, dtype=float: np.asarray(a, np.result_type(dtype, 1.0)),
        "asscalar": lambda a: a.item(),
        "msort": partial(np.sort, axis=0),
        "NINF": -np.inf,
        "PZERO": 0.0,
        "NZERO": -0.0,
    }
    vars(np)["__all__"] = [*np.__all__, *removed]
    aliases = {kind.__name__: kind for kind in (int, float, complex, str, object)}
    _add(np, math=math, **removed, **aliases)
    _add(itertools, batched=_batched)
    _add(math, sumprod=lambda p, q: sum(a * b for a, b in zip(p, q, strict=True)))
    _add(math, fma=lambda x, y, z: x * y + z)
    _add(typing, override=lambda method: method)


def add_scipy_names(integrate: Any) -> None:
    _add(integrate, trapz=integrate.trapezoid, cumtrapz=integrate.cumulative_trapezoid)
    _add(integrate, simps=integrate.simpson)


def accept_older_pandas(pandas: Any) -> None:
    by_label = pandas.Series.__getitem__

    def by_label_or_position(series: Any, key: Any) -> Any:
        try:
            return by_label(series, key)
        except KeyError:
            if isinstance(key, int | np.integer) and series.index.inferred_type == "string":
                return series.iloc[key]
            raise

    pandas.Series.__getitem__ = by_label_or_position

    def append(table: Any, other: Any, ignore_index: bool = False, **how: Any) -> Any:
        if table.ndim == 2 and not isinstance(other, pandas.DataFrame):
            rows = other if isinstance(other, list) else [other]
            other = pandas.concat(r if np.ndim(r) == 2 else pandas.DataFrame([r]) for r in rows)
        return pandas.concat([table, other], ignore_index=ignore_index, **how)

    pandas.DataFrame.applymap = pandas.DataFrame.map
    for table in (pandas.DataFrame, pandas.Series):
        table.iteritems, table.append = table.items, append
    # `frame["x"][0] = 1` no longer changes the frame, and only warns.
    pandas.errors.ChainedAssignmentError.__init__ = lambda *_: differences.note("version")


def _add(module: object, **names: object) -> None:
    for name, value in names.items():
        vars(module).setdefault(name, value)


def _batched(iterable: Iterable[Any], n: int, *, strict: bool = False) -> Iterator[tuple[Any, ...]]:
    remaining = iter(iterable)
    while batch := tuple(itertools.islice(remaining, n)):
        if strict and len(batch) != n:
            raise ValueError("batched(): incomplete batch")
        yield batch


class OlderNumpy(ast.NodeTransformer):
    """Rewrite code to behave as under NumPy 1.26, where `float(np.array([2.0]))` was allowed.

    The result is slower, so it is used only for code that has failed without it.
    """

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Store):
            node.value = _helper_call("Target", node.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node.func:
            case ast.Attribute(owner, "ptp" | "tostring" as name):
                node.func = _helper_call("method", owner, ast.Constant(name))
            case ast.Attribute() | ast.Name():
                node.func = _helper_call("function", node.func)
        return node

    @staticmethod
    def method(owner: Any, name: str) -> Any:
        if isinstance(owner, np.ndarray):
            return partial(np.ptp, owner) if name == "ptp" else owner.tobytes
        return getattr(owner, name)

    @staticmethod
    def function(real: Any) -> Any:
        module = getattr(real, "__module__", None)
        if module == "math" or real is float or real is int or real is complex:
            takes_a_sequence = real.__name__ in ("fsum", "prod", "dist")
            return real if takes_a_sequence else partial(_call_with_numbers, real)
        if module == "numpy" and not isinstance(real, type):
            return partial(_call_numpy, real)
        return real

    @staticmethod
    def column(owner: Any, key: Any, method: str, is_attribute: bool = False) -> Any:
        member = getattr(owner, key) if is_attribute else owner[key]
        is_column = type(owner).__name__ == "DataFrame" and type(member).__name__ == "Series"
        if not (is_column and method in _KEEP_THE_ROWS):
            return getattr(member, method)

        def change(*arguments: Any, inplace: bool, **keywords: Any) -> Any:
            result = getattr(member, method)(*arguments, **keywords)
            return owner.__setitem__(key, result) if inplace else result

        return change

    class Target:
        """Stands for `a` in `a[i] = value`."""

        def __init__(self, target: Any) -> None:
            self._target = target

        def __getitem__(self, key: Any) -> Any:
            return self._target[key]

        def __setitem__(self, key: Any, value: Any) -> None:
            holds_numbers = isinstance(self._target, np.ndarray) and self._target.dtype != object
            self._target[key] = _as_number(value) if holds_numbers else value


class OlderPandas(ast.NodeTransformer):
    """Let `frame["x"].fillna(0, inplace=True)` change the frame, as it did before pandas 3."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if any(each.arg == "inplace" for each in node.keywords):
            match node.func:
                case ast.Attribute(ast.Subscript(owner, key), method):
                    node.func = _helper_call("column", owner, key, ast.Constant(method))
                case ast.Attribute(ast.Attribute(ast.Name() as owner, name), method):
                    names = ast.Constant(name), ast.Constant(method), ast.Constant(True)
                    node.func = _helper_call("column", owner, *names)
        return node


def _helper_call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name(HELPER, ast.Load()), name, ast.Load()), [*arguments], [])


def _as_number(value: Any) -> Any:
    return value.flat[0] if isinstance(value, np.ndarray) and value.size == 1 else value


def _call_with_numbers(real: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    return real(*map(_as_number, arguments), **keywords)


def _call_numpy(real: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    if real is np.sum and arguments and isinstance(arguments[0], GeneratorType):
        return sum(arguments[0])
    if real is np.array and keywords.get("copy") is False:
        keywords["copy"] = None
    return real(*arguments, **{_RENAMED_KEYWORDS.get(k, k): v for k, v in keywords.items()})
