"""A posed problem in the words of a page. They are stored, so pages never wait for the engine."""

import re

from etude.assignment.bank import ProblemBank
from etude.errors import EtudeError
from etude.practice.catalogue import skills_of, topic_of
from etude.practice.copies import PracticeProblem
from etude.practice.records import Field, Question
from etude.problem import (
    Choice,
    Choices,
    Derivation,
    Formula,
    Function,
    Manual,
    Matching,
    Number,
    Part,
    Predictions,
    Proof,
    Variant,
    Witness,
    code_text,
)
from etude.problem.parts import Lettered
from etude.render.handout import legend
from etude.render.manifest import public_examples
from etude.render.markup import html
from etude.render.texts import Texts

# Where a handout's instruction is about Python, and a page has controls instead.
_INSTRUCTIONS: dict[type[Part], str] = {
    Choice: "Choose one.",
    Choices: "Tick every one that applies. Wrong ticks cost marks.",
    Matching: "Choose a letter for each item. A letter may be used more than once.",
    Proof: "Put the steps in a valid order. Leave out those that are false or do not belong.",
    Manual: "Write your answer. You will mark it yourself, beside a model answer.",
    Witness: "Write it in the form that the question gives. Formulas need no quotes here.",
}


def question_of(bank: ProblemBank, problem_copy: PracticeProblem) -> Question:
    variant = problem_copy.variant
    problem, texts = variant.problem, Texts(bank, variant)
    if problem.code:
        raise EtudeError(f"`{problem.id}` is a pytest file, which only a handout can pose.")
    with bank.author_errors(problem.id):
        return Question(
            problem.id,
            problem.title,
            topic_of(problem),
            skills_of(problem),
            _block(texts, texts.statement),
            tuple(map(_inline, legend(variant))),
            "\n".join(f"{k} = {code_text.literal(value)}" for k, value in variant.given.items()),
            problem.public,
            tuple(_field(texts, problem_copy, name) for name in variant.parts),
        )


def field_id(variant: Variant, name: str) -> str:
    return f"{variant.problem.id}--{name}"


def hint_of(bank: ProblemBank, variant: Variant, name: str, place: int) -> str:
    texts = Texts(bank, variant)
    with bank.author_errors(variant.problem.id):
        return _block(texts, texts.hints(name)[place])


def solution_of(bank: ProblemBank, variant: Variant, name: str) -> str:
    """Return the worked solution, which ends with the answer as it would be given on the page."""
    texts, part = Texts(bank, variant), variant.parts[name]
    with bank.author_errors(variant.problem.id):
        markdown = texts.solution(name)
        if not isinstance(part, Function | Manual | Predictions):
            worked = markdown.rpartition("```python")[0]
            markdown = f"{worked}\n\n{_answer(part)}"
        return _block(texts, markdown)


def rubric_of(part: Part) -> tuple[tuple[str, float], ...]:
    """Return what a student ticks to mark an answer that the engine leaves to a person."""
    if isinstance(part, Manual):
        return tuple((_inline(text), worth / part.points) for text, worth in part.rubric.items())
    return (("My answer says the same as the solution.", 1.0),)


def _answer(part: Part) -> str:
    written = part.written(part.key)
    if isinstance(part, Lettered):
        bullet = "1." if isinstance(part, Matching | Proof) else "-"
        lines = (f"{bullet} **({letter})** {part.lettered[letter]}" for letter in written)
        return "\n".join(["**Answer**", "", *lines])
    if isinstance(part, Derivation):
        written = "\n".join(written)
    typed = written if isinstance(written, str) else code_text.literal(written, digits=12)
    return f"**Answer**\n\n```\n{typed}\n```"


def _field(texts: Texts, problem_copy: PracticeProblem, name: str) -> Field:
    variant = problem_copy.variant
    part = variant.parts[name]
    return Field(
        field_id(variant, name),
        name,
        part.kind,
        variant.points(name),
        _block(texts, texts.block(name)),
        _inline(_instruction(part, problem_copy)),
        len(texts.hints(name)),
        part.guessable,
        _explains(part),
        {letter: _inline(text) for letter, text in part.form.get("options", {}).items()},
        tuple(map(_inline, part.form.get("rows", ()))),
        _starter(part, variant.variable(name)),
        _examples(variant, name, part) if isinstance(part, Function) else "",
    )


def _instruction(part: Part, problem_copy: PracticeProblem) -> str:
    if isinstance(part, Function | Predictions):
        packages = ", ".join(problem_copy.assigned.assignment.limits.packages)
        return f"{part.instruction} You may import {packages}; `np` is ready.".strip()
    if isinstance(part, Number) and part.key.ndim:
        example = "[1, 2/3]" if part.key.ndim == 1 else "[[1, 2], [3, 4]]"
        return f"{part.instruction} Write it as in `{example}`."
    text = _INSTRUCTIONS.get(type(part), part.instruction)
    return re.sub(r' in quotes|"', "", text.replace(" in a list, each in quotes and", ","))


def _explains(part: Part) -> bool:
    # A formula's counterexample is its value at one point, which is all of a constant key.
    if isinstance(part, Formula):
        return bool(part.key.free_symbols)
    return isinstance(part, Derivation | Function | Predictions | Proof)


def _starter(part: Part, variable: str) -> str:
    if isinstance(part, Predictions):
        return f"# Replace None: compute them here, or paste a list.\n{variable} = None\n"
    return f"{code_text.stub(part.key)}\n" if isinstance(part, Function) else ""


def _examples(variant: Variant, name: str, part: Function) -> str:
    shown = [f">>> {call}\n{result}" for call, result in public_examples(variant, name, part)]
    return "\n\n".join(filter(None, [part.harness, *shown])) if shown else ""


def _block(texts: Texts, markdown: str) -> str:
    return _typeset(texts.with_images(markdown))


def _inline(markdown: str) -> str:
    text = _typeset(markdown).strip()
    return text[3:-4] if text.startswith("<p>") and text.count("<p>") == 1 else text


def _typeset(markdown: str) -> str:
    """Keep a formula with the punctuation after it, which browsers would put on a line alone."""
    formula_and_stop = r'<span class="math inline">(?:(?!</span>).)*</span>[.,;:?)]+'
    return re.sub(formula_and_stop, r'<span class="unbroken">\g<0></span>', str(html(markdown)))
