import numpy as np

from etude.problem import Array

# What each error is a function of.
DEPENDS_ON = {
    "bayes": {"distribution"},
    "modelling": {"distribution", "class"},
    "estimation": {"distribution", "class", "sample"},
    "optimisation": {"distribution", "class", "sample", "optimiser"},
}


def split(bayes: int, risks: Array, training: Array, returned: int) -> Array:
    """Return the Bayes, modelling, estimation and optimisation errors."""
    return np.diff([0, bayes, risks.min(), risks[training.argmin()], risks[returned]])


def first_affected(ingredient: str) -> str:
    return next(error for error, ingredients in DEPENDS_ON.items() if ingredient in ingredients)
