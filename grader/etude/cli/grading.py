"""Commands that take an assignment from its handouts to its exported grades."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal, cast

import typer

import etude
from etude.cli.options import (
    AsJson,
    Column,
    Comment,
    Feedback,
    Homework,
    Jobs,
    OptionalStudent,
    Unconfined,
    Undo,
    Worksheet,
    keywords,
)
from etude.cli.summaries import print_cases, print_grades, print_next_case, print_update
from etude.cli.terminal import only_json, print_json, progress_bar, say, warn
from etude.errors import EtudeError, counted, with_and


def build(
    context: typer.Context,
    homework: Homework,
    format: Annotated[
        Literal["ipynb", "py", "pdf"], typer.Option(help="A notebook, a script or an exam.")
    ] = "ipynb",
    solved: Annotated[bool, typer.Option("--solved", help="Fill in every answer.")] = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="By default handouts/ASSIGNMENT, or solved/ASSIGNMENT."),
    ] = None,
    students: Annotated[
        list[str] | None,
        typer.Option("--student", metavar="ID", help="Only this one; may be repeated."),
    ] = None,
    versions: Annotated[
        int | None, typer.Option(min=1, help="So many versions, in place of one a student.")
    ] = None,
    redraw: Annotated[
        bool, typer.Option("--redraw", help="Draw new variants, from the files as they are now.")
    ] = False,
    problems: Annotated[
        list[str] | None,
        typer.Option("--problem", metavar="NAME", help="Redraw only this; may be repeated."),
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
    """Write a handout for each student, with their own variant."""
    with progress_bar() as progress:
        built = homework.build(**keywords(context), progress=progress)
    handouts = "1 handout is" if built.handouts == 1 else f"{built.handouts} handouts are"
    say(f"{handouts} in {built.folder} ({counted(built.drawn, 'variant')} newly drawn).")
    warn(*built.warnings)
    if built.needs_grading:
        say(f"Stored marks stay as they are until you run `etude grade {homework.name}`.")


def assign(
    homework: Homework,
    students: Annotated[
        list[str] | None, typer.Argument(metavar="[ID...]", help="By default, all who have none.")
    ] = None,
    version: Annotated[int | None, typer.Option(help="By default, one at random.")] = None,
    undo: Undo = False,
) -> None:
    """Give each student one version, so that a file of another is flagged."""
    changes = homework.assign(students or (), version=version, undo=undo)
    if students:
        print_update(changes)
    say(f"Each student's version is in {homework.write_versions()}.")


def grade(
    context: typer.Context,
    homework: Homework,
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
    container: Annotated[
        bool, typer.Option("--container", help="Run in Docker or Podman.")
    ] = False,
    unconfined: Unconfined = False,
) -> None:
    """Grade submissions, and write feedback pages and grades.csv."""
    with only_json(json):
        with progress_bar() as bar:
            report = homework.grade(**keywords(context, "json"), all_feedback=json, progress=bar)
        print_grades(report)
    if json:
        print_json(report.as_json())


def review(
    homework: Homework,
    student: OptionalStudent = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the student's stored files here.")
    ] = None,
    next: Annotated[
        bool, typer.Option("--next", help="Take one case that nobody else has open.")
    ] = False,
) -> None:
    """List what awaits a person, grouped by cause or by answer."""
    if next:
        print_next_case(homework)
    elif not out:
        print_cases(homework, homework.review(student))
    elif student:
        say(*homework.save_submission(student, out))
    else:
        raise EtudeError("Say whose files to write: `etude review ASSIGNMENT ID --out DIR`.")


def decide(
    context: typer.Context,
    homework: Homework,
    student: OptionalStudent = None,
    part: Annotated[str | None, typer.Argument(help="The part, as `review` names it.")] = None,
    case: Annotated[
        str | None, typer.Option(help="Settle a whole case, as `review` names it.")
    ] = None,
    points: Annotated[float | None, typer.Option(help="Give the part these points.")] = None,
    percent: Annotated[float | None, typer.Option(help="Give it this share of its points.")] = None,
    ticks: Annotated[
        list[int] | None,
        typer.Option(
            "--tick", metavar="N", help="This line of the rubric is met; may be repeated."
        ),
    ] = None,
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
    undo: Undo = False,
    comment: Comment = "",
    feedback: Feedback = None,
    unconfined: Unconfined = False,
) -> None:
    """Settle what awaits a person, or take a decision back."""
    print_update(homework.decide(**keywords(context)))


def similar(
    homework: Homework,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="By default grades/ASSIGNMENT/similar.html."),
    ] = None,
    json: AsJson = False,
) -> None:
    """List the pairs whose work is more alike than chance explains."""
    out = out or homework.course.path / "grades" / homework.name / "similar.html"
    with only_json(json):
        found = homework.similar(out)
    if json:
        return print_json(asdict(found))
    for pair in found.pairs:
        say(f"{pair.first} and {pair.second}. {found.how_likely(pair)}")
        say(*(f"  {each.evidence.text}" for each in pair.findings), "")
    for student, owners in found.handouts.items():
        say(f"{student} handed in a file that was made for {with_and(owners)}.")
    count = "1 pair" if len(found.pairs) == 1 else f"{len(found.pairs) or 'No'} pairs"
    say(f"{count} among {found.students} students. No mark has changed.")
    return say(f"See them side by side in {out}.") if found.pairs else None


def import_marks(
    name: Annotated[str, typer.Argument(help="An assignment, or a new name for the exam.")],
    file: Annotated[Path, typer.Argument(help="A spreadsheet with ids and marks.")],
    out_of: Annotated[float | None, typer.Option(help="Points possible.")] = None,
    column: Column = None,
) -> None:
    """Import the marks of a paper exam from a spreadsheet."""
    count = etude.Course().import_marks(name, file, out_of=out_of, column=column)
    say(f"Imported {counted(count, 'mark')}. `etude export {name} --to ...` sends them on.")


def export(
    to: Annotated[
        Literal["csv", "xlsx", "canvas", "moodle", "feedback", "report", "gradescope"],
        typer.Option(help="What to write."),
    ],
    assignment: Annotated[str | None, typer.Argument(metavar="[ASSIGNMENT]")] = None,
    course: Annotated[bool, typer.Option("--course", help="The whole course's gradebook.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="PATH", help="By default, in grades/.")
    ] = None,
    worksheet: Worksheet = None,
    column: Column = None,
    feedback: Feedback = None,
) -> None:
    """Write grades for an LMS, the feedback pages, a class report or a Gradescope autograder."""
    if assignment and not course:
        homework = etude.Course().assignment(assignment)
        written = homework.write_export(
            to, out, worksheet=worksheet, column=column, feedback=feedback
        )
    elif course and not (assignment or worksheet or feedback):
        written = etude.Course().write_export(cast(Any, to), out, column=column)
    else:
        raise EtudeError("Name an assignment, or give --course without --worksheet or --feedback.")
    if written.feedback_level:
        say(f"Feedback level: {written.feedback_level}.")
    warn(*written.warnings)
    count = "" if written.students is None else f", for {counted(len(written.students), 'student')}"
    say(f"Wrote {written.path}{count}.")
