"""What staff can set on an assignment. Each action checks its arguments, and returns its events.

`etude.Course` then logs them, all or none.
"""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Literal, get_args

from msgspec import structs

from etude.assignment.definition import Assignment, Level
from etude.assignment.drawing import preview
from etude.course.event_log import Events
from etude.course.review import is_unmarkable
from etude.errors import SEE_THE_LIST, Closed, EtudeError, require_one_of, suggestion
from etude.gradebook.folder import CourseFolder
from etude.gradebook.table import GradeTable, read_grade_table
from etude.grading.results import PartResult
from etude.scoring import events as ev
from etude.scoring.events import GradebookEvent
from etude.scoring.policy import Policy, partnership
from etude.scoring.scores import (
    Attempt,
    StudentScore,
    eligible_attempts,
    in_order,
    submitted,
    team_attempts,
)
from etude.times import read_time, show_time, zone

COURSE_WIDE = ""  # in place of an assignment's name, for events that are about none
MOST_MINUTES = 10_080
MOST_ATTEMPTS = 1000
MOST_DAYS = 3650
Time = str | datetime


def set_policy(
    course: CourseFolder,
    name: str,
    *,
    due: Time | None = None,
    timezone: str | None = None,
    late_penalty: float | None = None,
    counts: ev.Counted | None = None,
    attempts: int | None = None,
    minutes: float | None = None,
    feedback: Level | Literal["none"] | None = None,
) -> Events:
    """Set what is given. "none" takes `due` or `feedback` back, and 0 a limit."""
    policy, new = course.policy(name), list[GradebookEvent]()
    local = zone(timezone) if timezone else policy.zone
    _check_limits(attempts, minutes)
    if not 0 <= (late_penalty or 0) <= 100 or counts not in (None, *get_args(ev.Counted)):
        raise EtudeError("A penalty is at most 100%, and the latest, best or first attempt counts.")
    if minutes:
        require_private(course, course.assignment(name))
    if timezone:
        new.append(ev.TimeZone(timezone))
    if due:
        new.append(ev.DueDate(None if due == "none" else read_time(str(due), local, deadline=True)))
    if late_penalty is not None:
        new.append(ev.LatePenalty(float(late_penalty)))
    if counts:
        new.append(ev.CountedAttempt(counts))
    if feedback:
        require_one_of("level of feedback", feedback, [*get_args(Level), "none"])
        new.append(ev.FeedbackLevel(None if feedback == "none" else feedback))
    if attempts is not None:
        new.append(ev.AttemptLimit("", attempts or None))
    if minutes is not None:
        new.append(ev.TimeLimit(float(minutes) or None))
    return new


def allow(
    course: CourseFolder,
    name: str,
    student: str,
    *,
    attempts: int | None = None,
    extra_minutes: float | None = None,
    until: Time | None = None,
) -> Events:
    """Give a student their own attempt limit, or extra time in an exam. 0 takes either back.

    `until` gives an extension in the same step, and "none" takes that back.
    """
    policy, id = course.policy(name), course.student(student).id
    _check_limits(attempts, extra_minutes)
    if extra_minutes and not policy.duration:
        raise EtudeError(f"`{name}` is not timed. Give an extension instead.")
    new: list[GradebookEvent] = [] if attempts is None else [ev.AttemptLimit(id, attempts or None)]
    if extra_minutes is not None:
        new.append(ev.ExtraTime(id, float(extra_minutes) or None))
    if until:
        new += extend(
            course, name, id, until=None if until == "none" else until, undo=until == "none"
        )
    return new


def release(course: CourseFolder, name: str, what: ev.Released, *, undo: bool = False) -> Events:
    """Show students their "grades", or the "solutions" too. Handing in ends."""
    require_one_of("release", what, get_args(ev.Released))
    return [ev.Release(what, undo=undo)]


def answer_regrade(
    course: CourseFolder,
    name: str,
    student: str,
    part: str,
    reply: str,
    points: float | None = None,
) -> Events:
    """Reply to a student's request for a regrade and, with `points`, give the part a new mark."""
    policy, id = course.policy(name), course.student(student).id
    if not policy.awaits_regrade(id, part):
        earlier = policy.regrade(id, part)
        by = f' {earlier.author} has replied: "{earlier.comment}"' if earlier else ""
        raise Closed(f"`{id}` has no open request about `{part}`, so nothing was stored.{by}")
    if not reply.strip():
        raise EtudeError("Write a reply. The student sees it beside the mark.")
    mark = [] if points is None else override(course, name, id, part, points=points, comment=reply)
    return [*mark, ev.Regrade(id, part, "answered", comment=reply)]


def partners(
    course: CourseFolder, name: str, students: Sequence[str], *, undo: bool = False
) -> Events:
    """Let students share a variant, a submission and a mark. They get the first one's variant."""
    policy, new = course.policy(name), list[ev.Partners]()
    team = [student.id for student in course.students(students)] if students else []
    if len(team) < 2 and not undo:
        raise EtudeError("Name at least two students.")
    for members in [[id] for id in team] if undo else [team]:
        new += partnership(policy.including(new), members)
    attempts = course.gradebook(name).attempts()
    return [
        structs.replace(each, separate=_counting_for(each.team or (), attempts, policy))
        for each in new
    ]


def _counting_for(
    team: Sequence[str], attempts: Mapping[str, Sequence[Attempt]], policy: Policy
) -> tuple[int, ...]:
    """Return the attempts that count for these students so far, if there is a choice to make."""
    counting = {
        each
        for id in team
        for each in eligible_attempts(team_attempts(id, attempts, policy), policy)
        if each.student in team
    }
    if policy.counts == "best" or len({(a.digest, submitted(a, policy)) for a in counting}) < 2:
        return ()
    return tuple(sorted(each.id for each in counting))


def extend(
    course: CourseFolder,
    name: str,
    student: str,
    *,
    until: Time | None = None,
    days: float | None = None,
    undo: bool = False,
    comment: str = "",
) -> Events:
    """Give a student a later due date: a time, or so many days after the class's."""
    if (until is not None) + (days is not None) + undo != 1:
        raise EtudeError("Give one of --until, --days and --undo.")
    policy, id, moment = course.policy(name), course.student(student).id, None
    if (due := policy.due()) is None:
        raise EtudeError(f"`{name}` has no due date. Set it: `etude policy {name} --due`.")
    if until is not None:
        moment = read_time(str(until), policy.zone or due.tzinfo, deadline=True)
    elif days is not None:  # by the local clock, across a change of the clocks too
        if not 0 <= days <= MOST_DAYS:
            raise EtudeError(f"Give from 0 to {MOST_DAYS} days.")
        moment = due.astimezone(policy.zone or due.tzinfo) + timedelta(days=days)
    if moment and moment < due:
        raise EtudeError(f"That is before the due date, {show_time(due, policy.zone)}.")
    return [ev.Extension(id, moment, comment=comment)]


def excuse(
    course: CourseFolder, name: str, student: str, *, undo: bool = False, comment: str = ""
) -> Events:
    """Excuse a student from the assignment."""
    return [ev.Excusal(course.student(student).id, undo=undo, comment=comment)]


def void(
    course: CourseFolder, name: str, part: str, *, undo: bool = False, comment: str = ""
) -> Events:
    """Give a part's points to everyone who handed in."""
    bank, listed = course.bank, course.context(name).assignment.problems
    drawn = [each for own in course.store.variants(name).values() for each in own.values()]
    known = {each.variable for stored in drawn if stored.record for each in stored.record.parts}
    undrawn = set(listed) - {stored.problem for stored in drawn}
    for assigned in (preview(bank, each, 0) for each in undrawn & bank.problem_files.keys()):
        known |= assigned.by_variable.keys()
    if part not in known:  # it may be from before a redraw
        results = course.gradebook(name).results().values()
        known |= {each.variable for result in results for each in result.parts}
    if part not in known:
        raise EtudeError(f"`{name}` has no part `{part}`. {_which_part(part, known)}")
    return [ev.Void(part, undo=undo, comment=comment)]


def override(
    course: CourseFolder,
    name: str,
    student: str,
    part: str = ev.TOTAL,
    *,
    points: float | None = None,
    submitted_at: Time | None = None,
    undo: bool = False,
    comment: str = "",
) -> Events:
    """Set a student's points for a part or in total, or say when they handed in."""
    if (points is not None) + (submitted_at is not None) + undo != 1:
        raise EtudeError("Give one of --points, --submitted-at and --undo.")
    policy, id = course.policy(name), course.student(student).id
    if submitted_at is not None:
        return _submission_times(_attempts(course, name, id, policy), submitted_at, policy, comment)
    table = read_grade_table(course, name)
    score = table.of(id)
    if not part:
        return set_total(table, score, points, comment, for_file=is_unmarkable(score))
    part_of(score, part, points or 0)
    assert score.attempt
    stored = course.gradebook(name, policy.team(id)).results()[score.attempt.id]
    marked = next(each for each in stored.parts if each.variable == part)
    last = max(each.id for each in _attempts(course, name, id, policy))
    replaced = ev.ReplacedAnswer(marked.answer, marked.mark.credit, last)
    return [ev.Override(id, part, _explained(points, comment), replaced, comment=comment)]


def set_total(
    table: GradeTable, score: StudentScore, points: float | None, comment: str, for_file: bool
) -> Events:
    """Set a total, or with None take it back. One `for_file` holds for no other file."""
    if not 0 <= (points or 0) <= table.max_points:
        most = f"{table.max_points:g}"
        raise EtudeError(f"`{table.assignment}` is worth at least 0 and at most {most} points.")
    id, points = score.student, _explained(points, comment)
    if score.attempt and not table.policy.override(id):
        if points is not None and (for_file or table.policy.file_total(id, score.attempt.digest)):
            return [ev.FileTotal(id, score.attempt.digest, points, comment=comment)]
        if points is None and (total := table.policy.file_total(id, score.attempt.digest)):
            return [ev.FileTotal(id, total.answer, total.points, undo=True, comment=comment)]
    return [ev.Override(id, ev.TOTAL, points, comment=comment)]


def _explained(points: float | None, comment: str) -> float | None:
    if points is not None and not comment.strip():
        raise EtudeError(
            "Say why in a comment (--comment, or comment= in Python). The student sees it."
        )
    return None if points is None else float(points)


def part_of(score: StudentScore, variable: str, points: float = 0) -> PartResult:
    """Return a student's part, if it can be given these points."""
    id, parts = score.student, {part.variable: part for part in score.parts}
    if not parts:
        raise EtudeError(f"`{id}` has no marked submission. Override the total instead.")
    if variable not in parts:
        raise EtudeError(f"`{id}` has no part `{variable}`. {_which_part(variable, parts)}")
    if not 0 <= points <= round(parts[variable].max_points, 6):
        raise EtudeError(f"`{variable}` is worth from 0 to {parts[variable].max_points:g} points.")
    return parts[variable]


def _which_part(typed: str, variables: Collection[str]) -> str:
    where = (
        f"Name a part by its variable, such as `{min(variables, default='')}`. Feedback pages "
        "show it beside the part's number, and grades.csv has a column for each."
    )
    return suggestion(typed, variables, where)


def _submission_times(own: list[Attempt], time: Time, policy: Policy, comment: str) -> Events:
    """Give the time to an attempt that awaits one, or else the latest, and to partners' copies."""
    eligible, due = eligible_attempts(own, policy), policy.due()
    attempt = next((a for a in eligible if a.marked_late and not submitted(a, policy)), own[-1])
    moment = read_time(str(time), policy.zone or (due.tzinfo if due else None))
    copies = [
        each for each in own if (each.digest, each.serial) == (attempt.digest, attempt.serial)
    ]
    return [ev.SubmissionTime(each.student, each.id, moment, comment=comment) for each in copies]


def withdraw(
    course: CourseFolder,
    name: str,
    student: str,
    *,
    attempt: int | None = None,
    undo: bool = False,
    comment: str = "",
) -> Events:
    """Keep an attempt from counting: the one with this number, or else the latest."""
    policy, id = course.policy(name), course.student(student).id
    own = _attempts(course, name, id, policy)
    if attempt is not None and not 1 <= attempt <= len(own):
        raise EtudeError(f"`{student}` has {len(own)} attempts. `etude history` lists them.")
    digest = own[(attempt or 0) - 1].digest
    copies = [each for each in own if each.digest == digest]  # partners have one each
    return [ev.Withdrawal(each.student, each.id, undo=undo, comment=comment) for each in copies]


def offer_for_practice(course: CourseFolder, problem: str, *, undo: bool = False) -> None:
    """Let students practise on one of the course's own problems."""
    if problem not in (known := course.bank.problem_files):
        hint = suggestion(problem, known, SEE_THE_LIST)
        raise EtudeError(f"There is no problem `{problem}`. {hint}")
    course.gradebook(COURSE_WIDE).append([ev.PracticeOffer(problem, undo=undo)])


def require_private(course: CourseFolder, exam: Assignment) -> None:
    public = [name for name in exam.problems if not course.is_own(name)]
    if public and not exam.allow_built_in:
        raise EtudeError(
            f"`{exam.id}` cannot be a timed exam: anyone can read the solution of the built-in "
            f"problem `{public[0]}`. Use problems of your own, or write `allow_built_in = true` "
            f"in your course's assignments/{exam.id}.toml."
        )


def _check_limits(attempts: int | None, minutes: float | None) -> None:
    if not 0 <= (attempts or 0) <= MOST_ATTEMPTS or not 0 <= (minutes or 0) <= MOST_MINUTES:
        raise EtudeError(f"Allow up to {MOST_ATTEMPTS} attempts and {MOST_MINUTES} minutes.")


def _attempts(course: CourseFolder, name: str, student: str, policy: Policy) -> list[Attempt]:
    """Return all that the student's team has handed in, oldest first."""
    if not (attempts := course.gradebook(name, policy.team(student)).all_attempts()):
        raise EtudeError(f"`{student}` has handed nothing in.")
    return in_order(attempts, policy)
