"""Marking all work again on the server, and what has come of it."""

from dataclasses import dataclass, field

from etude.course.class_state import open_class
from etude.course.records import MarkChange, mark_changes
from etude.course.unfinished import failures
from etude.gradebook import jobs
from etude.gradebook.folder import CourseFolder
from etude.gradebook.table import read_grade_table
from etude.grading.results import Result
from etude.scoring import events as ev
from etude.scoring.scores import in_order, team_attempts


@dataclass(frozen=True)
class MarkingStatus:
    """How marking on the server stands, and what the last `mark_again` has changed so far."""

    started: ev.MarkingAgain | None
    waiting: list[str]  # students
    failed: dict[str, str]  # the cause, for each student who keeps marks from before
    changes: list[tuple[int, MarkChange]] = field(default_factory=list)  # with the attempt's number


def mark_again(course: CourseFolder, name: str) -> None:
    """Have a running server mark every attempt again. `marking_status` says what came of it."""
    gradebook, policy = course.gradebook(name), course.policy(name)
    with course.store.transaction() as db:
        gradebook.append([ev.MarkingAgain()], db)
        jobs.mark_again(db, name, sorted({policy.team(id)[0] for id in gradebook.attempts(db)}))


def marking_status(course: CourseFolder, name: str) -> MarkingStatus:
    """Say whose work waits to be marked, whose marking failed, and whose marks have changed."""
    waiting, policy = sorted(jobs.waiting(course.store, name)), course.policy(name)
    failed = {id: cause for id, cause in sorted(failures(policy).items()) if id not in waiting}
    status = MarkingStatus(policy.latest(ev.MarkingAgain), waiting, failed)
    if not (started := status.started):
        return status
    assert started.made_at
    gradebook = course.gradebook(name)
    # Only a later decision, which the history lists, changes marks in any other way.
    later = reversed(gradebook.events_after(started.number))
    decided = {
        id: e.made_at for e in later if isinstance(e, ev.Decision) for id in policy.team(e.student)
    }
    attempts, changed = gradebook.attempts(), list[tuple[int, Result, Result]]()
    marked_since = gradebook.graded_after(started.made_at)
    for attempt in (each for own in attempts.values() for each in own if each.id in marked_since):
        past = gradebook.past_results(attempt.id)
        before = [result for at, result in past if at < started.made_at]
        at, after = past[len(before)]
        if before and at <= (decided.get(attempt.student) or at):
            number = in_order(team_attempts(attempt.student, attempts, policy), policy).index(
                attempt
            )
            changed.append((number + 1, before[-1], after))
    if changed:
        state, table = open_class(course, name), read_grade_table(course, name)
        for number, old, new in sorted(changed, key=lambda each: (each[2].student, each[0])):
            status.changes.extend((number, c) for c in mark_changes(state, table, [(old, new)]))
    return status
