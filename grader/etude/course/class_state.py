"""Grading a whole class."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

from msgspec import msgpack

from etude.assignment.definition import Level
from etude.assignment.student_assignment import AssignmentContext, StoredVariants, StudentAssignment
from etude.errors import EtudeError
from etude.gradebook.folder import CourseFolder
from etude.gradebook.gradebook import Gradebook
from etude.grading.results import Result
from etude.parallel import parallel_map_with
from etude.render.markup import math_font
from etude.roster import NOBODY, RosterIndex
from etude.sandbox import Sandbox, SandboxError
from etude.scoring.policy import Policy
from etude.scoring.scores import Attempt, StudentScore, eligible_attempts
from etude.scoring.variant_owners import NoVariant, variant_owner_for
from etude.submissions.intake import Submission
from etude.workers.tasks import AttemptToGrade, Done, Task, open_worker, save_pages

Progress = Callable[[str, int, int], None]
STORED_AT_ONCE = 100
FEW = 8


@dataclass(frozen=True)
class RunOptions:
    """Where, and how safely, students' code runs."""

    confined: bool = True
    jobs: int | None = None
    scheduler: str | None = None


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
        self, tasks: Iterable[Task], count: int, run_options: RunOptions, pages: Path | None = None
    ) -> Iterator[Done]:
        """Do the tasks, and write their pages, by default in grades/. No mark is stored."""
        pages = pages or self.folder / "feedback"
        if run_options.scheduler:
            from etude.workers.cluster import run_on_cluster  # needs the extra `dask`

            done = run_on_cluster(run_options.scheduler, self.context, run_options.confined, tasks)
            return (save_pages(each, pages) for each in done)
        # Derive the keys and cut the font once, before the workers are forked.
        self.context.for_student(NOBODY, next(iter(self.variants_by_owner.values())))
        if count > FEW:
            math_font()
        opener = partial(open_worker, self.context, run_options.confined, pages)
        return parallel_map_with(opener, tasks, count, run_options.jobs)

    def require_sandbox(self, run_options: RunOptions) -> None:
        """Refuse at the start, rather than send every student to review."""
        try:
            with Sandbox(self.context.assignment.limits, confined=run_options.confined) as probe:
                probe.start()
        except SandboxError as error:
            raise EtudeError(str(error)) from error


def open_class(course: CourseFolder, name: str, feedback: Level | None = None) -> ClassState:
    context, variants_by_owner = course.context(name), course.store.variants(name)
    if feedback:
        context = replace(context, assignment=replace(context.assignment, feedback=feedback))
    if not variants_by_owner:
        raise EtudeError(f"`{name}` has not been handed out. Run `etude build {name}` first.")
    return ClassState(
        course,
        context,
        RosterIndex(course.store.students()),
        variants_by_owner,
        course.policy(name),
    )


def grade_stored(
    group: ClassState,
    students: Collection[str] | None,
    run_options: RunOptions,
    progress: Progress = lambda *_: None,
    keep_marks: bool = False,
) -> list[tuple[Result, Result]]:
    """Grade these students, or all, and whatever an interrupted run left ungraded.

    With `keep_marks`, stored results stand, and only the pages are written again.
    Return each result that changed, with the one before it.
    """
    attempts, graded = group.gradebook.attempts(), group.gradebook.graded()
    unfinished = [id for id, own in attempts.items() if any(each.id not in graded for each in own)]
    work: dict[str, list[Attempt]] = {}
    for student in [*(attempts if students is None else students), *unfinished]:
        team = group.policy.team(student)
        if own := [each for member in team for each in attempts.get(member, ())]:
            # Grading everything again includes the attempts that another policy would count.
            counting = (
                eligible_attempts(own, group.policy) if keep_marks or students is not None else own
            )
            if wanted := [each for each in own if each in counting or each.id not in graded]:
                work[team[0]] = wanted
    if not run_options.scheduler and (unfinished or not keep_marks):
        group.require_sandbox(run_options)
    kept = group.gradebook.results() if keep_marks else {}
    changed: list[tuple[Result, Result]] = []
    results: dict[int, Result] = {}
    for number, done in enumerate(group.run(_tasks(group, work, kept), len(work), run_options), 1):
        results |= done.results
        if len(results) >= STORED_AT_ONCE or number == len(work):
            changed += group.gradebook.record(results)
            results = {}
        progress("Grading", number, len(work))
    return changed


def write_pages(group: ClassState, scores: Iterable[StudentScore], folder: Path) -> None:
    """Write each student's page from their stored marks, unless those are outdated."""
    results, attempts = group.gradebook.results(), group.gradebook.attempts()
    teams = {group.policy.team(own.student)[0] for own in scores if own.parts and not own.outdated}
    work = {}
    for id in sorted(teams):
        own = [each for member in group.policy.team(id) for each in attempts.get(member, ())]
        work[id] = [each for each in eligible_attempts(own, group.policy) if each.id in results]
    for _ in group.run(_tasks(group, work, results), len(work), RunOptions(), folder):
        pass


def _tasks(
    group: ClassState, work: Mapping[str, Sequence[Attempt]], kept: Mapping[int, Result]
) -> Iterator[Task]:
    remaining = iter(work.items())
    while batch := dict(islice(remaining, STORED_AT_ONCE // 4)):
        scripts = group.stored_attempts([each for own in batch.values() for each in own])
        for student, own in batch.items():
            yield group.task(
                student, (replace(scripts[each.id], result=kept.get(each.id)) for each in own)
            )
