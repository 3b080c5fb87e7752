"""A person's decision on what etude could not decide. It holds for as long as the answer does."""

import ast
import json
from collections.abc import Sequence
from dataclasses import dataclass

from etude.course.class_state import ClassState
from etude.course.review import Case
from etude.errors import EtudeError, suggestion
from etude.formula import Unreadable
from etude.grading.grader import WHOLE_FILE
from etude.grading.results import Flag, PartResult
from etude.problem import ManualGrade, Part, Variant
from etude.scoring.policy import GradebookEvent
from etude.scoring.scores import Attempt, StudentScore
from etude.submissions.intake import Submission

CORRECTED = "Staff corrected your code before it was marked."


@dataclass(frozen=True)
class Remedy:
    """What staff decide on a part: one of these three. With none, a file is accepted."""

    points: float | None = None
    percent: float | None = None
    meant: str | None = None


def _flag(own: StudentScore) -> Flag:
    if not (own.result and own.result.flag and own.parts):
        raise EtudeError(f"`{own.student}` has no flagged file with marks to accept. {own.doubt}")
    return own.result.flag


def accept_file(group: ClassState, own: StudentScore, comment: str) -> None:
    """Let the marks of a flagged submission stand."""
    flag = _flag(own)
    # A correction is stored under the same key, and stays.
    decision = _on_file(group, own) or ManualGrade(comment=comment)
    group.gradebook.decide(own.student, WHOLE_FILE, flag.answer, decision)


def correct_file(group: ClassState, own: StudentScore, cells: Sequence[str], comment: str) -> None:
    """Mark these code cells in place of the student's own, which stay stored."""
    if not any(cell.strip() for cell in cells):
        raise EtudeError("The corrected copy holds no code. Give the whole notebook or script.")
    decision = ManualGrade(meant=json.dumps(list(cells)), comment=f"{CORRECTED} {comment}".strip())
    group.gradebook.decide(own.student, WHOLE_FILE, _attempt(own).digest, decision)


def corrected_cells(group: ClassState, own: StudentScore) -> list[str] | None:
    decision = _on_file(group, own)
    return json.loads(decision.meant) if decision and decision.meant else None


def _on_file(group: ClassState, own: StudentScore) -> ManualGrade | None:
    decided, key = group.gradebook.decisions(), (WHOLE_FILE, _attempt(own).digest)
    found = (decided.get(id, {}).get(key) for id in reversed(group.policy.team(own.student)))
    return next(filter(None, found), None)


def _attempt(own: StudentScore) -> Attempt:
    if not own.attempt:
        raise EtudeError(f"`{own.student}` has handed nothing in.")
    return own.attempt


def submission_of(group: ClassState, own: StudentScore) -> Submission:
    attempt = _attempt(own)
    return group.stored_attempts([attempt])[attempt.id].submission


def choose_version(group: ClassState, own: StudentScore, version: int, comment: str) -> None:
    if f"#{version}" not in group.variants_by_owner:
        raise EtudeError(f"`{group.name}` has no version {version}.")
    group.gradebook.rule([GradebookEvent("version", version, own.student, comment=comment)])


def award(group: ClassState, own: StudentScore, variable: str, points: float, comment: str) -> None:
    part = part_of(own, variable, points)
    decision = ManualGrade(credit=points / round(part.max_points, 6), comment=comment)
    group.gradebook.decide(own.student, variable, part.answer, decision)


def award_percent(
    group: ClassState, own: StudentScore, variable: str, percent: float, comment: str
) -> None:
    if not 0 <= percent <= 100:
        raise EtudeError("A percentage is from 0 to 100.")
    decision = ManualGrade(credit=percent / 100, comment=comment)
    group.gradebook.decide(own.student, variable, part_of(own, variable).answer, decision)


def reread(group: ClassState, own: StudentScore, variable: str, meant: str, comment: str) -> None:
    """Mark a part, and those that follow it, as if the student had typed `meant`."""
    result, part = part_of(own, variable), parts_of(group, own).get(variable)
    if part is None or part.collected == "prose" or part.why_missing is not None:
        raise EtudeError(f"etude cannot mark `{variable}` by itself. Give it --points.")
    if part.code:
        _require_code(meant)
        comment = f"{CORRECTED} {comment}".strip()
    else:
        try:
            part.read(meant, part.form)
        except Unreadable as cause:
            raise EtudeError(f"{meant!r} cannot be read either. {cause}") from cause
    group.gradebook.decide(
        own.student, variable, result.answer, ManualGrade(meant=meant, comment=comment)
    )


def _require_code(source: str) -> None:
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError) as error:
        raise EtudeError(f"The corrected code is not Python: {error}.") from error
    if all(isinstance(each, ast.Expr) for each in statements):
        raise EtudeError("The corrected code defines nothing. Give the whole function or class.")


def variants_of(group: ClassState, own: StudentScore) -> list[Variant]:
    """Return the variants that the attempt which counts was marked against."""
    scripts = group.stored_attempts([own.attempt] if own.attempt else []).values()
    all_assigned = filter(None, map(group.for_student, scripts))
    return [variant for assigned in all_assigned for variant in assigned.variants]


def parts_of(group: ClassState, own: StudentScore) -> dict[str, Part]:
    variants = variants_of(group, own)
    return {each.variable(name): part for each in variants for name, part in each.parts.items()}


def settle(
    group: ClassState, own: StudentScore, variable: str, remedy: Remedy, comment: str
) -> None:
    """Store one decision on a part or, without a variable, accept the file."""
    if bool(variable) == (remedy == Remedy()):
        cure = "points, or how the answer should be read" if variable else "a part for that"
        raise EtudeError(f"Give {cure}.")
    if remedy.points is not None:
        award(group, own, variable, remedy.points, comment)
    elif remedy.percent is not None:
        award_percent(group, own, variable, remedy.percent, comment)
    elif remedy.meant is not None:
        reread(group, own, variable, remedy.meant, comment)
    else:
        accept_file(group, own, comment)


def settle_case(group: ClassState, case: Case, remedy: Remedy, comment: str) -> None:
    """Make one decision for every item of a case, or else for none."""
    if (case.kind == "file") != (remedy == Remedy()):
        takes = "--accept" if case.kind == "file" else "--points, --percent or --read-as"
        raise EtudeError(f"Case {case.id} takes {takes}.")
    if remedy.meant is not None and len({item.variable for item in case.items}) > 1:
        raise EtudeError(f"Case {case.id} has several parts. Correct each student's code instead.")
    for item in case.items:
        if item.result:
            part_of(item.own, item.variable, remedy.points or 0)
        else:
            _flag(item.own)
    for item in case.items:
        settle(group, item.own, item.variable, remedy, comment)


def part_of(own: StudentScore, variable: str, points: float = 0) -> PartResult:
    """Return a student's part, if it can be given these points."""
    parts = {part.variable: part for part in own.parts}
    if not parts:
        raise EtudeError(f"`{own.student}` has no marked submission. Override the total instead.")
    if variable not in parts:
        raise EtudeError(f"`{own.student}` has no part `{variable}`. {suggestion(variable, parts)}")
    if not 0 <= points <= round(parts[variable].max_points, 6):
        raise EtudeError(f"`{variable}` is worth from 0 to {parts[variable].max_points:g} points.")
    return parts[variable]
