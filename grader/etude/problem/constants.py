"""Recognising code that ignores the values of its input, and so is right only by luck."""

import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from etude.problem import code_text
from etude.problem.closeness import difference
from etude.problem.precision import numeric

# Arrays that need nothing but a shape.
_FROM_SHAPE: list[Callable[[tuple[int, ...]], Any]] = [
    lambda shape: 1 / math.prod(shape),
    lambda shape: 1 / shape[0],
    lambda shape: 1 / shape[-1],
    lambda shape: np.arange(shape[-1]),
    lambda shape: np.eye(*shape) if len(shape) == 2 else np.nan,
]


def is_lucky(right: Sequence[Any], wrong: Sequence[Any], expected: Sequence[Any]) -> bool:
    """Say whether code owes its right results to luck, given all that it returned."""
    if are_constant(expected) or not are_constant([*right, *wrong]):
        return False
    # Code that is right whenever it gives a result may just be unfinished.
    return not all(map(_is_empty, wrong)) or all(map(_is_trivial, right))


def are_constant(values: Sequence[Any]) -> bool:
    """Say whether results differ in nothing but their size."""
    values = [each for each in values if not _is_empty(each)]
    if all(not difference(each, values[0], 0, 0) for each in values[1:]):
        return True
    if all(isinstance(each, dict) and each.keys() == values[0].keys() for each in values):
        return all(are_constant([each[name] for each in values]) for name in values[0])
    arrays = [array for each in values if (array := numeric(each)) is not None]
    if len(arrays) == len(values):
        if all((each == arrays[0].flat[0]).all() for each in arrays):
            return True
        for make in _FROM_SHAPE:
            if all(each.ndim and _is_near(each, make(each.shape)) for each in arrays):
                return True
    if not all(isinstance(each, list | tuple | np.ndarray) for each in values):
        return False
    if len(set(map(len, values))) == 1 and all(map(are_constant, zip(*values, strict=True))):
        return True
    return are_constant([member for each in values for member in each])


def _is_near(array: Any, wanted: Any) -> bool:
    """Like `np.allclose`, which is slow, and would be called five times for each wrong function."""
    return bool((abs(array - wanted) <= 1e-5 * abs(wanted)).all())


def filled(value: Any, fill: int) -> Any:
    """Return a result of the same shape that holds one number throughout."""
    if isinstance(value, dict):
        return {name: filled(member, fill) for name, member in value.items()}
    if isinstance(value, list | tuple):
        return [filled(member, fill) for member in value]
    return np.full_like(value, fill)[()]


def _is_empty(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_empty, value))
    if isinstance(value, np.ndarray):
        return not value.size
    return value is None or (isinstance(value, str | dict | set | frozenset) and not value)


def _is_trivial(value: Any) -> bool:
    """Say whether a result is empty, or made of arrays that are all 0 or all 1."""
    if isinstance(value, dict):
        return all(map(_is_trivial, value.values()))
    if not isinstance(value, tuple) and (array := numeric(value)) is not None:
        return bool((array == 0).all() or (array == 1).all())
    return all(map(_is_trivial, value)) if isinstance(value, list | tuple) else _is_empty(value)


def filling_sources(code: code_text.Code) -> list[str]:
    """Return functions that keep only the shape of the right result, and fill it with 0 or 1."""
    if inspect.isclass(code):
        return []
    helpers = [code_text.standalone(code, name="_reference"), code_text.standalone(filled)]
    header = f"def {code.__name__}(*args, **kwargs):"
    bodies = [f"return filled(_reference(*args, **kwargs), {fill})" for fill in (0, 1)]
    return ["\n\n".join([*helpers, f"{header}\n    {body}"]) for body in bodies]


def returning_source(code: code_text.Code, value: Any) -> str:
    """Return a stub whose every function, but a constructor, returns this value."""
    lines, body = [], "pass"
    for line in code_text.stub(code).splitlines():
        if line.lstrip().startswith("def "):
            body = "self._ = 0" if "__init__" in line else f"return {code_text.literal(value)}"
        lines.append(line.replace("raise NotImplementedError", body))
    return "\n".join(lines)
