"""Commands by which staff rule on deadlines and marks."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from etude.cli.options import AssignmentName, Comment, Feedback, StudentId, Undo

if TYPE_CHECKING:
    from etude.gradebook.folder import CourseFolder

Time = Annotated[str | None, typer.Option(metavar="TIME", help='As in "2027-02-05 23:59".')]
Attempts = Annotated[
    int | None, typer.Option(min=0, help="Hand-ins that the server takes; 0 takes the limit back.")
]


def act(
    action: str, assignment: str, level: Feedback, *args: object, **options: object
) -> "CourseFolder":
    from etude.cli.summary import refresh
    from etude.course import staff_actions
    from etude.gradebook.folder import require_course

    course = require_course()
    students = getattr(staff_actions, action)(course, assignment, *args, **options)
    if students != []:
        refresh(course, assignment, students, level, action == "partners")
    return course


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

    given = {"due": due, "timezone": timezone, "late_penalty": late_penalty, "counts": counts}
    course = act("set_policy", assignment, feedback, attempts=attempts, minutes=minutes, **given)
    say(course.policy(assignment).describe())


def partners(
    assignment: AssignmentName,
    students: Annotated[list[str], typer.Argument(metavar="ID...")],
    undo: Undo = False,
    feedback: Feedback = None,
) -> None:
    """Let students share a variant, a submission and a mark."""
    from etude.cli.terminal import say

    act("partners", assignment, feedback, students, undo=undo)
    say(f"{', '.join(students)}: {'each on their own' if undo else 'partners'}.")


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
    act("extend", assignment, feedback, student, until=until, days=days, undo=undo, comment=comment)


def excuse(
    assignment: AssignmentName,
    student: StudentId,
    undo: Undo = False,
    comment: Comment = "",
    feedback: Feedback = None,
) -> None:
    """Excuse a student from an assignment."""
    act("excuse", assignment, feedback, student, undo=undo, comment=comment)


def void(
    assignment: AssignmentName,
    variable: Annotated[str, typer.Argument(metavar="PART", help="Its name in the handout.")],
    undo: Undo = False,
    comment: Comment = "",
    feedback: Feedback = None,
) -> None:
    """Void a part: everyone who handed in gets its points."""
    from etude.cli.terminal import say

    act("void", assignment, feedback, variable, undo=undo, comment=comment)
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
    given = {"points": points, "submitted_at": submitted_at, "undo": undo, "comment": comment}
    act("override", assignment, feedback, student, variable, **given)


def withdraw(
    assignment: AssignmentName,
    student: StudentId,
    attempt: Annotated[int | None, typer.Option(min=1, help="By default, the latest.")] = None,
    undo: Undo = False,
    comment: Comment = "",
    feedback: Feedback = None,
) -> None:
    """Keep an attempt from counting, such as a file that was graded by mistake."""
    act("withdraw", assignment, feedback, student, attempt=attempt, undo=undo, comment=comment)


def history(
    assignment: AssignmentName,
    student: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
) -> None:
    """List every ruling; for one student, also each attempt and each mark that it has had."""
    from etude.cli.terminal import table
    from etude.course.history import history
    from etude.gradebook.folder import require_course

    table(
        ["when", "student", "what", "by", "comment"], history(require_course(), assignment, student)
    )
