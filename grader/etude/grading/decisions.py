"""A person's decision on what etude could not decide."""

from etude.course.results import PartResult, Result
from etude.errors import EtudeError, suggestion
from etude.formula import Unreadable
from etude.grading.classes import Class
from etude.grading.grader import WHOLE_FILE
from etude.problem import Decision, Function, Manual
from etude.problem.parts import PytestCase


def accept_file(group: Class, student: str, comment: str) -> None:
    """Let the marks of a flagged submission stand."""
    result = _result(group, student)
    if not result.flag:
        raise EtudeError(f"The submission of `{student}` is not flagged. Name the part to decide.")
    group.gradebook.decide(student, WHOLE_FILE, result.flag.answer, Decision(comment=comment))


def award(group: Class, student: str, variable: str, points: float, comment: str) -> None:
    part = _part(group, student, variable)
    if not 0 <= points <= round(part.max_points, 6):
        raise EtudeError(f"`{variable}` is worth from 0 to {part.max_points:g} points.")
    decision = Decision(credit=points / round(part.max_points, 6), comment=comment)
    group.gradebook.decide(student, variable, part.answer, decision)


def reread(group: Class, student: str, variable: str, meant: str, comment: str) -> None:
    """Mark a part, and those that follow it, as if the student had typed `meant`."""
    result = _part(group, student, variable)
    paper = group.setting.paper(group.students[student], group.hands[student])
    part = next(
        part for posed, name, part in paper.parts() if posed.variant.variable(name) == variable
    )
    if isinstance(part, Function | Manual | PytestCase):
        raise EtudeError(f"`{variable}` is not a typed answer. Give it --points.")
    try:
        part.read(meant, part.form)
    except Unreadable as cause:
        raise EtudeError(f"{meant!r} cannot be read either. {cause}") from cause
    group.gradebook.decide(student, variable, result.answer, Decision(meant=meant, comment=comment))


def _result(group: Class, student: str) -> Result:
    if result := group.gradebook.results().get(student):
        return result
    raise EtudeError(f"`{student}` has no graded submission. Run `etude grade` on it first.")


def _part(group: Class, student: str, variable: str) -> PartResult:
    parts = {part.variable: part for part in _result(group, student).parts}
    if variable not in parts:
        raise EtudeError(f"`{student}` has no part `{variable}`. {suggestion(variable, parts)}")
    return parts[variable]
