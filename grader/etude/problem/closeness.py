"""Comparing what a student's function returned with what the reference did."""

import math
from typing import Any

import numpy as np

from etude.problem.precision import fit, numeric, precision_of

WRONG = "The value is wrong."


def describe_shape(shape: tuple[int, ...]) -> str:
    return f"an array of shape {shape}" if shape else "a single number"


def difference(returned: Any, expected: Any, rtol: float, atol: float) -> str | None:
    """Say how two plain values differ, or return None if they agree. Nothing is broadcast."""
    cause = exact_difference(returned, expected, rtol, atol)
    if cause == WRONG and precision_of((returned, expected)) and not misshapen(returned, expected):
        return None if fit(returned, expected, rtol, atol) == "right" else cause
    return cause


def misshapen(returned: Any, expected: Any) -> str | None:
    """Say how two values differ in anything but the size of their finite numbers."""
    return exact_difference(returned, expected, 0, np.finfo(float).max)


def exact_difference(returned: Any, expected: Any, rtol: float, atol: float) -> str | None:
    """Like `difference`, but with no allowance for float32 or float16."""
    if (agree := _quickly(returned, expected, rtol, atol)) is not None:
        return None if agree else WRONG
    if isinstance(expected, dict):
        if not isinstance(returned, dict) or returned.keys() != expected.keys():
            return f"Expected a dict with the keys {list(expected)}."
        pairs = [(returned[name], expected[name]) for name in expected]
    elif (wanted := numeric(expected)) is not None:
        return _numeric_difference(returned, wanted, rtol, atol)
    elif isinstance(expected, list | tuple | np.ndarray):
        if not isinstance(returned, list | tuple | np.ndarray) or len(returned) != len(expected):
            return f"Expected a sequence of {len(expected)} values."
        pairs = list(zip(returned, expected, strict=True))
    else:
        same = not isinstance(returned, np.ndarray) and returned == expected
        return None if same else WRONG
    return next(filter(None, (exact_difference(*pair, rtol, atol) for pair in pairs)), None)


def _quickly(returned: Any, expected: Any, rtol: float, atol: float) -> bool | None:
    """Decide the usual case, a few finite numbers of one type, without NumPy's overhead."""
    if type(returned) is type(expected) is float:
        pairs: Any = [(returned, expected)]
    elif type(returned) is type(expected) is np.ndarray and expected.size <= 32:
        if (returned.shape, returned.dtype) != (expected.shape, expected.dtype):
            return None
        if expected.dtype != np.float64:
            return returned.tobytes() == expected.tobytes() or None
        pairs = zip(returned.ravel().tolist(), expected.ravel().tolist(), strict=True)
    else:
        return None
    agree = True
    for got, wanted in pairs:
        if not math.isfinite(got - wanted):
            return None
        agree = agree and abs(got - wanted) <= atol + rtol * abs(wanted)
    return agree


def _numeric_difference(returned: Any, wanted: np.ndarray, rtol: float, atol: float) -> str | None:
    if returned is None:
        return "The function returned None. Is a `return` missing?"
    got = numeric(returned)
    if got is None:
        return f"Expected {describe_shape(wanted.shape)}, but got a {type(returned).__name__}."
    if got.shape != wanted.shape:
        return f"Expected {describe_shape(wanted.shape)}, but got {describe_shape(got.shape)}."
    if (got == wanted).all():
        return None
    with np.errstate(all="ignore"):
        # Whole numbers are counts or labels, where nearly right is wrong.
        scale = abs(wanted.astype(float)) * rtol if wanted.dtype.kind == "f" else 0
        near = abs(got - wanted.astype(float)) <= atol + scale
    if (
        np.where(np.isfinite(wanted), near, got == wanted) | (got != got) & (wanted != wanted)
    ).all():
        return None
    return WRONG if np.isfinite(got).all() else "The value is not finite."
