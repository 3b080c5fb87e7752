"""Random arguments that the problems of several topics draw."""

import numpy as np

from etude.problem import Array, Generator


def normal(rng: Generator, *shape: int) -> Array:
    return rng.normal(size=shape).round(2) + 0.0


def grid_points(rng: Generator, side: int, size: int) -> Array:
    """Return different points of the plane, whose coordinates are whole and below `side`."""
    return np.column_stack(np.divmod(rng.choice(side**2, size, replace=False), side))


def uneven_labels(rng: Generator, size: int) -> Array:
    """Return shuffled labels 0 and 1, of which either may have about a quarter."""
    return (rng.permutation(size) < max(2, size // 4)).astype(int) ^ rng.integers(2)
