"""Keeping grades.csv and the feedback pages in step with the scores.

Scores also change where no file is written: in course.toml, on the roster and on the server.
So .etude/written notes what they were made from, and `update_files` compares that with today.
"""

import csv
import io
import logging
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from etude.assignment.definition import Level
from etude.cache import Cache, digest_of
from etude.errors import EtudeError, os_errors
from etude.files import write_whole
from etude.gradebook.folder import CourseFolder
from etude.gradebook.late_days import policies_by_due_date
from etude.gradebook.table import GradeTable, read_grade_table
from etude.lazy import modules_for
from etude.lms.exports import plain_csv
from etude.roster import file_name

if TYPE_CHECKING:  # slow to import, and needed only once a score has changed
    from etude.course import class_state, feedback_pages
else:
    globals().update(modules_for(__name__))

_log = logging.getLogger(__name__)


def update_files(course: CourseFolder) -> None:
    """Bring grades/ up to date. What cannot be is named in a warning, and tried again next time."""
    for name in to_update(course):
        try:
            with os_errors():
                write_grades(course, name)
        except EtudeError as error:
            path = _sheet(course, name)
            _log.warning("%s may hold old scores, and could not be updated. %s", path, error)


def to_update(course: CourseFolder) -> list[str]:
    """Return each assignment whose grades.csv was made from other data than today's."""
    notes = _notes(course)
    changed = (name for name, key in _sources(course).items() if not notes.has(name, key))
    return [name for name in changed if _sheet(course, name).is_file()]


def write_grades(
    course: CourseFolder, name: str, written: Collection[str] = (), feedback: Level | None = None
) -> GradeTable:
    """Write grades.csv, and the page of each student whose row has changed and is not `written`."""
    key = _sources(course).get(name)  # first, so that a change in the meantime is seen later
    table, path = read_grade_table(course, name), _sheet(course, name)
    content, before = plain_csv(table), path.read_bytes() if path.is_file() else None
    if before is not None and content != before:
        old, rows = set(_rows(before)), zip(table.scores, _rows(content), strict=True)
        changed = {score.student for score, row in rows if row not in old}
        _replace_pages(course, name, changed.difference(written), feedback)
    if content != before:
        write_whole(path, content)
    with _notes(course) as notes:
        notes.put(name, key, True)
    return table


def _rows(sheet: bytes) -> list[frozenset[tuple[str, str]]]:
    """Return each row's filled cells with their headers, so that a new column changes no row."""
    lines = list(csv.reader(io.StringIO(sheet.decode(errors="replace"), newline="")))
    return [frozenset(c for c in zip(lines[0], row, strict=False) if c[1]) for row in lines[1:]]


def _replace_pages(
    course: CourseFolder, name: str, students: Collection[str], feedback: Level | None
) -> None:
    """The old pages go first, since one whose work was withdrawn gets no new page."""
    folder = course.grades_folder(name) / "feedback"
    for student in students:
        (folder / f"{file_name(student)}.html").unlink(missing_ok=True)
    if folder.is_dir() and students and course.gradebook(name).graded():
        state = class_state.open_class(course, name, feedback)
        feedback_pages.render_feedback(state, sorted(students), folder)


def _sheet(course: CourseFolder, name: str) -> Path:
    return course.grades_folder(name) / "grades.csv"


def _notes(course: CourseFolder) -> Cache:
    return Cache(course.root / ".etude" / "written")


def _sources(course: CourseFolder) -> dict[str, str | None]:
    """Return, for each assignment, a digest of all that its scores depend on."""
    store, late_days = course.store, course.syllabus.late_days
    shared = digest_of(course.timezone or "", late_days, store.students())
    found: dict[str, str | None] = {}
    for name in policies_by_due_date(store, course.blank_policy, [], also=store.handed_out()):
        earlier = list(found.values()) if late_days else []  # which spend the same late days
        found[name] = digest_of(shared, course.gradebook(name).extent(), earlier)
    return found
