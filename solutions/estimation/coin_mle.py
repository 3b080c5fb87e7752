from sympy import Eq, binomial

from etude.derive import Expr, derivative, log_of, root

from .coins import h, sequence, t, theta


def in_any_order(one_order: Expr) -> Expr:
    return binomial(h + t, h) * one_order


def condition() -> Eq:
    return Eq(derivative(log_of(sequence), theta), 0)


def steps() -> list[Eq]:
    cleared = (condition().lhs * theta * (1 - theta)).cancel()
    return [Eq(cleared, 0), Eq(theta, root(cleared, theta))]
