"""The review queue as the server shows it, and the decisions that its page sends."""

import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from etude.course import decisions
from etude.course.background import Team, open_team
from etude.course.decisions import Remedy
from etude.course.feedback import view_of
from etude.course.review import Case, ReviewItem, is_unread, open_cases
from etude.course.staff_actions import override
from etude.errors import EtudeError
from etude.gradebook import jobs
from etude.gradebook.folder import CourseFolder
from etude.gradebook.table import read_grade_table
from etude.grading.results import WHOLE_FILE
from etude.practice.questions import rubric_of
from etude.problem import Variant
from etude.render.feedback import ProblemView
from etude.scoring.scores import StudentScore, score_of
from etude.submissions.cells import BadFile
from etude.submissions.parsed import open_work

NEXT_CELL = "# ---- next cell ----"
LONGEST_EDITED = 250_000  # characters; with its escapes, the form must fit in a request


@dataclass(frozen=True)
class Review:
    """A case as its page shows it."""

    case: Case
    place: int
    count: int
    items: list[ReviewItem]  # those of the student whose work is shown
    code: str = ""  # that student's, to be corrected
    problem: ProblemView | None = None  # with only the part in question
    rubric: tuple[tuple[str, float], ...] = ()
    can_reread: bool = False
    can_accept: bool = False


def review(course: CourseFolder, name: str, place: int, student: str = "") -> Review | None:
    if not (cases := _cases(course, name)):
        return None
    place = max(1, min(place, len(cases)))
    case = cases[place - 1]
    items = case.by_student.get(student) or case.by_student[case.items[0].own.student]
    own, variable = items[0].own, items[0].variable
    shown = Review(case, place, len(cases), items, editable_code(course, name, own))
    if case.kind == "file":
        flagged = (item.own for item in case.items)
        can_accept = all(
            each.result and each.result.flag and each.parts and not is_unread(each)
            for each in flagged
        )
        return replace(shown, can_accept=can_accept)
    if case.kind == "cause":
        return shown
    problems = (
        replace(problem, parts=[each])
        for problem in view_of(course, name, own, "solutions").problems
        for each in problem.parts
        if each.variable == variable
    )
    part = decisions.parts_of(_team(course, name, own.student), own).get(variable)
    return replace(
        shown,
        problem=next(problems, None),
        rubric=rubric_of(part) if part and part.rubric else (),
        can_reread=bool(part and part.collected == "value" and part.why_missing is None),
    )


def _cases(course: CourseFolder, name: str) -> list[Case]:
    # Read before the marks, or a job that ended in between would bring its case back.
    being_marked = jobs.waiting(course.store, name)
    table = read_grade_table(course, name)
    settled = {id: table.policy.manual_grades(id) for id in being_marked}

    def is_ready(own: StudentScore) -> bool:
        """Leave out work that is not marked yet, or whose corrected code is being marked."""
        on_file = settled.get(own.student, {}).get((WHOLE_FILE, ReviewItem(own).digest))
        return bool(own.result) and not (on_file and on_file.meant)

    ready = replace(table, rows=[(each, own) for each, own in table.rows if is_ready(own)])
    return open_cases(ready, partial(_variants, course, name), settled)


_posed: dict[Hashable, list[Variant]] = {}


def _variants(course: CourseFolder, name: str, own: StudentScore) -> list[Variant]:
    """Posing is slow, and the queue is worked out again after each decision."""
    assert own.attempt
    key = own.attempt.id, tuple(part.answer for part in own.parts)  # these change with a redraw
    if key not in _posed:
        _posed[key] = decisions.variants_of(_team(course, name, own.student), own)
    return _posed[key]


def _team(course: CourseFolder, name: str, student: str) -> Team:
    team = open_team(course, name, course.students([student])[0].id)
    return replace(team, context=course.cached_context(name, *team.variants_by_owner.values()))


def editable_code(course: CourseFolder, name: str, own: StudentScore) -> str:
    """Return the code that is marked, as one text; or nothing, if it cannot be edited on a page."""
    if not own.attempt:
        return ""
    team = _team(course, name, own.student)
    if (cells := decisions.corrected_cells(team, own)) is None:
        variables = [part.variable for part in own.parts]
        try:
            work = open_work(decisions.submission_of(team, own), variables)
        except BadFile:
            return ""
        cells = [cell.source for cell in work.source.cells if cell.is_code]
    text = f"\n{NEXT_CELL}\n".join(cells)
    return text if len(text) <= LONGEST_EDITED else ""


def correct(
    course: CourseFolder, author: str, name: str, student: str, digest: str, code: str, comment: str
) -> None:
    """Have an edited copy of `editable_code` marked."""
    cells = re.split(rf"\n?^{NEXT_CELL}$\n?", code.replace("\r\n", "\n"), flags=re.MULTILINE)
    with _deciding(course := course.signed_by(author), name) as decided:
        team, own = _current(course, name, student)
        if ReviewItem(own).digest != digest:
            raise EtudeError("This attempt is not the one that counts, so nothing was corrected.")
        decisions.correct_file(team, own, cells, comment)
        decided.add(student)


def decide(
    course: CourseFolder,
    author: str,
    name: str,
    items: Sequence[tuple[str, str, str]],
    remedy: Remedy,
    comment: str,
) -> None:
    """Settle each student, variable and digest. On a file, points set the total."""
    with _deciding(course := course.signed_by(author), name) as decided:
        for student, variable, digest in items:
            team, own = _current(course, name, student)
            current = {part.variable: part.answer for part in own.parts}
            if (current | {WHOLE_FILE: ReviewItem(own).digest}).get(variable) != digest:
                continue  # newer work has come in, and joins the queue by itself
            if not variable and remedy.points is not None:
                override(course, name, student, points=remedy.points, comment=comment)
            else:
                decisions.settle(team, own, variable, remedy, comment)
            decided.add(student)


def _current(course: CourseFolder, name: str, student: str) -> tuple[Team, StudentScore]:
    team = _team(course, name, student)
    return team, score_of(student, team.attempts, team.gradebook.results(), team.policy)


@contextmanager
def _deciding(course: CourseFolder, name: str) -> Iterator[set[str]]:
    """Yield a set for the students whose work must be marked again, even after an error."""
    decided: set[str] = set()
    try:
        yield decided
    finally:
        jobs.mark_again(course.store, name, sorted(decided))
