"""Infinite sums over sequences that have no end, such as a discounted return.

Such a sequence is drawn near its start, and taken as 0 beyond. A sum over it then has few terms,
and is exact if each term has a member as a factor. Other infinite sums are not read.
"""

from collections.abc import Iterator

from ..domains import Scope
from ..errors import Unreadable
from ..sizes import Size, is_endless
from ..tree import INFINITY, Node, call, ends, free_names, has_factor, walk
from .positions import comes_before, solved

MINUS_INFINITY = call("neg", INFINITY)


def _moving(entry: Node, index: str, body: Node, scope: Scope) -> Iterator[tuple[Node, Size]]:
    """The subscripts of an entry that run along an axis with no end, each with that axis."""
    if entry.op == "entry" and entry.args[0].op == "symbol" and entry.args[0].name in scope:
        for place, size in zip(entry.args[1:], scope[entry.args[0].name].sizes, strict=False):
            position = place.args[0] if place.op == "numbered from" else place
            is_known = free_names(position) <= free_names(body)  # It has no inner sum's index.
            if is_endless(size) and is_known and solved(position, index, position):
                yield position, size


def with_endless_limits(series: Node, scope: Scope, position: int) -> Node:
    """A sum in which each infinite limit says how far the index must go."""
    body, *limits = series.args
    if INFINITY not in limits and MINUS_INFINITY not in limits:
        return series
    spans = []
    for entry in walk(body):
        for place, size in _moving(entry, series.name, body, scope):
            one, other = (solved(place, series.name, end) or place for end in ends(size))
            spans.append((one, other) if comes_before(one, other, scope) else (other, one))
    if series.op != "sum" or not spans or limits[0] == INFINITY or limits[1] == MINUS_INFINITY:
        cause = "only a sum over a sequence with no end can be infinite; work this out."
        raise Unreadable(cause, position)
    for at, (limit, side) in enumerate(((MINUS_INFINITY, -1), (INFINITY, 1))):
        if limits[at] == limit:
            limits[at] = Node("endless", tuple(dict.fromkeys(s[at] for s in spans)), value=side)
    return series.with_args(body, *limits)


def is_cut_short(tree: Node, scope: Scope) -> bool:
    """Whether a formula has an infinite sum whose terms go on where its sequences are 0."""

    def vanishes(series: Node) -> bool:
        body = series.args[0]
        return has_factor(body, lambda each: any(_moving(each, series.name, body, scope)))

    sums = (node for node in walk(tree) if any(arg.op == "endless" for arg in node.args))
    return not all(map(vanishes, sums))
