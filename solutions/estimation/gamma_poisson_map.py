from contextlib import suppress
from functools import lru_cache

from sympy import ImmutableMatrix, exp, log

from etude.derive import (
    Expr,
    NoAnswer,
    argmax,
    gamma_density,
    greater_than,
    likelihood,
    match_kernel,
    poisson,
    positive,
    sample,
)
from etude.problem import Array

lam, beta = positive("lambda beta")
alpha = greater_than(1, "alpha")
x = sample("x", "natural")
mass = poisson(x, lam)

a, b = positive("a b")
FAMILIES = {
    "gamma": lam ** (a - 1) * exp(-b * lam),
    "inverse-gamma": lam ** (-a - 1) * exp(-b / lam),
    "beta-prime": lam ** (a - 1) * (1 + lam) ** (-a - b),
    "truncated-gaussian": exp(-((lam - a) ** 2) / (2 * b)),
    "log-normal": exp(-((log(lam) - a) ** 2) / (2 * b)) / lam,
}


def prior(rate: Expr = beta) -> Expr:
    return gamma_density(lam, alpha, rate)


def posterior(rate: Expr = beta) -> Expr:
    return likelihood(mass) * prior(rate)


@lru_cache
def identify(density: Expr) -> tuple[str, ImmutableMatrix]:
    """Return the family that a density belongs to, and its parameters."""
    for name, kernel in FAMILIES.items():
        with suppress(NoAnswer):
            return name, ImmutableMatrix(match_kernel(density, kernel, lam, (a, b)))
    raise NoAnswer("the density is of none of the families")


def family(density: Expr) -> str:
    return identify(density)[0]


def parameters(density: Expr) -> ImmutableMatrix:
    return identify(density)[1]


def member(values: ImmutableMatrix) -> Expr:
    """Return the density of the posterior's family that has these parameters."""
    return FAMILIES[family(posterior())].xreplace({a: values[0], b: values[1]})


def mode(density: Expr) -> Expr:
    return argmax(density, lam)


def mean(density: Expr) -> Expr:
    # The mean of λ^(a-1) e^(-bλ) is where λ times it peaks.
    return mode(lam * density)


def map_rate(counts: Array, alpha: float, beta: float) -> float:
    """Return the MAP estimate of the Poisson rate, under the prior of this problem."""
    return (alpha - 1 + counts.sum()) / (beta + len(counts))


def mean_rate(counts: Array, alpha: float, beta: float) -> float:
    return (alpha + counts.sum()) / (beta + len(counts))


def map_rate_with_scale(counts: Array, alpha: float, beta: float) -> float:
    return (alpha - 1 + counts.sum()) / (1 / beta + len(counts))
