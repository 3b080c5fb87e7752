"""What a partly right function earns: a usual bug costs half or more, an edge case a little."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from etude.errors import with_and
from etude.problem.closeness import difference
from etude.problem.constants import are_constant
from etude.problem.precision import numeric
from etude.problem.records import Cases
from etude.sandbox import unpack

ALL_EDGES = 0.2  # the most that the edge cases are worth together
ONE_EDGE = 0.1
PARTLY_RIGHT = 0.5  # the most that a tuple with a wrong member earns
MOST_KEPT = 0.6  # the audit notes a usual bug that keeps more
ONLY_EDGES = "It fails only on edge cases."


class Edge(tuple[Any, ...]):
    """The arguments of an edge case."""


def edge(*arguments: Any) -> Edge:
    """Mark an input as an edge case, as in `yield edge(np.array([]), 0)`."""
    return Edge(arguments)


def edges(marked: Sequence[bool], results: Sequence[Any]) -> tuple[int, ...]:
    """Return the positions of the edge cases: those marked, and those with a plain result.

    Most wrong formulas give 0, 1 or infinity where the right one does.
    """
    found = [is_marked or _is_plain(each) for is_marked, each in zip(marked, results, strict=True)]
    # Where most results are plain, as with labels, they are the ordinary ones.
    if 3 * sum(found) > 2 * len(found):
        found = list(marked)
    return () if all(found) else tuple(at for at, is_edge in enumerate(found) if is_edge)


def _is_plain(result: Any) -> bool:
    array = _floats(result)
    return array is not None and bool(((array == 0) | (array == 1) | ~np.isfinite(array)).all())


def _floats(value: Any) -> Any:
    array = numeric(value)
    return array if array is not None and array.dtype.kind == "f" else None


def credit(failed: Collection[int], cases: Cases) -> float:
    """Return the share of the points that the inputs which did not fail are worth."""
    count, at_edges = len(cases.scored), cases.edges or ()
    one_edge = min(ONE_EDGE, ALL_EDGES / (len(at_edges) or 1), 1 / count)
    ordinary = (1 - one_edge * len(at_edges)) / (count - len(at_edges))
    passed = (at for at in range(count) if at not in failed)
    return round(sum(one_edge if at in at_edges else ordinary for at in passed), 12)


def of_members(
    runs: Sequence[tuple[bytes, Any, Any]], rtol: float, atol: float
) -> tuple[float, str]:
    """Return what the members of a tuple earn that are right every time, and a sentence on them.

    A run is an input, what the student's code returned, and what the reference did.
    """
    inputs, returned, expected = zip(*runs, strict=True)
    size = len(expected[0]) if isinstance(expected[0], tuple) else 0
    if size < 2 or not all(_has_members(each, size) for each in (*returned, *expected)):
        return 0, ""
    worked_out = [at for at in range(size) if _takes_work([each[at] for each in expected], inputs)]
    pairs = list(zip(returned, expected, strict=True))
    right = [
        at for at in worked_out if not any(difference(a[at], b[at], rtol, atol) for a, b in pairs)
    ]
    share = PARTLY_RIGHT * min(1, len(right) / max(1, len(worked_out) - 1))
    numbers = with_and(str(at + 1) for at in right)
    return share, f" Of the {size} values that it returns, it gets number {numbers} right."


def _has_members(value: Any, size: int) -> bool:
    is_array = isinstance(value, np.ndarray) and value.ndim
    return bool(is_array or isinstance(value, tuple | list)) and len(value) == size


def _takes_work(values: Sequence[Any], inputs: Sequence[bytes]) -> bool:
    """Say whether a member is more than a flag, a count, a constant or one of the arguments."""
    if any(_floats(each) is None for each in values) or are_constant(values):
        return False
    pairs = zip(values, map(unpack, inputs), strict=True)
    return not all(
        any(not difference(each, value, 0, 0) for each in arguments) for value, arguments in pairs
    )
