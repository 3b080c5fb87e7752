"""The values of unknown functions of several numbers, and of unknown distributions.

Each is one smooth function with no symmetry, whose coefficients are drawn with the point. An
identity that holds for such a function at many points holds for all.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ..domains import Domain, Range
from .arithmetic import Floats, Precise, Real
from .drawn import array_value
from .functions import cos, sin
from .matrices import Value
from .points import Point, size_at

_COMPONENTS = 3  # Of a distribution.


class Outcome(NamedTuple):
    """That a variable of a distribution, or one entry of it, has a value."""

    variable: int  # Its place among the distribution's variables.
    member: int | None  # Of a sequence. Those of a sample are alike.
    entry: int
    value: Real
    support: Sequence[float]  # The values over which its probabilities sum to 1.
    is_finite: bool  # Whether it has no other values.


def _share(a: Floats, drawn: Sequence[float], which: int, numbers: Sequence[Real]) -> Real:
    """One of many functions of some numbers. Its values lie between 0 and 1."""

    def angle(start: int) -> Real:
        terms = (drawn[(start + at) % len(drawn)] * x for at, x in enumerate(numbers, 1))
        return a.total([a.convert(drawn[start % len(drawn)] + which), *terms])

    # Waves alone are flat in most directions, so that their Hessian would have no inverse.
    bump = 2 / (1 + sum(x * x for x in numbers) / 8)
    return (9 + bump + 4 * sin(a, angle(7 * which)) + 4 * cos(a, angle(11 * which + 13))) / 20


def _in_range(a: Floats, share: Real, values: Range, point: Point) -> Real:
    if values.whole:
        listed = whole_values(values, point) or range(int(max(values.low, -3)), 7)
        return a.convert(listed[int(997 * share) % len(listed)])
    if math.isfinite(values.high - values.low):
        return values.low + share * (values.high - values.low)
    odds = share / (1 - share)
    if math.isfinite(values.low):
        return values.low + odds
    return values.high - odds if math.isfinite(values.high) else odds - 1 / odds


def whole_values(values: Range, point: Point) -> range:
    """All the values of a label or an index, and none for any other range."""
    if not values.is_finite:
        return range(0)
    last = point[values.limit] if values.limit else values.high
    return range(int(values.low), int(last) + 1, values.step)


def support(domain: Domain, point: Point) -> Sequence[float]:
    """The values of a label, or the few that stand for all of a range in an integral."""
    values = domain.entries
    inside = [x for x in (2, -1, 0.75, 5, 0.25, -4, 0.125, -2, 3) if x in values]
    spread = inside or [values.low + step for step in (1, 2, 4)]
    return whole_values(values, point) or tuple(spread[: 2 if domain.kind == "vector" else 3])


def call_value(
    a: Floats, drawn: Sequence[float], result: Domain, numbers: list[Real], point: Point
) -> Value:
    """A function's value in the domain of its result, given all the entries of its arguments."""
    count = math.prod(size_at(point, size) for size in result.sizes)
    shares = [_share(a, drawn, which, numbers) for which in range(count)]
    if result.structure == "one-hot":  # Each row is drawn as the place of its 1.
        return array_value(a, result, tuple(int(997 * share) for share in shares), point)
    values = tuple(_in_range(a, share, result.entries, point) for share in shares)
    return array_value(a, result, values, point) if result.sizes else values[0]


@lru_cache(maxsize=8192)
def _on_support(
    bits: int, drawn: tuple[float, ...], which: int, values: Sequence[float]
) -> tuple[list[Real], Real]:
    """The probability of each value, and the total that they were divided by."""
    a = Floats() if bits == Floats.bits else Precise(bits)
    shares = [_share(a, drawn, which, [a.convert(x)]) for x in values]
    total = a.total(shares)
    return [share / total for share in shares], total


def joint_probability(
    a: Floats, drawn: tuple[float, ...], outcomes: Sequence[Outcome], of_counts: bool
) -> Real:
    """A mixture of distributions, in each of which all the variables are independent.

    So leaving a variable out is the same as summing over it, and Bayes' rule holds.
    """

    def factor(component: int, outcome: Outcome) -> Real:
        which = component + _COMPONENTS * (outcome.variable + 5 * outcome.entry)
        which += 101 * (outcome.member or 0)
        listed, total = _on_support(a.bits, drawn, which, outcome.support)
        if of_counts and outcome.is_finite:
            listed = _seen(drawn, component, listed)
        if outcome.value in outcome.support:
            return listed[outcome.support.index(outcome.value)]
        if outcome.is_finite:
            return a.convert(0)
        return _share(a, drawn, which, [outcome.value]) / total

    # A member that is named twice counts once, and cannot have two values.
    members = {each[:3]: each for each in outcomes if each.member is not None}
    if any(members.get(each[:3], each).value != each.value for each in outcomes):
        return a.convert(0)
    distinct = [*members.values(), *(each for each in outcomes if each.member is None)]
    products = (
        math.prod((factor(component, each) for each in distinct), start=a.convert(1))
        for component in range(_COMPONENTS)
    )
    return a.total(list(products)) / _COMPONENTS


def total_count(a: Floats, drawn: tuple[float, ...]) -> Real:
    return a.convert(1000 + 500 * drawn[0])


def _seen(drawn: tuple[float, ...], component: int, listed: list[Real]) -> list[Real]:
    """At half the points each component has only some values, so that some counts are 0."""
    if drawn[1] > 0:
        return listed
    own = range(min(component, len(listed) - 1), len(listed), _COMPONENTS)
    total = sum(listed[at] for at in own)
    return [share / total * (at in own) for at, share in enumerate(listed)]


def count_value(
    a: Floats, drawn: tuple[float, ...], words: Sequence[Real], values: Sequence[float]
) -> Real:
    """How often some words stand in a row, in a long text that a hidden Markov chain wrote.

    The chain is stationary and cannot be reversed. So the order of the words matters, and a sum
    over the first word or the last gives the count of the rest.
    """
    if any(word not in values for word in words):
        return a.convert(0)
    states = [total_count(a, drawn)] * _COMPONENTS
    for word in words:
        at = values.index(word)
        listed = (_on_support(a.bits, drawn, k, values)[0] for k in range(_COMPONENTS))
        chances = [_seen(drawn, k, each)[at] for k, each in enumerate(listed)]
        states = [(3 * states[k] + 5 * states[k - 1]) / 8 * p for k, p in enumerate(chances)]
    return a.total(states)
