"""What a page may show of a mark."""

import re
from dataclasses import dataclass

from msgspec import structs

from etude.practice.records import Field, Response
from etude.problem import Mark
from etude.problem.marks import FailedCase
from etude.submissions.parsed import YOUR_CODE


@dataclass(frozen=True)
class Feedback:
    verdict: str  # a mark's, or "follows" for sound work on an earlier wrong answer
    lesson: str = ""
    message: str = ""
    failed_case: FailedCase | None = None


def feedback(field: Field, response: Response) -> Feedback | None:
    """A mark's detail may hold the key, so it waits for the solution unless it is known not to."""
    mark = response.mark
    if mark is None:
        return None
    told = as_feedback(mark, whole=field.explains or bool(response.solution))
    verdict = "follows" if mark.slip == "follow-through" and mark.credit else mark.verdict
    return Feedback(verdict, response.lesson, told.message, told.failed_case)


def as_feedback(mark: Mark, whole: bool = False) -> Feedback:
    # The detail of an undecided mark is a note for staff.
    message = mark.detail if whole and mark.detail and mark.credit is not None else mark.hint
    message = without_echo(message)
    if mark.verdict == "review":
        message = re.sub(r"[^.]*\b[Aa] person\b[^.]*\.?", "", message).strip()
    failed_case = mark.failed_cases[0] if mark.failed_cases else None
    if failed_case:
        failed_case = structs.replace(failed_case, traceback=_without_cells(failed_case.traceback))
    return Feedback(mark.verdict, "", _without_cells(message), failed_case)


def without_echo(message: str) -> str:
    """The page already shows the verdict, and how the answer was read."""
    return re.sub(r"^Incorrect\.\s*|\s*Read as .*", "", message, flags=re.DOTALL)


def _without_cells(text: str) -> str:
    return re.sub(r"\bcell \d+", YOUR_CODE, text)
