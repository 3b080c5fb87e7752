"""Commands that take an assignment from its handouts to its exported grades."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import etude
from etude.cli import options as shared
from etude.cli.options import PATH, Feedback, Homework, IntegerRange
from etude.cli.summaries import print_cases, print_grades, print_next_case, print_update
from etude.cli.terminal import only_json, print_json, progress_bar, say, warn
from etude.errors import EtudeError, counted, with_and


@click.command()
@shared.homework
@click.option(
    "--format",
    type=click.Choice(["ipynb", "py", "pdf"]),
    default="ipynb",
    show_default=True,
    help="A notebook, a script or an exam.",
)
@click.option("--solved", is_flag=True, help="Fill in every answer.")
@click.option(
    "--out", type=PATH, metavar="DIR", help="By default handouts/ASSIGNMENT, or solved/ASSIGNMENT."
)
@click.option(
    "--student", "students", metavar="ID", multiple=True, help="Only this one; may be repeated."
)
@click.option(
    "--versions", type=IntegerRange(1), help="So many versions, in place of one a student."
)
@click.option("--redraw", is_flag=True, help="Draw new variants, from the files as they are now.")
@click.option(
    "--problem",
    "problems",
    metavar="NAME",
    multiple=True,
    help="Redraw only this; may be repeated.",
)
@click.option(
    "--update",
    is_flag=True,
    help="Adopt changed points, title, order and limits, and keep everyone's numbers.",
)
@shared.jobs
def build(homework: Homework, **options: Any) -> None:
    """Write a handout for each student, with their own variant."""
    with progress_bar() as progress:
        built = homework.build(**options, progress=progress)
    handouts = "1 handout is" if built.handouts == 1 else f"{built.handouts} handouts are"
    say(f"{handouts} in {built.folder} ({counted(built.drawn, 'variant')} newly drawn).")
    warn(*built.warnings)
    if built.needs_grading:
        say(f"Stored marks stay as they are until you run `etude grade {homework.name}`.")


@click.command()
@shared.homework
@click.argument("students", metavar="[ID...]", nargs=-1, help="By default, all who have none.")
@click.option("--version", type=int, help="By default, one at random.")
@shared.undo
def assign(homework: Homework, students: tuple[str, ...], version: int | None, undo: bool) -> None:
    """Give each student one version, so that a file of another is flagged."""
    changes = homework.assign(students, version=version, undo=undo)
    if students:
        print_update(changes)
    say(f"Each student's version is in {homework.write_versions()}.")


@click.command()
@shared.homework
@click.argument(
    "path", type=PATH, required=False, help="A folder or zip. Without it, regrade what is stored."
)
@shared.json
@shared.jobs
@shared.feedback
@shared.worksheet
@click.option("--submitted-at", metavar="TIME", help="When these files were handed in.")
@click.option("--as-new", is_flag=True, help="Let these files count, even if they were replaced.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--container", is_flag=True, help="Run in Docker or Podman.")
@shared.unconfined
def grade(homework: Homework, json: bool, **options: Any) -> None:
    """Grade submissions, and write feedback pages and grades.csv."""
    with only_json(json):
        with progress_bar() as bar:
            report = homework.grade(**options, all_feedback=json, progress=bar)
        print_grades(report)
    if json:
        print_json(report.as_json())


@click.command()
@shared.homework
@shared.optional_student
@click.option("--out", type=PATH, metavar="DIR", help="Write the student's stored files here.")
@click.option("--next", is_flag=True, help="Take one case that nobody else has open.")
def review(homework: Homework, student: str | None, out: Path | None, next: bool) -> None:
    """List what awaits a person, grouped by cause or by answer."""
    warn(*homework.edits_since_marking())
    if next:
        print_next_case(homework)
    elif not out:
        print_cases(homework, homework.review(student))
    elif student:
        say(*homework.save_submission(student, out))
    else:
        raise EtudeError("Say whose files to write: `etude review ASSIGNMENT ID --out DIR`.")


@click.command()
@shared.homework
@shared.optional_student
@click.argument("part", required=False, help="The part, as `review` names it.")
@click.option("--case", help="Settle a whole case, as `review` names it.")
@click.option("--points", type=float, help="Give the part these points.")
@click.option("--percent", type=float, help="Give it this share of its points.")
@click.option(
    "--tick",
    "ticks",
    type=int,
    metavar="N",
    multiple=True,
    help="This line of the rubric is met; may be repeated.",
)
@click.option("--read-as", help="Mark the part as if this answer or code had been typed.")
@click.option(
    "--corrected",
    type=PATH,
    metavar="FILE",
    help="Mark this corrected copy of the notebook or script.",
)
@click.option("--accept", is_flag=True, help="Let a flagged file count.")
@click.option("--version", type=int, help="The version that the file answers.")
@shared.undo
@shared.comment
@shared.feedback
@shared.unconfined
def decide(homework: Homework, **options: Any) -> None:
    """Settle what awaits a person, or take a decision back."""
    print_update(homework.decide(**options))


@click.command()
@shared.homework
@click.option("--out", type=PATH, metavar="FILE", help="By default grades/ASSIGNMENT/similar.html.")
@shared.json
def similar(homework: Homework, out: Path | None, json: bool) -> None:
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


@click.command()
@click.argument("name", help="An assignment, or a new name for the exam.")
@click.argument("file", type=PATH, help="A spreadsheet with ids and marks.")
@click.option("--out-of", type=float, help="Points possible.")
@shared.column
def import_marks(name: str, file: Path, out_of: float | None, column: str | None) -> None:
    """Import the marks of a paper exam from a spreadsheet."""
    count = etude.Course().import_marks(name, file, out_of=out_of, column=column)
    say(f"Imported {counted(count, 'mark')}. `etude export {name} --to ...` sends them on.")


@click.command()
@click.argument("assignment", required=False)
@click.option(
    "--to",
    type=click.Choice(["csv", "xlsx", "canvas", "moodle", "feedback", "report", "gradescope"]),
    required=True,
    help="What to write.",
)
@click.option("--course", is_flag=True, help="The whole course's gradebook.")
@click.option("--out", type=PATH, help="By default, in grades/.")
@shared.worksheet
@shared.column
@shared.feedback
def export(
    assignment: str | None, course: bool, worksheet: Path | None, feedback: Feedback, **options: Any
) -> None:
    """Write grades for an LMS, the feedback pages, a class report or a Gradescope autograder."""
    if assignment and not course:
        homework = etude.Course().assignment(assignment)
        written = homework.write_export(**options, worksheet=worksheet, feedback=feedback)
    elif course and not (assignment or worksheet or feedback):
        written = etude.Course().write_export(**options)
    else:
        raise EtudeError("Name an assignment, or give --course without --worksheet or --feedback.")
    if written.feedback_level:
        say(f"Feedback level: {written.feedback_level}.")
    warn(*written.warnings)
    count = "" if written.students is None else f", for {counted(len(written.students), 'student')}"
    say(f"Wrote {written.path}{count}.")
