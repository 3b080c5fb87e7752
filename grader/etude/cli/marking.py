"""Commands that check and mark work."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from etude.cli.options import AsJson, AssignmentName, Jobs, Unconfined
from etude.errors import EtudeError

Feedback = Annotated[
    Literal["hints", "full", "solutions"] | None,
    typer.Option(help="How much to tell students; by default the assignment says."),
]


def demo(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("etude-demo")) -> None:
    """Make a course with a simulated class, then build and grade it."""
    from etude import building
    from etude import demo as simulated
    from etude.cli.summary import grade_and_report
    from etude.cli.terminal import progress_bar, say
    from etude.grading.classes import open_class

    course = simulated.make_course(folder)
    name = simulated.ASSIGNMENT
    say(f"A simulated class of {len(simulated.STUDENTS)} takes `{name}` in {course.root}.\n")
    with progress_bar() as progress:
        building.build(course, name, course.root / "handouts" / name, progress=progress)
    group = open_class(course, name, "full")
    simulated.hand_in(group, course.root / "submissions")
    grade_and_report(group, course.root / "submissions")
    say(f"Handouts: {course.root / 'handouts' / name}")


def check(file: Annotated[Path, typer.Argument(help="Your saved notebook or script.")]) -> None:
    """For students: see how each answer is read, and run the public examples."""
    from etude.cli.terminal import say, table
    from etude.grading.checking import check_file

    findings, notes = check_file(file)
    table(["part", "state", ""], [(each.variable, each.state, each.message) for each in findings])
    for note in notes:
        say(note)
    say("This is not a mark. Grading checks your answers, and runs your code on other inputs.")
    raise typer.Exit(any(each.state not in ("ok", "blank") for each in findings))


def grade(
    assignment: AssignmentName,
    path: Annotated[
        Path | None, typer.Argument(help="A folder or zip. Without it, regrade what is stored.")
    ] = None,
    json: AsJson = False,
    jobs: Jobs = None,
    feedback: Feedback = None,
    as_new: Annotated[
        bool, typer.Option("--as-new", help="Let these files count, even if they were replaced.")
    ] = False,
    unconfined: Unconfined = False,
) -> None:
    """Grade submissions, store the marks, and write feedback and grades.csv."""
    from etude.cli.summary import grade_and_report
    from etude.cli.terminal import json_output
    from etude.course.folder import require_course
    from etude.grading.classes import open_class

    with json_output(json) as emit:
        group = open_class(require_course(), assignment, feedback)
        report = grade_and_report(group, path, as_new=as_new, confined=not unconfined, jobs=jobs)
        if json:
            emit(report)


def review(assignment: AssignmentName) -> None:
    """List what awaits a person."""
    from etude.cli.summary import print_queue
    from etude.course.folder import require_course
    from etude.grading.classes import open_class

    print_queue(open_class(require_course(), assignment))


def decide(
    assignment: AssignmentName,
    student: Annotated[str, typer.Argument(metavar="ID")],
    variable: Annotated[str | None, typer.Argument(help="The part, as `review` names it.")] = None,
    points: Annotated[float | None, typer.Option(help="Give the part these points.")] = None,
    read_as: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Mark the part as if this had been typed.")
    ] = None,
    accept: Annotated[bool, typer.Option("--accept", help="Let a flagged file count.")] = False,
    comment: Annotated[str, typer.Option(help="Shown to the student.")] = "",
    feedback: Feedback = None,
    unconfined: Unconfined = False,
) -> None:
    """Record a person's decision, and mark that student's work again."""
    from etude.cli.terminal import say
    from etude.course.folder import require_course
    from etude.grading import decisions, reports
    from etude.grading.classes import grade_stored, open_class

    course = require_course()
    group = open_class(course, assignment, feedback)
    id = course.students([student])[0].id
    if accept and (variable, points, read_as) == (None, None, None):
        decisions.accept_file(group, id, comment)
    elif variable and points is not None and read_as is None and not accept:
        decisions.award(group, id, variable, points, comment)
    elif variable and read_as is not None and points is None and not accept:
        decisions.reread(group, id, variable, read_as, comment)
    else:
        raise EtudeError("Give a part with either --points or --read-as, or --accept alone.")
    grade_stored(group, [id], confined=not unconfined)
    results = group.results()
    reports.write_csv(group, results)
    result = next(each for each in results if each.student == id)
    total = "no points yet" if result.points is None else f"{result.points:g} points"
    say(f"{id}: {result.status}, {total} of {result.max_points:g}.")
