"""The kinds of part, one to a file."""

from etude.problem.part import Part
from etude.problem.parts.choice import Choice, Choices, Lettered, Matching
from etude.problem.parts.derivation import Derivation
from etude.problem.parts.formula import Formula
from etude.problem.parts.function import Function
from etude.problem.parts.manual import Manual
from etude.problem.parts.number import Number
from etude.problem.parts.predictions import Predictions
from etude.problem.parts.proof import Proof
from etude.problem.parts.pytest_case import PytestCase
from etude.problem.parts.witness import Witness

KINDS: dict[str, type[Part]] = {
    kind.kind: kind
    for kind in (
        Formula,
        Number,
        Choice,
        Choices,
        Matching,
        Witness,
        Function,
        Predictions,
        Derivation,
        Proof,
        Manual,
        PytestCase,
    )
}

__all__ = [
    "KINDS",
    "Choice",
    "Choices",
    "Derivation",
    "Formula",
    "Function",
    "Lettered",
    "Manual",
    "Matching",
    "Number",
    "Predictions",
    "Proof",
    "PytestCase",
    "Witness",
]
