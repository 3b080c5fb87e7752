"""Commands that run the course server, and say what students may do there."""

import sys
from pathlib import Path
from typing import Any, Literal

import click

import etude
from etude.cli import options as shared
from etude.cli.options import PATH, Homework, IntegerRange, NumberRange
from etude.cli.summaries import print_update
from etude.cli.terminal import print_json, say, table, warn
from etude.errors import EtudeError


@click.command()
@click.option("--port", type=IntegerRange(0, 65535), help="By default the last one, or 8000.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
def serve(port: int | None, host: str) -> None:
    """Run the server, where students hand in and staff review."""
    from etude.gradebook.folder import require_course
    from etude.gradebook.links import last_port
    from etude.web.server.app import serve_course

    course = require_course()
    if host not in ("127.0.0.1", "localhost") and not course.url:
        raise EtudeError("Say where students will reach the server: set `url` in course.toml.")
    serve_course(course, host, last_port(course) if port is None else port)


@click.command()
@click.option("--out", type=PATH, metavar="DIR", help="Only write its recipe here.")
def image(out: Path | None) -> None:
    """Build a container image that can run this course's server."""
    from etude.course.image import course_image
    from etude.gradebook.folder import require_course

    say(course_image(require_course(), out))


@click.command()
@click.argument("people", metavar="[ID...]", nargs=-1)
@click.option("--staff", is_flag=True, help="Links for staff, under any names that you give.")
@click.option("--revoke", is_flag=True, help="End these links. A student gets a new one.")
@shared.json
def links(people: tuple[str, ...], staff: bool, revoke: bool, json: bool) -> None:
    """Print personal sign-in links, as CSV for a mail merge."""
    from etude.tables import as_text, csv_bytes

    made = etude.Course().links(people, staff=staff, revoke=revoke)
    columns = ["id", "link"] if staff else ["id", "name", "email", "link"]
    rows = [{column: getattr(each, column) for column in columns} for each in made]
    if revoke:
        warn(f"Revoked: {', '.join(people)}.")
    if json:
        print_json({"staff" if staff else "students": rows})
    elif rows:
        content = csv_bytes([columns, *([*map(as_text, row.values())] for row in rows)])
        say(*content.decode("utf-8-sig").splitlines())
    elif not revoke:
        raise EtudeError("Nobody has a link yet. `etude links --staff NAME` makes one for staff.")


@click.command("open")
@shared.homework
@shared.time("--at")
@shared.undo
def open_(homework: Homework, at: str | None, undo: bool) -> None:
    """Show an assignment on the server, now or at a later time."""
    homework.open(at=at, undo=undo)
    say(homework.policy().describe())


@click.command()
@shared.homework
@shared.student
@shared.attempts
@click.option(
    "--extra-minutes", type=NumberRange(0), help="On top of a timed exam's; 0 takes them back."
)
def allow(homework: Homework, student: str, **options: Any) -> None:
    """Give a student their own attempt limit, or extra exam time."""
    print_update(homework.allow(student, **options))
    id, policy = homework.course.student(student).id, homework.policy()
    limit, extra = policy.attempt_limit(id) or "no limit", policy.extra_time(id)
    say(f"{id}: attempts: {limit}; extra minutes: {extra:g}.")


@click.command()
@shared.homework
@click.argument("what", type=click.Choice(["grades", "solutions"]), help="What students get.")
@shared.undo
def release(homework: Homework, what: Literal["grades", "solutions"], undo: bool) -> None:
    """Show students their grades or the solutions, and end hand-ins."""
    if not undo and (reasons := homework.unfinished()):
        warn("Some marks are not final.", *reasons)
        if sys.stdin.isatty():  # a script goes on
            click.confirm(f"Release the {what} anyway?", abort=True)
    homework.release(what, undo=undo)
    say(homework.policy().describe())


@click.command()
@click.argument("problem")
@shared.undo
def offer(problem: str, undo: bool) -> None:
    """Let students practise on one of your own problems."""
    etude.Course().offer(problem, undo=undo)
    offered = "is offered, once every assignment that has it has released its solutions"
    say(f"`{problem}` {'is no longer offered' if undo else offered}.")


@click.command()
@shared.homework
@shared.optional_student
@click.argument("part", required=False)
@click.option("--reply", default="", help="Answer this student's request.")
@click.option("--points", type=NumberRange(0), help="And give the part this mark.")
def regrades(
    homework: Homework, student: str | None, part: str | None, reply: str, points: float | None
) -> None:
    """List students' open requests for a regrade, or answer one."""
    if student and part:
        homework.answer_regrade(student, part, reply, points)
    elif student or reply or points is not None:
        raise EtudeError("To answer a request, give the student, the part and --reply.")
    asked = homework.policy().open_regrades()
    table(
        ["id", "part", "request"], ((each.student, each.variable, each.comment) for each in asked)
    )
