"""Feedback from the stored marks. Nothing here grades, or runs a student's code."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

from etude.course.class_state import ClassState
from etude.parallel import TASKS_PER_PROCESS, parallel_map
from etude.scoring.scores import eligible_attempts
from etude.workers.tasks import FeedbackByStudent, render_stored


def write_pages(
    state: ClassState, students: Collection[str] | None = None, folder: Path | None = None
) -> None:
    """Write the feedback page of these students and their partners, or of all."""
    _render(state, students, folder or state.folder / "feedback")


def feedback_texts(state: ClassState, students: Collection[str]) -> FeedbackByStudent:
    """Return what these students may read of each part. No page is made."""
    return _render(state, students, None) if students else {}


def _render(
    state: ClassState, students: Collection[str] | None, folder: Path | None
) -> FeedbackByStudent:
    attempts, results, work = state.gradebook.attempts(), state.gradebook.results(), {}
    for team in map(state.policy.team, attempts if students is None else students):
        handed_in = [each for member in team for each in attempts.get(member, ())]
        if marked := [a for a in eligible_attempts(handed_in, state.policy) if a.id in results]:
            work[team[0]] = marked
    state.warm_up(len(work) if folder else 0)
    render, tasks = partial(render_stored, state.context, folder), state.tasks(work, results)
    rendered = parallel_map(render, tasks, None, most=len(work) // TASKS_PER_PROCESS)
    return {student: texts for each in rendered for student, texts in each.texts.items()}
