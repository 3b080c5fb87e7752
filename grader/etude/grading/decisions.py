"""A person's decision on what etude could not decide. It holds for as long as the answer does."""

from etude.course.policy import Ruling
from etude.course.results import PartResult
from etude.course.standings import Standing
from etude.errors import EtudeError, suggestion
from etude.formula import Unreadable
from etude.grading.classes import Class
from etude.grading.grader import WHOLE_FILE
from etude.problem import Decision, Function, Manual, Part
from etude.problem.parts import PytestCase


def accept_file(group: Class, own: Standing, comment: str) -> None:
    """Let the marks of a flagged submission stand."""
    if not (own.result and own.result.flag and own.parts):
        raise EtudeError(f"`{own.student}` has no flagged file with marks to accept. {own.doubt}")
    group.gradebook.decide(
        own.student, WHOLE_FILE, own.result.flag.answer, Decision(comment=comment)
    )


def choose_version(group: Class, own: Standing, version: int, comment: str) -> None:
    if f"#{version}" not in group.hands:
        raise EtudeError(f"`{group.name}` has no version {version}.")
    group.gradebook.rule([Ruling("version", version, own.student, comment=comment)])


def award(group: Class, own: Standing, variable: str, points: float, comment: str) -> None:
    part = part_of(own, variable, points)
    decision = Decision(credit=points / round(part.max_points, 6), comment=comment)
    group.gradebook.decide(own.student, variable, part.answer, decision)


def reread(group: Class, own: Standing, variable: str, meant: str, comment: str) -> None:
    """Mark a part, and those that follow it, as if the student had typed `meant`."""
    result, part = part_of(own, variable), posed_parts(group, own)[variable]
    if isinstance(part, Function | Manual | PytestCase):
        raise EtudeError(f"`{variable}` is not a typed answer. Give it --points.")
    try:
        part.read(meant, part.form)
    except Unreadable as cause:
        raise EtudeError(f"{meant!r} cannot be read either. {cause}") from cause
    group.gradebook.decide(
        own.student, variable, result.answer, Decision(meant=meant, comment=comment)
    )


def posed_parts(group: Class, own: Standing) -> dict[str, Part]:
    """Return the parts that the attempt which counts was marked against, by variable."""
    scripts = group.stored_scripts([own.attempt] if own.attempt else []).values()
    papers = filter(None, map(group.paper, scripts))
    return {
        posed.variant.variable(name): part for each in papers for posed, name, part in each.parts()
    }


def part_of(own: Standing, variable: str, points: float = 0) -> PartResult:
    """Return a student's part, if it can be given these points."""
    parts = {part.variable: part for part in own.parts}
    if not parts:
        raise EtudeError(f"`{own.student}` has no marked submission. Override the total instead.")
    if variable not in parts:
        raise EtudeError(f"`{own.student}` has no part `{variable}`. {suggestion(variable, parts)}")
    if not 0 <= points <= round(parts[variable].max_points, 6):
        raise EtudeError(f"`{variable}` is worth from 0 to {parts[variable].max_points:g} points.")
    return parts[variable]
