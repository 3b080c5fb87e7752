"""The seeded points at which formulas are compared.

A point gives each scalar a value and each array a pool of entries, which repeats if the array
is longer. So a size can change without anything being drawn again.
"""

import math
import random
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ..domains import Domain, Range, Scope, Size

Point = Mapping[str, Any]
FREE_INDEX = "#"  # Chooses the entry that `x_i` stands for outside any sum.

# Small numbers come first, since the first point that differs is shown to the student.
_STYLES = (
    *["small"] * 3,
    *["moderate"] * 4,
    *["small"] * 5,
    *["least", "edge", "edge", "high", "low"],
    *["moderate"] * 9,
    *["wide"] * 14,
    *["extreme"] * 4,
)
MODERATE = tuple(at for at, style in enumerate(_STYLES) if style == "moderate")
SMALL = tuple(at for at, style in enumerate(_STYLES) if style == "small")
# One each of small numbers, large ones, low ones and a long sample.
VARIED = (SMALL[0], _STYLES.index("high"), _STYLES.index("low"), MODERATE[-2])
_DECADES = {"moderate": 0.55, "high": 1.5, "low": 1.5, "wide": 2.5, "extreme": 9.0}
_SAMPLE_POOL = 23
_LARGEST_MATRIX = 5


@lru_cache(maxsize=256)
def points(scope: Scope) -> tuple[Point, ...]:
    count = len(_STYLES) if scope else 1
    columns = {
        name: _draws(name, domain) for name, domain in scope.items() if name not in scope.sizes
    }
    columns |= {name: _sizes(name, scope) for name in scope.sizes}
    return tuple(
        {FREE_INDEX: at + 1} | {name: column[at] for name, column in columns.items()}
        for at in range(count)
    )


def size_at(point: Point, size: Size) -> int:
    return size if isinstance(size, int) else int(point[size])


def moderate_points(scope: Scope) -> list[Point]:
    """Points with no special values, and none very large or small."""
    return [points(scope)[at] for at in MODERATE] if scope else list(points(scope))


def _sizes(name: str, scope: Scope) -> tuple[Any, ...]:
    """Sizes that differ from each other at most points, now one larger and now another."""
    rank = scope.sizes[::-1].index(name)
    cycle = (
        (2, 3, 3, 4, 3, 2, 4, 1, 2, 3, 5, 2, 1) if rank % 2 == 0 else (2, 2, 4, 2, 4, 3, 3, 1, 1)
    )
    sizes = [cycle[(at + 3 * (rank // 2)) % len(cycle)] for at in range(len(_STYLES))]
    if not any(domain.kind == "matrix" and name in domain.sizes for domain in scope.values()):
        sizes[MODERATE[-1]], sizes[MODERATE[-2]] = _SAMPLE_POOL, 10
    return tuple(size + int(scope[name].entries.low) - 1 for size in sizes)


@lru_cache(maxsize=1024)
def _draws(name: str, domain: Domain) -> tuple[Any, ...]:
    rng = random.Random(name)
    if domain.kind == "scalar":
        return tuple(_draw(rng, domain.entries, style) for style in _STYLES)
    symbolic = _LARGEST_MATRIX if domain.kind == "matrix" else _SAMPLE_POOL
    length = math.prod(size if isinstance(size, int) else symbolic for size in domain.sizes)
    # Entries of very different sizes would only make matrices ill-conditioned.
    milder = {} if domain.kind == "sample" else {"extreme": "high", "wide": "moderate"}
    pools = [
        [_draw(rng, domain.entries, milder.get(style, style)) for _ in range(min(length, 997))]
        for style in _STYLES
    ]
    for at in SMALL[:3]:  # Data that are all alike make a poor counterexample.
        pool = pools[at]
        unlike = next((k for k, value in enumerate(pool) if value != pool[0]), 1)
        del pool[1:unlike]
        pool += pool[:1] * (unlike - 1)
    return tuple(map(tuple, pools))


def _draw(rng: random.Random, values: Range, style: str) -> float:
    bounded = math.isfinite(values.low) and math.isfinite(values.high)
    if bounded and values.whole:
        return {"least": 0, "low": 0, "high": 1}.get(style, int(rng.random() < 0.5))
    if style in ("small", "least", "edge"):
        if bounded:
            return (0.5, 0.25, 0.75)[int(3 * rng.random())]
        least = 0 if values.closed or values.low == -values.high else 1
        at_edge = style == "least" or (style == "edge" and rng.random() < 0.5)
        distance: float = least if at_edge else 1 + int(4 * rng.random())
    else:
        # Only `random()` is promised to give the same stream in every version of Python.
        exponent = _DECADES[style] * (2 * rng.random() - 1)
        distance = 10 ** {"high": abs(exponent), "low": -abs(exponent)}.get(style, exponent)
        if bounded:
            return distance / (1 + distance)
        # Rounding hides the last digits of a power, which differ between platforms.
        distance = round(2.5 * min(distance, 1e4)) if values.whole else float(f"{distance:.6g}")
    if math.isfinite(values.low):
        value = values.low + distance
        return value if value in values else values.low + abs(values.low)
    if math.isfinite(values.high):
        return values.high - distance
    negative = style == "low" or (style != "high" and rng.random() < 0.45)
    return -distance if negative and distance else distance


def continuous(scope: Scope) -> list[str]:
    return [name for name, domain in scope.items() if not domain.entries.whole]


def nudged(point: Point, scope: Scope) -> Point:
    """A point close by, off any line or surface that the given one happens to lie on."""
    rng = random.Random(0)

    def nudge(value: float, values: Range) -> float:
        step = 1e-7 * (1 + rng.random()) * (abs(value) or 1)
        return next((moved for moved in (value + step, value - step) if moved in values), value)

    moved = dict(point)
    for name in continuous(scope):
        value, values = point[name], scope[name].entries
        is_array = isinstance(value, tuple)
        moved[name] = tuple(nudge(x, values) for x in value) if is_array else nudge(value, values)
    return moved
