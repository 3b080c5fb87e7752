"""A person's decisions on what awaits review. Each holds for as long as the answer is the same."""

import ast
import json
from collections.abc import Sequence
from dataclasses import dataclass

from etude.course.class_state import ClassState
from etude.course.review import Case
from etude.errors import EtudeError, suggestion
from etude.formula import Unreadable
from etude.grading.results import WHOLE_FILE, PartResult
from etude.problem import Part
from etude.scoring import events as ev
from etude.scoring.scores import StudentScore

CORRECTED = "Staff corrected your code before it was marked."


@dataclass(frozen=True)
class Remedy:
    """What staff decide on a part: one of these three. With none, a file is accepted."""

    points: float | None = None
    percent: float | None = None
    meant: str | None = None


def settle(
    state: ClassState, score: StudentScore, variable: str, remedy: Remedy, comment: str
) -> None:
    """Log one decision on a part or, without a variable, accept the flagged file."""
    state.gradebook.append([_decision(state, score, variable, remedy, comment)])


def settle_case(state: ClassState, case: Case, remedy: Remedy, comment: str) -> None:
    """Make one decision for every item of a case, or else for none."""
    if (case.kind == "file") != (remedy == Remedy()):
        takes = "--accept" if case.kind == "file" else "--points, --percent or --read-as"
        raise EtudeError(f"Case {case.id} takes {takes}.")
    if remedy.meant is not None and len({item.variable for item in case.items}) > 1:
        raise EtudeError(f"Case {case.id} has several parts. Correct each student's code instead.")
    state.gradebook.append(
        _decision(state, item.score, item.variable, remedy, comment) for item in case.items
    )


def _decision(
    state: ClassState, score: StudentScore, variable: str, remedy: Remedy, comment: str
) -> ev.Decision:
    if bool(variable) == (remedy == Remedy()):
        lacking = "points, or how the answer should be read" if variable else "a part for that"
        raise EtudeError(f"Give {lacking}.")
    id = score.student
    if not variable:
        if not (score.result and score.result.flag and score.parts):
            raise EtudeError(f"`{id}` has no flagged file with marks to accept. {score.doubt}")
        return ev.FileAcceptance(id, score.result.flag.answer, comment=comment)
    result = part_of(score, variable, remedy.points or 0)
    if remedy.points is not None:
        credit = remedy.points / round(result.max_points, 6)
    elif remedy.percent is not None:
        if not 0 <= (credit := remedy.percent / 100) <= 1:
            raise EtudeError("A percentage is from 0 to 100.")
    else:
        text, part = remedy.meant or "", state.parts_of(score).get(variable)
        comment = f"{_check_correction(part, variable, text)} {comment}".strip()
        return ev.PartCorrection(id, variable, result.answer, text, comment=comment)
    return ev.PartCredit(id, variable, result.answer, float(credit), comment=comment)


def _check_correction(part: Part | None, variable: str, text: str) -> str:
    """Refuse a text that could not be marked either. Return what the student should be told."""
    if part is None or part.collected == "prose" or part.why_missing is not None:
        raise EtudeError(f"etude cannot mark `{variable}` by itself. Give it --points.")
    if not part.code:
        try:
            part.read(text, part.form)
        except Unreadable as cause:
            raise EtudeError(f"{text!r} cannot be read either. {cause}") from cause
        return ""
    try:
        statements = ast.parse(text).body
    except (SyntaxError, ValueError) as error:
        raise EtudeError(f"The corrected code is not Python: {error}.") from error
    if all(isinstance(each, ast.Expr) for each in statements):
        raise EtudeError("The corrected code defines nothing. Give the whole function or class.")
    return CORRECTED


def correct_file(
    state: ClassState, score: StudentScore, cells: Sequence[str], comment: str
) -> None:
    """Mark these code cells in place of the student's own, which stay stored."""
    if not any(cell.strip() for cell in cells):
        raise EtudeError("The corrected copy holds no code. Give the whole notebook or script.")
    about = score.student, state.work_of(score).attempt.digest, tuple(cells)
    state.gradebook.append([ev.FileCorrection(*about, comment=f"{CORRECTED} {comment}".strip())])


def choose_version(state: ClassState, score: StudentScore, version: int, comment: str) -> None:
    if f"#{version}" not in state.variants_by_owner:
        raise EtudeError(f"`{state.name}` has no version {version}.")
    state.gradebook.append([ev.VersionChoice(score.student, version, comment=comment)])


def corrected_cells(state: ClassState, score: StudentScore) -> list[str] | None:
    digest = state.work_of(score).attempt.digest
    grade = state.policy.manual_grades(score.student).get((WHOLE_FILE, digest))
    return json.loads(grade.meant) if grade and grade.meant else None


def part_of(score: StudentScore, variable: str, points: float = 0) -> PartResult:
    """Return a student's part, if it can be given these points."""
    id, parts = score.student, {part.variable: part for part in score.parts}
    if not parts:
        raise EtudeError(f"`{id}` has no marked submission. Override the total instead.")
    if variable not in parts:
        raise EtudeError(f"`{id}` has no part `{variable}`. {suggestion(variable, parts)}")
    if not 0 <= points <= round(parts[variable].max_points, 6):
        raise EtudeError(f"`{variable}` is worth from 0 to {parts[variable].max_points:g} points.")
    return parts[variable]
