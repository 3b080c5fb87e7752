"""Commands that move marks between etude and other files."""

import re
import tempfile
from pathlib import Path
from typing import Annotated, Literal

import typer

from etude.cli.options import AssignmentName, Feedback, Worksheet
from etude.errors import EtudeError

Target = Literal["csv", "xlsx", "canvas", "moodle", "feedback", "report", "gradescope"]
FILE_NAMES = {
    "csv": "grades.csv",
    "xlsx": "grades.xlsx",
    "canvas": "canvas.csv",
    "moodle": "moodle.csv",
    "feedback": "feedback.zip",
    "report": "report.html",
    "gradescope": "autograder.zip",
}
Column = Annotated[str | None, typer.Option(metavar="HEADER", help="The column of the marks.")]


def import_marks(
    name: Annotated[str, typer.Argument(help="An assignment, or a new name for the exam.")],
    file: Annotated[Path, typer.Argument(help="A spreadsheet with ids and marks.")],
    out_of: Annotated[
        float | None, typer.Option(min=0.01, max=1e6, help="Points possible.")
    ] = None,
    column: Column = None,
) -> None:
    """Import the marks of a paper exam."""
    from etude.cli.summary import refresh
    from etude.cli.terminal import say
    from etude.gradebook.folder import require_course
    from etude.gradebook.table import read_grade_table
    from etude.lms.paper_marks import changes, read_marks
    from etude.roster import RosterIndex
    from etude.scoring.events import OutOf

    course = require_course()
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise EtudeError(f"`{name}` cannot name an exam. Use letters, digits, `-` and `_`.")
    policy = course.policy(name)
    if not (out_of or policy.out_of or course.store.variants(name)):
        raise EtudeError(f"How many points is `{name}` worth? Say so with --out-of.")
    roster_index = RosterIndex(course.store.students())
    marks = read_marks(
        file, roster_index, out_of or read_grade_table(course, name).max_points, column
    )
    scale = [OutOf(out_of, source="import")] if out_of not in (None, policy.out_of) else []
    gradebook = course.gradebook(name)
    gradebook.append([*scale, *changes(marks, gradebook.events())])
    refresh(course, name, None)
    count = sum(each.points is not None or each.is_excused for each in marks)
    say(f"Imported {count} marks. `etude export {name} --to ...` sends them on.")


def export(
    assignment: AssignmentName,
    to: Annotated[Target, typer.Option(help="What to write.")],
    out: Annotated[
        Path | None, typer.Option(metavar="PATH", help="By default, in grades/.")
    ] = None,
    worksheet: Worksheet = None,
    column: Column = None,
    feedback: Feedback = None,
) -> None:
    """Write grades for an LMS, the feedback pages, a class report or a Gradescope autograder."""
    from etude.cli.terminal import say, warn
    from etude.course.class_state import open_class
    from etude.course.feedback_files import write_pages
    from etude.files import write_whole
    from etude.gradebook.folder import require_course
    from etude.gradebook.table import points_as_built, read_grade_table
    from etude.lms import exports, moodle

    course = require_course()
    out = out or course.grades_folder(assignment)
    out = out / FILE_NAMES[to] if out.is_dir() or not out.suffix or out.name == assignment else out
    if to == "gradescope":
        from etude.cli.summary import warn_of_differences
        from etude.course.autograder import autograder_zip, identity_warning

        group = open_class(course, assignment, feedback)
        warn_of_differences(group)
        write_whole(out, autograder_zip(group))
        if warning := identity_warning(group):
            warn(warning)
        return say(f"Wrote {out}.")
    table = read_grade_table(course, assignment)
    worth = table.policy.out_of or points_as_built(course, assignment)
    if abs(worth - table.max_points) > 1e-4:
        warn(
            f"These marks are out of {table.max_points:g}, and `{assignment}` is now worth "
            f"{worth:g}. Run `etude grade {assignment}` to mark the work again."
        )
    included = {own.student for own in table.scores}
    if to == "canvas":
        content, included = exports.canvas_import(table, column)
    elif to == "moodle" and worksheet:
        content, included = moodle.filled_worksheet(table, moodle.read_worksheet(worksheet), column)
    elif to == "moodle":
        content, included = moodle.gradebook_import(table, column)
    elif to == "feedback":
        # Never the pages in grades/, which earlier runs may have written at other levels.
        with tempfile.TemporaryDirectory() as pages:
            if any(own.parts for own in table.scores):
                group = open_class(course, assignment, feedback)
                current = [own.student for own in table.scores if not own.outdated]
                write_pages(group, current, Path(pages))
                say(f"Feedback level: {group.context.assignment.feedback}.")
            content, included = exports.feedback_zip(table, Path(pages))
    elif to == "report":
        from etude.course.report import class_report

        content = class_report(course, table).encode(errors="replace")
    else:
        content = exports.workbook(table) if to == "xlsx" else exports.plain_csv(table)
    write_whole(out, content)
    for student, own in table.rows:
        if student.active and student.id not in included:
            cause = "not found in it" if own.status == "graded" else own.status
            warn(f"Left out: {student.id} ({cause}).")
    return say(f"Wrote {out}, for {len(included)} students.")
