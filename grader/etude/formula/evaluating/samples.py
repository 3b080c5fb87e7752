"""A formula ready to be compared, which remembers its values at the points it has met."""

from dataclasses import dataclass
from functools import cached_property

from ..domains import Scope
from ..tree import Node
from .arithmetic import OutOfReach, Precise, Real, Undefined
from .breakpoints import Thresholds, thresholds
from .evaluate import FLOATS, Budget, evaluate
from .matrices import entries
from .points import Point
from .shapes import fit

_WORK_IN_FLOATS = 12_000
_WORK_IN_DIGITS = 150_000
_MOST_REMEMBERED = 200


@dataclass(frozen=True)
class Sample:
    """A formula's entries at a point, or why it has none."""

    entries: list[Real]
    failure: type[Undefined] | None
    gap: int
    work: int

    @property
    def out_of_reach(self) -> bool:
        return self.failure is not None and issubclass(self.failure, OutOfReach)


class Formula:
    def __init__(self, tree: Node, scope: Scope) -> None:
        self.tree, self.shape = fit(tree, scope)
        self.scope = scope
        # Each point is kept beside its sample, so that no other object can take over its id.
        self._samples: dict[tuple[int, int], tuple[Point, Sample]] = {}

    @cached_property
    def thresholds(self) -> Thresholds:
        return thresholds(self.tree, self.scope)

    def at(self, point: Point, bits: int = FLOATS.bits) -> Sample:
        if known := self._samples.get((id(point), bits)):
            return known[1]
        a = FLOATS if bits == FLOATS.bits else Precise(bits)
        work = _WORK_IN_FLOATS if a is FLOATS else _WORK_IN_DIGITS
        budget = Budget(work)
        try:
            values, failure = entries(evaluate(self.tree, self.scope, point, a, budget)), None
        except Undefined as error:
            values, failure = [], type(error)
        sample = Sample(values, failure, a.gap, work - budget.left)
        if len(self._samples) < _MOST_REMEMBERED:
            self._samples[id(point), bits] = point, sample
        return sample
