"""The mean mark by drawn model, which shows whether one is harder than the rest."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import NormalDist, fmean, pstdev
from typing import Any

from etude.course.class_state import ClassState
from etude.errors import EtudeError
from etude.problem.models import Models, Name
from etude.sandbox import unpack
from etude.scoring.scores import StudentScore

FALSE_ALARMS = 0.05  # the chance that a fair assignment has any option marked as unusual
FEWEST = 5  # students, below which a mean says too little


@dataclass(frozen=True)
class OptionMarks:
    name: Name
    students: int
    mean: float | None  # the share of the problem's points; None without students
    is_unusual: bool


def marks_by_model(
    state: ClassState, scores: Sequence[StudentScore]
) -> dict[tuple[str, str], list[OptionMarks]]:
    """Return the marks of each option, by problem and choice. Partners count once.

    A file that is in doubt is left out: a classmate's handout says nothing of this student's model.
    """
    shares: dict[tuple[str, str], dict[Name, list[float]]] = defaultdict(dict)
    counted = {each.attempt.id: each for each in scores if each.attempt and not each.doubt}
    for score in counted.values():
        for problem, models, params, share in _problem_marks(state, score):
            with suppress(ValueError):  # an option has been removed
                names = models.names(params)
                for choice, options in models.options(params).items():
                    by_option = shares[problem, choice]
                    by_option |= {name: [] for name in options if name not in by_option}
                    by_option[names[choice]].append(share)
    varied = {key: by_option for key, by_option in shares.items() if len(by_option) > 1}
    drawn = (sum(map(bool, by_option.values())) for by_option in varied.values())
    comparisons = sum(count for count in drawn if count > 1) or 1
    limit = NormalDist().inv_cdf(1 - FALSE_ALARMS / (2 * comparisons))
    places = {name: place for place, name in enumerate(state.context.assignment.problems)}
    in_order = sorted(varied, key=lambda key: places.get(key[0], len(places)))
    return {key: list(_compared(varied[key], limit)) for key in in_order}


def _problem_marks(
    state: ClassState, score: StudentScore
) -> Iterator[tuple[str, Models, dict[str, Any], float]]:
    """Yield each problem that has models and is fully marked, with its params and the share."""
    for problem, stored in (state.work_of(score).stored_variants or {}).items():
        parts = [part for part in score.parts if part.problem == problem]
        out_of = sum(part.max_points for part in parts)
        if out_of and all(part.points is not None for part in parts):
            with suppress(EtudeError, ValueError):  # the problem has been removed or edited
                if models := state.course.bank.problem(problem).models:
                    earned = sum(part.points or 0 for part in parts)
                    yield problem, models, unpack(stored.drawn.params), earned / out_of


def _compared(by_option: Mapping[Name, list[float]], limit: float) -> Iterator[OptionMarks]:
    """Yield the hardest first, and last those of which there is no mark.

    An option is unusual past `limit` standard errors from the rest.
    """
    spread = pstdev([share for shares in by_option.values() for share in shares])
    marked = [(name, own) for name, own in by_option.items() if own]
    for name, own in sorted(marked, key=lambda option: fmean(option[1])):
        rest = [share for other, shares in by_option.items() if other != name for share in shares]
        is_unusual = False
        if rest and len(own) >= FEWEST:
            error = spread * (1 / len(own) + 1 / len(rest)) ** 0.5
            is_unusual = abs(fmean(own) - fmean(rest)) > limit * error > 1e-9
        yield OptionMarks(name, len(own), fmean(own), is_unusual)
    yield from (OptionMarks(name, 0, None, False) for name, own in by_option.items() if not own)
