"""A question view as HTML. It is stored, so that pages never wait for the engine."""

import re

from etude.assignment.bank import ProblemBank
from etude.errors import EtudeError
from etude.practice.catalogue import skills_of, topic_of
from etude.practice.records import Field, Question
from etude.problem import Part, Variant, code_text
from etude.render.markup import html
from etude.render.question import PartView, question_view
from etude.render.texts import Texts
from etude.sandbox import Limits

SELF_MARKED = "You will mark it yourself, beside a model answer."


def question_of(
    bank: ProblemBank, variant: Variant, limits: Limits, marker: str = SELF_MARKED
) -> Question:
    """`marker` tells the student who marks their prose."""
    packages = ", ".join(limits.packages)
    advice = {"code": f"You may import {packages}; `np` is ready.", "prose": marker}
    problem, view = variant.problem, question_view(bank, variant, "page")
    if any(part.widget == "none" for part in view.parts):
        raise EtudeError(f"`{problem.id}` has a part that can be answered only in a handout.")
    with bank.author_errors(problem.id):
        return Question(
            problem.id,
            problem.title,
            topic_of(problem),
            skills_of(problem),
            _block(view.texts, view.statement),
            tuple(map(_inline, view.legend)),
            "\n".join(f"{k} = {code_text.literal(value)}" for k, value in variant.given.items()),
            problem.public,
            tuple(_field(view.texts, variant, p, advice.get(p.widget, "")) for p in view.parts),
        )


def field_id(variant: Variant, name: str) -> str:
    return f"{variant.problem.id}--{name}"


def hint_of(bank: ProblemBank, variant: Variant, name: str, place: int) -> str:
    texts = Texts(bank, variant)
    return _block(texts, texts.hints(name)[place])


def solution_of(bank: ProblemBank, variant: Variant, name: str) -> str:
    """Return the worked solution, which ends with the answer as it would be given on the page."""
    texts, part = Texts(bank, variant), variant.parts[name]
    with bank.author_errors(variant.problem.id):
        answer = part.key_on_page(variant.variable(name))
        return _block(texts, f"{texts.working(name)}\n\n{answer}")


def rubric_of(part: Part) -> tuple[tuple[str, float], ...]:
    """Return what a student ticks to mark an answer that the engine leaves to a person."""
    if part.rubric:
        return tuple((_inline(text), worth / part.points) for text, worth in part.rubric.items())
    return (("My answer says the same as the solution.", 1.0),)


def _field(texts: Texts, variant: Variant, view: PartView, advice: str) -> Field:
    part = variant.parts[view.name]
    return Field(
        field_id(variant, view.name),
        view.name,
        part.kind,
        view.points,
        _block(texts, view.prompt),
        _inline(f"{view.instruction} {advice}".strip()),
        len(texts.hints(view.name)),
        part.guessable,
        part.explains,
        {letter: _inline(text) for letter, text in view.options.items()},
        tuple(map(_inline, view.rows)),
        part.starter(view.variable),
        view.examples_text(),
        view.widget,
        view.collected,
    )


def _block(texts: Texts, markdown: str) -> str:
    return _typeset(texts.with_images(markdown))


def _inline(markdown: str) -> str:
    text = _typeset(markdown).strip()
    return text[3:-4] if text.startswith("<p>") and text.count("<p>") == 1 else text


def _typeset(markdown: str) -> str:
    """Keep a formula with the punctuation after it, which browsers would put on a line alone."""
    formula_and_stop = r'<span class="math inline">(?:(?!</span>).)*</span>[.,;:?)]+'
    return re.sub(formula_and_stop, r'<span class="unbroken">\g<0></span>', str(html(markdown)))
