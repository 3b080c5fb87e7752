"""A person's decisions on what awaits review. Each holds for as long as the answer is the same."""

import ast
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from etude.assignment.definition import Level
from etude.course import history, marks
from etude.course.class_state import open_class, open_team
from etude.course.event_log import Events, last_number, log_change, refuse_conflict
from etude.course.records import Update
from etude.course.review import Case, ReviewItem, Subject, review
from etude.course.staff_actions import part_of, set_total
from etude.errors import Closed, EtudeError
from etude.files import AnyPath, write_whole
from etude.formula import Unreadable
from etude.gradebook.folder import CourseFolder
from etude.gradebook.table import GradeTable, read_grade_table
from etude.problem import Part
from etude.problem.marks import RubricLine
from etude.scoring import events as ev
from etude.submissions.cells import BadFile, read_cells
from etude.submissions.intake import LARGEST_SUBMISSION

CORRECTED = "Staff corrected your code before it was marked."


@dataclass(frozen=True)
class Remedy:
    """What staff decide: one of these. Only `ticks` may go with `points`, which then hold."""

    points: float | None = None  # for a part; for a file, its total
    percent: float | None = None
    ticks: Collection[int] | None = None  # the lines of the rubric that are met, counted from 1
    read_as: str | None = None
    accept: bool = False
    cells: tuple[str, ...] | None = None  # code to mark in place of all of the student's
    version: int | None = None


def decide(
    course: CourseFolder,
    name: str,
    student: str | None = None,
    part: str | None = None,
    *,
    case: Case | str | None = None,
    points: float | None = None,
    percent: float | None = None,
    ticks: Collection[int] = (),
    read_as: str | None = None,
    corrected: AnyPath | None = None,
    accept: bool = False,
    version: int | None = None,
    undo: bool = False,
    comment: str = "",
    feedback: Level | None = None,
    confined: bool = True,
) -> Update:
    """Settle a student's part, a student's file or a whole case; or `undo` a student's decision."""
    seen = last_number(open_class(course, name, feedback).policy)
    on_part = sum(each is not None for each in (points, percent, read_as))
    on_part += bool(ticks) and points is None
    on_file = sum(each is not None for each in (corrected, version))
    fits = (
        not (student or on_file or undo)
        if case
        else student and (undo or bool(part) == bool(on_part))
    )
    if on_part + on_file + accept + undo != 1 or not fits:
        raise EtudeError(
            "Give a part with --points, --percent, --tick or --read-as; or a student alone with "
            "--corrected, --accept or --version. --case takes the place of the student and part, "
            "but not for --undo."
        )
    cells = _code_cells(Path(corrected)) if corrected else None
    remedy = Remedy(points, percent, ticks or None, read_as, accept, cells, version)
    table = read_grade_table(course, name)
    if student and undo:
        events = history.undo_decision(course, name, course.student(student).id, part or "")
    elif student:
        item = _item(table, course.student(student).id, part or "")
        events = _events(course, table, [item], remedy, comment)
    else:
        events = _events(course, table, _items_of(course, name, case, remedy), remedy, comment)
    return marks.apply_events(course, name, events, feedback, seen=seen, confined=confined)


def settle(
    course: CourseFolder,
    name: str,
    subjects: Sequence[Subject],
    remedy: Remedy,
    comment: str = "",
    seen: int = 0,
) -> None:
    """Decide on the items that a page showed, and leave any marking to a running server.

    Nothing is stored if any of them has newer work, or a decision after the event numbered `seen`.
    """
    table, topics = read_grade_table(course, name), [each[:2] for each in subjects]
    refuse_conflict(topics, course.gradebook(name).events_after, seen, table.policy)
    items = [_item(table, *topic) for topic in topics]
    for item, subject in zip(items, subjects, strict=True):
        if item.subject != subject:
            raise Closed(f"Nothing was stored, because `{subject[0]}` has handed in newer work.")
        if not item.is_open and remedy.cells is None:
            raise Closed(f"Nothing was stored, because `{subject[0]}` no longer awaits this.")
    log_change(course, name, _events(course, table, items, remedy, comment), seen, queue=True)


def _item(table: GradeTable, student: str, variable: str) -> ReviewItem:
    score = table.of(student)
    return ReviewItem(score, part_of(score, variable) if variable else None)


def _items_of(
    course: CourseFolder, name: str, wanted: Case | str | None, remedy: Remedy
) -> list[ReviewItem]:
    """Return the items of an open case, if the remedy fits it."""
    id = wanted.id if isinstance(wanted, Case) else str(wanted).lower()
    if not (case := next((each for each in review(course, name) if each.id == id), None)):
        raise Closed(f"Case {id} is settled or has changed. Run `etude review {name}` again.")
    if (case.kind == "file") != remedy.accept:
        takes = "--accept" if case.kind == "file" else "--points, --percent or --read-as"
        raise EtudeError(f"Case {case.id} takes {takes}.")
    if remedy.read_as is not None and len({item.variable for item in case.items}) > 1:
        raise EtudeError(f"Case {id} has several parts. Correct each student's code instead.")
    return case.items


def _events(
    course: CourseFolder,
    table: GradeTable,
    items: Sequence[ReviewItem],
    remedy: Remedy,
    comment: str,
) -> Events:
    events: list[ev.GradebookEvent] = []
    parts: dict[str, Part | None] = {}  # the items of a case share one part, which is slow to build
    for item in items:
        if not item.result:
            events += _file_events(course, table, item, remedy, comment)
            continue
        if item.variable not in parts and (remedy.ticks is not None or remedy.read_as is not None):
            team = open_team(course, table.assignment, item.score.student, with_data=True)
            parts[item.variable] = team.part_of(item.score, item.result)
        events.append(_part_event(item, parts.get(item.variable), remedy, comment))
    return events


def _part_event(item: ReviewItem, part: Part | None, remedy: Remedy, comment: str) -> ev.Decision:
    points, percent = remedy.points, remedy.percent
    if sum(each is not None for each in (points, percent, remedy.read_as)) > 1:
        raise EtudeError("Give either the points or how to read the answer, and not both.")
    if remedy.read_as is not None:
        comment = f"{_check_correction(part, item.variable, remedy.read_as)} {comment}".strip()
        return ev.PartCorrection(*item.subject, remedy.read_as, comment=comment)
    worth = round(part_of(item.score, item.variable, points or 0).max_points, 6)
    rubric = () if remedy.ticks is None else _ticked(part, worth, remedy.ticks)
    if points is None and remedy.ticks:
        points = min(worth, round(sum(line.points for line in rubric if line.is_met), 6))
    if percent is not None and not 0 <= percent <= 100:
        raise EtudeError("A percentage is from 0 to 100.")
    if points is None and percent is None:
        raise EtudeError("Give points, or say how the answer should be read.")
    credit = (percent or 0) / 100 if points is None else points / worth if worth else 1.0
    return ev.PartCredit(*item.subject, float(credit), float(worth), rubric, comment=comment)


def _ticked(part: Part | None, worth: float, ticks: Collection[int]) -> tuple[RubricLine, ...]:
    lines = list(part.rubric_out_of(worth)) if part else []
    if not all(1 <= tick <= len(lines) for tick in ticks):
        raise EtudeError(f"This part's rubric has {len(lines)} lines. `etude review` lists them.")
    return tuple(RubricLine(text, float(p), n in ticks) for n, (text, p) in enumerate(lines, 1))


def _file_events(
    course: CourseFolder, table: GradeTable, item: ReviewItem, remedy: Remedy, comment: str
) -> Events:
    score, (id, _, digest) = item.score, item.subject
    if remedy.accept and remedy.points is not None:
        raise EtudeError("Either accept the file as it stands or set its total, and not both.")
    if remedy.points is not None:
        return set_total(table, score, remedy.points, comment, for_file=True)
    if remedy.version is not None:
        if f"#{remedy.version}" not in course.store.variant_owners(table.assignment):
            raise EtudeError(f"`{table.assignment}` has no version {remedy.version}.")
        return [ev.VersionChoice(id, remedy.version, comment=comment)]
    if not score.attempt:
        raise EtudeError(f"`{id}` has handed nothing in.")
    if remedy.cells is not None:
        if not any(cell.strip() for cell in remedy.cells):
            raise EtudeError("The corrected copy holds no code. Give the whole notebook or script.")
        comment, total = f"{CORRECTED} {comment}".strip(), table.policy.file_total(id, digest)
        # A total that was set for the file would hide the marks of its corrected code.
        lapsed = [ev.FileTotal(id, digest, total.points, undo=True)] if total else []
        return [ev.FileCorrection(id, digest, remedy.cells, comment=comment), *lapsed]
    if not remedy.accept:
        raise EtudeError("Give the total.")
    if not item.can_accept:
        raise EtudeError(f"`{id}` has no flagged file with marks to accept. {score.doubt}")
    return [ev.FileAcceptance(id, digest, comment=comment)]


def _check_correction(part: Part | None, variable: str, text: str) -> str:
    """Refuse a text that could not be marked either. Return what the student should be told."""
    if part is None or part.collected in ("prose", "homework") or part.why_missing is not None:
        raise EtudeError(f"etude cannot mark `{variable}` by itself. Give it --points.")
    if not part.code:
        try:
            part.read(text, part.form)
        except Unreadable as cause:
            raise EtudeError(f"{text!r} cannot be read either. {cause}") from cause
        return ""
    try:
        statements = ast.parse(text).body
    except (SyntaxError, ValueError) as error:
        raise EtudeError(f"The corrected code is not Python: {error}.") from error
    if all(isinstance(each, ast.Expr) for each in statements):
        raise EtudeError("The corrected code defines nothing. Give the whole function or class.")
    return CORRECTED


def _code_cells(path: Path) -> tuple[str, ...]:
    if not path.is_file() or path.stat().st_size > LARGEST_SUBMISSION:
        most = LARGEST_SUBMISSION // 10**6
        raise EtudeError(f"{path} is not a file of up to {most} MB. Give a notebook or a script.")
    try:
        return tuple(c.source for c in read_cells(path.name, path.read_bytes()) if c.is_code)
    except BadFile as error:
        raise EtudeError(str(error)) from error


def save_submission(course: CourseFolder, name: str, student: str, out: AnyPath) -> list[Path]:
    """Write the files of the attempt that counts into a folder, for staff to read or correct."""
    folder, score = Path(out), read_grade_table(course, name).of(course.student(student).id)
    submission = open_class(course, name).work_of(score).submission
    files = {folder / file: content for file, content in submission.readable.items()}
    for path, content in files.items():
        if not path.resolve().is_relative_to(folder.resolve()):
            raise EtudeError(f"{path} would lie outside {folder}. Give an empty folder.")
        if path.exists() and (path.is_dir() or path.read_bytes() != content):
            raise EtudeError(f"{path} exists, and may hold your edits. Give another folder.")
    for path, content in files.items():
        write_whole(path, content)
    return list(files)
