"""Working through the review queue: listing its cases, fetching a student's files, deciding."""

from pathlib import Path

from etude.assignment.definition import Level
from etude.course import decisions, marks
from etude.course.class_state import ClassState, open_class
from etude.course.records import Update
from etude.course.review import Case, open_cases
from etude.errors import EtudeError
from etude.files import AnyPath, write_whole
from etude.gradebook.folder import CourseFolder
from etude.gradebook.table import read_grade_table
from etude.scoring.scores import StudentScore
from etude.submissions.cells import BadFile, read_cells
from etude.submissions.intake import LARGEST_SUBMISSION


def review(course: CourseFolder, name: str, student: str | None = None) -> list[Case]:
    """Return the cases that await a person: all of them, or those of one student."""
    state = open_class(course, name)
    team = set(state.policy.team(course.student(student).id)) if student else set()
    return [case for case in _cases(state) if not team or team & case.by_student.keys()]


def _cases(state: ClassState) -> list[Case]:
    return open_cases(read_grade_table(state.course, state.name), state.variants_of)


def _score(course: CourseFolder, name: str, student: str) -> StudentScore:
    return read_grade_table(course, name).of(course.student(student).id)


def save_submission(course: CourseFolder, name: str, student: str, out: AnyPath) -> list[Path]:
    """Write the files of the attempt that counts into a folder, for staff to read or correct."""
    folder = Path(out)
    submission = open_class(course, name).work_of(_score(course, name, student)).submission
    files = {folder / file: content for file, content in submission.readable.items()}
    for path, content in files.items():
        if not path.resolve().is_relative_to(folder.resolve()):
            raise EtudeError(f"{path} would lie outside {folder}. Give an empty folder.")
        if path.exists() and (path.is_dir() or path.read_bytes() != content):
            raise EtudeError(f"{path} exists, and may hold your edits. Give another folder.")
    for path, content in files.items():
        write_whole(path, content)
    return list(files)


def decide(
    course: CourseFolder,
    name: str,
    student: str | None = None,
    part: str | None = None,
    *,
    case: Case | str | None = None,
    points: float | None = None,
    percent: float | None = None,
    read_as: str | None = None,
    corrected: AnyPath | None = None,
    accept: bool = False,
    version: int | None = None,
    comment: str = "",
    feedback: Level | None = None,
    confined: bool = True,
) -> Update:
    """Settle a student's part, a student's file or a whole case, and grade that work again."""
    state, remedy = open_class(course, name, feedback), decisions.Remedy(points, percent, read_as)
    on_part = sum(each is not None for each in (points, percent, read_as))
    on_file = sum(each is not None for each in (corrected, version))
    fits = not (student or on_file) if case else student and bool(part) == bool(on_part)
    if on_part + on_file + accept != 1 or not fits:
        raise EtudeError(
            "Give a part with --points, --percent or --read-as; or a student alone with "
            "--corrected, --accept or --version. --case takes the place of the student and part."
        )
    if student:
        score = _score(course, name, student)
        students = [score.student]
        if corrected:
            decisions.correct_file(state, score, _code_cells(Path(corrected)), comment)
        elif version is not None:
            decisions.choose_version(state, score, version, comment)
        else:
            decisions.settle(state, score, part or "", remedy, comment)
    else:
        found = _open_case(state, case.id if isinstance(case, Case) else str(case))
        decisions.settle_case(state, found, remedy, comment)
        students = list(found.by_student)
    return marks.update(course, name, students, feedback, regrade=True, confined=confined)


def _open_case(state: ClassState, id: str) -> Case:
    if found := next((case for case in _cases(state) if case.id == id.lower()), None):
        return found
    raise EtudeError(f"Case {id} is settled or has changed. Run `etude review {state.name}` again.")


def _code_cells(path: Path) -> list[str]:
    if not path.is_file() or path.stat().st_size > LARGEST_SUBMISSION:
        most = LARGEST_SUBMISSION // 10**6
        raise EtudeError(f"{path} is not a file of up to {most} MB. Give a notebook or a script.")
    try:
        return [cell.source for cell in read_cells(path.name, path.read_bytes()) if cell.is_code]
    except BadFile as error:
        raise EtudeError(str(error)) from error
