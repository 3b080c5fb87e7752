"""Staff's rulings on an assignment. None is ever erased: the latest on each subject holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any, Literal, TypedDict

from msgspec import Struct

from etude.assignment.definition import Level
from etude.times import zone

Kind = Literal[
    "due", "timezone", "late-penalty", "counts", "out-of", "void",  # for the whole class
    "extension", "excused", "override", "submitted", "withdrawn", "partners", "version",
    "open", "duration", "grades-released", "solutions-released", "practice",  # on the server
    "attempts", "extra-time", "regrade", "feedback",
]  # fmt: skip
Released = Literal["grades", "solutions"]
TOTAL = ""


class Replaced(TypedDict):
    """The marked answer that an override of a part took the place of."""

    answer: str  # its digest
    credit: float | None
    last: int  # the id of the newest attempt at that time


class GradebookEvent(Struct, frozen=True):
    kind: Kind
    value: Any  # None takes an earlier ruling back
    student: str = ""
    subject: str = ""  # a part's variable, an attempt's id, or a problem
    comment: str = ""
    author: str = ""
    made_at: datetime | None = None
    replaced: Replaced | None = None

    @property
    def is_open(self) -> bool:
        return bool(self.value == "asked")


@dataclass(frozen=True)
class Policy:
    # By student, where "" is the whole class; oldest first.
    rulings: dict[str, list[GradebookEvent]]
    course_zone: str | None = None

    def latest(
        self, kind: Kind, students: Sequence[str] = ("",), subject: str = ""
    ) -> GradebookEvent | None:
        found = [
            ruling
            for student in students
            for ruling in self.rulings.get(student, ())
            if (ruling.kind, ruling.subject) == (kind, subject)
        ]
        last = max(reversed(found), key=lambda each: each.made_at or 0, default=None)
        return last if last and last.value is not None else None

    def value(self, kind: Kind, student: str = "", subject: str = "") -> Any:
        ruling = self.latest(kind, [student], subject)
        return ruling and ruling.value

    def about(self, students: Sequence[str]) -> "Policy":
        """Return only what bears on these students, to send to a worker."""
        kept = {id: self.rulings[id] for id in ("", *students) if id in self.rulings}
        return Policy(kept, self.course_zone)

    def including(self, new: Sequence[GradebookEvent]) -> "Policy":
        rulings = dict(self.rulings)
        for ruling in new:
            rulings[ruling.student] = [*rulings.get(ruling.student, ()), ruling]
        return Policy(rulings, self.course_zone)

    @property
    def zone(self) -> tzinfo | None:
        name = self.value("timezone") or self.course_zone
        return zone(name) if name else None

    @property
    def counts(self) -> Literal["latest", "best", "first"]:
        return self.value("counts") or "latest"

    @property
    def late_penalty(self) -> float | None:
        return self.value("late-penalty")

    @property
    def out_of(self) -> float | None:
        return self.value("out-of")

    @property
    def duration(self) -> float | None:
        return self.value("duration")

    @property
    def feedback_level(self) -> Level | None:
        return self.value("feedback")

    @property
    def opens(self) -> datetime | None:
        return self.moment(text) if (text := self.value("open")) else None

    def is_released(self, what: Released) -> bool:
        return bool(self.value("grades-released" if what == "grades" else "solutions-released"))

    def is_offered(self, problem: str) -> bool:
        return bool(self.value("practice", "", problem))

    def is_excused(self, student: str) -> bool:
        return bool(self.value("excused", student))

    def extension(self, student: str) -> datetime | None:
        return self.moment(text) if (text := self.value("extension", student)) else None

    def attempts_set_for(self, student: str = "") -> int | None:
        return self.value("attempts", student)

    def version(self, student: str) -> int | None:
        return event.value if (event := self.latest("version", self.team(student))) else None

    def override(self, student: str, variable: str = TOTAL) -> GradebookEvent | None:
        return self.latest("override", self.team(student), variable)

    def regrade(self, student: str, variable: str) -> GradebookEvent | None:
        return self.latest("regrade", [student], variable)

    def awaits_regrade(self, student: str, variable: str) -> bool:
        return bool(self.value("regrade", student, variable) == "asked")

    def team(self, student: str) -> list[str]:
        """Return the student and any partners. The first one's variant is handed to all."""
        return self.value("partners", student) or [student]

    def due(self, student: str = "") -> datetime | None:
        """Return the student's own deadline. Partners share the latest of theirs."""
        extended = [self.value("extension", member) for member in self.team(student)]
        times = [datetime.fromisoformat(text) for text in [self.value("due"), *extended] if text]
        if not self.value("due"):
            return None
        return max(times) + timedelta(minutes=self.extra_time(student))

    def extra_time(self, student: str) -> float:
        """Return the minutes that a student has on top of a timed exam's."""
        ruling = self.latest("extra-time", self.team(student))
        return ruling.value if ruling and self.value("duration") else 0

    def attempt_limit(self, student: str = "") -> int | None:
        ruling = self.latest("attempts", self.team(student)) or self.latest("attempts")
        return ruling.value if ruling else 1 if self.value("duration") else None

    def open_regrades(self) -> list[GradebookEvent]:
        """Return the students' requests that nobody has answered."""
        latest = {
            (each.student, each.subject): each
            for own in self.rulings.values()
            for each in own
            if each.kind == "regrade"
        }
        return [each for each in latest.values() if each.value == "asked"]

    def moment(self, text: str) -> datetime:
        """Read a stored time. One that an LMS gave without a zone is in the assignment's."""
        moment = datetime.fromisoformat(text)
        due = self.due()
        return (
            moment
            if moment.tzinfo
            else moment.replace(tzinfo=self.zone or (due.tzinfo if due else UTC))
        )


def partnership(policy: Policy, team: list[str], comment: str = "") -> list[GradebookEvent]:
    """Return the rulings that make a team, and take its members out of their former ones."""
    left = {id for member in team for id in policy.team(member)} - set(team)
    teams = {id: [each for each in policy.team(id) if each not in team] for id in sorted(left)}
    teams |= dict.fromkeys(team, team)
    return [
        GradebookEvent(
            "partners",
            members if len(members) > 1 else None,
            id,
            comment=comment,
            made_at=datetime.now(UTC),
        )
        for id, members in teams.items()
    ]
