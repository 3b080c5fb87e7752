"""Writing an assignment's grades, feedback pages, class report or autograder as one file."""

import tempfile
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from etude.assignment.definition import Level
from etude.course.totals import course_grades
from etude.course.unfinished import reasons_in
from etude.errors import require_one_of
from etude.files import AnyPath, write_whole
from etude.gradebook import jobs
from etude.gradebook.folder import CourseFolder
from etude.gradebook.table import points_as_built, read_grade_table
from etude.lazy import modules_for
from etude.lms import course_exports, exports, moodle

if TYPE_CHECKING:  # slow to import, and a spreadsheet needs none of them
    from etude.course import autograder, class_state, feedback_pages, report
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
CourseTarget = Literal["csv", "xlsx", "canvas", "moodle"]
_SPREADSHEETS = {"csv": exports.csv_file, "xlsx": exports.workbook}


@dataclass(frozen=True)
class Export:
    path: Path
    warnings: list[str]  # such as who was left out, and why
    students: list[str] | None = None  # those in the file; an autograder has no marks
    feedback_level: Level | None = None  # if the file holds feedback pages


def write_export(
    course: CourseFolder,
    name: str,
    to: Target,
    out: AnyPath | None = None,
    *,
    worksheet: AnyPath | None = None,
    column: str | None = None,
    feedback: Level | None = None,
) -> Export:
    """Write an export to the file or folder `out`; by default, into the course's grades/."""
    require_one_of("export", to, FILE_NAMES)
    path = Path(out or course.grades_folder(name))
    if path.is_dir() or not path.suffix or path.name == name:
        path /= FILE_NAMES[to]
    if to == "gradescope":
        state = class_state.open_class(course, name, feedback)
        write_whole(path, autograder.autograder_zip(state))
        broken = state.broken_variants(state.variants_by_owner)
        doubts = [*state.differences(broken), autograder.identity_warning(state)]
        return Export(path, list(filter(None, doubts)))
    table, level = read_grade_table(course, name), None
    warnings = reasons_in(course, table)
    worth = table.policy.out_of or points_as_built(course, name)
    if abs(worth - table.max_points) > 1e-4:
        warnings.append(
            f"These marks are out of {table.max_points:g}, and `{name}` is now worth "
            f"{worth:g}. Run `etude grade {name}` to mark the work again."
        )
    included = {score.student for score in table.scores}
    content: bytes | None
    if to == "canvas":
        content, included = exports.canvas_import(table, column)
    elif to == "moodle" and worksheet:
        rows = moodle.read_worksheet(Path(worksheet))
        content, included = moodle.filled_worksheet(table, rows, column)
    elif to == "moodle":
        content, included = moodle.gradebook_import(table, column)
    elif to == "feedback":
        # Never the pages in grades/, which earlier runs may have written at other levels.
        with tempfile.TemporaryDirectory() as pages:
            if any(score.parts for score in table.scores):
                state = class_state.open_class(course, name, feedback)
                current = [score.student for score in table.scores if not score.outdated]
                feedback_pages.render_feedback(state, current, Path(pages))
                level = state.context.assignment.feedback
            content, included = None, exports.write_feedback_zip(table, Path(pages), path)
    elif to == "report":
        content = report.class_report(course, table).encode(errors="replace")
    else:
        content = _SPREADSHEETS[to](exports.grid(table))
    if content is not None:
        write_whole(path, content)
    for student, score in table.rows:
        if student.active and student.id not in included:
            cause = "not found in it" if score.status == "graded" else score.status
            warnings.append(f"Left out: {student.id} ({cause}).")
    return Export(path, warnings, sorted(included), level)


def write_course_export(
    course: CourseFolder,
    to: CourseTarget,
    out: AnyPath | None = None,
    *,
    column: str | None = None,
    now: datetime | None = None,
) -> Export:
    """Write the course gradebook to the file or folder `out`; by default, into grades/.

    `column` heads the totals in a file for an LMS.
    """
    require_one_of("export of the whole course", to, get_args(CourseTarget))
    path = Path(out or course.root / "grades")
    if path.is_dir() or not path.suffix:
        path /= f"course-{FILE_NAMES[to]}"
    grades = course_grades(course, now)
    if to in _SPREADSHEETS:
        content = _SPREADSHEETS[to](course_exports.course_grid(grades))
        included = {own.id for own in grades.students}
        waiting = sum(not own.is_final for own in grades.students)
        warnings = [f"Not final: {waiting} of {len(included)} totals."] if waiting else []
    else:
        content, included, warnings = course_exports.for_lms(grades, to, column)
    write_whole(path, content)
    marking = [each.name for each in grades.assignments if jobs.waiting(course.store, each.name)]
    warnings += [f"Still being marked: {', '.join(marking)}."] if marking else []
    return Export(path, [*grades.warnings, *warnings], sorted(included))
