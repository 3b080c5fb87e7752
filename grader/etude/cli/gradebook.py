"""Commands by which staff rule on deadlines and marks."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from etude.cli.options import AssignmentName, Comment, Feedback, StudentId, Undo
from etude.errors import EtudeError

if TYPE_CHECKING:
    from etude.grading.rulings import Desk

Time = Annotated[str | None, typer.Option(metavar="TIME", help='As in "2027-02-05 23:59".')]


def _desk(assignment: str) -> "Desk":
    from etude.course.folder import require_course
    from etude.grading.rulings import open_desk

    return open_desk(require_course(), assignment)


def _refresh(desk: "Desk", students: list[str] | None, feedback: Feedback) -> None:
    from etude.cli.summary import refresh

    refresh(desk.course, desk.name, students, feedback)


def policy(
    assignment: AssignmentName,
    due: Time = None,
    timezone: Annotated[str | None, typer.Option(help="By default, that of course.toml.")] = None,
    late_penalty: Annotated[
        float | None, typer.Option(min=0, max=100, help="Per cent off for each day begun.")
    ] = None,
    counts: Annotated[
        Literal["latest", "best", "first"] | None, typer.Option(help="Which attempt counts.")
    ] = None,
    feedback: Feedback = None,
) -> None:
    """Show or set an assignment's due date, late penalty and which attempt counts."""
    from etude.cli.terminal import say

    desk = _desk(assignment)
    if desk.set_policy(due, timezone, late_penalty, counts):
        _refresh(desk, None, feedback)
    say(desk.describe_policy())


def partners(
    assignment: AssignmentName,
    students: Annotated[list[str], typer.Argument(metavar="ID...")],
    undo: Undo = False,
    feedback: Feedback = None,
) -> None:
    """Let students share a variant, a submission and a mark."""
    from etude.cli.terminal import say

    desk = _desk(assignment)
    team = desk.set_partners(students, undo)
    say(f"{', '.join(team)}: {'each on their own' if undo else 'partners'}.")
    _refresh(desk, team, feedback)


def extend(
    assignment: AssignmentName,
    student: StudentId,
    until: Time = None,
    days: Annotated[float | None, typer.Option(min=0, max=3650, help="After the due date.")] = None,
    undo: Undo = False,
    comment: Comment = "",
    feedback: Feedback = None,
) -> None:
    """Give a student a later due date."""
    if (until is not None) + (days is not None) + undo != 1:
        raise EtudeError("Give one of --until, --days and --undo.")
    desk = _desk(assignment)
    _refresh(desk, desk.extend(student, until, days, comment), feedback)


def excuse(
    assignment: AssignmentName,
    student: StudentId,
    undo: Undo = False,
    comment: Comment = "",
    feedback: Feedback = None,
) -> None:
    """Excuse a student from an assignment."""
    desk = _desk(assignment)
    _refresh(desk, desk.excuse(student, undo, comment), feedback)


def void(
    assignment: AssignmentName,
    variable: Annotated[str, typer.Argument(metavar="PART", help="Its name in the handout.")],
    undo: Undo = False,
    comment: Comment = "",
    feedback: Feedback = None,
) -> None:
    """Void a part: everyone who handed in gets its points."""
    from etude.cli.terminal import say

    desk = _desk(assignment)
    desk.void(variable, undo, comment)
    _refresh(desk, None, feedback)
    say(f"`{variable}` {'counts again' if undo else 'is void'}.")


def override(
    assignment: AssignmentName,
    student: StudentId,
    variable: Annotated[str, typer.Argument(metavar="[PART]", help="Else the total.")] = "",
    points: Annotated[float | None, typer.Option(min=0)] = None,
    submitted_at: Time = None,
    undo: Undo = False,
    comment: Comment = "",
    feedback: Feedback = None,
) -> None:
    """Set a student's points, or when they handed in. It outlasts any regrading."""
    if (points is not None) + (submitted_at is not None) + undo != 1:
        raise EtudeError("Give one of --points, --submitted-at and --undo.")
    desk = _desk(assignment)
    if submitted_at is not None:
        team = desk.set_time(student, submitted_at, comment)
    else:
        team = desk.override(student, variable, points, comment)
    _refresh(desk, team, feedback)


def history(
    assignment: AssignmentName,
    student: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
) -> None:
    """List every ruling; for one student, also each attempt and each mark that it has had."""
    from etude.cli.terminal import table
    from etude.grading.history import events

    desk = _desk(assignment)
    table(["when", "student", "what", "by", "comment"], events(desk, student))
