from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from sympy import Expr, cancel

from etude.derive import positive, real, root
from etude.problem import Array

w = real("w")
eta = positive("eta")
STEPS = 6


def loss(a: int, best: int) -> Expr:
    return a * w**2 - 2 * a * best * w


@cache
def multiplier(a: int, best: int) -> Expr:
    """Return what one step multiplies the error by."""
    return cancel((w - eta * loss(a, best).diff(w) - best) / (w - best))


def limit(factor: Expr) -> Expr:
    """Return the step size at which the error only changes its sign."""
    return root(factor + 1, eta)


def iterates(a: int, best: int, start: int, rate: float) -> Array:
    factor = float(multiplier(a, best).subs(eta, rate))
    return (best + (start - best) * factor ** np.arange(STEPS + 1)).round(10)


def hessian(valley: Sequence[int]) -> Array:
    square, mixed = valley
    return np.array([[2 * square, mixed], [mixed, 2 * square]])


def plot(figure: Any, runs: Sequence[Array], best: int) -> None:
    for number, (axes, run) in enumerate(zip(figure.subplots(2, 2).flat, runs, strict=True), 1):
        axes.axhline(best, color="0.3", linestyle="--", linewidth=1)
        axes.plot(run, marker="o", color="#0b62a4")
        axes.set(title=f"Run {number}", xlabel="step $t$", ylabel="$w_t$", xticks=range(len(run)))
        axes.locator_params(axis="y", integer=True, nbins=8)
        axes.grid(alpha=0.4)
