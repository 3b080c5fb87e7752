from etude.derive import Expr, argmax, exponential, likelihood, positive, sample
from etude.problem import Array

lam = positive("lambda")
x = sample("x", "positive")
# Change this density, and the formula, its value and the worked solution follow.
density = exponential(x, lam)


def estimator(one: Expr = density) -> Expr:
    return argmax(likelihood(one), lam)


def waiting_rate(times: Array) -> float:
    """Return the maximum-likelihood estimate of lambda."""
    return len(times) / times.sum()
