"""What grading, and a change in the gradebook, return to their callers."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from msgspec import to_builtins

from etude.assignment.definition import Level
from etude.course.class_state import ClassState
from etude.gradebook.table import GradeTable
from etude.grading.results import WHOLE_FILE, Result
from etude.render.feedback_texts import staff_explanation
from etude.scoring.scores import StudentScore


@dataclass(frozen=True)
class PartReport:
    problem: str
    name: str
    variable: str
    points: float | None  # None while it awaits a person
    max_points: float
    verdict: str
    feedback: str
    mistake: str | None
    slip: str | None


@dataclass(frozen=True)
class StudentReport:
    id: str
    status: str
    points: float | None
    flag: str | None  # why a person must look at the submission as a whole
    days_late: int
    notes: list[str]
    parts: list[PartReport] = field(repr=False)  # too long to show for a whole class


@dataclass(frozen=True)
class MarkChange:
    """A part whose points changed when the same work was graded again."""

    id: str
    variable: str
    before: float | None
    after: float | None
    why: str


@dataclass(frozen=True)
class GradeReport:
    """The class after a run of grading. The first five fields are those of `etude grade --json`."""

    assignment: str
    max_points: float
    unmatched: list[str]
    students: list[StudentReport]
    changes: list[MarkChange]
    warnings: list[str]
    folder: Path  # holds grades.csv and feedback/
    feedback_level: Level
    table: GradeTable = field(repr=False, compare=False)

    def as_json(self) -> dict[str, Any]:
        return {each.name: to_builtins(getattr(self, each.name)) for each in fields(self)[:5]}


@dataclass(frozen=True)
class Update:
    """What came of a change in the gradebook."""

    max_points: float = 0
    scores: list[StudentScore] = field(default_factory=list)  # of the students that it named
    changes: list[MarkChange] = field(default_factory=list)
    # Where partners have changed, each student's score until then.
    before: dict[str, StudentScore] = field(default_factory=dict)


def student_report(score: StudentScore, feedback: Mapping[str, str]) -> StudentReport:
    """`feedback` has the text for each part, by its variable."""
    parts = [
        PartReport(
            part.problem,
            part.name,
            part.variable,
            part.points,
            round(part.max_points, 6),
            part.mark.verdict,
            feedback.get(part.variable, ""),
            part.mark.mistake,
            part.mark.slip,
        )
        for part in score.parts
    ]
    flag, notes = score.doubt or None, list(score.notes)
    return StudentReport(
        score.student, score.status, score.points, flag, score.days_late, notes, parts
    )


def mark_changes(
    state: ClassState, table: GradeTable, changed: Iterable[tuple[Result, Result]]
) -> Iterator[MarkChange]:
    """Compare each earlier result with the new one, part by part."""
    for old, new in changed:
        if old.parts and not new.parts and new.flag:
            yield MarkChange(new.student, WHOLE_FILE, old.points, None, new.flag.cause)
        before = {part.variable: part for part in old.parts}
        for part in new.parts:
            was = before.get(part.variable)
            if was and was.points != part.points:
                if was.mark.verdict == part.mark.verdict and was.max_points != part.max_points:
                    why = f"It is now worth {part.max_points:g}, not {was.max_points:g}."
                else:
                    why = f"It was {was.mark.verdict}, and is now {part.mark.verdict}. "
                    score = table.of(new.student)
                    variants = state.variants_of(score, [part]) if part.mark.mistake else []
                    why += staff_explanation(state.course.bank, variants, part)
                if part.variable in table.policy.part_overrides(""):
                    why = "The part is void, so everyone still gets its points."
                yield MarkChange(new.student, part.variable, was.points, part.points, why.strip())
