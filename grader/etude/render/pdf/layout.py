"""The heights that put every answer box in the same place on every copy of an exam."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest


@dataclass(frozen=True)
class Layout:
    """Heights in points, by section.

    The first section is the cover. Each other is a problem: its statement, and then the question
    and the answer box of each part in turn.
    """

    sections: tuple[tuple[float, ...], ...]


def common(layouts: Iterable[Layout]) -> Layout:
    """Return the smallest layout in which each of these fits."""
    places = zip_longest(*(layout.sections for layout in layouts), fillvalue=())
    return Layout(tuple(tuple(map(max, zip_longest(*each, fillvalue=0.0))) for each in places))
