from etude.derive import Expr, derivative, likelihood, maximiser, poisson, positive, root, sample
from etude.problem import Array

lam = positive("lambda")
x = sample("x", "natural")
n = x.base.shape[0]
mass = poisson(x, lam)


def joint() -> Expr:
    return likelihood(mass)


def score(log_likelihood: Expr) -> Expr:
    return derivative(log_likelihood, lam)


def peak(log_likelihood: Expr) -> Expr:
    return maximiser(log_likelihood, lam)


def solved(condition: Expr) -> Expr:
    return root(condition, lam)


def mle_rate(counts: Array) -> float:
    """Return the maximum-likelihood estimate of the Poisson rate, from a 1-D array of counts."""
    return counts.sum() / len(counts)


def with_n_minus_one(counts: Array) -> float:
    return counts.sum() / (len(counts) - 1)


def rounded_down(counts: Array) -> float:
    return counts.sum() // len(counts)
