"""From a student's attempts and the assignment's policy to the score that counts."""

import math
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from operator import attrgetter
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from etude.grading.results import PartResult, Result
from etude.problem.marks import Mark, verdict_for
from etude.scoring.events import Override, Void
from etude.scoring.policy import Policy

Status = Literal["graded", "review", "missing", "excused"]
# A status, and for missing work also the reason, in the words that pages use.
State = Literal["graded", "in review", "excused", "to do", "overdue", "withdrawn"]
_ID = attrgetter("id")
_COUNTED = {"latest": slice(-1, None), "first": slice(1), "best": slice(None)}


class Attempt(Struct, frozen=True):
    id: int
    student: str
    digest: str
    submitted_at: str | None  # as the LMS gave it; the clock at grading says nothing
    marked_late: bool  # Canvas says that it was late, but not by how much
    serial: int | None = None  # Canvas's number for the upload, which grows with time


class StudentScore(Struct, frozen=True):
    student: str
    status: Status
    points: float | None = None
    result: Result | None = None  # with voids and overrides, and before any penalty
    attempt: Attempt | None = None
    days_late: int = 0
    notes: tuple[str, ...] = ()  # for the student and for staff
    doubt: str = ""  # why a person must look at the submission as a whole
    outdated: bool = False  # marked when the assignment was worth something else
    late_days_used: int = 0  # of the course's budget
    penalty: float = 0  # the percentage taken off for the days late beyond those
    withdrawn: bool = False  # work was handed in, but all of it is withdrawn
    set_by_staff: bool = False  # the total, which then has no penalty
    questions: tuple[tuple[str, float], ...] = ()  # the points on each question of a paper exam

    @property
    def parts(self) -> tuple[PartResult, ...]:
        return self.result.parts if self.result else ()

    @property
    def final(self) -> float | None:
        """The points that may be exported."""
        return self.points if self.status == "graded" else None


def state_of(score: StudentScore, policy: Policy, now: datetime) -> State:
    if score.status == "review":
        return "in review"
    if score.status != "missing":
        return score.status
    if score.withdrawn:
        return "withdrawn"
    return "overdue" if policy.is_overdue(score.student, now) else "to do"


def submitted(attempt: Attempt, policy: Policy) -> datetime | None:
    """Return when it was handed in. A time that an LMS gave with no zone is in the assignment's."""
    id = attempt.student
    moment = policy.submission_time(id, attempt.id) if policy.has_events(id) else None
    if not moment and attempt.submitted_at:
        moment = datetime.fromisoformat(attempt.submitted_at)
        if not moment.tzinfo:
            due = policy.due()
            moment = moment.replace(tzinfo=policy.zone or (due.tzinfo if due else UTC))
    return moment and moment.astimezone(UTC)


def days_late(moment: datetime | None, due: datetime | None) -> int:
    """Return how many periods of 24 hours had begun since the due date."""
    return math.ceil((moment - due) / timedelta(days=1)) if moment and due and moment > due else 0


def late_students(by_student: Mapping[str, Sequence[Attempt]], policy: Policy) -> set[str]:
    """Return whoever has handed any attempt in late, and their partners."""
    return {
        member
        for id, attempts in by_student.items()
        if any(days_late(submitted(each, policy), policy.due(id)) for each in attempts)
        for member in policy.team(id)
    }


def in_order(attempts: Sequence[Attempt], policy: Policy) -> list[Attempt]:
    """Sort as they were received; but those that an LMS has ordered keep that order among them."""
    ordered = sorted(attempts, key=_ID)
    if len(ordered) > 1 and not _are_plainly_in_order(ordered, policy):
        if any(serials := [each.serial for each in ordered]):
            ordered = _sorted_where_known(ordered, serials)
        ordered = _sorted_where_known(ordered, [submitted(each, policy) for each in ordered])
    return ordered


def _are_plainly_in_order(attempts: list[Attempt], policy: Policy) -> bool:
    """Times in UTC, as the server stores them, sort as text. Reading each one is much slower."""
    last, student = "", attempts[0].student
    for each in attempts:
        time = each.submitted_at or ""
        if time < last or time[-6:] != "+00:00" or each.serial or each.student != student:
            return False
        last = time
    return not policy.has_events(student)


def _sorted_where_known(attempts: list[Attempt], keys: list[Any]) -> list[Attempt]:
    """Sort the attempts that have a key among their own places, and leave the others in theirs."""
    if (known := list(filter(None, keys))) == sorted(known):
        return attempts
    places = iter(sorted((k for k, key in enumerate(keys) if key), key=keys.__getitem__))
    return [attempts[next(places) if key else k] for k, key in enumerate(keys)]


def team_attempts(
    student: str, by_student: Mapping[str, Sequence[Attempt]], policy: Policy
) -> list[Attempt]:
    if not policy.has_events(student):
        return list(by_student.get(student, ()))
    return [each for member in policy.team(student) for each in by_student.get(member, ())]


def eligible_attempts(attempts: Sequence[Attempt], policy: Policy) -> list[Attempt]:
    """Return the attempts that can count. Of several, the best does."""
    if policy.has_withdrawals:
        attempts = [each for each in attempts if not policy.is_withdrawn(each.student, each.id)]
    ordered = in_order(attempts, policy)
    chosen = ordered[_COUNTED[policy.counts]]
    if len(chosen) < len(ordered) and (separate := policy.separate_attempts(chosen[0].student)):
        # One partner's work does not replace what another handed in before they were partners.
        is_latest = policy.counts == "latest"
        if chosen[0].id <= max(separate) if is_latest else chosen[0].id in separate:
            return [each for each in ordered if each in chosen or each.id in separate]
    return chosen


def score_of(
    student: str, attempts: Sequence[Attempt], results: Mapping[int, Result], policy: Policy
) -> StudentScore:
    """`attempts` are those of the student's whole team, and `results` is by attempt."""
    return score_among(
        student, eligible_attempts(attempts, policy), results, policy, bool(attempts)
    )


def score_among(
    student: str,
    eligible: Sequence[Attempt],
    results: Mapping[int, Result],
    policy: Policy,
    has_handed_in: bool,
) -> StudentScore:
    """As `score_of`, for a caller that has the `eligible_attempts` already."""
    options = _contenders(student, eligible, results, policy)
    score = _best(options) if options else StudentScore(student, "missing", withdrawn=has_handed_in)
    if not policy.has_events(student):
        return score
    if total := policy.override(student):
        note = f"Staff set the total to {total.points:g}. {total.comment}".strip()
        score = replace(
            _set(score, "graded", total.points, note), set_by_staff=True, questions=total.questions
        )
    return _set(score, "excused", None, "Excused.") if policy.is_excused(student) else score


def _contenders(
    student: str, eligible: Sequence[Attempt], results: Mapping[int, Result], policy: Policy
) -> list[StudentScore]:
    """Score the attempts, but not one whose marks are settled and below another's score."""
    due, found = policy.due(student), [results.get(each.id) for each in eligible]
    if policy.part_overrides(student):
        pairs = zip(eligible, found, strict=True)
        found = [own and with_overrides(own, student, policy, each.id) for each, own in pairs]
    if len(eligible) < 2 or policy.has_events(student):
        return [_of_attempt(student, a, found[k], policy, due) for k, a in enumerate(eligible)]
    points = [(own and own.points) or 0 for own in found]
    top = points.index(max(points))
    leader = _of_attempt(student, eligible[top], found[top], policy, due)
    options, to_beat = [], leader.points or 0
    for k, (each, own) in enumerate(zip(eligible, found, strict=True)):
        if k == top:
            options.append(leader)
        elif points[k] >= to_beat or each.marked_late or not own or own.status != "graded":
            options.append(_of_attempt(student, each, own, policy, due))
    return options


def _set(score: StudentScore, status: Status, points: float | None, note: str) -> StudentScore:
    """Replace the marks. Lateness then costs nothing."""
    return StudentScore(
        score.student, status, points, score.result, score.attempt, score.days_late, (note,)
    )


def _best(options: Sequence[StudentScore]) -> StudentScore:
    """Of equal ones, take that which uses fewest late days, and then the latest."""
    if len(options) == 1:
        return options[0]
    best = max(reversed(options), key=lambda each: (each.points or 0, -each.late_days_used))
    # The best attempt is not known while another could still overtake it.
    rivals = [
        each for each in options if each.status == "review" and _ceiling(each) > (best.points or 0)
    ]
    return rivals[-1] if rivals and best.status == "graded" else best


def _ceiling(score: StudentScore) -> float:
    if not score.parts:
        return math.inf
    return sum(part.max_points if part.points is None else part.points for part in score.parts)


def _of_attempt(
    student: str, attempt: Attempt, result: Result | None, policy: Policy, due: datetime | None
) -> StudentScore:
    if result is None:
        doubt = "It is stored, but grading was interrupted. Run `etude grade` again."
        score = StudentScore(student, "review", attempt=attempt, doubt=doubt)
    else:
        doubt = result.flag.cause if result.flag else ""
        score = StudentScore(student, result.status, result.points, result, attempt, doubt=doubt)
    moment = submitted(attempt, policy)
    if policy.has_events(student) and (total := policy.file_total(student, attempt.digest)):
        note = f"Staff set the total for this file to {total.points:g}. {total.comment}".strip()
        score = _set(score, "graded", total.points, note)
        return replace(score, set_by_staff=True, days_late=days_late(moment, due))
    if moment is None and attempt.marked_late:
        if not (policy.late_penalty or (due and policy.late_days_allowed)):
            return replace(score, notes=("Late.",))
        unknown = "The LMS says that it is late, but not by how much."
        return replace(score, status="review", doubt=f"{doubt} {unknown}".strip())
    if not (days := days_late(moment, due)):
        return score
    used, percent = cost_of_lateness(days, student, policy)
    costs = [f"{used} late day{'s' * (used > 1)} used"] if used else []
    costs += [f"{percent:g}% off"] if percent else []
    note = f"{days} day{'s' * (days > 1)} late" + (f": {', '.join(costs)}." if costs else ".")
    points = score.points and after_penalty(score.points, percent)
    return replace(
        score, points=points, days_late=days, notes=(note,), late_days_used=used, penalty=percent
    )


def cost_of_lateness(days: int, student: str, policy: Policy) -> tuple[int, float]:
    """Return the late days that are used, and the percentage that is lost for the other days."""
    used = min(days, policy.late_days(student))
    return used, min(100, (days - used) * (policy.late_penalty or 0))


def after_penalty(points: float, percent: float) -> float:
    return round(points * (1 - percent / 100), 6)


def summary_of(result: Result) -> Result:
    """Join the marked parts into one, and those that await a person into another.

    It gives the same score unless a part is void or overridden, and is far quicker to read.
    """
    parts = []
    if marked := [part for part in result.parts if part.mark.credit is not None]:
        possible = sum(part.max_points for part in marked)
        credit = (result.points or 0) / possible if possible else 0.0
        is_blank = all(part.mark.verdict == "blank" for part in marked)
        mark = Mark("blank" if is_blank else verdict_for(credit), credit)
        parts.append(PartResult("", "", "", possible, mark, ""))
    if waiting := [part.max_points for part in result.parts if part.mark.credit is None]:
        parts.append(PartResult("", "", "", sum(waiting), Mark("review", None), ""))
    return Result(result.student, tuple(parts), result.flag, code=result.code)


def with_overrides(
    result: Result, student: str, policy: Policy, attempt: float = math.inf
) -> Result:
    """Apply the voided parts and the student's overrides. `attempt` is the stored one's id."""
    if not (events := policy.part_overrides(student)):
        return result
    parts = (_overridden(part, events.get(part.variable), attempt) for part in result.parts)
    return replace(result, parts=tuple(parts))


def _is_overtaken(override: Override, granted: float, part: PartResult, attempt: float) -> bool:
    """Say whether a later answer beats both the override's credit and the answer that it was for.

    One that awaits a person may do so, and goes on waiting.
    """
    was = override.replaced
    if not was or attempt <= was.last_attempt or part.answer == was.answer:
        return False
    credit = 1.0 if part.mark.credit is None else part.mark.credit
    return credit > max(was.credit or 0, granted) + 1e-9


def _overridden(part: PartResult, event: Override | Void | None, attempt: float) -> PartResult:
    if event is None:
        return part
    if isinstance(event, Void):
        credit, words = 1.0, "This part is void, so everyone gets its points."
    else:
        credit, words = (event.points or 0) / (part.max_points or 1), "Staff set this mark."
        if _is_overtaken(event, credit, part, attempt):
            return part
    words = f"{words} {event.comment}".strip()
    old = part.mark
    mark = Mark(
        verdict_for(credit),
        credit,
        words,
        typed=old.typed,
        tex=old.tex,
        attachments=old.attachments,
        by_staff=True,
        original=old.original,
    )
    return replace(part, mark=mark)
