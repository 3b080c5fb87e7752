"""Feedback from the stored marks. Nothing here grades, or runs a student's code."""

from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

from etude.course.class_state import ClassState
from etude.parallel import TASKS_PER_PROCESS, parallel_map
from etude.scoring.scores import eligible_attempts
from etude.workers.tasks import FeedbackByStudent, TaskResult, render_stored


def write_pages(
    state: ClassState, students: Collection[str] | None = None, folder: Path | None = None
) -> None:
    """Write the feedback page of these students and their partners, or of all."""
    for _ in _render(state, students, folder or state.folder / "feedback"):
        pass


def feedback_texts(state: ClassState, students: Collection[str]) -> FeedbackByStudent:
    """Return what these students may read of each part. No page is made."""
    return {
        id: texts for done in _render(state, students, None) for id, texts in done.texts.items()
    }


def _render(
    state: ClassState, students: Collection[str] | None, folder: Path | None
) -> Iterator[TaskResult]:
    attempts = state.gradebook.attempts()
    teams = [state.policy.team(id) for id in (attempts if students is None else students)]
    results = state.gradebook.results() if teams else {}
    work = {}
    for team in teams:
        handed_in = [each for member in team for each in attempts.get(member, ())]
        if marked := [a for a in eligible_attempts(handed_in, state.policy) if a.id in results]:
            work[team[0]] = marked
    if work:
        state.warm_up(len(work) if folder else 0)
        render, tasks = (
            partial(render_stored, state.context, folder),
            state.tasks(work, results),
        )
        yield from parallel_map(render, tasks, None, most=len(work) // TASKS_PER_PROCESS)
