from functools import partial
from typing import Any

from etude.problem import (
    Arguments,
    Array,
    Function,
    Generator,
    Models,
    Number,
    Params,
    Parts,
    edge,
    problem,
    require,
)

from ...solutions.classification import kernel_features as ref


def draw(rng: Generator) -> Params:
    u, v = rng.integers(-2, 4, (2, 2))
    sizes = {"features": rng.integers(5, 21), "degree": rng.integers(3, 6)}
    gain, offset = int(rng.integers(1, 7)), int(rng.integers(2, 10))
    # Of the six scales, two pairs are always equal, by symmetry.
    require(len(set(ref.scales(gain, offset))) == 4, "two scales could be swapped unnoticed")
    return {"gain": gain, "offset": offset, "u": u, "v": v} | sizes


def inner_products(phi: Any, X: Array, Z: Array, c: float) -> Array:
    return phi(X, c) @ phi(Z, c).T


def cases(rng: Generator) -> Arguments:
    for rows, columns in [(2, 2), (3, 2), (3, 3), (6, 4), (10, 5), (4, 8), (1, 3), (4, 2)]:
        X, Z = (rng.normal(size=(size, columns)).round(1) for size in (rows, rows + 1))
        yield X, Z, rng.choice([0.25, 1.5, 3.0, 5.0])
    yield edge(X[:, :1], Z[:, :1], 2.0)
    yield edge(X, Z, 0.0)


@problem(
    draw,
    models=Models(ref.Model, inner=[1, 2, 3, 4], outer=[1, 2, 3, 5]),
    skills=["kernels", "feature-maps"],
)
def kernel_features(
    model: ref.Model, gain: int, offset: int, u: Array, v: Array, features: int, degree: int
) -> Parts:
    """Kernels as feature maps"""
    scales = Number(ref.scales(gain, offset), places=2, points=3)
    scales.mistake("no-square-root", scales.key**2)
    scales.mistake("cross-terms-once", scales.key / [1, 2**0.5, 1, 2**0.5, 2**0.5, 1])

    k = partial(ref.kernel, gain=gain, offset=offset)
    distance = Number(k(u, u) - 2 * k(u, v) + k(v, v), points=2)
    require(distance.key > 1, "the points are too close")
    distance.mistake("input-space", (u - v) @ (u - v))
    distance.mistake("map-not-linear", k(u - v, u - v))

    size = Number(ref.monomials(features, degree), points=2)
    size.mistake("top-degree-only", ref.monomials(features - 1, degree))
    size.mistake("orders-counted", (features + 1) ** degree)

    code = Function(model.code, inputs=cases, use=inner_products, points=3)
    code.mistakes |= model.bugs
    return {"scales": scales, "distance": distance, "size": size, "code": code}
