"""The review queue of a running server, where work arrives and is marked in the background.

A decision names the answer that its page showed, so that it never lands on newer work.
"""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from etude.course import decisions
from etude.course.class_state import ClassState, open_team
from etude.course.decisions import Remedy
from etude.course.review import Case, ReviewItem, open_cases
from etude.course.staff_actions import override
from etude.errors import EtudeError
from etude.gradebook import jobs
from etude.gradebook.folder import CourseFolder
from etude.gradebook.table import read_grade_table
from etude.grading.results import WHOLE_FILE
from etude.problem import Variant
from etude.scoring.scores import StudentScore, score_of


def cases(course: CourseFolder, name: str) -> list[Case]:
    """Return the open cases, without those whose decision is still being marked."""
    # Read before the marks, or a job that ended in between would bring its case back.
    being_marked = jobs.waiting(course.store, name)
    table = read_grade_table(course, name)
    settled = {id: table.policy.manual_grades(id) for id in being_marked}

    def is_ready(score: StudentScore) -> bool:
        """Leave out work that is not marked yet, or whose corrected code is being marked."""
        on_file = settled.get(score.student, {}).get((WHOLE_FILE, ReviewItem(score).digest))
        return bool(score.result) and not (on_file and on_file.meant)

    ready = replace(table, rows=[(each, score) for each, score in table.rows if is_ready(score)])
    return open_cases(ready, partial(_variants, course, name), settled)


_built: dict[Hashable, Sequence[Variant]] = {}


def _variants(course: CourseFolder, name: str, score: StudentScore) -> Sequence[Variant]:
    """Building variants is slow, and the queue is worked out again after each decision."""
    assert score.attempt
    key = score.attempt.id, tuple(part.answer for part in score.parts)  # these change with a redraw
    if key not in _built:
        _built[key] = open_team(course, name, score.student, with_data=True).variants_of(score)
    return _built[key]


def correct(
    course: CourseFolder,
    author: str,
    name: str,
    student: str,
    digest: str,
    cells: list[str],
    comment: str,
) -> None:
    """Have these code cells marked in place of the attempt with this digest."""
    with _deciding(course := course.signed_by(author), name) as decided:
        team, score = _current(course, name, student)
        if ReviewItem(score).digest != digest:
            raise EtudeError("This attempt is not the one that counts, so nothing was corrected.")
        decisions.correct_file(team, score, cells, comment)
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
            team, score = _current(course, name, student)
            current = {part.variable: part.answer for part in score.parts}
            if (current | {WHOLE_FILE: ReviewItem(score).digest}).get(variable) != digest:
                continue  # newer work has come in, and joins the queue by itself
            if not variable and remedy.points is not None:
                override(course, name, student, points=remedy.points, comment=comment)
            else:
                decisions.settle(team, score, variable, remedy, comment)
            decided.add(student)


def _current(course: CourseFolder, name: str, student: str) -> tuple[ClassState, StudentScore]:
    team = open_team(course, name, course.student(student).id, with_data=True)
    attempts, results = team.gradebook.all_attempts(), team.gradebook.results()
    return team, score_of(student, attempts, results, team.policy)


@contextmanager
def _deciding(course: CourseFolder, name: str) -> Iterator[set[str]]:
    """Yield a set for the students whose work must be marked again, even after an error."""
    decided: set[str] = set()
    try:
        yield decided
    finally:
        jobs.mark_again(course.store, name, sorted(decided))
