"""Problems, their parts and their marks: what an author imports."""

from typing import TYPE_CHECKING

from etude.lazy import exports_of

if TYPE_CHECKING:  # stored marks need neither NumPy nor SymPy
    from numpy.random import Generator

    from etude.formula import Unreadable
    from etude.problem.homework import Homework
    from etude.problem.marking import mark_variant
    from etude.problem.marks import ManualGrade, Mark, earned, undecided
    from etude.problem.models import Models
    from etude.problem.part import (
        Answer,
        AnswerBox,
        Arguments,
        Array,
        Part,
        Parts,
        draw_until,
        require,
    )
    from etude.problem.parts.choice import Choice, Choices, Matching
    from etude.problem.parts.derivation import Derivation
    from etude.problem.parts.formula import Formula, as_text
    from etude.problem.parts.function import Function
    from etude.problem.parts.homework_test import parts_inside_sandbox
    from etude.problem.parts.implementation import Implementation
    from etude.problem.parts.manual import Manual
    from etude.problem.parts.number import Number, as_floats, nontrivial
    from etude.problem.parts.predictions import Predictions, accuracy, rmse
    from etude.problem.parts.proof import Proof, Step
    from etude.problem.parts.pytest_case import pytest_parts
    from etude.problem.parts.weights import edge
    from etude.problem.parts.witness import Witness
    from etude.problem.records import DrawnValues
    from etude.problem.source import Source
    from etude.problem.variant import Files, Params, Problem, Variant, problem
else:
    __getattr__ = exports_of(__name__)

__all__ = [
    "Answer",
    "AnswerBox",
    "Arguments",
    "Array",
    "Choice",
    "Choices",
    "Derivation",
    "DrawnValues",
    "Files",
    "Formula",
    "Function",
    "Generator",
    "Homework",
    "Implementation",
    "Manual",
    "ManualGrade",
    "Mark",
    "Matching",
    "Models",
    "Number",
    "Params",
    "Part",
    "Parts",
    "Predictions",
    "Problem",
    "Proof",
    "Source",
    "Step",
    "Unreadable",
    "Variant",
    "Witness",
    "accuracy",
    "as_floats",
    "as_text",
    "draw_until",
    "earned",
    "edge",
    "mark_variant",
    "nontrivial",
    "parts_inside_sandbox",
    "problem",
    "pytest_parts",
    "require",
    "rmse",
    "undecided",
]
