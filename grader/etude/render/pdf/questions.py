"""How each kind of part is asked on paper: its instruction, and the room for its answer."""

from dataclasses import dataclass
from typing import Literal

import sympy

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
)
from etude.render.pdf.guide import undocumented

MOST_LINES = 26


@dataclass(frozen=True)
class AnswerBox:
    """An answer box, in lines of handwriting. The layout file draws it."""

    style: Literal["answer", "ticks", "slots", "ruled"]
    working: float = 0
    answer: float = 0
    labels: tuple[str, ...] = ()


def instruction(part: Part) -> str:
    """Return what a student with a pen must know. `Part.instruction` is about typing."""
    match part:
        case Choice():
            return "Tick one box."
        case Choices():
            return "Tick every box that applies. Wrong ticks cost marks."
        case Matching():
            return "Write one letter for each numbered item. A letter may be used more than once."
        case Proof():
            return (
                "Write the letters of the steps in a valid order. Leave out the steps that are "
                "false or do not belong."
            )
        case Number(places=None):
            return "Give an exact answer."
        case Number():
            unit = "place" if part.places == 1 else "places"
            return f"Give an exact answer, or round to {part.places} decimal {unit}."
        case Formula(is_equation=True):
            return "Give an equation."
        case Derivation():
            each = "an equation" if part.form["equation"] else "equal to the one before"
            return (
                rf"Start from $\displaystyle {formula.typeset(part.start)}$. Write one step to a "
                f"line, each {each}. The last line must be {part.goal.description}."
            )
        case Predictions():
            return part.instruction.replace("A list or array of", "Give")
    return ""


def box(part: Part) -> AnswerBox:
    working = min(1 + part.points, 6)
    match part:
        case Choice() | Choices():
            return AnswerBox("ticks", labels=tuple(part.lettered))
        case Matching():
            return AnswerBox("slots", labels=_numbers(len(part.rows)))
        case Proof():  # a slot for every option, or their number would give the length away
            return AnswerBox("slots", labels=_numbers(len(part.options)))
        case Number():
            return AnswerBox(
                "answer", working, _height(len(part.key) + 1 if part.key.ndim > 1 else 1.25)
            )
        case Formula():
            rows = part.key.rows if isinstance(part.key, sympy.MatrixBase) else 1
            return AnswerBox("answer", working + 1, _height(0.5 + 1.25 * rows))
        case Derivation():
            return AnswerBox("ruled", _height(4 + 2 * len(part.key)))
        case Function():
            return code_box(part.written(part.key))
        case Manual():
            return AnswerBox("ruled", _height(4 + len(part.key) // 50))
        case Predictions():
            return AnswerBox("ruled", _height(2 + part.key.size // 8))
    return AnswerBox("answer", working + 1, 2.5)


def code_box(reference: str) -> AnswerBox:
    lines = [line for line in undocumented(reference).splitlines() if line.strip()]
    return AnswerBox("ruled", _height(5 + len(lines)))


def _height(lines: float) -> float:
    return min(lines, MOST_LINES)


def _numbers(count: int) -> tuple[str, ...]:
    return tuple(str(number) for number in range(1, count + 1))
