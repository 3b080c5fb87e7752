"""Checking staff's rulings before they are stored. Each method returns whom it bears on."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from etude.assignment.definition import Assignment
from etude.assignment.drawing import preview
from etude.course.decisions import part_of
from etude.errors import EtudeError, suggestion
from etude.gradebook.folder import CourseFolder
from etude.gradebook.table import read_grade_table
from etude.scoring.policy import GradebookEvent, Kind, Policy, Released, Replaced, partnership
from etude.scoring.scores import Attempt, StudentScore, eligible_attempts, in_order, submitted
from etude.times import read_time, show_time, zone

RELEASES: dict[str, Kind] = {"grades": "grades-released", "solutions": "solutions-released"}
COURSE_WIDE = ""  # stands for the assignment in rulings that are about none
MOST_MINUTES = 10_080
MOST_ATTEMPTS = 1000


@dataclass(frozen=True)
class StaffActions:
    course: CourseFolder
    name: str

    @property
    def policy(self) -> Policy:
        return self.course.policy(self.name)

    def id_of(self, student: str) -> str:
        return self.course.students([student])[0].id

    def _rule(self, *rulings: GradebookEvent) -> list[str]:
        self.course.gradebook(self.name).rule(rulings)
        return self.policy.team(rulings[0].student)

    def set_policy(
        self, due: str | None, timezone: str | None, penalty: float | None, counts: str | None
    ) -> bool:
        """Store what is given, and say whether anything was."""
        local = zone(timezone) if timezone else self.policy.zone
        new = [GradebookEvent("timezone", timezone)] if timezone else []
        if due:
            moment = None if due == "none" else read_time(due, local, deadline=True).isoformat()
            new.append(GradebookEvent("due", moment))
        new += [GradebookEvent("late-penalty", penalty)] if penalty is not None else []
        new += [GradebookEvent("counts", counts)] if counts else []
        self.course.gradebook(self.name).rule(new)
        return bool(new)

    def describe_policy(self) -> str:
        policy = self.policy
        due, opens, minutes = policy.due(), policy.opens, policy.duration
        released = [what for what, kind in RELEASES.items() if policy.value(kind)]
        since = f"from {show_time(opens, policy.zone)}" if opens else "no"
        return (
            f"Due:          {show_time(due, policy.zone) if due else 'no date'}\n"
            f"Late penalty: {policy.value('late-penalty') or 0:g}% for each day begun\n"
            f"Counts:       the {policy.counts} attempt\n"
            f"Open:         {since}\n"
            f"Attempts:     {policy.attempt_limit() or 'no limit'}\n"
            f"Time allowed: {f'{minutes:g} minutes' if minutes else 'no limit'}\n"
            f"Released:     {' and '.join(released) or 'nothing'}"
        )

    def set_limits(self, attempts: int | None, minutes: float | None, student: str = "") -> None:
        """Set the class's attempts and exam time, or a student's attempts and extra time.

        None leaves a limit as it is, and 0 takes it back.
        """
        if not 0 <= (attempts or 0) <= MOST_ATTEMPTS or not 0 <= (minutes or 0) <= MOST_MINUTES:
            raise EtudeError(f"Allow up to {MOST_ATTEMPTS} attempts and {MOST_MINUTES} minutes.")
        if minutes and not student:
            require_private(self.course, self.course.assignment(self.name))
        elif minutes and not self.policy.duration:
            raise EtudeError(f"`{self.name}` is not timed. Give an extension instead.")
        id = student and self.id_of(student)
        given: dict[Kind, float | None] = {"attempts": attempts}
        given["extra-time" if student else "duration"] = minutes
        self.course.gradebook(self.name).rule(
            GradebookEvent(kind, value or None, id)
            for kind, value in given.items()
            if value is not None
        )

    def open(self, at: str | None, undo: bool = False) -> None:
        """Show the assignment on the server, from a time or else from now."""
        if not undo and self.policy.duration:
            require_private(self.course, self.course.assignment(self.name))
        moment = read_time(at, self.policy.zone) if at else datetime.now(UTC).replace(microsecond=0)
        self._rule(GradebookEvent("open", None if undo else moment.isoformat()))

    def release(self, what: Released, undo: bool) -> None:
        self._rule(GradebookEvent(RELEASES[what], None if undo else True))

    def answer_regrade(self, student: str, variable: str, reply: str) -> None:
        id = self.id_of(student)
        if self.policy.value("regrade", id, variable) != "asked":
            raise EtudeError(f"`{id}` has no open request about `{variable}`.")
        if not reply.strip():
            raise EtudeError("Write a reply. The student sees it beside the mark.")
        self._rule(GradebookEvent("regrade", "answered", id, variable, reply))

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
        return self._rule(GradebookEvent("extension", value, self.id_of(student), comment=comment))

    def excuse(self, student: str, undo: bool, comment: str) -> list[str]:
        return self._rule(
            GradebookEvent("excused", None if undo else True, self.id_of(student), comment=comment)
        )

    def void(self, variable: str, undo: bool, comment: str) -> None:
        bank, listed = self.course.bank, self.course.context(self.name).assignment.problems
        held = [
            each
            for stored_variants in self.course.store.variants(self.name).values()
            for each in stored_variants.values()
        ]
        known = {part.variable for each in held if each.record for part in each.record.parts}
        undrawn = set(listed) - {each.problem for each in held}
        for assigned in (preview(bank, name, 0) for name in undrawn & bank.problem_files.keys()):
            known |= {variant.variable(name) for variant, name, _ in assigned.parts()}
        known |= {
            part.variable
            for each in self.course.gradebook(self.name).results().values()
            for part in each.parts
        }
        if variable not in known:
            raise EtudeError(
                f"`{self.name}` has no part `{variable}`. {suggestion(variable, known)}"
            )
        self._rule(
            GradebookEvent("void", None if undo else True, subject=variable, comment=comment)
        )

    def override(
        self, student: str, variable: str, points: float | None, comment: str
    ) -> list[str]:
        id, table = self.id_of(student), read_grade_table(self.course, self.name)
        replaced = None
        if variable:
            part_of(table.of(id), variable, points or 0)
            replaced = self._marked_answer(table.of(id), variable)
        elif not (points or 0) <= table.max_points:
            raise EtudeError(f"`{self.name}` is worth at most {table.max_points:g} points.")
        if points is not None and not comment.strip():
            raise EtudeError(
                "Say why in a comment (--comment). The student sees it, and the history keeps it."
            )
        return self._rule(
            GradebookEvent("override", points, id, variable, comment, replaced=replaced)
        )

    def _marked_answer(self, own: StudentScore, variable: str) -> Replaced:
        """Describe the answer that counts, as it was marked before any override."""
        assert own.attempt
        results = self.course.gradebook(self.name, self.policy.team(own.student)).results()
        part = next(each for each in results[own.attempt.id].parts if each.variable == variable)
        last = max(each.id for each in self._attempts(own.student))
        return Replaced(answer=part.answer, credit=part.mark.credit, last=last)

    def set_time(self, student: str, text: str, comment: str) -> list[str]:
        """Say when an attempt was handed in: one that awaits a time, or else the latest."""
        policy, own = self.policy, self._attempts(student)
        waiting = (
            each
            for each in eligible_attempts(own, policy)
            if each.marked_late and not submitted(each, policy)
        )
        attempt, due = next(waiting, own[-1]), policy.due()
        moment = read_time(text, policy.zone or (due.tzinfo if due else None)).isoformat()
        copies = [
            each for each in own if (each.digest, each.serial) == (attempt.digest, attempt.serial)
        ]
        return self._rule(
            *(
                GradebookEvent("submitted", moment, each.student, str(each.id), comment)
                for each in copies
            )
        )

    def withdraw(self, student: str, number: int | None, undo: bool, comment: str) -> list[str]:
        own = self._attempts(student)
        if number and number > len(own):
            raise EtudeError(f"`{student}` has {len(own)} attempts. `etude history` lists them.")
        digest, value = own[(number or 0) - 1].digest, None if undo else True
        copies = [each for each in own if each.digest == digest]  # partners have one each
        return self._rule(
            *(
                GradebookEvent("withdrawn", value, each.student, str(each.id), comment)
                for each in copies
            )
        )

    def _attempts(self, student: str) -> list[Attempt]:
        policy, attempts = self.policy, self.course.gradebook(self.name).attempts()
        own = [each for id in policy.team(self.id_of(student)) for each in attempts.get(id, ())]
        if not own:
            raise EtudeError(f"`{student}` has handed nothing in.")
        return in_order(own, policy)


def staff_actions(course: CourseFolder, name: str) -> StaffActions:
    if not course.policy(name).out_of:  # else it is an exam whose marks were imported
        course.assignment(name)
    return StaffActions(course, name)


def require_private(course: CourseFolder, exam: Assignment) -> None:
    public = [name for name in exam.problems if not course.is_own(name)]
    if public and not exam.allow_built_in:
        raise EtudeError(
            f"`{exam.id}` cannot be a timed exam: anyone can read the solution of the built-in "
            f"problem `{public[0]}`. Use problems of your own, or write `allow_built_in = true` "
            f"in your course's assignments/{exam.id}.toml."
        )


def offer_for_practice(course: CourseFolder, problem: str, undo: bool) -> None:
    if problem not in (known := course.bank.problem_files):
        raise EtudeError(f"There is no problem `{problem}`. {suggestion(problem, known)}")
    course.gradebook(COURSE_WIDE).rule(
        [GradebookEvent("practice", None if undo else True, "", problem)]
    )
