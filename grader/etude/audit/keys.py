"""The key earns everything, no work earns nothing, and each named mistake is recognised."""

import inspect
import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from etude.audit.trial_student import TrialStudent
from etude.problem import Function, Manual, Variant, code_text
from etude.problem.constants import are_constant, filled
from etude.render.handout import handout_files, solved_answers

_NOTHING = object()


def key_faults(sitting: TrialStudent, seed: int) -> Iterator[str]:
    assigned = sitting.for_student(seed)
    # Both formats take turns, since either could spoil an answer in its own way.
    files = handout_files(
        sitting.bank,
        assigned,
        "py" if seed % 2 else "ipynb",
        solved_answers(assigned),
        figures=False,
    )
    parts = assigned.variants[0].parts
    for name, result in sitting.hand_in(seed, files).items():
        wanted = "review" if isinstance(parts[name], Manual) else "correct"
        if result.mark.verdict != wanted:
            yield f"The key of `{name}` is marked {result.mark.verdict}. {result.explanation}"


def trivial_faults(sitting: TrialStudent, seed: int) -> Iterator[str]:
    assigned = sitting.for_student(seed)
    untouched = handout_files(sitting.bank, assigned, "ipynb", figures=False)
    for name, result in sitting.hand_in(seed, untouched).items():
        if result.mark.verdict != "blank":
            yield f"Untouched, `{name}` is marked {result.mark.verdict}."
    (variant,) = assigned.variants
    options = {variant.variable(name): _trivial(variant, name) for name in variant.parts}
    for code in variant.problem.code:
        options[code.__name__] = [_returning(code, 0), *_filling(code)]
    # All parts at once, so that follow-through from one trivial answer to the next is tried too.
    for row in zip_longest(*options.values(), fillvalue=_NOTHING):
        answers = {
            name: each for name, each in zip(options, row, strict=True) if each is not _NOTHING
        }
        for name, result in sitting.answer(seed, answers).items():
            if result.points:
                yield f"{_described(answers, result.variable)} earns marks in `{name}`."


def _described(answers: dict[str, Any], variable: str) -> str:
    given = answers.get(variable, "".join(map(str, answers.values())))
    if fill := re.search(r"_reference\(\*args, \*\*kwargs\), (\d)\)", str(given)):
        return f"Code that returns all {fill[1]}s, in the right shape,"
    return f"The trivial answer {code_text.abridged(answers.get(variable, 'code that returns 0'))}"


def _trivial(variant: Variant, name: str) -> list[Any]:
    part = variant.parts[name]
    if not isinstance(part, Function):
        return part.trivial_answers()
    example = part.results(part.key, variant.cases[name].public)[0]
    # Where the right results are constant, so is a right answer.
    varies = not are_constant(part.results(part.key, variant.cases[name].scored))
    constants = [_returning(part.key, value) for value in (0, example, list[Any]())]
    return [*constants, *_filling(part.key)] if varies else []


def _filling(code: code_text.Code) -> list[str]:
    """Return functions that keep only the shape of the right result, and fill it with 0 or 1."""
    if inspect.isclass(code):
        return []
    helpers = [code_text.standalone(code, name="_reference"), code_text.standalone(filled)]
    header = f"def {code.__name__}(*args, **kwargs):"
    bodies = [f"return filled(_reference(*args, **kwargs), {fill})" for fill in (0, 1)]
    return ["\n\n".join([*helpers, f"{header}\n    {body}"]) for body in bodies]


def _returning(code: code_text.Code, value: Any) -> str:
    """Return a stub whose every function, but a constructor, returns this value."""
    lines, body = [], "pass"
    for line in code_text.stub(code).splitlines():
        if line.lstrip().startswith("def "):
            body = "self._ = 0" if "__init__" in line else f"return {code_text.literal(value)}"
        lines.append(line.replace("raise NotImplementedError", body))
    return "\n".join(lines)


def mistake_faults(sitting: TrialStudent, seed: int) -> Iterator[str]:
    variant = sitting.for_student(seed).variants[0]
    for name, part in variant.parts.items():
        for mistake, value in part.mistakes.items():
            answers = {variant.variable(name): part.written(value)}
            result = sitting.answer(seed, answers)[name]
            if result.mark.verdict == "correct":
                yield f"The mistake `{mistake}` earns full marks in `{name}`."
            elif not result.lesson and result.mark.mistake == mistake:
                yield f"The mistake `{mistake}` has no block `mistake_{mistake.replace('-', '_')}`."
            elif result.mark.mistake != mistake:
                found = (
                    f"taken for `{result.mark.mistake}`"
                    if result.mark.mistake
                    else "not recognised"
                )
                yield f"The mistake `{mistake}` of `{name}` is {found}. {result.explanation}"
