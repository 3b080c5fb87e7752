"""A student's own lines of working, from a given start to a goal.

A line follows from the one before if both say what the start says, so each is compared with the
start. That way no line is tested at points where the start itself has no value.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import pairwise
from typing import Any

import sympy

from ..domains import Scope, scope_of
from ..errors import MAX_LINES, ShapeError, Unreadable
from ..evaluating.evaluable import Evaluable
from ..evaluating.points import continuous
from ..reading.derivation_lines import Chain, TypedStep, read_line
from ..reading.equations import has_derivative
from ..reading.from_sympy import from_sympy
from ..tree import Node, call, difference, inputs
from .comparison import WORK, WorkCounter, compare
from .counterexamples import counterexample, sentence
from .diagnosis import diagnose, diagnose_shape
from .goals import Ending, Goal
from .judge import Verdict, agreement_of, fitted, key_formula
from .modes import FACTOR, Mode
from .roots import same_roots

_MOST_DOUBTS = 3  # Undecided steps are the slowest, and a person will read the rest anyway.
_MOST_WORK = 5 * WORK  # For all lines together.
MAX_FORMULAS = 80  # Formulas on all lines together.


@dataclass(frozen=True)
class StepsJudgement:
    verdict: Verdict
    message: str
    hint: str = ""  # What is safe to show while the student can still resubmit.
    step: int | None = None  # The line at fault, counting from 1.
    counterexample: str | None = None


@dataclass(frozen=True)
class _Fault:
    """Why a step does not follow, or could not be checked."""

    verdict: Verdict
    detail: str
    hint: str = ""
    counterexample: str | None = None


_TOO_MUCH_WORK = _Fault("review", "the lines before it took all the work that is allowed")


def check_steps(
    lines: Sequence[str],
    start: Any,
    goal: Goal,
    symbols: Mapping[str, str],
    unknown: str | None = None,
) -> StepsJudgement:
    """Mark a derivation. Raises ValueError if the start, goal or symbols cannot be used.

    From an expression, each line must equal the one before. From an `Eq`, each line must be an
    equation with the same solutions for the `unknown`, which by default the goal names.
    """
    scope = scope_of(symbols)
    equation = isinstance(start, sympy.Eq)
    key = _starting_formula(
        sympy.ImmutableMatrix(start) if isinstance(start, sympy.MatrixBase) else start, scope
    )
    mode = Mode(FACTOR, (_unknown(unknown or goal.subject, key),)) if equation else Mode()
    read, unreadable = _read(
        lines.splitlines() if isinstance(lines, str) else lines, scope, equation
    )
    doubtful, doubts, counter = None, 0, WorkCounter()
    for number, line in enumerate(read, 1):
        for step in line if doubts < _MOST_DOUBTS else ():
            for fault in (_equation_faults if equation else _faults)(step, key, mode, counter):
                judgement = _at_line(number, fault, is_first=not any(read[: number - 1]))
                if fault.verdict == "incorrect":
                    return judgement
                doubtful, doubts = doubtful or judgement, doubts + 1
    if unreadable:
        return unreadable
    last = [step for line in read for step in line][-1]
    ending = _judge_ending(last, from_sympy(start), key, goal, equation)
    return doubtful if doubtful and ending.verdict != "incorrect" else ending


@lru_cache(maxsize=128)
def _starting_formula(start: Any, scope: Scope) -> Evaluable:
    equation = isinstance(start, sympy.Eq)
    original = key_formula(start, scope, equation)
    if not start.has(sympy.Derivative):
        return original
    # Derivatives that SymPy can take are much quicker to evaluate than differences.
    sides = [
        side.replace(sympy.Derivative, lambda body, *variables: body.diff(*variables))
        for side in (start.args if equation else [start])
    ]
    try:
        taken = key_formula(
            sympy.Eq(*sides, evaluate=False) if equation else sides[0], scope, equation
        )
    except ValueError:
        return original
    return taken if agreement_of(taken, original, Mode()).same else original


def _unknown(name: str | None, key: Evaluable) -> str:
    candidates = inputs(key.tree, key.scope) & set(continuous(key.scope))
    if name is None and len(candidates) == 1:
        return candidates.pop()
    if name is None or name not in candidates:
        raise ValueError(f"the unknown must be one of the continuous symbols {sorted(candidates)}")
    return name


def _read(
    lines: Sequence[str], scope: Scope, equation: bool
) -> tuple[list[list[TypedStep]], StepsJudgement | None]:
    """The lines up to the first that cannot be read, and what is wrong with that one."""
    read: list[list[TypedStep]] = []
    steps: list[TypedStep] = []
    for number, text in enumerate(lines, 1):
        try:
            line = read_line(text, scope, equation, steps[-1] if steps else None)
            steps += line
            formulas = sum(len(chain) for each in steps for chain in each.alternatives)
            if number > MAX_LINES or formulas > MAX_FORMULAS:
                raise Unreadable(
                    f"a derivation has at most {MAX_LINES} lines and {MAX_FORMULAS} formulas."
                )
        except Unreadable as error:
            message = f"Line {number} cannot be read. {error}"
            return read, StepsJudgement("unreadable", message, message, number)
        read.append(line)
    if not steps:
        message = "There is no working here; type one step on each line."
        return read, StepsJudgement("unreadable", message, message)
    return read, None


def _faults(step: TypedStep, key: Evaluable, mode: Mode, counter: WorkCounter) -> list[_Fault]:
    faults: list[_Fault] = []
    for tree in step.alternatives[0]:
        if counter.work > _MOST_WORK:
            return [*faults, _TOO_MUCH_WORK]
        try:
            formula = fitted(tree, key)
        except ShapeError as error:
            return [_Fault("incorrect", str(error), "Check that the shapes fit.")]
        outcome = counter.count(agreement_of(formula, key, mode))
        if outcome.same is None:
            faults.append(_Fault("review", outcome.doubt))
        elif not outcome.same:
            slip = (diagnose if outcome.differs_at else diagnose_shape)(formula, key, mode)
            example = counterexample(formula, key, mode, outcome) if outcome.differs_at else None
            detail, hint = (slip.detail, slip.hint) if slip else ("", "")
            return [_Fault("incorrect", detail, hint, example)]
    return faults


def _equation_faults(
    step: TypedStep, key: Evaluable, mode: Mode, counter: WorkCounter
) -> list[_Fault]:
    try:
        each = [_equations(chain, key.scope, counter) for chain in step.alternatives]
        if len(each) > 1:
            if any(len(equations) > 1 for equations in each):
                return [_Fault("review", "it joins chains of equations with `or`")]
            each = [[reduce(lambda a, b: call("mul", a, b), (equations[0] for equations in each))]]
        residuals = [Evaluable(tree, key.scope) for tree in each[0]]
    except ShapeError as error:
        return [_Fault("incorrect", str(error), "Check that the shapes fit.")]
    faults: list[_Fault] = []
    for residual in residuals:
        if counter.work > _MOST_WORK:
            return [*faults, _TOO_MUCH_WORK]
        outcome = counter.count(same_roots(residual, key, mode.variables, as_factor=False))
        if outcome.same is None:
            faults.append(_Fault("review", outcome.doubt))
        elif not outcome.same:
            hint = "It does not have the same solutions."
            return [_Fault("incorrect", hint, hint, counterexample(residual, key, mode, outcome))]
    return faults


def _equations(chain: Chain, scope: Scope, counter: WorkCounter) -> list[Node]:
    """What a chain sets to zero. An `=` that only rewrites one side is no equation."""
    if len(chain) <= 2:
        return [reduce(difference, chain)]

    def rewrites(left: Node, right: Node) -> bool:
        one, other = Evaluable(left, scope), Evaluable(right, scope)
        if one.shape != other.shape or counter.work > _MOST_WORK:
            return False
        return bool(counter.count(compare(one, other, Mode(), where_defined=True)).same)

    equations = [difference(*pair) for pair in pairwise(chain) if not rewrites(*pair)]
    return equations or [difference(chain[0], chain[-1])]


def _at_line(number: int, fault: _Fault, is_first: bool) -> StepsJudgement:
    if fault.verdict == "review":
        message = f"Line {number} could not be checked: {fault.detail}."
        return StepsJudgement("review", message, f"Line {number} could not be checked.", number)
    source = "the start" if is_first else "the line before"
    opening = f"Line {number} does not follow from {source}."
    example = fault.counterexample and sentence(fault.counterexample)
    message = " ".join(filter(None, (opening, fault.detail, example)))
    hint = f"{opening} {fault.hint}".strip()
    return StepsJudgement("incorrect", message, hint, number, fault.counterexample)


def _judge_ending(
    last: TypedStep, start: Node, key: Evaluable, goal: Goal, equation: bool
) -> StepsJudgement:
    endings = [(chain[0], chain[-1]) if equation else chain[-1:] for chain in last.alternatives]
    starts = start.args if equation else (start,)
    wanted = re.sub(r"[$\\`{}]|mathrm", "", goal.description)
    if any(sorted(map(_outline, sides)) == sorted(map(_outline, starts)) for sides in endings):
        message = f"Your last line only repeats the start. It must be {wanted}."
    elif any(has_derivative(side) for sides in endings for side in sides):
        message = "Your last line leaves a derivative to be taken."
    else:
        verdicts = {goal.is_met(Ending(sides, key.tree, key.scope)) for sides in endings}
        if verdicts == {True}:
            return StepsJudgement("correct", f"Each step follows, and the last line is {wanted}.")
        if False not in verdicts:
            message = f"It could not be checked that the last line is {wanted}."
            return StepsJudgement("review", message, message)
        message = f"Your working stops short: the last line must be {wanted}."
    return StepsJudgement("incorrect", message, message)


def _outline(node: Node) -> str:
    """A text that is the same for formulas that differ only in the order of terms and factors."""
    if node.op == "pow" and node.args[0].op == "e":
        return _outline(call("exp", node.args[1]))
    parts = [_outline(arg) for arg in node.args]
    if node.op in ("mul", "dot"):
        parts = sorted(map(_outline, _multiplicands(node)))
    elif node.op == "add":
        parts.sort()
    label = node.value if node.op == "number" else node.name
    return f"{node.op.replace('bars', 'abs')}:{label}({','.join(parts)})"


def _multiplicands(node: Node) -> list[Node]:
    if node.op not in ("mul", "dot"):
        return [node]
    return [each for arg in node.args for each in _multiplicands(arg)]
