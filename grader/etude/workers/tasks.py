"""What a worker does: a task goes in, and results come out. It needs no database."""

from __future__ import annotations

import gc
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from msgspec import msgpack

from etude.assignment.student_assignment import AssignmentContext, StoredVariants, StudentAssignment
from etude.cache import digest_of
from etude.files import write_whole
from etude.grading.results import Flag, ManualGrades, PartResult, Result, is_repeatable
from etude.problem import Variant
from etude.render.feedback import (
    feedback_file,
    part_feedback,
    problem_views,
    score_to_show,
    withholds_marks,
)
from etude.render.feedback_texts import mistake_text, variant_of
from etude.roster import Student, file_name
from etude.sandbox import Stopped
from etude.scoring.policy import Policy
from etude.scoring.scores import Attempt, StudentScore, score_of
from etude.submissions.intake import Submission
from etude.workers.class_cache import NOTHING_KEPT, ClassCache

if TYPE_CHECKING:  # feedback on stored marks needs no grader
    from etude.grading.grader import Grader, Marked

T = TypeVar("T")
Render = Callable[[Sequence[Variant], Sequence[PartResult]], T]
_read_parts = msgpack.Decoder(list[PartResult]).decode
LARGE_BYTES = 200_000
FeedbackByStudent = dict[str, dict[str, str]]  # what each may read of each part, by its variable


@dataclass(frozen=True)
class AttemptToGrade:
    """An attempt, with the variant that it answers, or else with why that is not known."""

    attempt: Attempt
    submission: Submission
    variant_owner: str = ""
    stored_variants: StoredVariants | None = None
    doubt: str = ""
    earlier: Result | None = None  # its stored marks, which stand for parts that are now gone


@dataclass(frozen=True)
class Task:
    """All that a worker needs to grade one student, or one team of partners."""

    team: tuple[Student, ...]
    attempts: tuple[AttemptToGrade, ...]
    manual_grades: ManualGrades
    policy: Policy
    with_pages: bool = True
    only_mistakes: bool = False  # in place of all feedback, the words on its named mistakes


@dataclass(frozen=True)
class TaskResult:
    results: dict[int, Result]  # by attempt
    pages: dict[str, bytes] = field(default_factory=dict)  # by student
    texts: FeedbackByStudent = field(default_factory=dict)
    mistakes: dict[str, str] = field(default_factory=dict)  # the author's words, by variable
    # The owner and problem of each variant that has a part which could not be built.
    broken: list[tuple[str, str]] = field(default_factory=list)


class _OpenAttempt:
    """An attempt with its cache. Its variants are built only if the cache lacks something."""

    def __init__(
        self, context: AssignmentContext, task: Task, work: AttemptToGrade, kept: ClassCache
    ) -> None:
        self.context, self.task, self.work, self.kept = context, task, work, kept
        self.cache = kept.open(work.attempt.id)
        self.broken: list[tuple[str, str]] = []
        self.variants, self.level = work.stored_variants or {}, context.assignment.feedback
        self.digest = digest_of(kept.digest_of(self.variants.values()), work.variant_owner)

    @cached_property
    def assigned(self) -> StudentAssignment:
        return self.context.for_student(self.task.team[0], self.variants, self.work.variant_owner)

    @cached_property
    def result_key(self) -> str | None:
        decisions, student = [*self.task.manual_grades.items()], self.task.team[0].id
        return digest_of(self.digest, self.kept.sandbox, self.work.submission, decisions, student)

    def graded(self, grader: Grader) -> Result:
        def remember(problem: str, inputs: str | None, mark: Callable[[], Marked]) -> Marked:
            key = digest_of(self.kept.digest_of([self.variants[problem]]), inputs)
            return self.cache.get(f"marks of {problem}", key, mark, is_repeatable)

        def grade() -> Result:
            work, decisions = self.work, self.task.manual_grades
            missing = (each.problem.id for each in self.assigned.variants if each.missing)
            self.broken = [(work.variant_owner, problem) for problem in missing]
            reuse = remember if self.kept.sandbox else None
            return grader.grade(self.assigned, work.submission, decisions, work.earlier, reuse)

        def keep(result: Result) -> bool:
            is_whole = Stopped.time_outs == time_outs and not self.assigned.missing
            return is_whole and is_repeatable(result.parts)

        time_outs = Stopped.time_outs
        return self.cache.get("result", self.result_key, grade, keep)

    def withholds(self) -> bool:
        key = digest_of(self.digest, self.level)
        return self.cache.get("withholds", key, lambda: withholds_marks([self.assigned]))

    def _by_problem(self, what: str, parts: Sequence[PartResult], render: Render[T]) -> Iterator[T]:
        """Yield what `render` makes of each problem's marks. One whose marks stand is not built."""

        def made(problem: str, own: list[PartResult]) -> T:
            return render(self.context.variants(self.variants, [problem]), own)

        for problem, group in groupby(parts, attrgetter("problem")):
            own = _read_parts(msgpack.encode(list(group)))  # as stored, where 2 points are 2.0
            stored = self.variants.get(problem)
            key = digest_of(stored and self.kept.digest_of([stored]), self.level, own)
            yield self.cache.get(f"{what} of {problem}", key, partial(made, problem, own))

    def texts(self, parts: Sequence[PartResult]) -> dict[str, str]:
        def render(variants: Sequence[Variant], own: Sequence[PartResult]) -> dict[str, str]:
            feedback = partial(part_feedback, self.context.bank, level=self.level)
            return {part.variable: feedback(variant_of(variants, part), part).text for part in own}

        return {k: v for each in self._by_problem("texts", parts, render) for k, v in each.items()}

    def mistakes(self, parts: Sequence[PartResult]) -> Iterator[tuple[str, str]]:
        for part in (each for each in parts if each.mark.mistake):
            variant = variant_of(self.assigned.variants, part)
            yield part.variable, mistake_text(self.context.bank, variant, part)

    def page(self, student: Student, score: StudentScore) -> str:
        bank, assignment = self.context.bank, self.context.assignment
        render = partial(problem_views, bank, level=self.level, medium="file")
        problems = list(chain(*self._by_problem("view", score.parts, render)))
        problems = problems or render(self.assigned.variants, ())
        return feedback_file(bank, assignment.title, student, problems, score, self.work.submission)


@contextmanager
def _opened(
    context: AssignmentContext, task: Task, kept: ClassCache
) -> Iterator[dict[Attempt, _OpenAttempt]]:
    with ExitStack() as stack:
        opened = {each.attempt: _OpenAttempt(context, task, each, kept) for each in task.attempts}
        for each in opened.values():
            stack.enter_context(each.cache)
        yield opened


def grade_task(grader: Grader, task: Task, kept: ClassCache = NOTHING_KEPT) -> TaskResult:
    """Grade a team's attempts. This is what a worker does, whichever executor runs it."""
    with _opened(grader.context, task, kept) as opened:
        try:
            results = _grade(grader, opened)
            if sum(each.submission.size for each in task.attempts) > LARGE_BYTES:
                gc.collect(1)  # closed sessions hold the files in cycles, and would pile up
        except Exception as error:
            # Our fault or an author's. It must neither stop the class nor cost the student.
            cause = f"Grading failed, through no fault of the student: {type(error).__name__}."
            logging.getLogger(__name__).error("%s: %s", task.team[0].id, error)
            return TaskResult({each.id: flagged(each, cause) for each in opened})
        if task.only_mistakes:
            texts = (each.mistakes(results[attempt.id].parts) for attempt, each in opened.items())
            return TaskResult(results, mistakes=dict(chain(*texts)))
        done = _rendered(task, opened, results) if task.with_pages else TaskResult(results)
        done.broken.extend(chain(*(each.broken for each in opened.values())))
        return done


def recall_task(
    context: AssignmentContext, kept: ClassCache, pages: Path, task: Task
) -> TaskResult:
    """As `grade_task` if the cache has every result, and else return none. It runs no code."""
    with _opened(context, task, kept) as opened:
        results = {a.id: each.cache.find("result", each.result_key) for a, each in opened.items()}
        if not all(results.values()):
            return TaskResult({})
        done = _rendered(task, opened, results) if task.with_pages else TaskResult(results)
    return save_pages(done, pages)


def flagged(attempt: Attempt, cause: str) -> Result:
    """Return a result with no marks, which sends the attempt to a person."""
    return Result(attempt.student, flag=Flag(cause, attempt.digest))


def _grade(grader: Grader, opened: Mapping[Attempt, _OpenAttempt]) -> dict[int, Result]:
    results: dict[int, Result] = {}
    firsts: dict[tuple[str, str], tuple[_OpenAttempt, Result]] = {}
    for attempt, own in opened.items():
        # Partners each have a copy of what they handed in together, which is graded once.
        file = attempt.digest, own.work.variant_owner
        if not own.variants:
            results[attempt.id] = flagged(attempt, own.work.doubt)
        elif file not in firsts:
            results[attempt.id] = own.graded(grader)
            firsts[file] = own, results[attempt.id]
        else:
            first, results[attempt.id] = firsts[file]
            if first.cache.has("result", first.result_key):
                own.cache.put("result", first.result_key, results[attempt.id])
    return results


def _rendered(
    task: Task, opened: Mapping[Attempt, _OpenAttempt], results: dict[int, Result]
) -> TaskResult:
    """Render a team's feedback. If that fails, the cause is logged and the marks stand."""

    def withholds() -> bool:
        return any(each.withholds() for each in opened.values() if each.variants)

    done, attempts = TaskResult(results), list(opened)
    try:
        for student in task.team:
            score = score_of(student.id, attempts, results, task.policy)
            done.texts[student.id] = (
                opened[score.attempt].texts(score.parts) if score.attempt else {}
            )
            score = score_to_show(student.id, attempts, results, task.policy, withholds)
            if task.with_pages and score.attempt and opened[score.attempt].variants:
                page = opened[score.attempt].page(student, score)
                done.pages[student.id] = page.encode(errors="replace")
    except Exception as error:
        logging.getLogger(__name__).error("No feedback for %s: %s", task.team[0].id, error)
    return done


def save_pages(done: TaskResult, folder: Path) -> TaskResult:
    for student, page in done.pages.items():
        write_whole(folder / f"{file_name(student)}.html", page)
    return replace(done, pages={})


def render_stored(
    context: AssignmentContext, kept: ClassCache, pages: Path | None, task: Task
) -> TaskResult:
    """Render a team's feedback from its stored marks, and write the pages if given a folder."""
    results = {each.attempt.id: each.earlier for each in task.attempts if each.earlier}
    with _opened(context, task, kept) as opened:
        done = _rendered(replace(task, with_pages=bool(pages)), opened, results)
    return save_pages(done, pages) if pages else done
