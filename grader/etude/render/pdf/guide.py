"""The marking guide: right and wrong answers as a person with a pen would write them."""

import math
import re
from fractions import Fraction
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

WIDE_COMMA = r",\;"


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
            return fenced("\n\n".join(_definitions(part, key)))
        case Manual():
            return key
        case Witness():
            return _value(part.written(key), part.symbols)
    return fenced(code_text.abridged(part.written(key)))


def wrong_answer(part: Part, mistake: Any) -> str:
    if isinstance(part, Function):  # without what it borrows from the right answer
        right, name = _definitions(part, part.key), part.key.__name__
        own = [
            each
            for each in _definitions(part, mistake)
            if each.replace(f"correct_{name}", name) not in right
        ]
        return fenced("\n\n".join(own or right))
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


def undocumented(source: str) -> str:
    return re.sub(r'(?s)(?<=:)\n +""".*?"""', "", source)


def _definitions(part: Function, code: Any) -> list[str]:
    """Return code with its helpers, whose names need no prefix to keep them apart here."""
    name = part.key.__name__
    source = re.sub(rf"\b_{name}_{name}\b", f"correct_{name}", undocumented(part.written(code)))
    return re.sub(rf"\b_{name}_", "_", source).split("\n\n\n")


def _direct_needs(proof: Proof, step: str) -> set[str]:
    return proof.needs[step].difference(*(proof.needs[other] for other in proof.needs[step]))


def _any_of(part: Choice | Matching, names: frozenset[str]) -> str:
    return " or ".join(f"({letter})" for letter in sorted(map(part.letter, names)))


def _value(value: Any, symbols: dict[str, str]) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name}: {_value(entry, symbols)}" for name, entry in value.items())
    try:
        tex = _typeset(value, symbols)
    except formula.Unreadable:  # a witness need not be mathematics
        return fenced(code_text.abridged(value))
    if isinstance(tex, list) and not any(isinstance(entry, list) for entry in tex):
        tex = f"({WIDE_COMMA.join(tex)})"
    return f"${shown(tex)}$"


def _typeset(value: Any, symbols: dict[str, str]) -> Any:
    if isinstance(value, list | tuple | np.ndarray):
        return [_typeset(entry, symbols) for entry in value]
    if isinstance(value, str):
        return formula.read(value, symbols).tex
    if isinstance(value, float) and abs(round(value, 8) - value) > 1e-12:  # such as 1/3
        simple = Fraction(value).limit_denominator(10_000)
        if math.isclose(simple, value, rel_tol=1e-13):
            return str(simple)
    return str(shown(value))
