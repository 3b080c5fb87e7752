"""Commands that change deadlines and scores."""

from typing import Annotated, Literal

import typer

import etude
from etude.cli.options import (
    AssignmentName,
    Attempts,
    Comment,
    Feedback,
    OptionalStudent,
    StudentId,
    StudentIds,
    Time,
    Undo,
)
from etude.cli.summaries import print_update
from etude.cli.terminal import say, table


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
    feedback: Annotated[
        Literal["hints", "full", "solutions", "none"] | None,
        typer.Option(help="How much to tell students; none leaves it to the assignment's file."),
    ] = None,
) -> None:
    """Show or set the due date, late penalty, attempts, time allowed and level of feedback."""
    homework = etude.Course().assignment(assignment)
    now = homework.policy(
        due=due,
        timezone=timezone,
        late_penalty=late_penalty,
        counts=counts,
        attempts=attempts,
        minutes=minutes,
        feedback=feedback,
    )
    say(now.describe())


def partners(
    assignment: AssignmentName, students: StudentIds, undo: Undo = False, feedback: Feedback = None
) -> None:
    """Let students share a variant, a submission and a score."""
    homework = etude.Course().assignment(assignment).with_feedback(feedback)
    update = homework.partners(students, undo=undo)
    say(f"{', '.join(students)}: {'each on their own' if undo else 'partners'}.")
    print_update(update)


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
    homework = etude.Course().assignment(assignment).with_feedback(feedback)
    print_update(homework.extend(student, until=until, days=days, undo=undo, comment=comment))


def excuse(
    assignment: AssignmentName,
    student: StudentId,
    undo: Undo = False,
    comment: Comment = "",
    feedback: Feedback = None,
) -> None:
    """Excuse a student from an assignment."""
    homework = etude.Course().assignment(assignment).with_feedback(feedback)
    print_update(homework.excuse(student, undo=undo, comment=comment))


def void(
    assignment: AssignmentName,
    part: Annotated[str, typer.Argument(metavar="PART", help="Its name in the handout.")],
    undo: Undo = False,
    comment: Comment = "",
    feedback: Feedback = None,
) -> None:
    """Give a part's points to everyone who handed in."""
    homework = etude.Course().assignment(assignment).with_feedback(feedback)
    homework.void(part, undo=undo, comment=comment)
    say(f"`{part}` {'counts again' if undo else 'is void'}.")


def override(
    assignment: AssignmentName,
    student: StudentId,
    part: Annotated[str, typer.Argument(metavar="[PART]", help="Without it, the total.")] = "",
    points: Annotated[float | None, typer.Option(min=0, help="They outlast regrading.")] = None,
    submitted_at: Time = None,
    undo: Undo = False,
    comment: Comment = "",
    feedback: Feedback = None,
) -> None:
    """Set a student's points, or the time at which they handed in."""
    homework = etude.Course().assignment(assignment).with_feedback(feedback)
    update = homework.override(
        student, part, points=points, submitted_at=submitted_at, undo=undo, comment=comment
    )
    print_update(update)


def withdraw(
    assignment: AssignmentName,
    student: StudentId,
    attempt: Annotated[int | None, typer.Option(min=1, help="By default, the latest.")] = None,
    undo: Undo = False,
    comment: Comment = "",
    feedback: Feedback = None,
) -> None:
    """Keep an attempt from counting, such as a file sent by mistake."""
    homework = etude.Course().assignment(assignment).with_feedback(feedback)
    print_update(homework.withdraw(student, attempt=attempt, undo=undo, comment=comment))


def history(assignment: AssignmentName, student: OptionalStudent = None) -> None:
    """List the changes by staff, and one student's attempts."""
    lines = etude.Course().assignment(assignment).history(student)
    table(["when", "student", "what", "by", "comment"], lines)
