"""What one student may see of an assignment, and may do, at one moment."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from etude.assignment.definition import Assignment, Level
from etude.errors import Closed, Missing
from etude.gradebook.folder import CourseFolder
from etude.gradebook.schema import clocks
from etude.practice.student import GRACE
from etude.scoring.policy import Policy, Released
from etude.scoring.scores import Attempt, submitted

NO_ATTEMPTS = "You have used all your attempts."


@dataclass(frozen=True)
class Access:
    assignment: Assignment
    student: str
    policy: Policy
    attempts: list[Attempt]  # the whole team's, as they were received
    started: datetime | None  # a timed exam
    now: datetime

    @property
    def name(self) -> str:
        return self.assignment.id

    @property
    def team(self) -> list[str]:
        return self.policy.team(self.student)

    @property
    def due(self) -> datetime | None:
        return self.policy.due(self.student)

    @property
    def minutes(self) -> float | None:
        """The time allowed, if this is a timed exam."""
        duration = self.policy.duration
        return duration and duration + self.policy.extra_time(self.student)

    @property
    def ends(self) -> datetime | None:
        return exam_end(self.policy, self.student, self.started) if self.started else None

    @property
    def limit(self) -> int | None:
        return self.policy.attempt_limit(self.student)

    @property
    def has_attempts_left(self) -> bool:
        return self.limit is None or len(self.attempts) < self.limit

    @property
    def is_late(self) -> bool:
        return self.due is not None and self.now > self.due

    @property
    def must_start(self) -> bool:
        return bool(self.minutes) and not self.started

    def is_released(self, what: Released) -> bool:
        """A student whose extension or exam clock is still running has to wait for its end."""
        if self.ends:
            working = not self._is_out_of_time
        else:
            extended = self.due and any(map(self.policy.extension, self.team))
            working = bool(extended) and not self.is_late
        return self.policy.is_released(what) and not (working and self.has_attempts_left)

    @property
    def is_settled(self) -> bool:
        return self.is_released("grades") or self.is_released("solutions")

    @property
    def level(self) -> Level | None:
        """How much feedback to give. An exam gives none while others may still be sitting it."""
        if self.is_settled:
            return "solutions" if self.is_released("solutions") else "full"
        if self.minutes:
            return None
        return "hints" if self.assignment.feedback == "hints" else "full"

    @property
    def why_shut(self) -> str:
        """Why no more work is taken, or nothing if it is."""
        if self.is_settled:
            return "The marks or solutions are out, so no more work is taken."
        if self._is_out_of_time:
            return "Your time is up." if self.ends else "The due date has passed."
        return ""

    @property
    def why_not(self) -> str:
        """Why the student cannot go on working, or nothing if they can."""
        return self.why_shut or ("" if self.has_attempts_left else NO_ATTEMPTS)

    @property
    def _is_out_of_time(self) -> bool:
        if self.ends:
            return self.now > self.ends + timedelta(seconds=GRACE)
        if self.due is None:
            return False
        # Late work is taken for as long as the penalty leaves it any points.
        rate = 0 if self.minutes else self.policy.late_penalty
        days = math.ceil(100 / rate) - 1 if rate else 0
        return (self.now - self.due) / timedelta(days=1) > days

    @property
    def sees_questions(self) -> bool:
        return not self.minutes or self.is_settled or not (self.must_start or self.why_not)

    def require_working(self) -> None:
        if self.why_not or self.must_start:
            raise Closed(self.why_not or "Start the exam first.")

    def require_open(self) -> None:
        """Attempts are counted as one is stored, since sending the last again needs none."""
        if self.why_shut or self.must_start:
            self.require_working()

    def require_questions(self) -> None:
        if not self.sees_questions:
            self.require_working()

    def attempt(self, number: int) -> Attempt:
        if not 1 <= number <= len(self.attempts):
            raise Missing("There is no such attempt.")
        return self.attempts[number - 1]

    def time_of(self, attempt: Attempt) -> datetime | None:
        return submitted(attempt, self.policy)


def exam_end(policy: Policy, student: str, started: datetime) -> datetime | None:
    """Return when a student's time is up. Starting late gives no time past the due date."""
    if not (duration := policy.duration):
        return None
    end = started + timedelta(minutes=duration + policy.extra_time(student))
    return min(end, policy.due(student) or end)


def access_to(course: CourseFolder, name: str, student: str, now: datetime) -> Access:
    """Return a student's position, whether or not the assignment is open."""
    policy = course.policy(name, student)
    return _access(course, course.assignment(name), student, policy, now)


def open_access(course: CourseFolder, name: str, student: str, now: datetime) -> Access:
    """To a student, an assignment that is not open does not exist."""
    if course.has_assignment(name):
        policy = course.policy(name, student)
        if (opens := policy.opens) and opens <= now:
            return _access(course, course.assignment(name), student, policy, now)
    raise Missing("There is no such assignment, or it is not open.")


def _access(
    course: CourseFolder, assignment: Assignment, student: str, policy: Policy, now: datetime
) -> Access:
    team, started = policy.team(student), None
    received = course.gradebook(assignment.id, team).attempts().values()
    attempts = sorted((each for own in received for each in own), key=lambda each: each.id)
    if policy.duration:
        theirs = (clocks.c.assignment == assignment.id) & clocks.c.student.in_(team)
        with course.store.reading() as db:
            seconds = db.scalar(sa.select(sa.func.min(clocks.c.started)).where(theirs))
        started = datetime.fromtimestamp(seconds, UTC) if seconds else None
    return Access(assignment, student, policy, attempts, started, now)
