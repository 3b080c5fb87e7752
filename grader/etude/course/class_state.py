"""Grading a whole class."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import get_args

from msgspec import msgpack

from etude.assignment.definition import Level
from etude.assignment.differences import differences
from etude.assignment.student_assignment import AssignmentContext, StoredVariants, StudentAssignment
from etude.errors import EtudeError, require_one_of
from etude.gradebook.folder import CourseFolder
from etude.gradebook.gradebook import Gradebook
from etude.grading.results import Result
from etude.render.markup import math_font
from etude.roster import NOBODY, RosterIndex
from etude.sandbox import Sandbox, SandboxError
from etude.scoring.policy import Policy
from etude.scoring.scores import Attempt, eligible_attempts
from etude.scoring.variant_owners import NoVariant, variant_owner_for
from etude.submissions.intake import Submission
from etude.workers.run import RunOptions, grade_tasks
from etude.workers.tasks import (
    AttemptToGrade,
    FeedbackByStudent,
    Task,
    TaskResult,
)

Progress = Callable[[str, int, int], None]
STORED_AT_ONCE = 100
FEW = 8


@dataclass(frozen=True)
class ClassState:
    """An assignment with all that the store knows of its students."""

    course: CourseFolder
    context: AssignmentContext
    roster_index: RosterIndex
    variants_by_owner: Mapping[str, StoredVariants]
    policy: Policy

    @property
    def name(self) -> str:
        return self.context.assignment.id

    @property
    def gradebook(self) -> Gradebook:
        return self.course.gradebook(self.name)

    @property
    def folder(self) -> Path:
        return self.course.grades_folder(self.name)

    @cached_property
    def _stored(self) -> dict[tuple[str, str], Result]:
        """The last result of each file, by student and digest."""
        attempts = {each.id: each for own in self.gradebook.attempts().values() for each in own}
        return {
            (attempts[id].student, attempts[id].digest): result
            for id, result in self.gradebook.results().items()
            if id in attempts
        }

    def script(self, attempt: Attempt, submission: Submission) -> AttemptToGrade:
        assignment = self.context.assignment
        try:
            variant_owner = variant_owner_for(
                attempt.student, submission.texts, assignment, self.variants_by_owner, self.policy
            )
        except NoVariant as doubt:
            return AttemptToGrade(attempt, submission, doubt=str(doubt))
        return AttemptToGrade(
            attempt, submission, variant_owner, self.variants_by_owner[variant_owner]
        )

    def for_student(self, script: AttemptToGrade) -> StudentAssignment | None:
        student = self.roster_index.students[script.attempt.student]
        return (
            self.context.for_student(student, script.stored_variants, script.variant_owner)
            if script.stored_variants
            else None
        )

    def stored_attempts(self, attempts: Collection[Attempt]) -> dict[int, AttemptToGrade]:
        contents = self.gradebook.contents([attempt.id for attempt in attempts])
        return {
            each.id: self.script(each, msgpack.decode(contents[each.id], type=Submission))
            for each in attempts
        }

    def task(self, student: str, scripts: Iterable[AttemptToGrade]) -> Task:
        team = self.policy.team(student)
        decisions = self.policy.manual_grades(student)
        members = tuple(self.roster_index.students[id] for id in team)
        known = (
            replace(each, earlier=self._stored.get((each.attempt.student, each.attempt.digest)))
            for each in scripts
        )
        return Task(members, tuple(known), decisions, self.policy.about(team))

    def run(
        self, tasks: Iterable[Task], count: int, run_options: RunOptions
    ) -> Iterator[TaskResult]:
        """Do the tasks, and write their pages in grades/. No mark is stored."""
        if not run_options.scheduler:
            self.warm_up(count)
        return grade_tasks(self.context, tasks, count, run_options, self.folder / "feedback")

    def differences(self) -> list[str]:
        """Return a warning's lines, if today's files differ from what was handed out."""
        return differences(self.context, self.variants_by_owner.values())

    def warm_up(self, pages: int) -> None:
        """Derive the keys and cut the font once, before the workers are forked."""
        self.context.for_student(NOBODY, next(iter(self.variants_by_owner.values())))
        if pages > FEW:
            math_font()

    def require_sandbox(self, run_options: RunOptions) -> None:
        """Refuse at the start, rather than send every student to review."""
        try:
            with Sandbox(self.context.assignment.limits, confined=run_options.confined) as probe:
                probe.start()
        except SandboxError as error:
            raise EtudeError(str(error)) from error


def open_class(course: CourseFolder, name: str, feedback: Level | None = None) -> ClassState:
    context, variants_by_owner = course.context(name), course.store.variants(name)
    policy = course.policy(name)
    if feedback := feedback or policy.feedback_level:
        require_one_of("level of feedback", feedback, get_args(Level))
        context = replace(context, assignment=replace(context.assignment, feedback=feedback))
    if not variants_by_owner:
        raise EtudeError(f"`{name}` has not been handed out. Run `etude build {name}` first.")
    return ClassState(
        course, context, RosterIndex(course.store.students()), variants_by_owner, policy
    )


@dataclass(frozen=True)
class GradingRun:
    changed: list[tuple[Result, Result]]  # each result that changed, after the one before it
    texts: FeedbackByStudent


def grade_stored(
    group: ClassState,
    students: Collection[str] | None,
    run_options: RunOptions,
    progress: Progress = lambda *_: None,
) -> GradingRun:
    """Grade these students, or all, and whatever an interrupted run left ungraded."""
    attempts, graded = group.gradebook.attempts(), group.gradebook.graded()
    unfinished = [id for id, own in attempts.items() if any(each.id not in graded for each in own)]
    work: dict[str, list[Attempt]] = {}
    for student in [*(attempts if students is None else students), *unfinished]:
        team = group.policy.team(student)
        if own := [each for member in team for each in attempts.get(member, ())]:
            # Grading everything again includes the attempts that another policy would count.
            counting = eligible_attempts(own, group.policy) if students is not None else own
            if wanted := [each for each in own if each in counting or each.id not in graded]:
                work[team[0]] = wanted
    if not run_options.scheduler:
        group.require_sandbox(run_options)
    run = GradingRun([], {})
    results: dict[int, Result] = {}
    for number, done in enumerate(group.run(tasks_for(group, work, {}), len(work), run_options), 1):
        results |= done.results
        run.texts.update(done.texts)
        if len(results) >= STORED_AT_ONCE or number == len(work):
            run.changed.extend(group.gradebook.record(results))
            results = {}
        progress("Grading", number, len(work))
    return run


def tasks_for(
    group: ClassState, work: Mapping[str, Sequence[Attempt]], kept: Mapping[int, Result]
) -> Iterator[Task]:
    """Yield a task for each team's attempts, with the results in `kept` attached."""
    remaining = iter(work.items())
    while batch := dict(islice(remaining, STORED_AT_ONCE // 4)):
        scripts = group.stored_attempts([each for own in batch.values() for each in own])
        for student, own in batch.items():
            yield group.task(
                student, (replace(scripts[each.id], result=kept.get(each.id)) for each in own)
            )
