"""Drawing, storing and writing a class's handouts."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from etude.course.dealing import Dealer, stock
from etude.course.folder import Course
from etude.course.papers import Hand, Paper, Setting
from etude.course.roster import Student
from etude.course.store import Dealt
from etude.errors import EtudeError, suggestion
from etude.files import write_whole
from etude.pool import spread
from etude.render.handout import Format, handout_files, solved_answers

Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Built:
    students: int
    drawn: int
    # Files that someone has edited since, such as a student's answers. They were left alone.
    kept: list[Path]
    # Problems whose data files have changed on disk since they were stored.
    stale: list[str]


def build(
    course: Course,
    name: str,
    out: Path,
    *,
    format: Format = "ipynb",
    solved: bool = False,
    redraw: Collection[str] | None = None,
    only: Sequence[str] = (),
    jobs: int | None = None,
    progress: Progress = lambda *_: None,
) -> Built:
    """Write each student's handout. `redraw` names problems to draw afresh; empty means all."""
    students = course.students(only)
    assignment = course.library.assignment(name)
    again = () if redraw is None else tuple(redraw or assignment.problems)
    for problem in set(again) - set(assignment.problems):
        hint = suggestion(problem, assignment.problems)
        raise EtudeError(f"`{name}` has no problem `{problem}` to redraw. {hint}")
    # The class keeps its shared inputs and files unless everybody's variant is replaced.
    dealer = _dealer(course, name, renew=() if only else again)
    held = course.store.dealt(name)
    tasks = [(student, held.get(student.id, {})) for student in students]
    changed = {}
    for done, (student, hand) in enumerate(spread(partial(_deal, dealer, again), tasks, jobs), 1):
        if hand != held.get(student):
            changed[student] = hand
        progress("Drawing", done, len(tasks))
    new = {id: each for id, each in dealer.setting.materials.items() if id < 0}
    course.store.save_deal(name, new, changed)

    # From the store again, so that no handout can show what was not stored.
    setting, held = course.setting(name), course.store.dealt(name)
    tasks = [(student, held[student.id]) for student in students]
    handouts = spread(partial(_render, setting, format, solved), tasks, jobs)
    kept = _write(course, out, handouts, lambda done: progress("Writing", done, len(tasks)))
    return Built(len(students), len(changed), kept, setting.stale_files())


def paper_for(course: Course, name: str, student_id: str) -> Paper:
    """Return a student's paper as stored, or else as `build` would draw it. Nothing is stored.

    A problem's name gives that problem alone, from the one assignment in which the student has it.
    """
    (student,) = course.students([student_id])
    if name not in course.library.assignment_files:
        return _one_problem(course, course.library.problem(name).id, student)
    dealer = _dealer(course, name)
    held = course.store.dealt(name).get(student.id, {})
    return dealer.setting.paper(student, dealer.deal(student.id, held))


def _one_problem(course: Course, problem: str, student: Student) -> Paper:
    hands = {name: course.store.dealt(name) for name in course.library.assignment_files}
    holders = [name for name, hand in hands.items() if problem in hand.get(student.id, {})]
    if len(holders) != 1:
        raise EtudeError(
            f"`{student.id}` has `{problem}` in {len(holders)} assignments. Name the assignment."
        )
    paper = paper_for(course, holders[0], student.id)
    own = tuple(posed for posed in paper.problems if posed.variant.problem.id == problem)
    return replace(paper, problems=own)


def _dealer(course: Course, name: str, renew: Collection[str] = ()) -> Dealer:
    stored = course.setting(name)
    new = stock(course.library, stored.assignment, course.secret, stored.materials, renew)
    setting = Setting(course.library, stored.assignment, {**stored.materials, **new})
    setting.public_files  # noqa: B018 - refuses clashing names before anything is stored
    return Dealer(setting, course.secret)


def _deal(
    dealer: Dealer, redraw: Collection[str], task: tuple[Student, Hand]
) -> tuple[str, dict[str, Dealt]]:
    student, held = task
    hand = dealer.deal(student.id, held, redraw)
    dealer.setting.paper(student, hand)  # a paper that cannot be posed must not be stored
    return student.id, hand


def _render(
    setting: Setting, format: Format, solved: bool, task: tuple[Student, Hand]
) -> dict[Path, bytes]:
    paper = setting.paper(*task)
    files = handout_files(setting.library, paper, format, solved_answers(paper) if solved else None)
    return {Path(paper.student.id, name): content for name, content in files.items()}


def _write(
    course: Course,
    out: Path,
    handouts: Iterator[dict[Path, bytes]],
    progress: Callable[[int], None],
) -> list[Path]:
    ours, kept, done = course.store.written_digests(), [], 0
    while batch := list(islice(handouts, 50)):
        files = {out / name: content for handout in batch for name, content in handout.items()}
        digests = set(map(_digest, files.values()))
        course.store.note_written(digests - ours)
        ours |= digests
        for path, content in files.items():
            if path.exists() and _digest(path.read_bytes()) not in ours:
                kept.append(path)
            else:
                write_whole(path, content)
        done += len(batch)
        progress(done)
    return kept


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
