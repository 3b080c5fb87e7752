from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from sympy import S, binomial, exp, expand, factor, log, pi, simplify, sqrt

from etude.derive import (
    Expr,
    count,
    derivative,
    gamma_density,
    gaussian,
    log_of,
    poisson,
    positive,
    real,
    root,
    unit,
    value_at,
)
from etude.formula import declare
from etude.problem import Array

# Each density is stated in its usual parameter, p or u, which a `Parameter` writes in theta.
y, u, k, average = positive("y u k average")
p, trials = unit("p"), count("k")
theta, chance, location = positive("theta"), unit("theta"), real("theta")
HALVES = np.arange(1, 6) / 2


@dataclass(frozen=True)
class Family:
    """`parameters` are ways to write `usual` in theta. `values(k)` are some that y can take."""

    density: Expr
    base: Expr
    statistic: Expr
    eta_domain: str
    usual: Expr
    parameters: dict[str, Expr]
    values: Callable[[int], Array] = lambda _: HALVES


def _counts(most: int) -> Array:
    return np.arange(most + 1)


# Factors that appear both in a density and in its base h(y).
_ways, _orders = binomial(trials, y), binomial(y + trials - 1, y)
_front = sqrt(k / (2 * pi * y**3))
FAMILIES = {
    "binomial": Family(
        _ways * p**y * (1 - p) ** (trials - y), _ways, y, "real",
        p, {"chance": chance, "odds": theta / (1 + theta)}, _counts,
    ),
    "negative binomial": Family(
        _orders * p**trials * (1 - p) ** y, _orders, y, "negative",
        p, {"chance": chance, "mean": trials / (trials + theta)}, _counts,
    ),
    "Poisson": Family(
        poisson(y, k * u), poisson(y, k) * exp(k), y, "real",
        u, {"rate": theta, "gap": 1 / theta}, _counts,
    ),
    "gamma": Family(
        gamma_density(y, k, u), gamma_density(y, k, S.One) * exp(y), y, "negative",
        u, {"rate": theta, "scale": 1 / theta, "mean": k / theta},
    ),
    "Weibull": Family(
        k * u * y ** (k - 1) * exp(-u * y**k), k * y ** (k - 1), y**k, "negative",
        u, {"scale": theta**-k, "rate": theta**k},
    ),
    "Pareto": Family(
        u * k**u * y ** (-u - 1), 1 / y, log(y), "negative",
        u, {"shape": theta, "tail": 1 / theta}, lambda least: least + 2 * HALVES,
    ),
    "inverse Gaussian": Family(
        _front * exp(-k * (y - u) ** 2 / (2 * u**2 * y)), _front * exp(-k / (2 * y)), y, "negative",
        u, {"mean": theta, "drift": 1 / theta},
    ),
    "Gaussian": Family(
        gaussian(y, k, u), 1 / sqrt(2 * pi), (y - k) ** 2, "negative",
        u, {"variance": theta, "deviation": theta**2, "precision": 1 / theta},
        lambda mean: mean + np.array([-1.5, -1, -0.5, 0.5, 1, 1.5]),
    ),
    "log-normal": Family(
        gaussian(log(y), log(u), k) / y, gaussian(log(y), 0, k) / y, log(y), "real",
        u, {"median": theta, "location": exp(location)},
    ),
}  # fmt: skip


def _named(name: str, expr: Expr) -> Expr:
    """Find a symbol by its name, since the domains of theta and k differ between families."""
    return next(each for each in expr.free_symbols if each.name == name)


class Model:
    def __init__(self, family: Family, parameter: Expr) -> None:
        self.family, self.eta = family, declare("eta", family.eta_domain)
        self.theta, self.k = _named("theta", parameter), _named("k", family.density)
        self.density = family.density.subs(family.usual, parameter)

        # The exponent is eta T(y) - A, so eta is its slope in T.
        exponent = expand(log_of(family.density) - log_of(family.base))
        natural = simplify(exponent.diff(y) / family.statistic.diff(y))
        partition = simplify(expand(natural * family.statistic - exponent))
        self.natural, self.partition_in_theta = (
            _tidy(each.subs(family.usual, parameter)) for each in (natural, partition)
        )
        self.partition = _tidy(partition.subs(family.usual, root(natural - self.eta, family.usual)))
        self.mean = self.slope(self.partition)

    def slope(self, function: Expr) -> Expr:
        return factor(derivative(function, self.eta))

    def moments(self, known: int, theta: float, natural: Expr, mean: Expr) -> list[float]:
        """Return the mean and the variance of the statistic."""
        at = value_at({self.k: known, self.theta: theta})
        return [at(each.subs(self.eta, natural)) for each in (mean, self.slope(mean))]

    def moments_by_theta(self, known: int, theta: float) -> list[float]:
        """A mistake: the derivatives of A with respect to theta."""
        first = derivative(self.partition_in_theta, self.theta)
        at = value_at({self.k: known, self.theta: theta})
        return [at(first), at(derivative(first, self.theta))]

    def statistics(self, known: int, ys: Array) -> Array:
        return np.array([value_at({self.k: known, y: each})(self.family.statistic) for each in ys])

    def estimate(self, known: int, observed: float, mean: Expr) -> float:
        """Return the eta at which the statistic has the observed mean."""
        return value_at({self.k: known, average: observed})(root(mean - average, self.eta))


@cache
def _tidy(expr: Expr) -> Expr:
    return simplify(expr.replace(log, lambda inside: log(factor(inside))))
