"""A grading run as JSON."""

from collections.abc import Iterable, Iterator
from typing import Any

from etude.gradebook.table import GradeTable
from etude.grading.results import PartResult, Result


def as_json(
    table: GradeTable, unmatched: Iterable[str], changes: list[dict[str, Any]]
) -> dict[str, Any]:
    students = [
        {
            "id": own.student,
            "status": own.status,
            "points": own.points,
            "flag": own.doubt or None,
            "days_late": own.days_late,
            "notes": own.notes,
            "parts": list(map(_part, own.parts)),
        }
        for own in table.scores
    ]
    return {
        "assignment": table.assignment,
        "max_points": table.max_points,
        "unmatched": list(unmatched),
        "students": students,
        "changes": changes,
    }


def _part(part: PartResult) -> dict[str, Any]:
    return {
        "problem": part.problem,
        "name": part.name,
        "variable": part.variable,
        "points": part.points,
        "max_points": round(part.max_points, 6),
        "verdict": part.mark.verdict,
        "feedback": part.feedback,
        "mistake": part.mark.mistake,
        "slip": part.mark.slip,
    }


def changes(changed: Iterable[tuple[Result, Result]]) -> Iterator[dict[str, Any]]:
    """Yield each part whose points differ, though the work is the same, with the reason."""
    for old, new in changed:
        before = {part.variable: part for part in old.parts}
        for part in new.parts:
            was = before.get(part.variable)
            if was and was.points != part.points:
                if was.mark.verdict == part.mark.verdict and was.max_points != part.max_points:
                    why = f"It is now worth {part.max_points:g}, not {was.max_points:g}."
                else:
                    why = f"It was {was.mark.verdict}, and is now {part.mark.verdict}. "
                    why += part.explanation
                change = {"before": was.points, "after": part.points, "why": why.strip()}
                yield {"id": new.student, "variable": part.variable, **change}
