"""The author's words beside a student's marks. A broken template never hides a mark."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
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


@dataclass(frozen=True)
class FeedbackTexts:
    """A variant's texts for one medium. What cannot be rendered is left out, and logged."""

    bank: ProblemBank
    variant: Variant | None
    medium: FeedbackMedium

    @property
    def statement(self) -> str:
        return self.converted(self.render(lambda texts: texts.statement))

    def prompt(self, name: str) -> str:
        return self.converted(self.render(lambda texts: texts.prompt(name)))

    def solution(self, name: str) -> str:
        return self.converted(self.render(lambda texts: texts.solution(name)), is_solution=True)

    def converted(self, markdown: str, is_solution: bool = False) -> str:
        if not markdown or self.medium == "text":
            return without_images(markdown)
        if self.medium == "web" or is_solution:
            markdown = self.render(lambda texts: texts.with_images(markdown)) or markdown
        return self.render(lambda _: html(without_images(markdown)))

    def render(self, text_of: Callable[[Texts], str]) -> str:
        try:
            return text_of(_texts_of(self.bank, self.variant)) if self.variant else ""
        except (EtudeError, ValueError) as error:  # the latter is LaTeX that cannot be typeset
            _warn_once(str(error))
            return ""


def mistake_text(bank: ProblemBank, variant: Variant | None, result: PartResult) -> str:
    """Return the author's Markdown on the named mistake that was made, if any was."""
    if not (mistake := result.mark.mistake):
        return ""
    texts = FeedbackTexts(bank, variant, "text")
    return texts.render(lambda each: each.mistake(result.name, mistake))


def staff_explanation(bank: ProblemBank, variants: Iterable[Variant], result: PartResult) -> str:
    """Return all that staff may read of a mark."""
    return (
        f"{mistake_text(bank, variant_of(variants, result), result)} {result.explanation}".strip()
    )


def variant_of(variants: Iterable[Variant], result: PartResult) -> Variant | None:
    """Find the variant that asks this part. After a redraw, there may be none."""
    found = (each for each in variants if each.problem.id == result.problem)
    return next((each for each in found if result.name in each.parts), None)


@lru_cache(maxsize=256)
def _warn_once(cause: str) -> None:
    logging.getLogger(__name__).warning("Some words are left out of the feedback. %s", cause)
