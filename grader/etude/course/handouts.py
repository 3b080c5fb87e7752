"""Drawing, storing and writing a class's handouts."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from msgspec import structs

from etude.assignment.definition import Assignment
from etude.assignment.drawing import Dealer, newest, require_equal_pools, stock
from etude.assignment.stored import Dealt
from etude.assignment.student_assignment import Hand, Paper, Setting
from etude.assignment.updates import with_points, with_problems, with_settings
from etude.assignment.versions import version_holders, version_of
from etude.course.handout_writer import HandoutWriter
from etude.errors import EtudeError, suggestion
from etude.gradebook.folder import Course
from etude.parallel import spread
from etude.render.handout import Format, handout_files, solved_answers
from etude.render.pdf import merged, print_class
from etude.render.pdf.data import LARGEST_ATTACHED
from etude.roster import NOBODY, Student, file_name

Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Copy:
    """One handout to write: a student's, or a version's, which bears no name."""

    student: Student
    holder: str
    hand: Hand

    @property
    def folder(self) -> str:
        return file_name(self.student.id) or f"version-{version_of(self.holder)}"


def deal(
    course: Course,
    name: str,
    *,
    versions: int | None = None,
    only: Sequence[str] = (),
    redraw: Collection[str] | None = None,
    update: bool = False,
    allow_missing: bool = False,
    jobs: int | None = None,
    progress: Progress = lambda *_: None,
) -> tuple[list[Copy], int]:
    """Draw and store what is missing. Return the copies, and how many variants are new.

    `redraw` names problems to draw afresh, and all of them if it is empty. `update` adopts the
    files' points and settings. With `allow_missing`, a new variant may have parts that the
    class got and that can no longer be posed.
    """
    stored, held = course.setting(name), course.store.dealt(name)
    given = stored.assignment
    recipients = _recipients(course, name, versions or given.versions, only)
    holders = dict.fromkeys(holder for _, holder in recipients)
    # The class keeps its problems, inputs and files unless everybody's variant is replaced.
    adopt = redraw is not None and (not only or held.keys() <= holders.keys())
    today = course.library.assignment(name, given.problems) if adopt or update else given
    known = {*given.problems, *(today.problems if adopt else ())}
    for problem in set(redraw or ()) - known:
        hint = suggestion(problem, known)
        raise EtudeError(f"`{name}` has no problem `{problem}` to redraw. {hint}")
    again = () if redraw is None else redraw or known
    assignment = with_settings(given, today) if update else given
    if adopt:
        assignment = with_problems(assignment, today, redraw) if redraw else today
    changed = _with_points(course, stored, today, held, jobs) if update else {}
    held |= changed
    dealer = _dealer(course, replace(stored, assignment=assignment), held, again if adopt else ())
    tasks, drawn = [(holder, held.get(holder, {})) for holder in holders], 0
    hands = spread(partial(_deal, dealer, again, allow_missing), tasks, jobs)
    for done, (holder, hand) in enumerate(hands, 1):
        if hand != held.get(holder):
            changed[holder] = hand
            drawn += 1
        progress("Drawing", done, len(tasks))
    new = {id: each for id, each in dealer.setting.materials.items() if id < 0}
    course.store.save_deal(name, new, changed, assignment)
    # From the store again, so that no handout can show what was not stored.
    held = course.store.dealt(name)
    return [Copy(student, holder, held[holder]) for student, holder in recipients], drawn


def _with_points(
    course: Course, setting: Setting, today: Assignment, held: Mapping[str, Hand], jobs: int | None
) -> dict[str, dict[str, Dealt]]:
    require_equal_pools(course.library, today, course.secret, setting.assignment.problems)
    return dict(spread(partial(_hand_with_points, setting, today), list(held.items()), jobs))


def _hand_with_points(
    setting: Setting, today: Assignment, task: tuple[str, Hand]
) -> tuple[str, dict[str, Dealt]]:
    holder, hand = task
    return holder, {
        name: structs.replace(dealt, record=with_points(setting.pose(dealt), today))
        for name, dealt in hand.items()
    }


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
    setting, writer = course.setting(name), HandoutWriter(course.store)
    if format == "pdf":
        for files in _printed(setting, copies, solved, jobs, progress):
            writer.write({out / file: content for file, content in files.items()}, {})
        beside = {
            out / copy.folder / file: content
            for copy in copies
            for file, content in _data_files(setting, copy.hand).items()
            if len(content) > LARGEST_ATTACHED
        }
        writer.write({}, beside)
        return writer.edited
    rendered = spread(partial(_render, setting, format, solved, out), copies, jobs)
    handouts, done = zip(copies, rendered, strict=True), 0
    while batch := list(islice(handouts, 50)):
        writer.write(
            {path: content for _, files in batch for path, content in files.items()},
            {
                out / copy.folder / file: content
                for copy, files in batch
                if files
                for file, content in _data_files(setting, copy.hand).items()
            },
        )
        done += len(batch)
        progress("Writing", done, len(copies))
    return writer.edited


def _data_files(setting: Setting, hand: Hand) -> dict[str, bytes]:
    used = (setting.materials[dealt.materials] for dealt in hand.values())
    return {
        file: materials.files[file]
        for problem, materials in used
        for file in materials.public_names(setting.library, problem)
    }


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
    return whole(setting.paper(copy.student, copy.hand, copy.holder))


def whole(paper: Paper) -> Paper:
    """Return a paper that is fit to hand out, or else raise."""
    if paper.missing:
        raise EtudeError(
            f"`{paper.assignment.id}` cannot be handed out as it was built. "
            f"{' '.join(paper.missing)} Restore the problem's files, or build with --redraw."
        )
    return paper


def paper_for(course: Course, name: str, student_id: str) -> Paper:
    """Return a student's paper as stored, or else as `build` would draw it. Nothing is stored.

    A problem's name gives that problem alone, from the one assignment in which the student has it.
    """
    (student,) = course.students([student_id])
    if not course.has_assignment(name):
        return _one_problem(course, course.library.problem(name).id, student)
    setting, hands = course.setting(name), course.store.dealt(name)
    dealer = _dealer(course, setting, hands)
    versions = dealer.setting.assignment.versions
    if versions and versions > 1:
        raise EtudeError(
            f"`{name}` comes in versions. See them with `etude build {name} --solved`."
        )
    holder = version_holders(1)[0] if versions else course.policy(name).team(student.id)[0]
    return whole(dealer.setting.paper(student, dealer.deal(holder, hands.get(holder, {})), holder))


def _one_problem(course: Course, problem: str, student: Student) -> Paper:
    hands = {name: course.store.dealt(name) for name in course.store.handed_out()}
    holders = [name for name, hand in hands.items() if problem in hand.get(student.id, {})]
    if len(holders) != 1:
        raise EtudeError(
            f"`{student.id}` has `{problem}` in {len(holders)} assignments. Name the assignment."
        )
    paper = paper_for(course, holders[0], student.id)
    own = tuple(posed for posed in paper.problems if posed.variant.problem.id == problem)
    return replace(paper, problems=own)


def _dealer(
    course: Course, stored: Setting, held: Mapping[str, Hand], renew: Collection[str] = ()
) -> Dealer:
    new = stock(course.library, stored.assignment, course.secret, stored.materials, renew)
    listed = stored.assignment.problems
    used = {id: each for id, each in {**stored.materials, **new}.items() if each[0] in listed}
    replace(stored, materials=used).public_files  # noqa: B018 - refuses clashing names in time
    setting = replace(stored, materials={**stored.materials, **new})
    examples = {
        name: dealt
        for hand in held.values()
        for name, dealt in hand.items()
        if dealt.materials == newest(setting.materials, name)
    }
    return Dealer(setting, course.secret, examples)


def _deal(
    dealer: Dealer, redraw: Collection[str], allow_missing: bool, task: tuple[str, Hand]
) -> tuple[str, dict[str, Dealt]]:
    holder, held = task
    hand = dealer.deal(holder, held, redraw)
    if hand != held:
        paper = dealer.setting.paper(NOBODY, hand)  # one that cannot be posed must not be stored
        if not allow_missing:
            whole(paper)
    return holder, hand


def _render(
    setting: Setting, format: Format, solved: bool, out: Path, copy: Copy
) -> dict[Path, bytes]:
    """Return a handout without its data files, which are too large to send back for each."""
    paper, folder = setting.paper(copy.student, copy.hand, copy.holder), out / copy.folder
    if paper.missing and (folder / f"{paper.assignment.id}.{format}").exists():
        return {}
    answers = solved_answers(whole(paper)) if solved else None
    files, data = handout_files(setting.library, whole(paper), format, answers), paper.public_files
    return {folder / name: each for name, each in files.items() if each is not data.get(name)}
