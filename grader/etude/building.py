"""Drawing, storing and writing a class's handouts."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from etude.course.dealing import Dealer, stock
from etude.course.folder import Course
from etude.course.holders import version_holders, version_of
from etude.course.papers import Hand, Paper, Setting
from etude.course.roster import NOBODY, Student
from etude.course.store import Dealt
from etude.errors import EtudeError, suggestion
from etude.files import write_whole
from etude.pool import spread
from etude.printing import merged, print_class
from etude.render.handout import Format, handout_files, solved_answers

Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Copy:
    """One handout to write: a student's, or a version's, which bears no name."""

    student: Student
    holder: str
    hand: Hand

    @property
    def folder(self) -> str:
        return self.student.id or f"version-{version_of(self.holder)}"


def deal(
    course: Course,
    name: str,
    *,
    versions: int | None = None,
    only: Sequence[str] = (),
    redraw: Collection[str] | None = None,
    jobs: int | None = None,
    progress: Progress = lambda *_: None,
) -> tuple[list[Copy], int]:
    """Draw and store what is missing. Return the copies, and how many variants are new.

    `redraw` names problems to draw afresh, and all of them if it is empty.
    """
    assignment = course.library.assignment(name)
    again = () if redraw is None else tuple(redraw or assignment.problems)
    for problem in set(again) - set(assignment.problems):
        hint = suggestion(problem, assignment.problems)
        raise EtudeError(f"`{name}` has no problem `{problem}` to redraw. {hint}")
    recipients = _recipients(course, name, versions or assignment.versions, only)
    # The class keeps its shared inputs and files unless everybody's variant is replaced.
    dealer = _dealer(course, name, renew=() if only else again)
    held = course.store.dealt(name)
    tasks = [(holder, held.get(holder, {})) for holder in dict.fromkeys(h for _, h in recipients)]
    changed = {}
    for done, (holder, hand) in enumerate(spread(partial(_deal, dealer, again), tasks, jobs), 1):
        if hand != held.get(holder):
            changed[holder] = hand
        progress("Drawing", done, len(tasks))
    new = {id: each for id, each in dealer.setting.materials.items() if id < 0}
    course.store.save_deal(name, new, changed)
    # From the store again, so that no handout can show what was not stored.
    held = course.store.dealt(name)
    return [Copy(student, holder, held[holder]) for student, holder in recipients], len(changed)


def _recipients(
    course: Course, name: str, versions: int | None, only: Sequence[str]
) -> list[tuple[Student, str]]:
    if not versions:
        policy = course.policy(name)
        return [(student, policy.team(student.id)[0]) for student in course.students(only)]
    if only:
        raise EtudeError(f"`{name}` comes in versions, which belong to no one student.")
    return [(NOBODY, holder) for holder in version_holders(versions)]


def write_handouts(
    course: Course,
    name: str,
    copies: Sequence[Copy],
    out: Path,
    *,
    format: Format | Literal["pdf"] = "ipynb",
    solved: bool = False,
    jobs: int | None = None,
    progress: Progress = lambda *_: None,
) -> list[Path]:
    """Write the files. Return those that were left alone, because someone has edited them."""
    setting = course.setting(name)
    if format == "pdf":
        return _write(
            course, out, _printed(setting, copies, solved, jobs, progress), lambda _: None
        )
    handouts = spread(partial(_render, setting, format, solved), copies, jobs)
    return _write(course, out, handouts, lambda done: progress("Writing", done, len(copies)))


def _printed(
    setting: Setting, copies: Sequence[Copy], solved: bool, jobs: int | None, progress: Progress
) -> Iterator[dict[Path, bytes]]:
    name, make_paper = setting.assignment.id, partial(_paper, setting)
    options: Any = {"solved": solved, "jobs": jobs, "progress": progress}
    pdfs = list(print_class(setting.library, make_paper, copies, **options))
    for copy, pdf in zip(copies, pdfs, strict=True):
        yield {Path(copy.folder, f"{name}.pdf"): pdf}
    if len(pdfs) > 1:
        yield {Path(f"{name}-all.pdf"): merged(pdfs)}


def _paper(setting: Setting, copy: Copy) -> Paper:
    return setting.paper(copy.student, copy.hand, copy.holder)


def paper_for(course: Course, name: str, student_id: str) -> Paper:
    """Return a student's paper as stored, or else as `build` would draw it. Nothing is stored.

    A problem's name gives that problem alone, from the one assignment in which the student has it.
    """
    (student,) = course.students([student_id])
    if name not in course.library.assignment_files:
        return _one_problem(course, course.library.problem(name).id, student)
    dealer = _dealer(course, name)
    versions = dealer.setting.assignment.versions
    if versions and versions > 1:
        raise EtudeError(
            f"`{name}` comes in versions. See them with `etude build {name} --solved`."
        )
    holder = version_holders(1)[0] if versions else course.policy(name).team(student.id)[0]
    held = course.store.dealt(name).get(holder, {})
    return dealer.setting.paper(student, dealer.deal(holder, held), holder)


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
    dealer: Dealer, redraw: Collection[str], task: tuple[str, Hand]
) -> tuple[str, dict[str, Dealt]]:
    holder, held = task
    hand = dealer.deal(holder, held, redraw)
    dealer.setting.paper(NOBODY, hand)  # a paper that cannot be posed must not be stored
    return holder, hand


def _render(setting: Setting, format: Format, solved: bool, copy: Copy) -> dict[Path, bytes]:
    paper = _paper(setting, copy)
    files = handout_files(setting.library, paper, format, solved_answers(paper) if solved else None)
    return {Path(copy.folder, name): content for name, content in files.items()}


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
