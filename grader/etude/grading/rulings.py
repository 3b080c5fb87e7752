"""Checking staff's rulings before they are stored. Each method returns whom it bears on."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from etude.course.dealing import preview
from etude.course.folder import Course
from etude.course.policy import Policy, Ruling
from etude.course.sheet import read_sheet
from etude.course.standings import in_order
from etude.course.times import read_time, show_time, zone
from etude.errors import EtudeError, suggestion
from etude.grading.decisions import part_of
from etude.grading.receiving import partnership


@dataclass(frozen=True)
class Desk:
    course: Course
    name: str

    @property
    def policy(self) -> Policy:
        return self.course.policy(self.name)

    def id_of(self, student: str) -> str:
        return self.course.students([student])[0].id

    def _rule(self, *rulings: Ruling) -> list[str]:
        self.course.gradebook(self.name).rule(rulings)
        return self.policy.team(rulings[0].student)

    def set_policy(
        self, due: str | None, timezone: str | None, penalty: float | None, counts: str | None
    ) -> bool:
        """Store what is given, and say whether anything was."""
        local = zone(timezone) if timezone else self.policy.zone
        new = [Ruling("timezone", timezone)] if timezone else []
        if due:
            moment = None if due == "none" else read_time(due, local, deadline=True).isoformat()
            new.append(Ruling("due", moment))
        new += [Ruling("late-penalty", penalty)] if penalty is not None else []
        new += [Ruling("counts", counts)] if counts else []
        self.course.gradebook(self.name).rule(new)
        return bool(new)

    def describe_policy(self) -> str:
        policy = self.policy
        due = policy.due()
        return (
            f"Due:          {show_time(due, policy.zone) if due else 'no date'}\n"
            f"Late penalty: {policy.value('late-penalty') or 0:g}% for each day begun\n"
            f"Counts:       the {policy.counts} attempt"
        )

    def set_partners(self, students: Sequence[str], undo: bool) -> list[str]:
        team = [student.id for student in self.course.students(students)]
        if len(team) < 2 and not undo:
            raise EtudeError("Name at least two students.")
        for members in [[id] for id in team] if undo else [team]:
            self._rule(*partnership(self.policy, members))
        return team

    def extend(
        self, student: str, until: str | None, days: float | None, comment: str
    ) -> list[str]:
        policy, moment = self.policy, None
        if (due := policy.due()) is None:
            raise EtudeError(
                f"`{self.name}` has no due date. Set it: `etude policy {self.name} --due`."
            )
        if until is not None:
            moment = read_time(until, policy.zone or due.tzinfo, deadline=True)
        elif days is not None:  # by the local clock, across a change of the clocks too
            moment = due.astimezone(policy.zone or due.tzinfo) + timedelta(days=days)
        if moment and moment < due:
            raise EtudeError(f"That is before the due date, {show_time(due, policy.zone)}.")
        value = moment and moment.isoformat()
        return self._rule(Ruling("extension", value, self.id_of(student), comment=comment))

    def excuse(self, student: str, undo: bool, comment: str) -> list[str]:
        return self._rule(
            Ruling("excused", None if undo else True, self.id_of(student), comment=comment)
        )

    def void(self, variable: str, undo: bool, comment: str) -> None:
        library = self.course.library
        papers = (preview(library, name, 0) for name in library.assignment(self.name).problems)
        known = {
            posed.variant.variable(name) for paper in papers for posed, name, _ in paper.parts()
        }
        known |= {
            part.variable
            for each in self.course.gradebook(self.name).results().values()
            for part in each.parts
        }
        if variable not in known:
            raise EtudeError(
                f"`{self.name}` has no part `{variable}`. {suggestion(variable, known)}"
            )
        self._rule(Ruling("void", None if undo else True, subject=variable, comment=comment))

    def override(
        self, student: str, variable: str, points: float | None, comment: str
    ) -> list[str]:
        id, sheet = self.id_of(student), read_sheet(self.course, self.name)
        if variable:
            part_of(sheet.of(id), variable, points or 0)
        elif not (points or 0) <= sheet.max_points:
            raise EtudeError(f"`{self.name}` is worth at most {sheet.max_points:g} points.")
        if points is not None and not comment.strip():
            raise EtudeError(
                "Say why with --comment. The student sees it, and the history keeps it."
            )
        return self._rule(Ruling("override", points, id, variable, comment))

    def set_time(self, student: str, text: str, comment: str) -> list[str]:
        """Say when the attempt that was received last was handed in."""
        policy, attempts = self.policy, self.course.gradebook(self.name).attempts()
        own = [each for id in policy.team(self.id_of(student)) for each in attempts.get(id, ())]
        if not own:
            raise EtudeError(f"`{student}` has handed nothing in.")
        last, due = in_order(own, policy)[-1], policy.due()
        moment = read_time(text, policy.zone or (due.tzinfo if due else None)).isoformat()
        return self._rule(Ruling("submitted", moment, last.student, str(last.id), comment))


def open_desk(course: Course, name: str) -> Desk:
    if not course.policy(name).value("out-of"):  # else it is an exam whose marks were imported
        course.library.assignment(name)
    return Desk(course, name)
