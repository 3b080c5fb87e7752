"""Commands that check and mark work."""

from pathlib import Path
from typing import Annotated

import typer

from etude.cli.options import (
    AsJson,
    AssignmentName,
    Comment,
    Feedback,
    Jobs,
    Unconfined,
    Worksheet,
)
from etude.errors import EtudeError


def demo(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("etude-demo")) -> None:
    """Make a course with a simulated class, then build and grade it."""
    from etude.cli.summary import grade_and_report
    from etude.cli.terminal import progress_bar, say
    from etude.course import demo as simulated
    from etude.course import handouts
    from etude.course.class_state import RunOptions, open_class
    from etude.course.report import class_report
    from etude.course.uploads import receive
    from etude.files import write_whole
    from etude.gradebook.table import read_grade_table

    course = simulated.make_course(folder)
    name = simulated.ASSIGNMENT
    say(f"A simulated class of {len(simulated.STUDENTS)} takes `{name}` in {course.root}.\n")
    with progress_bar() as progress:
        copies, _ = handouts.draw_variants(course, name, progress=progress)
        handouts.write_handouts(
            course, name, copies, course.root / "handouts" / name, progress=progress
        )
    group = open_class(course, name, "full")
    simulated.hand_in(group, course.root / "submissions")
    run_options = RunOptions()
    try:
        group.require_sandbox(run_options)
    except EtudeError:
        say("Code cannot be confined on this system. The simulated work is ours, so it runs.")
        run_options = RunOptions(confined=False)
    grade_and_report(*receive(group, course.root / "submissions"), run_options)
    report = group.folder / "report.html"
    write_whole(report, class_report(course, read_grade_table(course, name)).encode())
    say(f"Report:   {report}")
    say(f"Handouts: {course.root / 'handouts' / name}")


def check(file: Annotated[Path, typer.Argument(help="Your saved notebook or script.")]) -> None:
    """For students: see how each answer is read, and run the public examples."""
    from etude.cli.terminal import say, table
    from etude.practice.check import check_file

    findings, notes = check_file(file)
    table(["part", "state", ""], [(each.variable, each.state, each.message) for each in findings])
    for note in notes:
        say(note)
    say("This is not a mark. Grading checks your answers, and runs your code on other inputs.")
    raise typer.Exit(any(each.state not in ("ok", "blank", "differs") for each in findings))


def grade(
    assignment: AssignmentName,
    path: Annotated[
        Path | None, typer.Argument(help="A folder or zip. Without it, regrade what is stored.")
    ] = None,
    json: AsJson = False,
    jobs: Jobs = None,
    feedback: Feedback = None,
    worksheet: Worksheet = None,
    submitted_at: Annotated[
        str | None, typer.Option(metavar="TIME", help="When these files were handed in.")
    ] = None,
    as_new: Annotated[
        bool, typer.Option("--as-new", help="Let these files count, even if they were replaced.")
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    unconfined: Unconfined = False,
) -> None:
    """Grade submissions, store the marks, and write feedback and grades.csv."""
    from etude.cli.summary import grade_and_report
    from etude.cli.terminal import json_output
    from etude.course.class_state import RunOptions, open_class
    from etude.course.uploads import receive
    from etude.gradebook.folder import require_course
    from etude.times import read_time

    with json_output(json) as emit:
        group, received = open_class(require_course(), assignment, feedback), None
        moment = read_time(submitted_at, group.policy.zone) if submitted_at else None
        if path:
            group, received = receive(
                group, path, worksheet=worksheet, submitted_at=moment, as_new=as_new
            )
        report = grade_and_report(group, received, RunOptions(not unconfined, jobs, scheduler))
        if json:
            emit(report())


def review(
    assignment: AssignmentName,
    student: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="List only this student's cases.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the student's stored files here.")
    ] = None,
) -> None:
    """List what awaits a person, grouped by cause or by answer."""
    from etude.cli.queue import print_queue, save_files
    from etude.course.class_state import open_class
    from etude.gradebook.folder import require_course
    from etude.gradebook.table import read_grade_table

    course = require_course()
    group, id = open_class(course, assignment), student and course.students([student])[0].id
    if not out:
        print_queue(group, id)
    elif id:
        save_files(group, read_grade_table(course, assignment).of(id), out)
    else:
        raise EtudeError("Say whose files to write: `etude review ASSIGNMENT ID --out DIR`.")


def decide(
    assignment: AssignmentName,
    student: Annotated[str | None, typer.Argument(metavar="[ID]", help="The student.")] = None,
    variable: Annotated[str | None, typer.Argument(help="The part, as `review` names it.")] = None,
    case: Annotated[
        str | None, typer.Option(help="Settle a whole case, as `review` names it.")
    ] = None,
    points: Annotated[float | None, typer.Option(help="Give the part these points.")] = None,
    percent: Annotated[float | None, typer.Option(help="Give it this share of its points.")] = None,
    read_as: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT", help="Mark the part as if this answer or code had been typed."
        ),
    ] = None,
    corrected: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Mark this corrected copy of the notebook or script."),
    ] = None,
    accept: Annotated[bool, typer.Option("--accept", help="Let a flagged file count.")] = False,
    version: Annotated[int | None, typer.Option(help="The version that the file answers.")] = None,
    comment: Comment = "",
    feedback: Feedback = None,
    unconfined: Unconfined = False,
) -> None:
    """Settle what awaits a person, and mark that work again."""
    from etude.cli.queue import code_in, find_case
    from etude.cli.summary import refresh
    from etude.course import decisions
    from etude.course.class_state import open_class
    from etude.gradebook.folder import require_course
    from etude.gradebook.table import read_grade_table

    course = require_course()
    group, remedy = open_class(course, assignment), decisions.Remedy(points, percent, read_as)
    on_part = sum(each is not None for each in (points, percent, read_as))
    on_file = sum(each is not None for each in (corrected, version))
    is_aimed = not (student or on_file) if case else student and bool(variable) == bool(on_part)
    if on_part + on_file + accept != 1 or not is_aimed:
        raise EtudeError(
            "Give a part with --points, --percent or --read-as; or a student alone with "
            "--corrected, --accept or --version. --case takes the place of the student and part."
        )
    if student:
        own = read_grade_table(course, assignment).of(course.students([student])[0].id)
        students = [own.student]
        if corrected:
            decisions.correct_file(group, own, code_in(corrected), comment)
        elif version is not None:
            decisions.choose_version(group, own, version, comment)
        else:
            decisions.settle(group, own, variable or "", remedy, comment)
    else:
        found = find_case(group, case or "")
        decisions.settle_case(group, found, remedy, comment)
        students = list(found.by_student)
    refresh(course, assignment, students, feedback, regrade=True, confined=not unconfined)
