"""Staff's rulings and exports, as a worker's jobs."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec

from etude.course.report import class_report
from etude.gradebook.folder import CourseFolder
from etude.gradebook.table import GradeTable, read_grade_table
from etude.lms import exports, moodle

P = ParamSpec("P")
EXPORTS: dict[str, Callable[[GradeTable], bytes]] = {
    "grades.csv": exports.plain_csv,
    "grades.xlsx": exports.workbook,
    "canvas.csv": lambda table: exports.canvas_import(table, None)[0],
    "moodle.csv": lambda table: moodle.gradebook_import(table, None)[0],
}


def rule(
    course: CourseFolder,
    author: str,
    name: str,
    ruling: Callable[Concatenate[CourseFolder, str, P], Any],
    /,
    *args: P.args,
    **kwargs: P.kwargs,
) -> None:
    """Make a ruling as the command line does, in a member of staff's name."""
    ruling(course.signed_by(author), name, *args, **kwargs)


def table(course: CourseFolder, name: str) -> GradeTable:
    return read_grade_table(course, name)


def export(course: CourseFolder, name: str, file: str) -> bytes:
    return EXPORTS[file](table(course, name))


def report(course: CourseFolder, name: str) -> bytes:
    return class_report(course, table(course, name)).encode(errors="replace")
