"""Commands that set a course up and hand work out."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from etude.cli.options import AsJson, AssignmentName, Jobs
from etude.errors import EtudeError


def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a new course, with its own secret and an example problem."""
    from etude.cli.terminal import say
    from etude.course.folder import create_course

    create_course(folder)
    say(f"Made a course in {folder}. In that folder, go on with:\n")
    say("  etude roster FILE    import the class list (columns id, name, email)")
    say("  etude list           see the problems and assignments")
    say("  etude build example  write a handout for each student\n")
    say("Back up .etude/: it holds the secret, the variants and the marks, and git ignores it.")


def roster(
    file: Annotated[Path | None, typer.Argument(help="A CSV file with id, name and email.")] = None,
    json: AsJson = False,
) -> None:
    """Import or update the class list, and print it."""
    from dataclasses import asdict, astuple

    from etude.cli.terminal import json_output, say, table
    from etude.course.folder import require_course
    from etude.course.roster import read_roster

    store = require_course().store
    if file:
        store.enrol(read_roster(file))
    students = store.students()
    with json_output(json) as emit:
        if json:
            return emit({"students": list(map(asdict, students))})
    table(["id", "name", "email"], map(astuple, students))
    return say(f"{len(students)} students.")


def build(
    assignment: AssignmentName,
    format: Annotated[
        Literal["ipynb", "py"], typer.Option(help="A notebook, or a script.")
    ] = "ipynb",
    solved: Annotated[bool, typer.Option("--solved", help="Fill in every answer.")] = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="By default handouts/ASSIGNMENT, or solved/ASSIGNMENT."),
    ] = None,
    student: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only this student; may be repeated.")
    ] = None,
    redraw: Annotated[
        bool, typer.Option("--redraw", help="Replace the variants that were handed out.")
    ] = False,
    problem: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Redraw only this; may be repeated.")
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Write a handout for each student. A variant is drawn once, and then kept."""
    from etude import building
    from etude.cli.terminal import progress_bar, say, warn
    from etude.course.folder import require_course

    if problem and not redraw:
        raise EtudeError("--problem chooses what to redraw. Add --redraw.")
    course = require_course()
    out = out or course.root / ("solved" if solved else "handouts") / assignment
    with progress_bar() as progress:
        built = building.build(
            course,
            assignment,
            out,
            format=format,
            solved=solved,
            redraw=problem or () if redraw else None,
            only=student or (),
            jobs=jobs,
            progress=progress,
        )
    say(f"Handouts for {built.students} students are in {out} ({built.drawn} newly drawn).")
    for name in built.stale:
        warn(f"The data files of `{name}` have changed. The stored ones count until you --redraw.")
    if built.kept:
        raise EtudeError(
            f"{len(built.kept)} files were not replaced, because someone has edited them; the "
            f"first is {built.kept[0]}. Move them away, or choose another folder with --out."
        )
