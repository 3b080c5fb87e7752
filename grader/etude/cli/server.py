"""Commands that run the course server, and say what students may do there."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from etude.cli.gradebook import Attempts, Time, act
from etude.cli.options import AsJson, AssignmentName, StudentId, Undo
from etude.errors import EtudeError


def serve(
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default the last one, or 8000.")
    ] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
) -> None:
    """Run the course server, where students hand in and staff review."""
    from etude.gradebook.folder import require_course
    from etude.gradebook.links import last_port
    from etude.web.server.app import serve_course

    course = require_course()
    if host not in ("127.0.0.1", "localhost") and not course.url:
        raise EtudeError("Say where students will reach the server: set `url` in course.toml.")
    serve_course(course, host, last_port(course) if port is None else port)


def links(
    people: Annotated[list[str] | None, typer.Argument(metavar="[ID...]")] = None,
    staff: Annotated[
        bool, typer.Option("--staff", help="Links for staff, under any names that you give.")
    ] = False,
    revoke: Annotated[
        bool, typer.Option("--revoke", help="End these links. A student gets a new one.")
    ] = False,
    json: AsJson = False,
) -> None:
    """Print personal sign-in links, as CSV for a mail merge."""
    from etude.cli.terminal import json_output, say, warn
    from etude.gradebook import links as signing
    from etude.gradebook.folder import require_course
    from etude.tables import as_text, csv_bytes

    course, named = require_course(), people or []
    if revoke and not named:
        raise EtudeError("Name those whose links should end.")
    if staff and not all(name.strip() and name.isprintable() for name in named):
        raise EtudeError("Give each member of staff a name of printable characters.")
    if staff:
        rows = [{"id": name} for name in named or signing.staff(course.store)]
    else:
        rows = [{"id": s.id, "name": s.name, "email": s.email} for s in course.students(named)]
    if revoke:
        signing.revoke(course.store, [row["id"] for row in rows], staff)
        warn(f"Revoked: {', '.join(row['id'] for row in rows)}.")
        rows = [] if staff else rows
    elif not rows and not json:
        raise EtudeError("Nobody has a link yet. `etude links --staff NAME` makes one for staff.")
    made = signing.links_for(course, [row["id"] for row in rows], staff)
    rows = [row | {"link": made[row["id"]]} for row in rows]
    if json:
        with json_output(True) as emit:
            emit({"staff" if staff else "students": rows})
    elif rows:
        table = csv_bytes([list(rows[0]), *([*map(as_text, row.values())] for row in rows)])
        say("\n".join(table.decode("utf-8-sig").splitlines()))


def open_(assignment: AssignmentName, at: Time = None, undo: Undo = False) -> None:
    """Draw an assignment's variants, and show it on the server: now, or --at a time."""
    from etude.cli.terminal import say
    from etude.course.student_pages import open_assignment
    from etude.gradebook.folder import require_course

    if undo:
        act("open_", assignment, None, undo=True)
    else:
        open_assignment(require_course(), assignment, at)
    say(require_course().policy(assignment).describe())


def allow(
    assignment: AssignmentName,
    student: StudentId,
    attempts: Attempts = None,
    extra_minutes: Annotated[
        float | None, typer.Option(min=0, help="On top of a timed exam's; 0 takes them back.")
    ] = None,
) -> None:
    """Give a student their own attempt limit, or extra time in an exam."""
    from etude.cli.terminal import say

    course = act("allow", assignment, None, student, attempts=attempts, extra_minutes=extra_minutes)
    policy, id = course.policy(assignment), course.students([student])[0].id
    limit, extra = policy.attempt_limit(id) or "no limit", policy.extra_time(id)
    say(f"{id}: attempts: {limit}; extra minutes: {extra:g}.")


def release(
    assignment: AssignmentName,
    what: Annotated[Literal["grades", "solutions"], typer.Argument(help="What students get.")],
    undo: Undo = False,
) -> None:
    """Show students their grades, or the solutions too. Handing in ends."""
    from etude.cli.terminal import say

    say(act("release", assignment, None, what, undo=undo).policy(assignment).describe())


def offer(problem: Annotated[str, typer.Argument()], undo: Undo = False) -> None:
    """Let students practise on one of your own problems."""
    from etude.cli.terminal import say
    from etude.course.staff_actions import offer_for_practice
    from etude.gradebook.folder import require_course

    offer_for_practice(require_course(), problem, undo)
    offered = "is offered, once every assignment that has it has released its solutions"
    say(f"`{problem}` {'is no longer offered' if undo else offered}.")


def regrades(
    assignment: AssignmentName,
    student: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    variable: Annotated[str | None, typer.Argument(metavar="[PART]")] = None,
    reply: Annotated[str, typer.Option(help="Answer this student's request.")] = "",
) -> None:
    """List students' open requests for a regrade, or answer one."""
    from etude.cli.terminal import table
    from etude.course.staff_actions import checked_policy
    from etude.gradebook.folder import require_course

    if student and variable:
        act("answer_regrade", assignment, None, student, variable, reply)
    elif student or reply:
        raise EtudeError("To answer a request, give the student, the part and --reply.")
    asked = checked_policy(require_course(), assignment).open_regrades()
    table(["id", "part", "request"], ((each.student, each.subject, each.comment) for each in asked))


def backup(file: Annotated[Path, typer.Argument(help="A new zip file.")]) -> None:
    """Save the course, its secret and its database in one file. The server may be running."""
    from etude.cli.terminal import say, warn
    from etude.course.backups import back_up
    from etude.gradebook.folder import require_course

    for warning in back_up(require_course(), file):
        warn(warning)
    say(f"Wrote {file}. It holds the secret and students' work, so keep it private.")


def restore(
    file: Annotated[Path, typer.Argument(help="What `etude backup` wrote.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")],
) -> None:
    """Make a course from a backup."""
    from etude.cli.terminal import say
    from etude.course import backups

    course = backups.restore(file, folder)
    say(f"Restored {folder}, with {len(course.store.students())} students, to {course.store.name}.")
