"""Finding numbers that are picked from a short list in the data, where the author has not said."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any

import numpy as np

from etude.problem.part import Part, Parts
from etude.problem.parts.number import Number
from etude.problem.precision import numeric

LONGEST_LIST = 20
MOST_ENTRIES = 2  # a longer key has too many combinations to try
OTHER_DRAWS = 12

_always_listed: dict[Hashable, bool] = {}


def withhold_listed(
    problem: Hashable,
    params: dict[str, Any],
    parts: Parts,
    draw: Callable[[int], tuple[dict[str, Any], Parts]],
) -> None:
    """Make each number guessable whose key is in a short list, in this draw and in others.

    One draw is not enough: a key may meet the data by chance, and withholding would reveal that.
    """
    for name, part in parts.items():
        if isinstance(part, Number) and not part.guessable_is_declared and _is_listed(part, params):
            if (problem, name) not in _always_listed:
                _always_listed[problem, name] = _is_always_listed(name, draw)
            part.guessable = _always_listed[problem, name]


def _is_always_listed(name: str, draw: Callable[[int], tuple[dict[str, Any], Parts]]) -> bool:
    try:
        others = map(draw, range(OTHER_DRAWS))
        return all(_is_listed(parts[name], params) for params, parts in others if name in parts)
    except Exception:  # a `draw` that broke after the build must not stop the grading
        return True


def _is_listed(part: Part, params: dict[str, Any]) -> bool:
    if not isinstance(part, Number) or part.key.size > MOST_ENTRIES:
        return False
    keys = set(part.key.ravel().tolist())
    return any(keys <= values for param in params.values() for values in _short_lists(param))


def _short_lists(value: Any) -> Iterator[set[float]]:
    """Yield the short lists of numbers in a param, and the rows and columns of a small table."""
    if isinstance(value, dict):
        value = [list(value), list(value.values())]
    if not isinstance(value, list | tuple | np.ndarray) or len(value) > LONGEST_LIST:
        return
    if (array := numeric(value)) is None:
        for member in value:
            yield from _short_lists(member)
    elif array.ndim <= 2 and array.shape[-1] <= LONGEST_LIST:
        yield from map(set, [array.tolist()] if array.ndim == 1 else array.tolist())
        yield from map(set, array.T.tolist() if array.ndim == 2 else [])
