"""Whether two formulas have the same values.

Floats look at many points quickly. Anything suspicious, a few ordinary points and both sides
of every threshold are then checked with as many digits as they need. Floats never decide that
an answer is wrong.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property, lru_cache

from ..domains import Scope
from ..evaluating.arithmetic import OutOfReach, Pole, Real, Singular, TooMuchWork
from ..evaluating.breakpoints import Thresholds, thresholds
from ..evaluating.evaluate import FLOATS
from ..evaluating.functions import SLOW, SLOW_BITS
from ..evaluating.points import MODERATE, SMALL, Point, continuous, moderate_points, nudged, points
from ..evaluating.samples import Formula, Sample
from ..tree import inputs, walk
from .modes import EQUAL, PROPORTIONAL, Mode

PRECISIONS = (192, 320, 512, 1024, SLOW_BITS, 2048, 4096)
WORK = 700_000
_PRECISE_POINTS = 3
_ENOUGH_POINTS = 5
_PLENTY_OF_POINTS = 20
_HOSTS = 7

Trial = tuple[Point, ...]  # One point, or two that differ only in the mode's variables.


@dataclass(frozen=True)
class Outcome:
    same: bool | None
    witness: Trial = ()  # Where they differ.
    bits: int = PRECISIONS[0]  # The precision that showed it.
    doubt: str = ""  # Why it could not be decided.
    work: int = 0  # What it took to find out.


@dataclass
class Tally:
    """The work of several comparisons together."""

    work: int = 0

    def count(self, outcome: Outcome) -> Outcome:
        self.work += outcome.work
        return outcome


class Finding(Enum):
    SAME = auto()
    DIFFERENT = auto()
    NO_KEY = auto()  # The key has no value here, so the point does not count.
    POLE = auto()
    UNSURE = auto()


def compare(answer: Formula, key: Formula, mode: Mode, where_defined: bool = False) -> Outcome:
    """With `where_defined`, points at which the answer has no value do not count either."""
    comparison = Comparison(answer, key, mode, where_defined)
    return replace(comparison.run(), work=comparison.work)


def in_small_numbers(answer: Formula, key: Formula, mode: Mode, outcome: Outcome) -> Outcome:
    """The same difference at a point that can be checked by hand, if there is one."""
    comparison = Comparison(answer, key, mode, where_defined=False)
    comparison.work = WORK * 3 // 4  # It is not worth much.
    for at in SMALL if key.scope else ():
        trial = seeded_trial(at, key, mode)
        if trial is outcome.witness:
            break
        if comparison.precisely(trial) == Finding.DIFFERENT:
            return Outcome(False, trial, comparison.bits)
    return outcome


def joined(samples: list[Sample]) -> Sample:
    if len(samples) == 1:
        return samples[0]
    return Sample(
        [entry for sample in samples for entry in sample.entries],
        next((sample.failure for sample in samples if sample.failure), None),
        max(sample.gap for sample in samples),
        sum(sample.work for sample in samples),
    )


def trial_at(point: Point, key: Formula, mode: Mode, small: bool = False) -> Trial:
    if mode.kind == EQUAL:
        return (point,)
    partner = point
    for partner in _partners(point, key.scope, mode, small):
        if key.at(partner).failure in (None, OutOfReach):
            break
    return point, partner


def _partners(point: Point, scope: Scope, mode: Mode, small: bool) -> Iterator[Point]:
    for other in [points(scope)[at] for at in (*SMALL * small, *MODERATE[-3:-9:-1])]:
        if all(other[name] != point[name] for name in mode.variables):
            yield {**point, **{name: other[name] for name in mode.variables}}
    near = nudged(point, scope)
    yield {**point, **{name: near[name] for name in mode.variables}}


@lru_cache(maxsize=256)
def _known_trials(key: Formula, mode: Mode) -> dict[int, Trial]:
    return {}


def seeded_trial(at: int, key: Formula, mode: Mode) -> Trial:
    """The same objects each time, so that the key's remembered values are found again."""
    known = _known_trials(key, mode)
    if at not in known:
        known[at] = trial_at(points(key.scope)[at], key, mode, small=at in SMALL)
    return known[at]


def close(gaps: list[tuple[Real, Real]], tolerance: Real) -> bool:
    return all(abs(gap) <= tolerance * size for gap, size in gaps)


class Comparison:
    def __init__(self, answer: Formula, key: Formula, mode: Mode, where_defined: bool) -> None:
        self.answer, self.key, self.mode, self.where_defined = answer, key, mode, where_defined
        self.scope = key.scope
        self.work = 0
        self.inputs = inputs(answer.tree, key.scope) | inputs(key.tree, key.scope)
        self.agreed: list[Point] = []
        self.confirmed = 0  # Points at which they agree to every digit that matters.
        self.bits = PRECISIONS[0]
        operations = {node.op for formula in (answer, key) for node in walk(formula.tree)}
        most = 1024 if "derivative" in operations else PRECISIONS[-1]
        if operations & SLOW:
            most = SLOW_BITS // 2 if "derivative" in operations else SLOW_BITS
        self.precisions = [bits for bits in PRECISIONS if bits <= most]

    def run(self) -> Outcome:
        doubt = ""
        poles: list[Trial] = []
        for trial, precisely, essential in self.trials():
            if self.work > WORK:
                return Outcome(None, doubt="it takes too much work to check")
            finding = self.precisely(trial) if precisely else self.quickly(trial)
            if finding == Finding.DIFFERENT:
                return Outcome(False, trial, self.bits)
            if finding == Finding.SAME:
                self.agreed.append(trial[0])
                self.confirmed += precisely
            elif finding == Finding.POLE:
                poles.append(trial)
            elif finding == Finding.UNSURE and essential:
                doubt = "it has a threshold too far out to check"
        if len(poles) > 2 * len(self.agreed):
            return Outcome(False, poles[0])
        if not self.confirmed or len(self.agreed) < (_ENOUGH_POINTS if self.inputs else 1):
            doubt = "there are too few points at which it can be compared with the key"
        elif not all(found.complete for found in self.thresholds):
            doubt = "it has more thresholds than can be checked"
        return Outcome(None if doubt else True, doubt=doubt)

    @cached_property
    def thresholds(self) -> tuple[Thresholds, Thresholds]:
        with_factors = self.mode.kind == PROPORTIONAL
        return self.key.thresholds, thresholds(self.answer.tree, self.scope, with_factors)

    def trials(self) -> Iterator[tuple[Trial, bool, bool]]:
        """Each trial, whether to check it precisely, and whether a verdict needs it."""
        for at in range(len(points(self.scope)) if self.inputs else 1):
            ordinary = at in MODERATE or at > MODERATE[-1]
            precisely = not self.inputs or (ordinary and self.confirmed < _PRECISE_POINTS)
            yield seeded_trial(at, self.key, self.mode), precisely, False
        self.work += self.thresholds[1].work
        probes = {id(probe): probe for found in self.thresholds for probe in found.probes}.values()
        seeded = len(self.agreed)
        for probe in probes:
            yield trial_at(probe.point, self.key, self.mode), True, probe.essential
        # A far threshold may matter only for some values of the other symbols, or beyond another.
        beyond = self.agreed[seeded:]
        hosts = moderate_points(self.scope)[1:_HOSTS] + beyond[:: 1 + len(beyond) // _HOSTS]
        for probe in probes:
            if probe.rare and self.inputs - set(probe.moved):
                for host in hosts:
                    point = {**host, **{name: probe.point[name] for name in probe.moved}}
                    yield trial_at(point, self.key, self.mode), False, False

    def sample(self, formula: Formula, trial: Trial, bits: int) -> Sample:
        sample = joined([formula.at(point, bits) for point in trial])
        self.work += sample.work
        return sample

    def quickly(self, trial: Trial) -> Finding:
        key = self.sample(self.key, trial, FLOATS.bits)
        if key.failure:
            # Floats cannot take a derivative or hold a huge value, so more digits may be needed.
            retry = key.failure is OutOfReach and len(self.agreed) < _PLENTY_OF_POINTS
            return self.precisely(trial, thorough=False) if retry else Finding.NO_KEY
        answer = self.sample(self.answer, trial, FLOATS.bits)
        if answer.failure is TooMuchWork:
            return Finding.UNSURE
        comparable = not answer.failure and len(answer.entries) == len(key.entries)
        if comparable and close(self.mode.gaps(answer.entries, key.entries), 1e-10):
            return Finding.SAME
        return self.precisely(trial, thorough=False)

    def precisely(self, trial: Trial, thorough: bool = True) -> Finding:
        """Raise the precision until the formulas agree, or a gap between them stays put.

        A `thorough` check does not trust agreement while any term is too small to be seen.
        """
        earlier = None
        needed = 0
        for bits in self.precisions:
            last = bits == self.precisions[-1]
            if (bits < needed and not last and bits != self.precisions[-2]) or self.work > WORK:
                continue
            self.bits = bits
            key, answer = self.sample(self.key, trial, bits), self.sample(self.answer, trial, bits)
            gap = max(key.gap, answer.gap)
            # Two small terms may multiply, so twice the gap is wanted, where it can be had.
            needed = 2 * gap + 100
            sees_all = bits >= needed or (bits in self.precisions[-2:] and bits >= gap + 100)
            if key.failure or answer.failure:
                if sees_all or key.out_of_reach or answer.out_of_reach:
                    return self.without_value(trial, key, answer)
            elif len(answer.entries) != len(key.entries):
                return Finding.DIFFERENT
            else:
                gaps = self.mode.gaps(answer.entries, key.entries)
                if close(gaps, key.entries[0].context.ldexp(1, 40 - bits)):
                    if sees_all or not thorough or (last and answer.gap <= key.gap + 64):
                        return Finding.SAME
                elif sees_all and earlier is not None:
                    return _trend(earlier, gaps, bits)
                earlier = gaps if sees_all else None
            if gap > self.precisions[-1] and not thorough:
                break
        return Finding.UNSURE

    def without_value(self, trial: Trial, key: Sample, answer: Sample) -> Finding:
        if key.failure:
            return Finding.UNSURE if key.out_of_reach else Finding.NO_KEY
        assert answer.failure is not None
        if answer.out_of_reach:
            return Finding.UNSURE
        if self.where_defined:
            return Finding.NO_KEY
        if issubclass(answer.failure, Pole) and all(map(self.is_isolated, trial)):
            return Finding.POLE
        return Finding.DIFFERENT

    def is_isolated(self, point: Point) -> bool:
        """Whether a pole, if the answer has one here, is not part of a whole region of them."""
        failure = self.sample(self.answer, (nudged(point, self.scope),), self.bits).failure
        if failure is None or not issubclass(failure, Pole):
            return True
        if failure is Singular:
            return False
        # A pole at certain whole numbers, such as k = 0, is there whatever the other values are.
        names = continuous(self.scope)
        others = (
            {**point, **{n: other[n] for n in names}} for other in moderate_points(self.scope)
        )
        return all(self.sample(self.answer, (other,), FLOATS.bits).failure for other in others)


def _trend(earlier: list[tuple[Real, Real]], later: list[tuple[Real, Real]], bits: int) -> Finding:
    """A real gap stays as the precision rises, and rounding shrinks."""
    finding = Finding.SAME
    for (before, _), (after, size) in zip(earlier, later, strict=True):
        if abs(after) <= after.context.ldexp(size, 40 - bits) or abs(after) < abs(before) * 1e-15:
            continue
        if abs(after - before) <= abs(after) * 1e-6:
            return Finding.DIFFERENT
        finding = Finding.UNSURE
    return finding
