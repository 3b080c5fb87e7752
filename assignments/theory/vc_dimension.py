from functools import partial
from math import comb
from typing import Any

import numpy as np

from etude.problem import (
    Array,
    Choices,
    Generator,
    Manual,
    Models,
    Number,
    Params,
    Parts,
    Witness,
    problem,
    require,
)

from ...solutions.theory import vc_dimension as ref
from .._inputs import grid_points

MODELS = Models(shape=ref.SHAPES)
CONDITIONS = 5


def draw(rng: Generator, model: Any) -> Params:
    strips, limits = model.shape
    lines = rng.permutation(ref.LINES)[: strips + limits]
    lines *= rng.choice([-1, 1], (len(lines), 1))
    normals = np.vstack([lines, -lines[:strips]])
    # Multiples of some conditions bring every family to the same number of them.
    repeated = rng.integers(2, 4) * rng.permutation(normals)[: CONDITIONS - len(normals)]
    points = grid_points(rng, 9, 9)
    forced = ref.enclosed(normals, points, [0, 1, 2])[3:]
    require(2 <= forced.sum() <= 4, "too few or too many points are enclosed")
    normals = rng.permutation(np.vstack([normals, repeated]))
    return {"normals": normals, "points": points, "size": rng.integers(8, 21)}


@problem(draw, models=MODELS, skills=["vc-dimension", "generalisation"])
def vc_dimension(normals: Array, points: Array, size: int) -> Parts:
    """The VC dimension of a family of regions"""
    options = {f"point-{k + 1}": f"$P_{k + 1}$" for k in range(3, len(points))}
    inside = ref.enclosed(normals, points, [0, 1, 2])[3:]
    forced = Choices(options, np.array(list(options))[inside].tolist(), shuffle=False, points=2)

    d = len(ref.directions(normals))
    dimension = Number(d, guessable=True, points=1)
    dimension.mistake("parameters-counted", len(normals))
    shattered = Witness(normals, check=ref.check, example=ref.example, points=4)
    why = Manual(
        f"The conditions limit {d} different directions. In any set of {d + 1} points, pick a "
        "furthest point in each direction. At least one point is not picked. Any region that "
        "contains the picked points contains that one too, so no classifier labels only that "
        "point $-1$.",
        rubric={
            "Picks a furthest point in each direction, for any set of points": 1,
            "Shows that a remaining point cannot be left out alone": 1,
        },
    )
    growth = Number(
        partial(ref.most_labellings, size=size), follows=dimension, points=1, bound="<="
    )
    growth.mistake("all-labellings", 2**size).mistake("last-term-only", comb(size, d))
    parts = {"forced": forced, "dimension": dimension, "shattered": shattered}
    return parts | {"why": why, "growth": growth}
