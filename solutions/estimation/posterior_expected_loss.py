from functools import cache

from sympy import Add, binomial

from etude.derive import Expr, NoAnswer, substitute, value_at
from etude.problem import Array

from .coins import a, b, beta_mean, beta_mode, h, moment, sequence, t, theta

# How many pumps there are, and the numbers of failures that cause the loss.
EVENTS = {
    "both of its 2 pumps fail": (2, (2,)),
    "at least one of its 2 pumps fails": (2, (1, 2)),
    "all 3 of its pumps fail": (3, (3,)),
    "at least two of its 3 pumps fail": (3, (2, 3)),
    "at least one of its 3 pumps fails": (3, (1, 2, 3)),
    "at least three of its 4 pumps fail": (4, (3, 4)),
    "at least four of its 5 pumps fail": (5, (4, 5)),
}
# These take the same steps: each is a sum of two cases. Stored variants may have the others.
DRAWN_EVENTS = [event for event, (pumps, ways) in EVENTS.items() if pumps > 2 and len(ways) == 2]


@cache
def chance(event: str) -> Expr:
    pumps, failures = EVENTS[event]
    terms = (binomial(pumps, k) * sequence.xreplace({h: k, t: pumps - k}) for k in failures)
    return Add(*terms).expand()


def moments(event: str, shape: Array) -> dict[Expr, Expr]:
    """Return the posterior mean of each power of theta in the event's probability."""
    powers = sorted(power for (power,) in chance(event).as_poly(theta).monoms())
    return {theta**k: substitute(moment(k), {a: shape[0], b: shape[1]}) for k in powers}


def plugged_in(risk: Expr, estimate: float) -> float:
    return value_at({theta: estimate})(risk)


def losses(event: str, shape: Array, cost: int) -> tuple[float, float]:
    """Return the plug-in loss and the posterior expected loss of going without insurance."""
    risk = cost * chance(event)
    return plugged_in(risk, beta_mode(shape)), beta_mean(shape, risk)


def who_insures(plug_in: float, expected: float, fee: int) -> str:
    if fee in (plug_in, expected):
        raise NoAnswer("the two actions tie")
    return [["neither", "bayes"], ["plug-in", "both"]][int(plug_in > fee)][int(expected > fee)]
