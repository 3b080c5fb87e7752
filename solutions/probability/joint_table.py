from collections.abc import Sequence
from math import prod

import numpy as np

from .tables import conditional

# A product of factors. In each, "A|BC" stands for P(A | B, C).
FORMS = [
    "A| B|A C|AB",
    "AB| C|AB",
    "A| BC|A",
    "A|BC B|C C|",
    "A| B|A C|B",
    "A| B|A C|A",
    "A| B| C|AB",
    "A|BC B|AC C|AB",
]
# No variable of this table is independent of another, given the third or not.
GENERIC = np.array([2, 3, 5, 7, 11, 13, 17, 41]).reshape(2, 2, 2) / 99


def factors(product: str) -> list[list[str]]:
    return [factor.split("|") for factor in product.split()]


def typeset(product: str) -> str:
    sides = [[", ".join(sorted(side)) for side in pair if side] for pair in factors(product)]
    return r"\,".join("P(" + r" \mid ".join(pair) + ")" for pair in sides)


def always_holds(product: str) -> bool:
    return np.allclose(prod(conditional(GENERIC, *pair) for pair in factors(product)), GENERIC)


def assumes_independence(products: Sequence[str]) -> set[str]:
    """Return the products that are the joint of some tables, but not of all."""
    return {each for each in products if not always_holds(each) and "| " in f"{each} "}
