from typing import Any

import numpy as np

from etude.problem import Array

from .plane import BLUE, ORANGE

# Each method, and what it fits.
METHODS = {
    "bayes": ("Naive Bayes", "joint"),
    "lda": ("Linear discriminant analysis (one Gaussian for each class)", "joint"),
    "mixture": ("A Gaussian mixture for each class, with Bayes' rule", "joint"),
    "words": ("A language model for each class, with Bayes' rule", "joint"),
    "logistic": ("Logistic regression", "conditional"),
    "network": ("A neural network with a softmax over the classes", "conditional"),
    "svm": ("A support vector machine", "boundary"),
    "perceptron": ("A perceptron", "boundary"),
}
SIZES = np.array([10, 100, 1000, 100_000])


def fitting(methods: list[str], *targets: str) -> list[str]:
    return [name for name in methods if METHODS[name][1] in targets]


def parameters(features: int, values: int, lost: int = 1) -> list[int]:
    """Count for the full table, naive Bayes and logistic regression.

    A distribution loses one parameter, since it adds up to 1.
    """
    prior = 2 - lost
    return [
        2 * (values**features - lost) + prior,
        2 * features * (values - lost) + prior,
        features * (values - 1) + 1,
    ]


def needs(examples: int, before: int, after: int) -> list[float]:
    """Scale up for naive Bayes, and for logistic regression."""
    return [round(examples * np.log(after) / np.log(before), 9), examples * after / before]


def curves(sizes: Array, floors: Array, bayes: int) -> list[Array]:
    """Return stylised errors for A and B. The first floor is that of naive Bayes."""
    errors = [
        floor + (0.5 - floor) / (1 + sizes / pace)
        for floor, pace in zip(floors, (12, 200), strict=True)
    ]
    return errors[::-1] if bayes else errors


def plot(figure: Any, floors: Array, bayes: int) -> None:
    axes, sizes = figure.subplots(), np.geomspace(SIZES[0], SIZES[-1], 200)
    for name, errors, colour, line in zip(
        "AB", curves(sizes, floors, bayes), (BLUE, ORANGE), ("-", "--"), strict=True
    ):
        axes.semilogx(sizes, errors, line, color=colour, label=f"model {name}")
    axes.set(xlabel="training examples", ylabel="test error", ylim=(0, 0.5))
    axes.grid(color="0.9")
    axes.legend()
