"""The review queue: what awaits a person, with equivalent answers to one key as a single case."""

import pickle
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache

from etude import formula
from etude.analysis.wrong_formulas import MOST_COMPARED
from etude.course.gradebook import signed_by
from etude.course.policy import TOTAL
from etude.course.results import PartResult
from etude.course.sheet import read_sheet
from etude.course.standings import Standing, standing
from etude.errors import EtudeError
from etude.grading import decisions
from etude.grading.grader import WHOLE_FILE
from etude.grading.rulings import Desk
from etude.hosting import jobs
from etude.hosting.crew import Bench
from etude.hosting.feedback import Section, feedback
from etude.hosting.marking import Team, open_team
from etude.practice.marking import followed_by
from etude.practice.questions import rubric_of
from etude.problem import Formula, Function, Manual, Number, Part, Variant
from etude.problem.marking import LONGEST_TYPED
from etude.problem.parts import PytestCase


@dataclass(frozen=True)
class Case:
    """One decision to make: on a part, or else on a file as a whole."""

    own: Standing  # of the first student, whose paper is shown
    result: PartResult | None = None
    part: Part | None = None
    # By student, the digest of what is decided on, so that no decision lands on newer work.
    answers: dict[str, str] = field(default_factory=dict)
    spellings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Review:
    """A case as its page shows it."""

    case: Case
    place: int
    count: int
    section: Section | None = None
    rubric: tuple[tuple[str, float], ...] = ()
    can_reread: bool = False
    can_accept: bool = False


def review(bench: Bench, name: str, place: int) -> Review | None:
    if not (cases := _cases(bench, name)):
        return None
    place = max(1, min(place, len(cases)))
    case = cases[place - 1]
    shown = Review(replace(case, part=None), place, len(cases))
    if not (case.result and case.part):
        has_marks = bool(case.own.parts) and not _is_unread(case.own)
        return replace(
            shown, can_accept=has_marks and bool(case.own.result and case.own.result.flag)
        )
    [section] = [
        replace(section, rows=[row])
        for section in feedback(bench, name, case.own, "solutions").sections
        for row in section.rows
        if row.variable == case.result.variable
    ]
    rubric = rubric_of(case.part) if isinstance(case.part, Manual) else ()
    is_typed = not isinstance(case.part, Function | Manual | PytestCase)
    return replace(shown, section=section, rubric=rubric, can_reread=is_typed)


def _cases(bench: Bench, name: str) -> list[Case]:
    """Return files first, and then each part's cases together, the largest first."""
    course = bench.course
    # Read before the marks, or a job that ended in between would bring its case back.
    being_marked = jobs.waiting(course.store, name)
    sheet, decided = read_sheet(course, name), course.gradebook(name).decisions()
    files: list[Case] = []
    by_key: dict[Hashable, list[Case]] = defaultdict(list)
    for own in sheet.standings:
        if own.status != "review" or not (own.result and own.attempt):
            continue
        if own.student != sheet.policy.team(own.student)[0]:
            continue
        done = decided.get(own.student, {}) if own.student in being_marked else {}
        unread = _is_unread(own)
        if (own.doubt or unread) and (WHOLE_FILE, own.attempt.digest) not in done:
            doubt = own.doubt or own.parts[0].explanation
            files.append(Case(replace(own, doubt=doubt), answers={own.student: own.attempt.digest}))
        for result, part, key in () if unread else _open_parts(bench, name, own):
            if (result.variable, result.answer) not in done:
                _add(Case(own, result, part), result, by_key[key])
    order = {variable: place for place, variable in enumerate(sheet.variables)}
    parts = [case for cases in by_key.values() for case in cases]
    parts.sort(key=lambda case: (case.result and order[case.result.variable], -len(case.answers)))
    return files + parts


def _is_unread(own: Standing) -> bool:
    nothing = all(part.points is None and not part.mark.typed for part in own.parts)
    return nothing and len(own.parts) > 1 and len({part.explanation for part in own.parts}) == 1


_posed: dict[Hashable, list[Variant]] = {}


def _variants(bench: Bench, name: str, own: Standing) -> list[Variant]:
    """Posing is slow, and the queue is worked out again after each decision."""
    assert own.attempt
    key = own.attempt.id, tuple(part.answer for part in own.parts)  # these change with a redraw
    if key not in _posed:
        team = _team(bench, name, own.student)
        paper = team.paper(team.stored_scripts([own.attempt])[own.attempt.id])
        _posed[key] = [posed.variant for posed in paper.problems] if paper else []
    return _posed[key]


def _open_parts(
    bench: Bench, name: str, own: Standing
) -> Iterator[tuple[PartResult, Part, Hashable]]:
    """Yield each undecided part, with all that must be equal for two answers to share a mark."""
    results = {part.variable: part for part in own.parts}
    for variant in _variants(bench, name, own):
        marked = {each: results.get(variant.variable(each)) for each in variant.parts}
        for label, result in marked.items():
            if result is None or result.points is not None:
                continue
            part, mark = variant.parts[label], result.mark
            earlier = list(filter(None, map(marked.get, sorted(followed_by(variant, label)))))
            if mark.verdict == "review" and any(each.points is None for each in earlier):
                continue  # deciding the earlier part may settle this one
            key: Hashable = own.student
            if 0 < len(mark.typed) < LONGEST_TYPED and not mark.attachments:
                if isinstance(part, Formula | Number | Manual):
                    key = repr((part.written(part.key), part.form))
                else:  # its key may be only an example, or stand for shuffled options
                    key = pickle.dumps(variant.params), repr(part.form)
            road = tuple(
                "" if each.mark.credit == 1 and not each.mark.slip else each.mark.typed
                for each in earlier
            )
            yield result, part, (result.variable, result.max_points, key, road)


def _add(new: Case, result: PartResult, cases: list[Case]) -> None:
    typed = " ".join(result.mark.typed.split())
    home = next((case for case in cases if typed in case.spellings), None)
    if not home and isinstance(part := new.part, Formula) and result.mark.tex:
        symbols = tuple(part.symbols.items())
        alike = (
            c for c in cases[:MOST_COMPARED] if _agree(typed, c.spellings[0], symbols, part.mode)
        )
        home = next(alike, None)
    if not home:
        cases.append(home := new)
    home.answers[new.own.student] = result.answer
    if typed not in home.spellings:
        home.spellings.append(typed)


@lru_cache(maxsize=65536)
def _agree(one: str, other: str, symbols: tuple[tuple[str, str], ...], mode: str) -> bool:
    with suppress(ValueError):  # an answer need not be usable as a key
        return formula.agrees(one, other, dict(symbols), mode) is True
    return False


def _team(bench: Bench, name: str, student: str) -> Team:
    team = open_team(bench.course, name, bench.course.students([student])[0].id)
    return replace(team, setting=bench.setting(name, *team.hands.values()))


def decide(
    bench: Bench,
    author: str,
    name: str,
    variable: str,
    answers: Mapping[str, str],
    ruling: float | str | None,
    comment: str,
) -> None:
    """Give points, or say what was meant. With no part, set the total or accept the file."""
    if variable and ruling is None:
        raise EtudeError("Give the points, or say how the answer should be read.")
    decided = []
    try:
        for student, digest in answers.items():
            team = _team(bench, name, student)
            own = standing(student, team.attempts, team.gradebook.results(), team.policy)
            current = {part.variable: part.answer for part in own.parts}
            current[WHOLE_FILE] = own.attempt.digest if own.attempt else ""
            if current.get(variable) != digest:
                continue  # newer work has come in, and joins the queue by itself
            with signed_by(author):
                _settle(team, own, variable, ruling, comment)
            decided.append(student)
    finally:
        jobs.mark_again(bench.course.store, name, decided)


def _settle(
    team: Team, own: Standing, variable: str, ruling: float | str | None, comment: str
) -> None:
    if ruling is None:
        decisions.accept_file(team, own, comment)
    elif isinstance(ruling, str):
        decisions.reread(team, own, variable, ruling, comment)
    elif variable:
        decisions.award(team, own, variable, ruling, comment)
    else:
        Desk(team.course, team.name).override(own.student, TOTAL, ruling, comment)
