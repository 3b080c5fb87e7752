"""The author's words beside a student's marks. A broken template never hides a mark."""

import logging
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Literal

from etude.assignment.bank import ProblemBank
from etude.errors import EtudeError
from etude.grading.results import PartResult
from etude.problem import Variant
from etude.render.markup import html
from etude.render.texts import Texts, without_images

# "text" is Markdown, and the others are HTML. Drawing is slow, and a file is made for every
# student, so it has figures only in its worked solutions.
FeedbackMedium = Literal["text", "file", "web"]
_texts_of = lru_cache(maxsize=32)(Texts)  # so that each block is rendered once


def feedback_text(
    bank: ProblemBank,
    variant: Variant | None,
    medium: FeedbackMedium,
    markdown_of: Callable[[Texts], str],
    is_solution: bool = False,
) -> str:
    """Return one of a variant's texts. What cannot be rendered is left out, and logged."""

    def rendered(text_of: Callable[[Texts], str]) -> str:
        try:
            return text_of(_texts_of(bank, variant)) if variant else ""
        except (EtudeError, ValueError) as error:  # the latter is LaTeX that cannot be typeset
            _warn_once(str(error))
            return ""

    markdown = rendered(markdown_of)
    if not markdown or medium == "text":
        return without_images(markdown)
    if medium == "web" or is_solution:
        markdown = rendered(lambda texts: texts.with_images(markdown)) or markdown
    return rendered(lambda _: html(without_images(markdown)))


def mistake_text(
    bank: ProblemBank, variant: Variant | None, result: PartResult, medium: FeedbackMedium = "text"
) -> str:
    """Return the author's words on the named mistake that was made, if any was."""
    if not (mistake := result.mark.mistake):
        return ""
    return feedback_text(bank, variant, medium, lambda texts: texts.mistake(result.name, mistake))


def staff_explanation(bank: ProblemBank, variants: Iterable[Variant], result: PartResult) -> str:
    """Return all that staff may read of a mark."""
    return explanation_after(mistake_text(bank, variant_of(variants, result), result), result)


def explanation_after(mistake: str, result: PartResult) -> str:
    """As `staff_explanation`, given the `mistake_text`. An override may have replaced that mark."""
    return f"{mistake if result.mark.mistake else ''} {result.explanation}".strip()


def variant_of(variants: Iterable[Variant], result: PartResult) -> Variant | None:
    """Find the variant that asks this part. After a redraw, there may be none."""
    found = (each for each in variants if each.problem.id == result.problem)
    return next((each for each in found if result.name in each.parts), None)


@lru_cache(maxsize=256)
def _warn_once(cause: str) -> None:
    logging.getLogger(__name__).warning("Some words are left out of the feedback. %s", cause)
