"""Commands that show the scores, and that change them or the deadlines."""

from dataclasses import asdict
from typing import Any

import click

import etude
from etude.cli import options as shared
from etude.cli.course_summaries import print_gradebook, print_trends
from etude.cli.options import Feedback, Homework, IntegerRange, NumberRange
from etude.cli.summaries import print_update
from etude.cli.terminal import only_json, print_json, say, table, warn


@click.command()
@shared.json
@click.option("--trends", is_flag=True, help="Show weak skills, and who is falling behind.")
def gradebook(json: bool, trends: bool) -> None:
    """Show every student's scores, total and letter over the whole course."""
    if trends:
        with only_json(json):
            found = etude.Course().trends()
        return print_json(asdict(found)) if json else print_trends(found)
    with only_json(json):
        grades = etude.Course().gradebook()
    warn(*grades.warnings)
    return print_json(grades.as_json()) if json else print_gradebook(grades)


@click.command()
@shared.homework
@shared.time("--due")
@click.option("--timezone", help="By default, that of course.toml.")
@click.option("--late-penalty", type=NumberRange(0, 100), help="Per cent off for each day begun.")
@click.option(
    "--counts", type=click.Choice(["latest", "best", "first"]), help="Which attempt counts."
)
@shared.attempts
@click.option(
    "--minutes", type=NumberRange(0), help="Make it a timed exam on the server; 0 undoes that."
)
@click.option(
    "--feedback",
    type=click.Choice(["hints", "full", "solutions", "none"]),
    help="How much to tell students; none leaves it to the assignment's file.",
)
def policy(homework: Homework, **options: Any) -> None:
    """Show or set the due date, late penalty, attempts, time allowed and level of feedback."""
    changes = {name: value for name, value in options.items() if value is not None}
    say(homework.policy(**changes).describe())
    if "feedback" in changes:  # the pages have been written again, from the stored marks
        warn(*homework.edits_since_marking())


@click.command()
@shared.homework
@shared.students
@shared.undo
@shared.feedback
def partners(homework: Homework, students: tuple[str, ...], undo: bool, feedback: Feedback) -> None:
    """Let students share a variant, a submission and a score."""
    update = homework.with_feedback(feedback).partners(students, undo=undo)
    say(f"{', '.join(students)}: {'each on their own' if undo else 'partners'}.")
    print_update(update)


@click.command()
@shared.homework
@shared.student
@shared.time("--until")
@click.option("--days", type=NumberRange(0, 3650), help="After the due date.")
@shared.undo
@shared.comment
@shared.feedback
def extend(homework: Homework, feedback: Feedback, **options: Any) -> None:
    """Give a student a later due date."""
    print_update(homework.with_feedback(feedback).extend(**options))


@click.command()
@shared.homework
@shared.student
@shared.undo
@shared.comment
@shared.feedback
def excuse(homework: Homework, student: str, undo: bool, comment: str, feedback: Feedback) -> None:
    """Excuse a student from an assignment."""
    print_update(homework.with_feedback(feedback).excuse(student, undo=undo, comment=comment))


@click.command()
@shared.homework
@click.argument("part", help="Its variable, not its number.")
@shared.undo
@shared.comment
@shared.feedback
def void(homework: Homework, part: str, undo: bool, comment: str, feedback: Feedback) -> None:
    """Give a part's points to everyone who handed in."""
    homework.with_feedback(feedback).void(part, undo=undo, comment=comment)
    say(f"`{part}` {'counts again' if undo else 'is void'}.")


@click.command()
@shared.homework
@shared.student
@click.argument("part", default="", help="Without it, the total.")
@click.option("--points", type=NumberRange(0), help="They outlast regrading.")
@shared.time("--submitted-at")
@shared.undo
@shared.comment
@shared.feedback
def override(homework: Homework, feedback: Feedback, **options: Any) -> None:
    """Set a student's points, or the time at which they handed in."""
    print_update(homework.with_feedback(feedback).override(**options))


@click.command()
@shared.homework
@shared.student
@click.option("--attempt", type=IntegerRange(1), help="By default, the latest.")
@shared.undo
@shared.comment
@shared.feedback
def withdraw(homework: Homework, feedback: Feedback, **options: Any) -> None:
    """Keep an attempt from counting, such as a file sent by mistake."""
    print_update(homework.with_feedback(feedback).withdraw(**options))


@click.command()
@shared.homework
@shared.optional_student
def history(homework: Homework, student: str | None) -> None:
    """List the changes by staff, and one student's attempts."""
    rows = [
        (line.entry or "", *line[:5], "" if line.total is None else f"{line.total:g}")
        for line in homework.history(student)
    ]
    table(["entry", "when", "student", "what", "by", "comment", "total" if student else ""], rows)


@click.command()
@shared.homework
@click.argument("entry", type=int, help="Its number in `etude history`.")
@shared.optional_student
@shared.feedback
def undo(homework: Homework, entry: int, student: str | None, feedback: Feedback) -> None:
    """Take back an entry of the history, for everyone in it or for one student."""
    print_update(homework.with_feedback(feedback).undo(entry, student))
    say(f"Entry {entry} is undone.")
