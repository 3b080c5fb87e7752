"""What has happened on an assignment, in order."""

from collections.abc import Iterator
from datetime import datetime

from etude.course.staff_actions import StaffActions
from etude.scoring.policy import GradebookEvent, Policy
from etude.scoring.scores import in_order, submitted
from etude.times import show_time

Event = tuple[datetime, str, str, str, str]


def events(desk: StaffActions, student: str | None) -> list[tuple[str, ...]]:
    """Return when, for whom, what, by whom and why."""
    policy = desk.policy
    team = policy.team(desk.id_of(student)) if student else []
    rulings = (policy.about(team) if student else policy).rulings.values()
    found: list[Event] = [
        (each.made_at, each.student or "all", _in_words(each, policy), each.author, each.comment)
        for own in rulings
        for each in own
        if each.made_at
    ]
    found += _markings(desk, policy, team)
    found.sort(key=lambda event: event[0])
    return [(show_time(moment, policy.zone), *rest) for moment, *rest in found]


def _in_words(ruling: GradebookEvent, policy: Policy) -> str:
    subject = (ruling.subject or "total") if ruling.kind in ("override", "void") else ""
    value = ruling.value
    if value and ruling.kind in ("due", "extension", "submitted", "open"):
        value = show_time(policy.moment(value), policy.zone)
    elif isinstance(value, float | list):
        value = f"{value:g}" if isinstance(value, float) else ", ".join(value)
    outcome = ": taken back" if value is None else "" if value is True else f": {value}"
    return f"{ruling.kind} {subject}".strip() + outcome


def _markings(desk: StaffActions, policy: Policy, team: list[str]) -> Iterator[Event]:
    gradebook = desk.course.gradebook(desk.name)
    attempts = gradebook.attempts()
    own = in_order([each for id in team for each in attempts.get(id, ())], policy)
    for number, attempt in enumerate(own, 1):
        moment = submitted(attempt, policy)
        comment = f"Handed in {show_time(moment, policy.zone)}." if moment else ""
        for graded_at, result in gradebook.past_results(attempt.id):
            points = "no points yet" if result.points is None else f"{result.points:g} points"
            yield (
                graded_at,
                attempt.student,
                f"attempt {number}: {result.status}, {points}",
                "etude",
                comment,
            )
