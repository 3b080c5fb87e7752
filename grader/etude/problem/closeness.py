"""Comparing what a student's function returned with what the reference did."""

from typing import Any

import numpy as np


def describe_shape(shape: tuple[int, ...]) -> str:
    return f"an array of shape {shape}" if shape else "a single number"


def difference(returned: Any, expected: Any, rtol: float, atol: float) -> str | None:
    """Say how two plain values differ, or return None if they agree. Nothing is broadcast."""
    if isinstance(expected, dict):
        if not isinstance(returned, dict) or returned.keys() != expected.keys():
            return f"Expected a dict with the keys {list(expected)}."
        pairs = [(returned[name], expected[name]) for name in expected]
    elif (wanted := _numeric(expected)) is not None:
        return _numeric_difference(returned, wanted, rtol, atol)
    elif isinstance(expected, list | tuple | np.ndarray):
        if not isinstance(returned, list | tuple | np.ndarray) or len(returned) != len(expected):
            return f"Expected a sequence of {len(expected)} values."
        pairs = list(zip(returned, expected, strict=True))
    else:
        same = not isinstance(returned, np.ndarray) and returned == expected
        return None if same else "The value is wrong."
    return next(filter(None, (difference(*pair, rtol, atol) for pair in pairs)), None)


def _numeric_difference(returned: Any, wanted: np.ndarray, rtol: float, atol: float) -> str | None:
    if returned is None:
        return "The function returned None. Is a `return` missing?"
    got = _numeric(returned)
    if got is None:
        return f"Expected {describe_shape(wanted.shape)}, but got a {type(returned).__name__}."
    if got.shape != wanted.shape:
        return f"Expected {describe_shape(wanted.shape)}, but got {describe_shape(got.shape)}."
    if (got == wanted).all():
        return None
    with np.errstate(all="ignore"):
        # Whole numbers are counts or labels, where nearly right is wrong.
        scale = abs(wanted) * rtol if wanted.dtype.kind == "f" else 0
        near = abs(got - wanted.astype(float)) <= atol + scale
    if (
        np.where(np.isfinite(wanted), near, got == wanted) | (got != got) & (wanted != wanted)
    ).all():
        return None
    return "The value is wrong." if np.isfinite(got).all() else "The value is not finite."


def _numeric(value: Any) -> np.ndarray | None:
    if not isinstance(value, int | float | complex | list | tuple | np.ndarray):
        return None
    try:
        array = np.asarray(value)
    except ValueError:  # ragged, such as a pair of weights and an intercept
        return None
    if array.dtype.kind == "c" and not array.imag.any():
        return array.real
    return array if array.dtype.kind in "biuf" else None
