"""The key earns everything, no work earns nothing, and each named mistake is recognised."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from etude.audit.trial_student import TrialStudent
from etude.problem import code_text
from etude.render.feedback_texts import mistake_text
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
        wanted = "review" if parts[name].collected == "prose" else "correct"
        if result.mark.verdict != wanted:
            yield f"The key of `{name}` is marked {result.mark.verdict}. {result.explanation}"


def trivial_faults(sitting: TrialStudent, seed: int) -> Iterator[str]:
    assigned = sitting.for_student(seed)
    untouched = handout_files(sitting.bank, assigned, "ipynb", figures=False)
    for name, result in sitting.hand_in(seed, untouched).items():
        if result.mark.verdict != "blank":
            yield f"Untouched, `{name}` is marked {result.mark.verdict}."
    (variant,) = assigned.variants
    options = {
        variant.variable(name): part.trivial_answers() for name, part in variant.parts.items()
    }
    for name, part in variant.parts.items():
        options |= part.trivial_code(variant.cases.get(name))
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


def mistake_faults(sitting: TrialStudent, seed: int) -> Iterator[str]:
    variant = sitting.for_student(seed).variants[0]
    for name, part in variant.parts.items():
        for mistake, value in part.mistakes.items():
            answers = {variant.variable(name): part.written(value)}
            result = sitting.answer(seed, answers)[name]
            if result.mark.verdict == "correct":
                yield f"The mistake `{mistake}` earns full marks in `{name}`."
            elif result.mark.mistake == mistake and not mistake_text(sitting.bank, variant, result):
                yield f"The mistake `{mistake}` has no block `mistake_{mistake.replace('-', '_')}`."
            elif result.mark.mistake != mistake:
                found = (
                    f"taken for `{result.mark.mistake}`"
                    if result.mark.mistake
                    else "not recognised"
                )
                yield f"The mistake `{mistake}` of `{name}` is {found}. {result.explanation}"
