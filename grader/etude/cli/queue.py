"""The review queue, in the terminal."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from etude.cli.terminal import say
from etude.course.class_state import ClassState
from etude.course.decisions import submission_of, variants_of
from etude.course.review import Case, open_cases
from etude.errors import EtudeError
from etude.files import write_whole
from etude.gradebook.table import read_grade_table
from etude.scoring.scores import StudentScore
from etude.submissions.cells import BadFile, read_cells
from etude.submissions.intake import LARGEST_SUBMISSION

CURES = """\
  etude decide {0} ID PART --points N, or --read-as TEXT
  etude decide {0} ID --corrected FILE, after `etude review {0} ID --out DIR`
  etude decide {0} ID --accept, or --version N
  etude decide {0} --case CASE --points N, or --percent N, --read-as TEXT or --accept
  etude override {0} ID --submitted-at TIME
  etude grade {0}, once a cause is fixed"""


def cases_of(group: ClassState) -> list[Case]:
    return open_cases(read_grade_table(group.course, group.name), partial(variants_of, group))


def find_case(group: ClassState, id: str) -> Case:
    if found := next((case for case in cases_of(group) if case.id == id.lower()), None):
        return found
    raise EtudeError(f"Case {id} is settled or has changed. Run `etude review {group.name}` again.")


def print_queue(group: ClassState, student: str | None = None) -> None:
    team = set(group.policy.team(student)) if student else set()
    cases = [case for case in cases_of(group) if not team or team & case.by_student.keys()]
    for case in cases:
        say(
            f"Case {case.id}, " + "\n  ".join(line.replace("\n", "\n    ") for line in _lines(case))
        )
        say()
    waiting = {id for case in cases for first in case.by_student for id in group.policy.team(first)}
    say(f"{len(waiting)} students await a person.")
    if cases:
        say(f"Their pages are in {group.folder / 'feedback'}.")
        say(CURES.format(group.name))


def _lines(case: Case) -> Iterator[str]:
    students, first = case.by_student, case.items[0].result
    if case.kind == "cause":
        yield f"not marked: {case.cause}"
        for student, items in students.items():
            yield f"{student}: {', '.join(item.variable for item in items)}"
            yield from (f"  {each}" for each in case.details(student))
        return
    subject = f"{first.variable} (of {first.max_points:g})" if first else "flagged"
    yield f"{subject}: {case.cause}"
    yield f"students: {', '.join(students)}"
    if first:
        yield from (f"wrote: {each}" for each in [first.mark.typed, *case.spellings[1:]] if each)
    yield from (f"rubric, {points:g}: {text}" for text, points in case.rubric)
    if case.model_answer:
        yield f"model answer: {case.model_answer}"


def code_in(path: Path) -> list[str]:
    """Return the code cells of a notebook or script."""
    if not path.is_file() or path.stat().st_size > LARGEST_SUBMISSION:
        most = LARGEST_SUBMISSION // 10**6
        raise EtudeError(f"{path} is not a file of up to {most} MB. Give a notebook or a script.")
    try:
        return [cell.source for cell in read_cells(path.name, path.read_bytes()) if cell.is_code]
    except BadFile as error:
        raise EtudeError(str(error)) from error


def save_files(group: ClassState, own: StudentScore, folder: Path) -> None:
    """Write out the files of the attempt that counts, for staff to read or correct."""
    files = {folder / name: content for name, content in submission_of(group, own).readable.items()}
    for path, content in files.items():
        if not path.resolve().is_relative_to(folder.resolve()):
            raise EtudeError(f"{path} would lie outside {folder}. Give an empty folder.")
        if path.exists() and (path.is_dir() or path.read_bytes() != content):
            raise EtudeError(f"{path} exists, and may hold your edits. Give another folder.")
    for path, content in files.items():
        write_whole(path, content)
        say(str(path))
