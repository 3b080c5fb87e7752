"""A point at which an answer goes wrong, in words."""

from fractions import Fraction

import mpmath

from ..evaluating.arithmetic import Real
from ..evaluating.points import Point
from ..evaluating.samples import Formula, Sample
from ..tree import inputs
from .comparison import Outcome, in_small_numbers
from .modes import CONSTANT, EQUAL, FACTOR, Mode

_MOST_ENTRIES = 8


def counterexample(answer: Formula, key: Formula, mode: Mode, outcome: Outcome) -> str:
    """Such as "with n = 2 and x = (1, 3) yours is 4; it should be 2"."""
    if mode.kind != FACTOR:
        outcome = in_small_numbers(answer, key, mode, outcome)
    trial = outcome.witness
    yours = [answer.at(point, outcome.bits) for point in trial]
    right = [key.at(point, outcome.bits) for point in trial]
    names = inputs(answer.tree, key.scope) | inputs(key.tree, key.scope)
    for point, sample in zip(trial, yours, strict=True):
        if sample.failure:
            return f"{setting(point, names, key)}yours has no real value"
    if mode.kind == FACTOR:
        is_root = _is_root(answer, trial[0], outcome.bits)
        if is_root and _is_root(key, trial[0], outcome.bits):
            return (
                f"{setting(trial[0], names, key)}yours has an extra factor that is zero or infinite"
            )
        verdict = "holds, but it should not" if is_root else "does not hold, but it should"
        return f"{setting(trial[0], names, key)}your equation {verdict}"
    if mode.kind == EQUAL:
        mine, true = _apart(yours[0].entries, right[0].entries, key, trial[0])
        return f"{setting(trial[0], names, key)}yours is {mine}; it should be {true}"
    start = setting(trial[0], names - set(mode.variables), key)
    moves = " and ".join(
        f"{name} goes from {_held(name, trial[0], key)} to {_held(name, trial[1], key)}"
        for name in mode.variables
    )
    if mode.kind == CONSTANT:
        mine, true = _apart(_change(yours), _change(right), key, trial[0])
        return f"{start}when {moves}, yours changes by {mine}; it should change by {true}"
    mine, true = (
        " to ".join(_value(sample.entries, key, trial[0], 6) for sample in samples)
        for samples in (yours, right)
    )
    return (
        f"{start}when {moves}, yours goes from {mine}; it should be a positive multiple of {true}"
    )


def sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def _is_root(formula: Formula, point: Point, bits: int) -> bool:
    sample = formula.at(point, bits)
    return not sample.failure and all(abs(entry) < 2.0 ** (-bits // 5) for entry in sample.entries)


def _change(samples: list[Sample]) -> list[Real]:
    return [b - a for a, b in zip(samples[0].entries, samples[1].entries, strict=True)]


def setting(point: Point, names: set[str], key: Formula) -> str:
    ordered = sorted(names, key=lambda name: (name not in key.scope.sizes, name))
    parts = [f"{name} = {_held(name, point, key)}" for name in ordered]
    if len(parts) > 1:
        parts[-2:] = [f"{parts[-2]} and {parts[-1]}"]
    return f"with {', '.join(parts)}, " if parts else ""


def _held(name: str, point: Point, key: Formula) -> str:
    held = point[name]
    if not isinstance(held, tuple):
        return show(held)
    rows, columns = (
        s if isinstance(s, int) else int(point[s]) for s in (*key.scope[name].sizes, 1)[:2]
    )
    values = [held[k % len(held)] for k in range(min(rows * columns, 100))]
    return _array([show(value) for value in values], columns)


def _array(texts: list[str], columns: int) -> str:
    if columns == 1:
        return f"({', '.join(texts[:_MOST_ENTRIES])}{', ...' * (len(texts) > _MOST_ENTRIES)})"
    rows = [", ".join(texts[at : at + columns]) for at in range(0, len(texts), columns)]
    return f"[[{'], ['.join(rows)}]]"


def _value(values: list[Real], key: Formula, point: Point, digits: int) -> str:
    texts = [show(value, digits) for value in values]
    columns = key.shape[1]
    width = columns if isinstance(columns, int) else int(point.get(columns, 2))
    return texts[0] if len(texts) == 1 else _array(texts, width)


def _apart(yours: list[Real], right: list[Real], key: Formula, point: Point) -> tuple[str, str]:
    """Two values, with enough digits to tell them apart."""
    pairs = list(zip(yours, right, strict=False))
    for digits in (4, 8, 12, 20):
        if len(yours) != len(right) or any(
            abs(a - b) > abs(b) * 10.0 ** (2 - digits) for a, b in pairs
        ):
            return _value(yours, key, point, digits), _value(right, key, point, digits)
    gap = max((a - b for a, b in pairs), key=abs)
    return f"off by {show(gap, 2)}", _value(right, key, point, 4)


def show(value: Real, digits: int = 6) -> str:
    """A number as a small fraction if it is one, and otherwise rounded."""
    if not value or 1e-4 < abs(value) < 1e9:
        simple = Fraction(float(value)).limit_denominator(99)
        error = abs(value * simple.denominator - simple.numerator)
        if error <= abs(value) * 1e-40 and (
            simple.denominator == 1 or abs(simple.numerator) < 1000
        ):
            return str(simple)
    if isinstance(value, float | int):
        return f"{value:.{max(digits, 8)}g}"
    return str(mpmath.nstr(value, digits)).removesuffix(".0")
