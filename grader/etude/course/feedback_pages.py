"""Feedback from the marks that are stored."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

from etude.course.class_state import MANY, ClassState
from etude.parallel import TASKS_PER_PROCESS, parallel_map
from etude.scoring.scores import eligible_attempts, team_attempts
from etude.workers.tasks import FeedbackByStudent, render_stored


def render_feedback(
    state: ClassState, students: Collection[str] | None, folder: Path | None = None
) -> FeedbackByStudent:
    """Return what these students and their partners, or all, may read of their stored marks.

    With a `folder`, also write their pages there. It neither grades nor runs a student's code.
    """
    attempts, graded, work = state.gradebook.attempts(), state.gradebook.graded(), {}
    for student in attempts if students is None else students:
        handed_in = team_attempts(student, attempts, state.policy)
        if marked := [a for a in eligible_attempts(handed_in, state.policy) if a.id in graded]:
            work[state.policy.team(student)[0]] = marked
    render = partial(render_stored, state.context, state.cache, folder)
    is_new = not all(state.cache.has(own[-1].id) for own in work.values())
    if is_new:
        state.warm_up(len(work) if folder else 0)
    most = len(work) // (TASKS_PER_PROCESS if is_new else MANY)
    rendered = parallel_map(render, state.tasks_to_render(work), None, most)
    return {student: texts for each in rendered for student, texts in each.texts.items()}
