"""The marking guide: right and wrong answers as a person with a pen would write them."""

from typing import Any

import numpy as np

from etude import formula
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
    Witness,
    code_text,
)
from etude.problem.parts.choice import show_letters
from etude.render.texts import shown


def answer(part: Part, key: Any) -> str:
    """Return the key, or what a mistake makes of it, as Markdown."""
    match part:
        case Formula():
            zero = " = 0" if part.is_equation else ""
            return rf"$\displaystyle {formula.typeset(key)}{zero}$"
        case Number():
            return _value(part.written(key), {})
        case Choice():
            return _any_of(part, key)
        case Choices() | Proof():
            return show_letters(part.written(key))
        case Matching():
            return "; ".join(f"{row}: {_any_of(part, names)}" for row, names in enumerate(key, 1))
        case Derivation():
            return "\n\n".join(rf"$\displaystyle {formula.typeset(line)}$" for line in key)
        case Function():
            return fenced(part.written(key))
        case Manual():
            return key
        case Witness():
            return _value(part.written(key), part.symbols)
    return fenced(code_text.abridged(part.written(key)))


def wrong_answer(part: Part, mistake: Any) -> str:
    written = answer(part, mistake)
    return f"Includes {written}" if isinstance(part, Proof) else written


def latitude(part: Part) -> str:
    """Say what else earns the marks."""
    match part:
        case Formula(is_equation=True):
            return "Accept any equation with the same solutions."
        case Formula() if part.mode != "equal":
            way, _, name = part.mode.rpartition(" in ")
            change = "a positive factor" if way == "proportional" else "an added term"
            return f"Allow {change} that is free of ${formula.read(name, part.symbols).tex}$."
        case Proof():
            needs = [
                f"({part.letter(step)}) after {show_letters(sorted(map(part.letter, direct)))}"
                for step in part.key
                if (direct := _direct_needs(part, step))
            ]
            rule = f" with {'; '.join(needs)}" if needs else ""
            return f"Accept any order of these steps{rule}."
        case Derivation():
            return "Accept any valid route."
        case Witness():
            return "This is one of many right answers."
        case Predictions():
            return "These are the reference model's predictions, and not the hidden labels."
    return ""


def fenced(source: str) -> str:
    fence = "`" * (3 + source.count("`"))
    return f"{fence}\n{source}\n{fence}"


def _direct_needs(proof: Proof, step: str) -> set[str]:
    return proof.needs[step].difference(*(proof.needs[other] for other in proof.needs[step]))


def _any_of(part: Choice | Matching, names: frozenset[str]) -> str:
    return " or ".join(f"({letter})" for letter in sorted(map(part.letter, names)))


def _value(value: Any, symbols: dict[str, str]) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name}: {_value(entry, symbols)}" for name, entry in value.items())
    try:
        return f"${shown(_typeset(value, symbols))}$"
    except formula.Unreadable:  # a witness need not be mathematics
        return fenced(code_text.abridged(value))


def _typeset(value: Any, symbols: dict[str, str]) -> Any:
    if isinstance(value, list | tuple | np.ndarray):
        return [_typeset(entry, symbols) for entry in value]
    return formula.read(value, symbols).tex if isinstance(value, str) else value
