"""Random arguments that the code parts of several topics draw."""

from etude.problem import Array, Generator


def normal(rng: Generator, *shape: int) -> Array:
    return rng.normal(size=shape).round(2) + 0.0


def uneven_labels(rng: Generator, size: int) -> Array:
    """Return shuffled labels 0 and 1, of which either may have about a quarter."""
    return (rng.permutation(size) < max(2, size // 4)).astype(int) ^ rng.integers(2)
