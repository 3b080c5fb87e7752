"""Logging a change: all of it or none, and never over another that its author has not seen."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

from msgspec import structs

from etude.assignment.versions import version_of
from etude.course.class_state import open_class
from etude.errors import Closed
from etude.gradebook import jobs
from etude.gradebook.folder import CourseFolder
from etude.gradebook.gradebook import record_results
from etude.grading.results import WHOLE_FILE, Result
from etude.problem import ManualGrade
from etude.scoring import events as ev
from etude.scoring.policy import Policy

Events = Sequence[ev.GradebookEvent]
# A student, or nobody for the class; and a part's variable, or else what a setting is about.
Topic = tuple[str, Hashable]


@dataclass(frozen=True)
class Logged:
    changed: list[
        tuple[Result, Result]
    ]  # each stored result that a decision changed, and its new one
    to_grade: list[str]  # students whose answers or variant have changed


def last_number(policy: Policy) -> int:
    """Return how far the log had got. A page sends this back as what it has `seen`."""
    return max((each.number for each in policy.latest_events()), default=0)


def entry_numbers(log: Events) -> dict[int, int]:
    """Return each event's entry, by the event's number. Those logged together share an entry.

    An assignment's entries count from 1. Its events' numbers skip, since the course shares them.
    """
    entries = groupby(log, lambda each: (each.made_at, each.author))
    return {each.number: entry for entry, (_, own) in enumerate(entries, 1) for each in own}


def topic_of(event: ev.GradebookEvent) -> Topic:
    """Two changes with one topic conflict. All that sets one part's mark has the same topic."""
    if isinstance(event, ev.Override | ev.PartCredit | ev.PartCorrection | ev.Regrade):
        return event.student, event.variable
    if isinstance(event, ev.FileTotal | ev.FileCorrection | ev.FileAcceptance):
        return event.student, WHOLE_FILE
    return event.student, (type(event), event.subject)


def conflict(topics: Iterable[Topic], unseen: Events, policy: Policy) -> ev.GradebookEvent | None:
    """Return the last of the unseen changes by staff that has one of these topics."""
    wanted = {(id, about) for student, about in topics for id in policy.team(student)}
    by_staff = (each for each in reversed(unseen) if each.source == "staff")
    return next((each for each in by_staff if topic_of(each) in wanted), None)


def refuse_conflict(
    topics: Iterable[Topic], events_after: Callable[[int], Events], seen: int, policy: Policy
) -> None:
    if other := conflict(topics, events_after(seen), policy):
        entry = entry_numbers(events_after(0))[other.number]
        whose = f" for {other.student}" if other.student else ""
        comment = f' ("{other.comment}")' if other.comment else ""
        raise Closed(
            f"Nothing was stored, because {other.author or 'someone'} has changed this in the "
            f"meantime{whose}: {other.in_words(policy.zone)}{comment}. That stands as entry "
            f"{entry} of the history, where it can be undone."
        )


def refuse_newer_work(course: CourseFolder, name: str, student: str, attempts_seen: int) -> None:
    team = course.policy(name, student).team(student)
    if len(course.gradebook(name, team).all_attempts()) > attempts_seen:
        raise Closed(f"Nothing was stored, because `{student}` has handed in newer work.")


def log_change(
    course: CourseFolder, name: str, events: Events, seen: int | None, queue: bool = False
) -> Logged:
    """Log events, unless someone has changed the same thing since the event numbered `seen`.

    Points that a person gives go straight into the stored marks. Work is graded again only if an
    answer or a variant has changed: by a running server if `queue`, and else by the caller.
    """
    if not events:
        return Logged([], [])
    gradebook, policy = course.gradebook(name), course.policy(name)
    decisions = [each for each in events if isinstance(each, ev.Decision)]
    decided = {id for each in decisions for id in policy.team(each.student)}
    followed = _followed(course, name, decided) if decisions else set()
    to_grade = {each.student for each in decisions if _needs_grading(each, policy, followed)}
    to_grade |= _with_new_variants(course, name, events)
    marked = [each for each in decisions if each.student not in to_grade]
    with course.store.transaction() as db:
        if seen is not None:
            events_after = partial(gradebook.events_after, db=db)
            refuse_conflict(map(topic_of, events), events_after, seen, policy)
        gradebook.append(events, db)
        own = course.gradebook(name, sorted(decided))
        results = own.results(db=db) if marked else {}
        for attempt in own.all_attempts(db) if marked else ():
            team = policy.team(attempt.student)
            for event in (e for e in marked if e.student in team and attempt.id in results):
                results[attempt.id] = _with_decision(results[attempt.id], event)
        changed = record_results(db, results)
        # A job that is under way knows nothing of the decision, so another must follow it.
        overtaken = decided & jobs.waiting(course.store, name, db)
        jobs.mark_again(db, name, sorted(overtaken | to_grade if queue else overtaken))
    return Logged(changed, sorted(to_grade))


def _needs_grading(decision: ev.Decision, policy: Policy, followed: set[str]) -> bool:
    if decision.undo or isinstance(decision, ev.PartCorrection | ev.FileCorrection):
        return True
    if isinstance(decision, ev.FileAcceptance):
        return False
    earlier = policy.manual_grades(decision.student).get((decision.variable, decision.answer))
    return decision.variable in followed or bool(earlier and earlier.meant)


def _with_decision(result: Result, decision: ev.Decision) -> Result:
    """Return what grading would give, for a decision that `_needs_grading` lets through."""
    if not isinstance(decision, ev.PartCredit):
        is_accepted = result.parts and result.flag and result.flag.answer == decision.answer
        return structs.replace(result, flag=None) if is_accepted else result
    grade = ManualGrade(decision.credit, None, decision.comment, decision.rubric)
    parts = (
        structs.replace(part, mark=grade.in_place_of(part.mark))
        if (part.variable, part.answer) == (decision.variable, decision.answer)
        else part
        for part in result.parts
    )
    return structs.replace(result, parts=tuple(parts))


def _followed(course: CourseFolder, name: str, students: set[str]) -> set[str]:
    """Return the variables of the parts that a later part builds on, for any of these students."""
    owners = [*students, *filter(version_of, course.store.variant_owners(name))]
    variants = (
        each for own in course.store.variants(name, owners).values() for each in own.values()
    )
    return {
        part.variable
        for parts in {each.record.parts for each in variants if each.record}
        for part in parts
        if any(part.name in later.follows for later in parts)
    }


def _with_new_variants(course: CourseFolder, name: str, events: Events) -> set[str]:
    """Return the students whose stored work answers another variant after these events."""
    moved = {each.student for each in events if isinstance(each, ev.Partners | ev.VersionChoice)}
    if not moved or not course.gradebook(name).graded():
        return set()
    before = open_class(course, name)
    after = replace(before, policy=before.policy.including(events))
    members = [id for student in moved for id in after.policy.team(student)]
    return {
        work.attempt.student
        for work in before.stored_attempts(course.gradebook(name, members).all_attempts())
        if after.with_variant(work.attempt, work.submission).variant_owner != work.variant_owner
    }
