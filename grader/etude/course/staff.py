"""Staff's rulings and exports, as a worker's jobs."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec

from etude.course.report import class_report
from etude.course.staff_actions import Desk, open_desk
from etude.gradebook.gradebook import signed_by
from etude.gradebook.table import Sheet, read_sheet
from etude.lms import exports, moodle
from etude.workers.pool import Bench

P = ParamSpec("P")
EXPORTS: dict[str, Callable[[Sheet], bytes]] = {
    "grades.csv": exports.plain_csv,
    "grades.xlsx": exports.workbook,
    "canvas.csv": lambda sheet: exports.canvas_import(sheet, None)[0],
    "moodle.csv": lambda sheet: moodle.gradebook_import(sheet, None)[0],
}


def rule(
    bench: Bench,
    author: str,
    name: str,
    ruling: Callable[Concatenate[Desk, P], Any],
    /,
    *args: P.args,
    **kwargs: P.kwargs,
) -> None:
    """Make a ruling as the command line does, in a member of staff's name."""
    with signed_by(author):
        ruling(open_desk(bench.course, name), *args, **kwargs)


def sheet(bench: Bench, name: str) -> Sheet:
    return read_sheet(bench.course, name)


def export(bench: Bench, name: str, file: str) -> bytes:
    return EXPORTS[file](sheet(bench, name))


def report(bench: Bench, name: str) -> bytes:
    return class_report(bench.course, sheet(bench, name)).encode(errors="replace")
