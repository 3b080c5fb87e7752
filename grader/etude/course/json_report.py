"""A grading run as JSON."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from etude.course.class_state import ClassState
from etude.course.decisions import variants_of
from etude.course.feedback_files import feedback_texts
from etude.gradebook.table import GradeTable
from etude.grading.results import PartResult, Result
from etude.render.feedback_texts import staff_explanation
from etude.workers.tasks import FeedbackByStudent


def as_json(
    state: ClassState,
    table: GradeTable,
    texts: FeedbackByStudent,
    unmatched: Iterable[str],
    changes: list[dict[str, Any]],
) -> dict[str, Any]:
    """`texts` is the feedback that the run has rendered. That of other students is rendered now."""
    others = [own.student for own in table.scores if own.parts and own.student not in texts]
    texts = feedback_texts(state, others) | texts
    students = [
        {
            "id": own.student,
            "status": own.status,
            "points": own.points,
            "flag": own.doubt or None,
            "days_late": own.days_late,
            "notes": own.notes,
            "parts": [_part(part, texts.get(own.student, {})) for part in own.parts],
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


def _part(part: PartResult, texts: Mapping[str, str]) -> dict[str, Any]:
    return {
        "problem": part.problem,
        "name": part.name,
        "variable": part.variable,
        "points": part.points,
        "max_points": round(part.max_points, 6),
        "verdict": part.mark.verdict,
        "feedback": texts.get(part.variable, ""),
        "mistake": part.mark.mistake,
        "slip": part.mark.slip,
    }


def changes(
    state: ClassState, table: GradeTable, changed: Iterable[tuple[Result, Result]]
) -> Iterator[dict[str, Any]]:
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
                    variants = (
                        variants_of(state, table.of(new.student)) if part.mark.mistake else []
                    )
                    why += staff_explanation(state.course.bank, variants, part)
                change = {"before": was.points, "after": part.points, "why": why.strip()}
                yield {"id": new.student, "variable": part.variable, **change}
