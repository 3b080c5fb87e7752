"""Keeping the files in grades/ in step with the scores.

Scores also change where no file is written: in course.toml, on the roster and on the server.
So .etude/written/ notes what each file was made from, and `update_files` compares that with today.
"""

import csv
import io
import logging
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from etude.assignment.definition import Level
from etude.cache import Cache, digest_of
from etude.course.totals import course_grades
from etude.errors import EtudeError, os_errors
from etude.files import write_whole
from etude.gradebook.course_grades import CourseGrades
from etude.gradebook.folder import CourseFolder
from etude.gradebook.late_days import policies_by_due_date
from etude.gradebook.table import GradeTable, read_grade_table
from etude.lazy import modules_for
from etude.lms.course_exports import course_grid
from etude.lms.exports import plain_csv
from etude.roster import file_name

if TYPE_CHECKING:  # slow to import, and needed only once a score has changed
    from etude.course import class_state, feedback_pages
else:
    globals().update(modules_for(__name__))

Target = Literal["csv", "xlsx", "canvas", "moodle", "feedback", "report", "gradescope"]
FILE_NAMES: dict[Target, str] = {
    "csv": "grades.csv",
    "xlsx": "grades.xlsx",
    "canvas": "canvas.csv",
    "moodle": "moodle.csv",
    "feedback": "feedback.zip",
    "report": "report.html",
    "gradescope": "autograder.zip",
}
_EXPORTS_OF_SCORES = [name for to, name in FILE_NAMES.items() if to not in ("csv", "gradescope")]
_log = logging.getLogger(__name__)


def update_files(course: CourseFolder) -> None:
    """Bring grades/ up to date. What cannot be is named in a warning, and tried again next time."""
    for path in files_to_check(course):
        try:
            with os_errors():
                if path.name == FILE_NAMES["csv"]:
                    write_grades(course, path.parent.name)
                else:
                    _check_course_export(course, path)
        except EtudeError as error:
            _log.warning("%s may hold old scores, and could not be updated. %s", path, error)


def files_to_check(course: CourseFolder) -> list[Path]:
    """Return each grades.csv and export of the course that was made from other data than now."""
    folder = course.root / "grades"
    sheets = sorted(folder.glob(f"*/{FILE_NAMES['csv']}"))
    exports = [folder / f"course-{name}" for name in FILE_NAMES.values()]
    if not (files := sheets + [each for each in exports if each.is_file()]):
        return []
    by_name, whole = _sources(course)
    today = {each: by_name.get(each.parent.name) if each in sheets else whole for each in files}
    return [each for each, key in today.items() if key and not _note(course, each).has("data", key)]


def write_grades(
    course: CourseFolder, name: str, written: Collection[str] = (), feedback: Level | None = None
) -> GradeTable:
    """Write grades.csv, and the page of each student whose row has changed and is not `written`."""
    key = _sources(course)[0].get(name)  # first, so that a change in the meantime is seen later
    table, path = read_grade_table(course, name), course.grades_folder(name) / FILE_NAMES["csv"]
    content, before = plain_csv(table), path.read_bytes() if path.is_file() else None
    if before is not None and content != before:
        _mark_outdated(path.with_name(each) for each in _EXPORTS_OF_SCORES)
        old, rows = set(_rows(before)), zip(table.scores, _rows(content), strict=True)
        changed = {score.student for score, row in rows if row not in old}
        _replace_pages(course, name, changed.difference(written), feedback)
    if content != before:
        write_whole(path, content)
    with _note(course, path) as note:
        note.put("data", key, True)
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


def note_course_export(course: CourseFolder, path: Path, grades: CourseGrades) -> None:
    """Note the totals that an export in grades/ holds."""
    with _note(course, path) as note:
        note.put("totals", _digest_of_totals(grades), True)
        note.put("data", "not yet compared", True)


def _check_course_export(course: CourseFolder, path: Path) -> None:
    key, totals = _sources(course)[1], _digest_of_totals(course_grades(course))
    with _note(course, path) as note:
        if note.has("totals", totals):
            note.put("data", key, True)
        else:
            _mark_outdated([path])


def _digest_of_totals(grades: CourseGrades) -> str | None:
    return digest_of(course_grid(grades))


def outdated_name(path: Path) -> Path:
    return path.with_suffix(f".outdated{path.suffix}")


def _mark_outdated(exports: Iterable[Path]) -> None:
    """An export is renamed, and not written again: it took options, and may have been uploaded."""
    for path in filter(Path.is_file, exports):
        renamed = path.replace(outdated_name(path))
        _log.warning("The grades have changed, so %s is now %s. Export again.", path, renamed.name)


def _note(course: CourseFolder, path: Path) -> Cache:
    return Cache(course.root / ".etude" / "written" / path.relative_to(course.root / "grades"))


def _sources(course: CourseFolder) -> tuple[dict[str, str | None], str | None]:
    """Return a digest of all that each assignment's scores depend on, and one for the totals."""
    store, late_days = course.store, course.syllabus.late_days
    shared = digest_of(course.timezone or "", late_days, store.students())
    found: dict[str, str | None] = {}
    for name in policies_by_due_date(store, course.blank_policy, [], also=store.handed_out()):
        earlier = list(found.values()) if late_days else []  # which spend the same late days
        found[name] = digest_of(shared, course.gradebook(name).extent(), earlier)
    return found, digest_of(found, course.syllabus)
