"""What several problems of this topic need when they draw."""

from collections.abc import Iterator
from typing import Any

from etude.problem import Array, Generator, Number, Part, require

Cases = Iterator[tuple[Any, ...]]


def forgiving(part: Number) -> Number:
    """Keep only draws in which rounded earlier answers lead to the same rounded key."""
    route = part.routes[0]
    rounded = [earlier.as_key(earlier.written(earlier.key)) for earlier in route.earlier]
    carried = part.as_key(route.derive(*rounded))
    require(part.written(carried) == part.written(part.key), "rounding changes a later answer")
    return part


def name_if_wrong(part: Part, name: str, value: Any) -> None:
    """Name a mistake in the draws where it shows, and keep the other draws too."""
    if part.as_key(value) != part.key:
        part.mistake(name, value)


def uneven_labels(rng: Generator, size: int) -> Array:
    """Return shuffled labels 0 and 1, of which either may have about a quarter."""
    return (rng.permutation(size) < max(2, size // 4)).astype(int) ^ rng.integers(2)
