"""Commands that make a course, keep its class list, and back it up."""

from pathlib import Path

import click

import etude
from etude.cli import options as shared
from etude.cli.options import PATH
from etude.cli.summaries import print_grades
from etude.cli.terminal import print_json, progress_bar, say, table, warn
from etude.errors import counted


@click.command()
@click.argument(
    "folder", type=PATH, metavar="[DIR]", default="etude-demo", help="By default, etude-demo."
)
def demo(folder: Path) -> None:
    """Make a course with a simulated class, and grade it."""
    from etude.course.demo import run_demo

    with progress_bar() as progress:
        report, class_report, handouts = run_demo(folder, say, progress)
    print_grades(report)
    say(f"Report:   {class_report}", f"Handouts: {handouts}")


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
def init(folder: Path) -> None:
    """Make a new course, with its own secret and an example problem."""
    etude.Course.create(folder)
    say(f"Made a course in {folder}. In that folder, go on with:\n")
    say("  etude roster FILE    import the class list (columns id, name, email)")
    say("  etude list           see the problems and assignments")
    say("  etude build example  write a handout for each student\n")
    say("Git ignores .etude/, which holds the secret and the marks. `etude backup` saves it.")


@click.command()
@click.argument("file", type=PATH, required=False, help="A class list, typed or from an LMS.")
@click.option(
    "--whole/--add",
    default=None,
    help="Have those not in the file dropped? By default yes, if it lists most students.",
)
@shared.json
def roster(file: Path | None, whole: bool | None, json: bool) -> None:
    """Import or update the class list, and print it."""
    listed: dict[str, list[dict[str, str]]] = {"students": [], "inactive": []}
    for each in etude.Course().roster(file, whole=whole):
        row = {"id": each.id, "name": each.name, "email": each.email}
        listed["students" if each.active else "inactive"].append(row)
    if json:
        return print_json(listed)
    table(["id", "name", "email"], (list(row.values()) for row in listed["students"]))
    if inactive := [row["id"] for row in listed["inactive"]]:
        say(f"Inactive, with their records kept: {', '.join(inactive)}.")
    return say(f"{counted(len(listed['students']), 'student')}.")


@click.command()
@shared.students
@shared.undo
def drop(students: tuple[str, ...], undo: bool) -> None:
    """Make students inactive, and keep their records."""
    etude.Course().drop(students, undo=undo)
    say(f"{', '.join(students)}: {'active' if undo else 'inactive'}.")


@click.command()
@click.argument("file", type=PATH, help="A new zip file.")
def backup(file: Path) -> None:
    """Save the whole course in one file, even while it is served."""
    warn(*etude.Course().backup(file))
    say(f"Wrote {file}. It holds the secret and students' work, so keep it private.")


@click.command()
@click.argument("file", type=PATH, help="What `etude backup` wrote.")
@click.argument("folder", type=PATH, metavar="DIR", help="A new folder.")
def restore(file: Path, folder: Path) -> None:
    """Make a course from a backup."""
    course = etude.Course.restore(file, folder)
    students = counted(len(course.roster()), "student")
    say(f"Restored {folder}, with {students}, to {course.database()}.")
