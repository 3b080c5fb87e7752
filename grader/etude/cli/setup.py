"""Commands that set a course up and hand work out."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from etude.cli.options import AsJson, AssignmentName, Jobs, Undo
from etude.errors import EtudeError


def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a new course, with its own secret and an example problem."""
    from etude.cli.terminal import say
    from etude.gradebook.folder import create_course

    create_course(folder)
    say(f"Made a course in {folder}. In that folder, go on with:\n")
    say("  etude roster FILE    import the class list (columns id, name, email)")
    say("  etude list           see the problems and assignments")
    say("  etude build example  write a handout for each student\n")
    say("Git ignores .etude/, which holds the secret and the marks. `etude backup` saves it.")


def roster(
    file: Annotated[Path | None, typer.Argument(help="A class list, typed or from an LMS.")] = None,
    whole: Annotated[
        bool | None,
        typer.Option(
            "--whole/--add",
            help="Have those not in the file dropped? By default yes, if it lists most students.",
        ),
    ] = None,
    json: AsJson = False,
) -> None:
    """Import or update the class list, and print it."""
    from etude.cli.terminal import json_output, say, table
    from etude.gradebook.folder import require_course
    from etude.roster import merged, read_roster

    store = require_course().store
    if file:
        store.save_students(merged(store.students(), read_roster(file), whole))
    listed: dict[str, list[dict[str, str]]] = {"students": [], "inactive": []}
    for each in store.students():
        row = {"id": each.id, "name": each.name, "email": each.email}
        listed["students" if each.active else "inactive"].append(row)
    with json_output(json) as emit:
        if json:
            return emit(listed)
    table(["id", "name", "email"], (list(row.values()) for row in listed["students"]))
    if inactive := [row["id"] for row in listed["inactive"]]:
        say(f"Inactive, with their records kept: {', '.join(inactive)}.")
    return say(f"{len(listed['students'])} students.")


def drop(
    students: Annotated[list[str], typer.Argument(metavar="ID...")], undo: Undo = False
) -> None:
    """Make students inactive. Their records stay."""
    from dataclasses import replace

    from etude.cli.terminal import say
    from etude.gradebook.folder import require_course

    course = require_course()
    course.store.save_students([replace(each, active=undo) for each in course.students(students)])
    say(f"{', '.join(students)}: {'active' if undo else 'inactive'}.")


def build(
    assignment: AssignmentName,
    format: Annotated[
        Literal["ipynb", "py", "pdf"], typer.Option(help="A notebook, a script or an exam.")
    ] = "ipynb",
    solved: Annotated[bool, typer.Option("--solved", help="Fill in every answer.")] = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="By default handouts/ASSIGNMENT, or solved/ASSIGNMENT."),
    ] = None,
    student: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only this student; may be repeated.")
    ] = None,
    versions: Annotated[
        int | None,
        typer.Option(min=1, max=1000, help="So many versions, in place of one a student."),
    ] = None,
    redraw: Annotated[
        bool, typer.Option("--redraw", help="Draw new variants, from the files as they are now.")
    ] = False,
    problem: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Redraw only this; may be repeated.")
    ] = None,
    update: Annotated[
        bool,
        typer.Option(
            "--update",
            help="Adopt changed points, title, order and limits, and keep everyone's numbers.",
        ),
    ] = False,
    jobs: Jobs = None,
) -> None:
    """Write a handout for each student. A variant is drawn once, and then kept."""
    from etude.assignment.differences import differences
    from etude.cli.terminal import progress_bar, say, warn
    from etude.course import handouts
    from etude.gradebook.folder import require_course

    if problem and not redraw:
        raise EtudeError("--problem chooses what to redraw. Add --redraw.")
    course = require_course()
    out = out or course.root / ("solved" if solved else "handouts") / assignment
    try:
        with progress_bar() as progress:
            again = (problem or ()) if redraw else None
            copies, drawn = handouts.draw_variants(
                course,
                assignment,
                versions=versions,
                only=student or (),
                redraw=again,
                update=update,
                jobs=jobs,
                progress=progress,
            )
            kept = handouts.write_handouts(
                course,
                assignment,
                copies,
                out,
                format=format,
                solved=solved,
                jobs=jobs,
                progress=progress,
            )
        say(f"{len(copies)} handouts are in {out} ({drawn} variants newly drawn).")
    finally:  # an edit may also be why it failed
        for line in differences(
            course.context(assignment), course.store.variants(assignment).values()
        ):
            warn(line)
    if (update or redraw) and course.gradebook(assignment).graded():
        say(f"Stored marks stay as they are until you run `etude grade {assignment}`.")
    if kept:
        raise EtudeError(
            f"{len(kept)} files were not replaced, because someone has edited them; the "
            f"first is {kept[0]}. Move them away, or choose another folder with --out."
        )
