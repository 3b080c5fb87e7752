"""The words beside a student's marks, which stay readable whatever becomes of a template."""

import logging
from collections.abc import Callable
from functools import lru_cache

from etude.assignment.bank import ProblemBank
from etude.errors import EtudeError
from etude.problem import Variant
from etude.render.texts import Texts, without_images


class FeedbackTexts:
    """As `Texts`, but what cannot be rendered is left out, and its cause logged."""

    def __init__(self, bank: ProblemBank, variant: Variant) -> None:
        self._texts = lru_cache(maxsize=1)(lambda: Texts(bank, variant))

    @property
    def statement(self) -> str:
        return self._render(lambda texts: texts.statement)

    def prompt(self, name: str) -> str:
        return self._render(lambda texts: texts.prompt(name))

    def solution(self, name: str) -> str:
        return self._render(lambda texts: texts.solution(name))

    def mistake(self, name: str, mistake: str) -> str:
        return self._render(lambda texts: texts.mistake(name, mistake))

    def with_images(self, markdown: str) -> str:
        return self._render(lambda texts: texts.with_images(markdown)) or without_images(markdown)

    def _render(self, render: Callable[[Texts], str]) -> str:
        try:
            return render(self._texts())
        except EtudeError as error:
            _warn_once(str(error))
            return ""


@lru_cache(maxsize=32)
def texts_of(bank: ProblemBank, variant: Variant) -> FeedbackTexts:
    """Return the same texts for as long as a variant is in use, so that each is rendered once."""
    return FeedbackTexts(bank, variant)


@lru_cache(maxsize=256)
def _warn_once(cause: str) -> None:
    logging.getLogger(__name__).warning("Some words are left out of the feedback. %s", cause)
