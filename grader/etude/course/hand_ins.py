"""Drafts, exam clocks and hand-ins. Nothing here poses a problem, so none of it has to wait."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from functools import cache

import sqlalchemy as sa
from msgspec import msgpack

from etude.course.access import NO_ATTEMPTS, Access, exam_end
from etude.course.staff_actions import require_private
from etude.errors import Closed, EtudeError, Missing
from etude.gradebook.folder import CourseFolder
from etude.gradebook.gradebook import NewAttempt, signed_by
from etude.gradebook.schema import clocks, drafts
from etude.practice.student import GRACE, require_short
from etude.scoring.policy import GradebookEvent
from etude.submissions.intake import FileEntry, Submission, load

MOST_DRAFTS = 500
LONGEST_REQUEST = 2000


def start_exam(course: CourseFolder, access: Access) -> None:
    if access.why_not:
        raise Closed(access.why_not)
    if not access.must_start:
        return
    try:
        require_private(course, access.assignment)  # its file may have changed since it was opened
    except EtudeError as error:
        raise Closed("This exam is not ready. Ask your instructor to open it again.") from error
    row = {"assignment": access.name, "student": access.team[0], "collected": False}
    with course.store.transaction() as db:
        if not db.execute(clocks.select().where(_own(clocks, access))).first():
            db.execute(clocks.insert(), row | {"started": access.now.timestamp()})


def saved_drafts(course: CourseFolder, access: Access) -> dict[str, str]:
    query = sa.select(drafts.c.field, drafts.c.draft).where(_own(drafts, access))
    with course.store.reading() as db:
        return dict(db.execute(query).all())


def save_draft(course: CourseFolder, access: Access, field: str, draft: str) -> None:
    access.require_working()
    require_short(draft)
    own = _own(drafts, access)
    with course.store.transaction() as db:
        if access.ends:  # extra time may have been given after the clock had run out
            db.execute(clocks.update().where(_own(clocks, access)), {"collected": False})
        if db.execute(
            drafts.update().where(own, drafts.c.field == field), {"draft": draft}
        ).rowcount:
            return
        count = db.execute(sa.select(sa.func.count()).where(own)).scalar_one()
        if field.rpartition("--")[0] not in access.assignment.problems or count >= MOST_DRAFTS:
            raise Missing("There is no such part.")
        row = {"assignment": access.name, "student": access.team[0], "field": field, "draft": draft}
        db.execute(drafts.insert(), row)


def _own(table: sa.Table, access: Access) -> sa.ColumnElement[bool]:
    """Partners share a clock and their drafts, under the first one's id."""
    return (table.c.assignment == access.name) & (table.c.student == access.team[0])


def uploaded(files: Mapping[str, bytes]) -> Submission:
    """Read an upload. One that plainly cannot be marked is refused, and so costs no attempt."""
    submission = load(_entry(name, content) for name, content in files.items())
    if submission.refused:
        raise EtudeError(f"Nothing was handed in. Refused {submission.refused[0]}.")
    if not any(submission.texts):
        raise EtudeError("Nothing was handed in. Choose your notebook (.ipynb) or your .py file.")
    return submission


def _entry(name: str, content: bytes) -> FileEntry:
    return FileEntry((re.split(r"[/\\]", name)[-1][-200:],), len(content), lambda: content)


def hand_in(course: CourseFolder, access: Access, submission: Submission) -> int:
    """Store an attempt with its time, and return its number."""
    access.require_open()
    if (number := _store(course, access, submission, access.limit)) is None:
        raise Closed(NO_ATTEMPTS)
    return number


def _store(course: CourseFolder, access: Access, work: Submission, limit: int | None) -> int | None:
    moment = min(access.now, access.ends or access.now).astimezone(UTC)
    attempt = NewAttempt(access.student, work.digest, msgpack.encode(work), moment.isoformat())
    return course.gradebook(access.name, access.team).hand_in(attempt, limit)


def exams_run_out(course: CourseFolder, now: datetime) -> Iterator[tuple[str, str]]:
    """Yield each exam and student whose time is up, and who has not been dealt with."""
    with course.store.reading() as db:
        running = db.execute(clocks.select().where(~clocks.c.collected)).all()
    policy = cache(course.policy)
    for row in running:
        end = exam_end(
            policy(row.assignment), row.student, datetime.fromtimestamp(row.started, UTC)
        )
        # Twice the grace, so that the last save to be let in has been stored.
        if end and now > end + timedelta(seconds=2 * GRACE):
            yield row.assignment, row.student


def collect(course: CourseFolder, access: Access, typed: Submission | None) -> None:
    """Hand in what was typed when the time ran out, unless the student handed something in."""
    if typed:
        _store(course, access, typed, limit=1)
    theirs = (clocks.c.assignment == access.name) & clocks.c.student.in_(access.team)
    with course.store.transaction() as db:
        db.execute(clocks.update().where(theirs), {"collected": True})


def ask_regrade(course: CourseFolder, access: Access, variable: str, reason: str) -> None:
    results = course.gradebook(access.name, access.team).results().values()
    marked = {part.variable for result in results for part in result.parts}
    if access.level is None or variable not in marked:
        raise Missing("You have no mark for such a part.")
    if not 0 < len(reason.strip()) <= LONGEST_REQUEST:
        raise EtudeError(f"Say what was marked wrongly, in up to {LONGEST_REQUEST:,} characters.")
    if access.policy.awaits_regrade(access.student, variable):
        raise Closed("You have asked about this part already. Wait for the reply.")
    with signed_by(access.student):
        request = GradebookEvent("regrade", "asked", access.student, variable, reason.strip())
        course.gradebook(access.name).rule([request])
