"""Commands by which staff rule on deadlines and marks."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from etude.cli.options import AssignmentName, Comment, Feedback, StudentId, Undo
from etude.errors import EtudeError

if TYPE_CHECKING:
    from etude.course.staff_actions import StaffActions

Time = Annotated[str | None, typer.Option(metavar="TIME", help='As in "2027-02-05 23:59".')]
Attempts = Annotated[
    int | None, typer.Option(min=0, help="Hand-ins that the server takes; 0 takes the limit back.")
]


def desk_for(assignment: str) -> "StaffActions":
    from etude.course.staff_actions import staff_actions
    from etude.gradebook.folder import require_course

    return staff_actions(require_course(), assignment)


def refresh_after(
    desk: "StaffActions", students: list[str] | None, feedback: Feedback, regrade: bool = False
) -> None:
    from etude.cli.summary import refresh

    refresh(desk.course, desk.name, students, feedback, regrade)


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
    attempts: Attempts = None,
    minutes: Annotated[
        float | None, typer.Option(min=0, help="Make it a timed exam on the server; 0 undoes that.")
    ] = None,
    feedback: Feedback = None,
) -> None:
    """Show or set an assignment's due date, late penalty, attempts and time allowed."""
    from etude.cli.terminal import say

    desk = desk_for(assignment)
    desk.set_limits(attempts, minutes)
    if desk.set_policy(due, timezone, late_penalty, counts):
        refresh_after(desk, None, feedback)
    say(desk.describe_policy())


def partners(
    assignment: AssignmentName,
    students: Annotated[list[str], typer.Argument(metavar="ID...")],
    undo: Undo = False,
    feedback: Feedback = None,
) -> None:
    """Let students share a variant, a submission and a mark."""
    from etude.cli.terminal import say

    desk = desk_for(assignment)
    team = desk.set_partners(students, undo)
    say(f"{', '.join(team)}: {'each on their own' if undo else 'partners'}.")
    refresh_after(desk, team, feedback, regrade=True)  # a partner's handout is now their own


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
    desk = desk_for(assignment)
    refresh_after(desk, desk.extend(student, until, days, comment), feedback)


def excuse(
    assignment: AssignmentName,
    student: StudentId,
    undo: Undo = False,
    comment: Comment = "",
    feedback: Feedback = None,
) -> None:
    """Excuse a student from an assignment."""
    desk = desk_for(assignment)
    refresh_after(desk, desk.excuse(student, undo, comment), feedback)


def void(
    assignment: AssignmentName,
    variable: Annotated[str, typer.Argument(metavar="PART", help="Its name in the handout.")],
    undo: Undo = False,
    comment: Comment = "",
    feedback: Feedback = None,
) -> None:
    """Void a part: everyone who handed in gets its points."""
    from etude.cli.terminal import say

    desk = desk_for(assignment)
    desk.void(variable, undo, comment)
    refresh_after(desk, None, feedback)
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
    desk = desk_for(assignment)
    if submitted_at is not None:
        team = desk.set_time(student, submitted_at, comment)
    else:
        team = desk.override(student, variable, points, comment)
    refresh_after(desk, team, feedback)


def withdraw(
    assignment: AssignmentName,
    student: StudentId,
    attempt: Annotated[int | None, typer.Option(min=1, help="By default, the latest.")] = None,
    undo: Undo = False,
    comment: Comment = "",
    feedback: Feedback = None,
) -> None:
    """Keep an attempt from counting, such as a file that was graded by mistake."""
    desk = desk_for(assignment)
    refresh_after(desk, desk.withdraw(student, attempt, undo, comment), feedback)


def history(
    assignment: AssignmentName,
    student: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
) -> None:
    """List every ruling; for one student, also each attempt and each mark that it has had."""
    from etude.cli.terminal import table
    from etude.course.history import events

    desk = desk_for(assignment)
    table(["when", "student", "what", "by", "comment"], events(desk, student))
