"""One student's, or one team's, share of a grading run. It can be done in any process."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from etude.assignment.student_assignment import AssignmentContext, StoredVariants, StudentAssignment
from etude.files import write_whole
from etude.grading.grader import Grader, open_grader
from etude.grading.results import Flag, ManualGrades, Result
from etude.render.attachments import with_attachments
from etude.render.feedback import feedback_page
from etude.roster import Student, file_name
from etude.scoring.policy import Policy
from etude.scoring.scores import Attempt, eligible_attempts, score_of
from etude.submissions.intake import Submission


@dataclass(frozen=True)
class AttemptToGrade:
    """An attempt, with the variant that it answers, or else with why that is not known."""

    attempt: Attempt
    submission: Submission
    variant_owner: str = ""
    stored_variants: StoredVariants | None = None
    doubt: str = ""
    result: Result | None = None  # where the stored marks stand, and only the page is wanted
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
    pages: dict[str, bytes]  # by student


def do(task: Task, grader: Grader) -> Done:
    try:
        return _do(task, grader)
    except Exception as error:
        # Our fault or an author's. It must neither stop the class nor cost the student.
        cause = f"Grading failed, through no fault of the student: {type(error).__name__}."
        logging.getLogger(__name__).error("%s: %s", task.team[0].id, error)
        return Done(
            {each.attempt.id: each.result or _flagged(each, cause) for each in task.scripts}, {}
        )


def _flagged(script: AttemptToGrade, cause: str) -> Result:
    return Result(script.attempt.student, flag=Flag(cause, script.attempt.digest))


def _do(task: Task, grader: Grader) -> Done:
    context = grader.context
    results: dict[int, Result] = {}
    all_assigned: dict[int, StudentAssignment] = {}
    fresh: dict[tuple[str, str], Result] = {}
    for script in task.scripts:
        id = script.attempt.id
        if script.stored_variants is None:
            results[id] = _flagged(script, script.doubt)
            continue
        all_assigned[id] = context.for_student(
            task.team[0], script.stored_variants, script.variant_owner
        )
        # Partners each have a copy of what they handed in together.
        same = script.attempt.digest, script.variant_owner
        if not script.result and same not in fresh:
            fresh[same] = grader.grade(
                all_assigned[id], script.submission, task.decisions, script.earlier
            )
        results[id] = script.result or fresh[same]
    pages = {}
    attempts = [script.attempt for script in task.scripts]
    submissions = {script.attempt.id: script.submission for script in task.scripts}
    for student in task.team if task.with_pages else ():
        own = score_of(student.id, attempts, results, task.policy)
        if len(counting := eligible_attempts(attempts, task.policy)) > 1 and _withholds(
            all_assigned.values()
        ):
            # Which attempt is best would give the withheld marks away.
            own = score_of(student.id, counting[-1:], results, task.policy)
            own = replace(own, notes=(*own.notes, "This is your latest attempt. Your best counts."))
        if own.attempt and (assigned := all_assigned.get(own.attempt.id)):
            own = with_attachments(own, submissions[own.attempt.id])
            page = feedback_page(context.bank, replace(assigned, student=student), own)
            pages[student.id] = page.encode(errors="replace")
    return Done(results, pages)


def _withholds(all_assigned: Iterable[StudentAssignment]) -> bool:
    at_hints = (assigned for assigned in all_assigned if assigned.assignment.feedback == "hints")
    return any(part.withheld for assigned in at_hints for _, _, part in assigned.parts())


def save_pages(done: Done, folder: Path) -> Done:
    for student, page in done.pages.items():
        write_whole(folder / f"{file_name(student)}.html", page)
    return Done(done.results, {})


@contextmanager
def open_worker(
    context: AssignmentContext, confined: bool, pages: Path
) -> Iterator[Callable[[Task], Done]]:
    """Yield a function that does tasks, and writes their pages itself to save sending them back."""
    with open_grader(context, confined) as grader:
        yield lambda task: save_pages(do(task, grader), pages)
