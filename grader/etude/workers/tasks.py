"""One student's, or one team's, share of a grading run. It can be done in any process."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from etude.assignment.student_assignment import AssignmentContext, StoredVariants
from etude.files import write_whole
from etude.grading.grader import Grader, open_grader
from etude.grading.results import Flag, ManualGrades, Result
from etude.render.feedback import feedback_file, part_feedback, score_to_show
from etude.render.feedback_texts import variant_of
from etude.roster import Student, file_name
from etude.scoring.policy import Policy
from etude.scoring.scores import Attempt, score_of
from etude.submissions.intake import Submission

FeedbackByStudent = dict[str, dict[str, str]]  # what each may read of each part, by its variable


@dataclass(frozen=True)
class AttemptToGrade:
    """An attempt, with the variant that it answers, or else with why that is not known."""

    attempt: Attempt
    submission: Submission
    variant_owner: str = ""
    stored_variants: StoredVariants | None = None
    doubt: str = ""
    result: Result | None = None  # the stored marks, where only feedback is wanted
    earlier: Result | None = None  # its marks stand for parts that can no longer be posed


@dataclass(frozen=True)
class Task:
    team: tuple[Student, ...]
    scripts: tuple[AttemptToGrade, ...]
    decisions: ManualGrades
    policy: Policy
    with_pages: bool = True


@dataclass(frozen=True)
class Done:
    results: dict[int, Result]  # by attempt
    pages: dict[str, bytes] = field(default_factory=dict)  # by student
    texts: FeedbackByStudent = field(default_factory=dict)


def do(task: Task, grader: Grader) -> Done:
    try:
        results = _grade(task, grader)
    except Exception as error:
        # Our fault or an author's. It must neither stop the class nor cost the student.
        cause = f"Grading failed, through no fault of the student: {type(error).__name__}."
        logging.getLogger(__name__).error("%s: %s", task.team[0].id, error)
        return Done({each.attempt.id: _flagged(each, cause) for each in task.scripts})
    return with_feedback(task, grader.context, results) if task.with_pages else Done(results)


def _flagged(script: AttemptToGrade, cause: str) -> Result:
    return Result(script.attempt.student, flag=Flag(cause, script.attempt.digest))


def _grade(task: Task, grader: Grader) -> dict[int, Result]:
    results: dict[int, Result] = {}
    fresh: dict[tuple[str, str], Result] = {}
    for script in task.scripts:
        if script.stored_variants is None:
            results[script.attempt.id] = _flagged(script, script.doubt)
            continue
        # Partners each have a copy of what they handed in together.
        same = script.attempt.digest, script.variant_owner
        if same not in fresh:
            assigned = grader.context.for_student(
                task.team[0], script.stored_variants, script.variant_owner
            )
            fresh[same] = grader.grade(assigned, script.submission, task.decisions, script.earlier)
        results[script.attempt.id] = fresh[same]
    return results


def with_feedback(
    task: Task, context: AssignmentContext, results: dict[int, Result], with_pages: bool = True
) -> Done:
    """Render a team's feedback. If that fails, the cause is logged and the marks stand."""
    done, bank, level = Done(results), context.bank, context.assignment.feedback
    attempts = [each.attempt for each in task.scripts]
    submissions = {each.attempt: each.submission for each in task.scripts}
    try:
        assigned = {
            each.attempt: context.for_student(
                task.team[0], each.stored_variants, each.variant_owner
            )
            for each in task.scripts
            if each.stored_variants
        }
        for student in task.team:
            score = score_of(student.id, attempts, results, task.policy)
            variants = assigned[score.attempt].variants if score.attempt in assigned else ()
            done.texts[student.id] = {
                part.variable: part_feedback(bank, variant_of(variants, part), part, level).text
                for part in score.parts
            }
            score = score_to_show(student.id, attempts, results, task.policy, assigned.values())
            if with_pages and score.attempt in assigned:
                own = replace(assigned[score.attempt], student=student)
                page = feedback_file(bank, own, score, submissions[score.attempt])
                done.pages[student.id] = page.encode(errors="replace")
    except Exception as error:
        logging.getLogger(__name__).error("No feedback for %s: %s", task.team[0].id, error)
    return done


def save_pages(done: Done, folder: Path) -> Done:
    for student, page in done.pages.items():
        write_whole(folder / f"{file_name(student)}.html", page)
    return replace(done, pages={})


@contextmanager
def open_worker(
    context: AssignmentContext, confined: bool, pages: Path
) -> Iterator[Callable[[Task], Done]]:
    """Yield a function that does tasks, and writes their pages itself to save sending them back."""
    with open_grader(context, confined) as grader:
        yield lambda task: save_pages(do(task, grader), pages)


def render_stored(context: AssignmentContext, pages: Path | None, task: Task) -> Done:
    """Render a team's feedback from its stored marks, and write the pages if given a folder."""
    results = {each.attempt.id: each.result for each in task.scripts if each.result}
    done = with_feedback(task, context, results, with_pages=bool(pages))
    return save_pages(done, pages) if pages else done
