"""Why the marks are not yet final. Staff are told before an export or a release."""

from datetime import UTC, datetime

from etude.course import late_answers
from etude.gradebook import jobs
from etude.gradebook.course_grades import tables_by_due_date
from etude.gradebook.edited_code import edit_warnings
from etude.gradebook.folder import CourseFolder
from etude.gradebook.table import GradeTable, grade_table, read_grade_table
from etude.scoring import events as ev
from etude.scoring.policy import Policy

MOST_NAMED = 5


def failures(policy: Policy) -> dict[str, str]:
    """Return why marking again failed, for each student whose work has not been marked since."""
    events = policy.latest_events()
    return {e.student: e.comment for e in events if isinstance(e, ev.MarkingFailure) and not e.undo}


def unfinished(course: CourseFolder, name: str) -> list[str]:
    """Return a sentence for each reason why the marks, as they stand, are not the final ones."""
    has_work = course.gradebook(name).attempts() or _late_senders(course, name)
    return reasons_in(course, read_grade_table(course, name)) if has_work else []


def unfinished_in_course(course: CourseFolder) -> list[str]:
    """As `unfinished`, for every assignment."""
    tables = tables_by_due_date(course, course.store.students(), brief=True)
    return [f"{each.title}. {reason}" for each in tables for reason in reasons_in(course, each)]


def reasons_in(course: CourseFolder, table: GradeTable) -> list[str]:
    """As `unfinished`, for a table that has been read already."""
    waiting = jobs.waiting(course.store, table.assignment)
    waiting = {id for student in waiting for id in table.policy.team(student)}
    in_review = {each.id for each, score in table.rows if each.active and score.status == "review"}
    reasons = {
        "Still being marked": waiting,
        "Awaiting a person, and so without a final mark": in_review - waiting,
        "Marking again failed, so older marks stand": set(failures(table.policy)) - waiting,
        "Awaiting a reply about a regrade": {each.student for each in table.policy.open_regrades()},
        "Late answers to accept or dismiss": _late_senders(course, table.assignment),
    }
    about_students = [f"{reason}: {_named(sorted(ids))}." for reason, ids in reasons.items() if ids]
    return [*edit_warnings(course.bank, table), *about_students]


def edits_since_marking(course: CourseFolder, name: str) -> list[str]:
    """Return a warning if a problem's code has changed since it gave the marks that count."""
    if not course.gradebook(name).graded():
        return []
    table = grade_table(course, name, course.policy(name), course.store.students(), brief=True)
    return edit_warnings(course.bank, table)


def _late_senders(course: CourseFolder, name: str) -> set[str]:
    return set(late_answers.senders(course, name, datetime.now(UTC)))


def _named(students: list[str]) -> str:
    more = len(students) - MOST_NAMED
    return ", ".join(students[:MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
