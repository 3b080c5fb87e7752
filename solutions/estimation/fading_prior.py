from functools import cache
from typing import Any

import numpy as np

from etude.derive import Expr, count, unit
from etude.problem import Array

from .coins import h, kernel, mode, sequence, t

n, f = count("n"), unit("f")
CURVES = "ABCD"
STYLES = [("-", "o"), ("--", "s"), ("-.", "^"), (":", "D")]
SIZES = np.array([10, 20, 50, 100, 200, 500, 1000])


@cache
def estimator() -> Expr:
    return mode(sequence * kernel).xreplace({h: f * n, t: (1 - f) * n}).factor()


def weight(estimate: Expr) -> Expr:
    """Return the prior's weight in an average of f and something that is free of f."""
    return (1 - estimate.diff(f)).factor()


def curve(prior: Array, share: float, sizes: Any = SIZES) -> Any:
    return (share * sizes + prior[0] - 1) / (sizes + prior.sum() - 2)


def plot(figure: Any, priors: Array, share: float) -> None:
    axes = figure.subplots()
    for name, prior, (line, marker) in zip(CURVES, priors, STYLES, strict=True):
        values = curve(prior, share)
        axes.plot(SIZES, values, linestyle=line, marker=marker, label=name)
        axes.annotate(name, (SIZES[0], values[0]), (-16, -4), textcoords="offset points")
    axes.set(xscale="log", xlim=(7, 1200), ylim=(0, 1), yticks=np.arange(11) / 10)
    axes.set(xlabel="Number of tosses, $n$", ylabel=r"MAP estimate of $\theta$")
    axes.set_xticks(SIZES, map(str, SIZES))
    axes.minorticks_off()
    axes.grid(alpha=0.4)
    figure.legend(loc="outside right upper", title="Curve", handlelength=3)
