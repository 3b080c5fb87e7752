"""Every student's scores over the whole course. Like all scores, they are never stored."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple

from etude.errors import EtudeError
from etude.gradebook.edited_code import edit_warnings
from etude.gradebook.folder import CourseFolder
from etude.gradebook.late_days import policies_by_due_date
from etude.gradebook.stored_scores import no_collection
from etude.gradebook.table import GradeTable, grade_table
from etude.roster import Student
from etude.scoring.policy import Policy
from etude.scoring.scores import State, StudentScore, state_of
from etude.scoring.totals import Points, Syllabus, total_of

_JSON = ("id", "total", "letter", "is_final", "late_days_left", "categories", "assignments")


@dataclass(frozen=True)
class GradedAssignment:
    name: str
    title: str
    max_points: float
    category: str | None
    opens: datetime | None
    due: datetime | None
    on_paper: bool  # an exam that exists only as imported marks


class AssignmentGrade(NamedTuple):
    """One student's place in one column of the gradebook."""

    state: State
    points: float | None  # None if it does not count, or not yet
    days_late: int = 0
    late_days_used: int = 0
    awaits_person: bool = False  # it is in review, or a regrade or late answers are undecided
    questions: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True)
class StudentGrades:
    student: Student = field(repr=False)
    id: str
    total: float | None  # a percentage; None while no work counts
    letter: str | None
    is_final: bool
    late_days_left: int
    categories: dict[str, float | None]
    grades: dict[str, AssignmentGrade] = field(repr=False)
    dropped: set[str]

    @property
    def assignments(self) -> dict[str, float | None]:
        return {name: grade.points for name, grade in self.grades.items()}


@dataclass(frozen=True)
class CourseGrades:
    syllabus: Syllabus
    assignments: list[GradedAssignment]  # in order of due date
    students: list[StudentGrades]
    warnings: list[str]

    def as_json(self) -> dict[str, Any]:
        return {"students": [{key: getattr(s, key) for key in _JSON} for s in self.students]}


@no_collection()
def read_course_grades(
    course: CourseFolder,
    now: datetime,
    student: str | None = None,
    is_shown: Callable[[str, Policy], bool] = lambda *_: True,
    read_parts: Callable[[GradeTable], None] | None = None,
    undecided: Callable[[str, Policy], set[str]] = lambda *_: set(),
) -> CourseGrades:
    """Read the class, or one student. An assignment that is not shown still takes late days.

    `read_parts` is called with each assignment's table, which then has every part's mark.
    `undecided` gives the students whose late answers await a person.
    """
    only = None if student is None else [student]
    students = [each for each in course.store.students(only) if each.active]
    syllabus, spent = course.syllabus, Counter[str]()
    assignments, grades = [], {each.id: dict[str, AssignmentGrade]() for each in students}
    warnings = list[str]()
    with course.store.one_connection():
        for table in tables_by_due_date(course, students, brief=not read_parts):
            name, policy = table.assignment, table.policy
            spent.update(table.late_days_used)
            if read_parts:
                read_parts(table)
            if is_shown(name, policy):
                assignments.append(_assignment(course, table))
                warnings += edit_warnings(course.bank, table) if student is None else []
                asking = {each.student for each in policy.open_regrades()}
                asking |= undecided(name, policy)
                for each in table.scores:
                    grades[each.student][name] = _grade(each, policy, now, each.student in asking)
    rows = [_totalled(each, grades[each.id], assignments, syllabus, spent) for each in students]
    warnings += _warnings(course, assignments, rows)
    return CourseGrades(syllabus, assignments, rows, warnings)


def tables_by_due_date(
    course: CourseFolder, students: Sequence[Student], brief: bool = False
) -> Iterator[GradeTable]:
    """Yield each assignment that has been handed out, and each exam whose marks were imported."""
    built, spent = course.store.handed_out(), Counter[str]()
    only = [students[0].id] if len(students) == 1 else None
    policies = policies_by_due_date(course.store, course.blank_policy, only, built)
    for name, policy in policies.items():
        if name in built or policy.out_of:
            policy = replace(policy, late_days_spent=dict(spent))
            yield (table := grade_table(course, name, policy, students, brief))
            spent.update(table.late_days_used)


def _assignment(course: CourseFolder, table: GradeTable) -> GradedAssignment:
    name = table.assignment
    found = [k for k, category in course.syllabus.categories.items() if category.includes(name)]
    if len(found) > 1:
        raise EtudeError(
            f"{course.root / 'course.toml'}: `{name}` is in the categories `{found[0]}` and "
            f"`{found[1]}`. Keep it in one."
        )
    category, on_paper = found[0] if found else None, not course.has_assignment(name)
    return GradedAssignment(
        name,
        table.title,
        table.max_points,
        category,
        table.policy.opens,
        table.policy.due(),
        on_paper,
    )


def _grade(score: StudentScore, policy: Policy, now: datetime, has_asked: bool) -> AssignmentGrade:
    points = score.final
    if score.status == "missing" and policy.is_overdue(score.student, now):
        points = 0.0
    waits = has_asked or score.status == "review"
    state = state_of(score, policy, now)
    return AssignmentGrade(
        state, points, score.days_late, score.late_days_used, waits, score.questions
    )


def _totalled(
    student: Student,
    grades: dict[str, AssignmentGrade],
    assignments: Sequence[GradedAssignment],
    syllabus: Syllabus,
    spent: Mapping[str, int],
) -> StudentGrades:
    work = {
        each.name: Points(points, each.max_points)
        for each in assignments
        if (points := grades[each.name].points) is not None
    }
    total = total_of(work, syllabus, {each.name: each.category for each in assignments})
    return StudentGrades(
        student,
        student.id,
        total.percent,
        syllabus.letter(total.percent),
        not any(each.awaits_person for each in grades.values()),
        syllabus.late_days - spent[student.id],
        total.categories,
        grades,
        total.dropped,
    )


def _warnings(
    course: CourseFolder, assignments: Sequence[GradedAssignment], rows: Sequence[StudentGrades]
) -> Iterator[str]:
    """Name whatever is left out of the totals, and might not be meant to be."""
    categories = course.syllabus.categories
    for each in assignments:
        points = [row.grades[each.name] for row in rows]
        if not any(grade.points is not None for grade in points):
            continue
        if categories and not each.category:
            yield f"`{each.name}` is in no category of course.toml, so it does not count."
        elif missing := sum(
            grade.state in ("to do", "withdrawn") for grade in points if not each.due
        ):
            yield (
                f"`{each.name}` has no due date, so its missing work ({missing} of {len(rows)}) is "
                f"left out. To count that as 0, set one: `etude policy {each.name} --due TIME`."
            )
    used = {each.category for each in assignments}
    for name in (name for name in categories if name not in used):
        yield f"Category `{name}` has no assignment yet, so the others share its weight."
