"""What a practice page shows of a mark."""

from dataclasses import replace

from etude.practice.records import Response
from etude.problem import Mark
from etude.render.feedback import PartFeedback, mark_feedback
from etude.render.question_html import Field


def feedback(field: Field, response: Response) -> PartFeedback | None:
    """A mark's detail may hold the key, so it waits for the solution unless it is known not to."""
    if (mark := response.mark) is None:
        return None
    shown = practice_feedback(mark, with_detail=field.explains or bool(response.solution))
    verdict = "follows" if mark.slip == "follow-through" and mark.credit else mark.verdict
    return replace(shown, verdict=verdict, mistake_text=response.mistake_feedback)


def practice_feedback(mark: Mark, with_detail: bool = False) -> PartFeedback:
    """Practice counts for no grade, so nothing is withheld, and a scored input may be shown."""
    shown = mark_feedback(mark, "full" if with_detail else "hints")
    return replace(shown, failed_cases=mark.failed_cases[:1])
