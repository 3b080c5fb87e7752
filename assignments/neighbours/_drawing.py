"""What the problems on neighbours and on regression share."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from etude.problem import Array, Generator, Number, Parts, require

Cases = Iterator[tuple[Any, ...]]


def normal(rng: Generator, *shape: int) -> Array:
    return rng.normal(size=shape).round(2) + 0.0


def nontrivial(parts: Parts) -> Parts:
    """Reject a draw in which an answer of all zeros or all ones would be right, or followed."""
    followed = [each for part in parts.values() for route in part.routes for each in route.earlier]
    for name, part in parts.items():
        if isinstance(part, Number):
            values = [part.key, *(part.mistakes.values() if part in followed else ())]
            for guess, value in product(part.trivial_answers(), values):
                require(not part.near(np.array(guess), value), f"`{name}` is trivial")
    return parts
