"""Grading a whole class, with or without the gradebook."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

from msgspec import msgpack

from etude.course.assignment import Level
from etude.course.folder import Course
from etude.course.gradebook import Attempt, Decisions, Gradebook
from etude.course.papers import Hand, Setting
from etude.course.results import Flag, Result
from etude.course.roster import Student
from etude.errors import EtudeError
from etude.files import write_whole
from etude.grading.grader import open_grader
from etude.pool import spread_over
from etude.render.feedback import feedback_page
from etude.sandbox import Sandbox, SandboxError
from etude.submissions.intake import Submission, load, open_intake

Progress = Callable[[str, int, int], None]
STORED_AT_ONCE = 100


@dataclass(frozen=True)
class Task:
    student: Student
    hand: Hand
    submission: Submission
    decisions: Decisions


@dataclass(frozen=True)
class Class:
    """An assignment with everything that the store knows of its students."""

    course: Course
    setting: Setting
    students: Mapping[str, Student]
    hands: Mapping[str, Hand]

    @property
    def gradebook(self) -> Gradebook:
        return Gradebook(self.course.store, self.setting.assignment.id)

    @property
    def folder(self) -> Path:
        return self.course.root / "grades" / self.setting.assignment.id

    @cached_property
    def max_points(self) -> float:
        student, hand = next(iter(self.hands.items()))
        return self.setting.paper(self.students[student], hand).total

    def grade(
        self,
        submissions: Iterable[tuple[str, Submission]],
        count: int,
        *,
        pages: Path | None = None,
        confined: bool = True,
        jobs: int | None = None,
    ) -> Iterator[Result]:
        """Yield the result of each submission, in order. Nothing is stored."""
        try:
            with Sandbox(self.setting.assignment.limits, confined=confined) as probe:
                probe.start()
        except SandboxError as error:
            raise EtudeError(str(error)) from error
        self.max_points  # noqa: B018 - derives the keys once, before the workers are forked
        decisions = self.gradebook.decisions()
        tasks = (
            Task(self.students[id], self.hands.get(id, {}), submission, decisions.get(id, {}))
            for id, submission in submissions
        )
        return spread_over(partial(_open_worker, self.setting, confined, pages), tasks, count, jobs)

    def results(self) -> list[Result]:
        """Return what the gradebook holds, for everyone on the roster."""
        stored = self.gradebook.results()
        return [stored.get(id, Result(id)) for id in self.students]


@dataclass(frozen=True)
class Received:
    students: list[str]
    unmatched: list[str]
    # Students whose file is one that a later attempt has already replaced.
    superseded: list[str]


def open_class(course: Course, name: str, feedback: Level | None = None) -> Class:
    setting, hands = course.setting(name), course.store.dealt(name)
    if feedback:
        setting = replace(setting, assignment=replace(setting.assignment, feedback=feedback))
    if not hands:
        raise EtudeError(f"`{name}` has not been handed out. Run `etude build {name}` first.")
    if not all(map(setting.holds, hands.values())):
        raise EtudeError(
            f"`{name}` has gained a problem since it was built. Run `etude build {name}`."
        )
    return Class(course, setting, {student.id: student for student in course.students()}, hands)


def receive(group: Class, path: Path, as_new: bool = False) -> Received:
    """Store what was handed in, before any of it is graded."""
    digests: dict[str, str] = {}
    with open_intake(path, group.students) as intake:
        remaining = iter(intake.by_student.items())
        while batch := {id: load(entries) for id, entries in islice(remaining, STORED_AT_ONCE)}:
            digests |= {id: submission.digest for id, submission in batch.items()}
            rows = [(id, digests[id], msgpack.encode(each)) for id, each in batch.items()]
            group.gradebook.receive(rows, as_new)
    attempts = group.gradebook.attempts()
    superseded = [id for id, digest in digests.items() if attempts[id][-1].digest != digest]
    return Received(list(digests), intake.unmatched, superseded)


def grade_stored(
    group: Class,
    students: Collection[str] | None = None,
    *,
    confined: bool = True,
    jobs: int | None = None,
    progress: Progress = lambda *_: None,
) -> None:
    """Grade the latest attempt of these students, or of all; store the marks and write feedback."""
    attempts = group.gradebook.attempts()
    latest = {id: attempts[id][-1] for id in (attempts if students is None else students)}
    submissions = _stored(group.gradebook, latest)
    pages = group.folder / "feedback"
    graded = {}
    results = group.grade(submissions, len(latest), pages=pages, confined=confined, jobs=jobs)
    for done, result in enumerate(results, 1):
        graded[latest[result.student].id] = result
        if len(graded) == STORED_AT_ONCE or done == len(latest):
            group.gradebook.record(graded)
            graded = {}
        progress("Grading", done, len(latest))


def _stored(
    gradebook: Gradebook, latest: Mapping[str, Attempt]
) -> Iterator[tuple[str, Submission]]:
    remaining = iter(latest.items())
    while batch := dict(islice(remaining, STORED_AT_ONCE)):
        contents = gradebook.contents(batch.values())
        for student, attempt in batch.items():
            yield student, msgpack.decode(contents[attempt.id], type=Submission)


@contextmanager
def _open_worker(
    setting: Setting, confined: bool, pages: Path | None
) -> Iterator[Callable[[Task], Result]]:
    with open_grader(setting, confined) as grader:

        def work(task: Task) -> Result:
            if not task.hand:
                cause = "No handout was built for this student, so there is no variant to mark."
                return Result(task.student.id, flag=Flag(cause, task.submission.digest))
            paper = setting.paper(task.student, task.hand)
            result = grader.grade(paper, task.submission, task.decisions)
            if pages:
                page = feedback_page(setting.library, paper, result)
                write_whole(pages / f"{task.student.id}.html", page.encode(errors="replace"))
            return result

        yield work
