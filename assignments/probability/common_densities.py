import numpy as np
from sympy import multinomial_coefficients

from etude.derive import bernoulli, exact, gaussian, laplace
from etude.problem import Array, Formula, Generator, Number, Params, Parts, nontrivial, problem

from ...solutions.probability import common_densities as ref


def draw(rng: Generator) -> Params:
    return {
        "chance": rng.choice([1, 2, 3, 4, 6, 7, 8, 9]) / 10,
        "theta": (1 + rng.multinomial(7, [1 / 3] * 3)) / 10,
        "labels": rng.integers(1, 4, 4),
        "shapes": rng.choice([2, 3, 4, 5], 2, replace=False).tolist(),
        "alpha": rng.permutation([rng.integers(1, 4), *rng.integers(2, 5, 2)]).tolist(),
        "normal": [rng.choice([-4, -3, -2, -1, 1, 2, 3, 4]), rng.choice([3, 4, 5, 9, 16])],
        "peak": [rng.choice([-4, -3, -2, -1, 1, 2, 3, 4]), rng.integers(2, 7)],
    }


def _on_simplex(alpha: list[int]) -> Formula:
    part = Formula(ref.dirichlet(alpha), points=2)
    part.mistake("times-normaliser", ref.normaliser(alpha) * ref.kernel(alpha))
    part.mistake("kernel-only", ref.kernel(alpha))
    return part.mistake("not-less-one", ref.kernel([a + 1 for a in alpha]) / ref.normaliser(alpha))


@problem(draw, skills=["probability", "densities"])
def common_densities(
    chance: float,
    theta: Array,
    labels: Array,
    shapes: list[int],
    alpha: list[int],
    normal: list[int],
    peak: list[int],
) -> Parts:
    """Six common distributions"""
    coin = Formula(bernoulli(ref.k, exact(chance)))
    coin.mistake("outcomes-swapped", bernoulli(1 - ref.k, exact(chance)))

    sequence = Number(theta[labels - 1].prod(), within=(0, 1))
    orders = multinomial_coefficients(3, len(labels))[tuple(np.bincount(labels - 1, minlength=3))]
    sequence.mistake("any-order", orders * sequence.key)

    mean, variance = map(exact, normal)
    bell = Formula(gaussian(ref.x, mean, variance), points=2)
    bell.mistake("variance-as-sd", gaussian(ref.x, mean, variance**2))
    bell.mistake("location-sign", gaussian(ref.x, -mean, variance))

    location, scale = map(exact, peak)
    tent = Formula(laplace(ref.x, location, scale), points=2)
    tent.mistake("two-in-exponent", 2 * laplace(ref.x, location, 2 * scale))
    tent.mistake("one-side", 2 * tent.key)
    tent.mistake("location-sign", laplace(ref.x, -location, scale))
    return nontrivial(
        {
            "bernoulli": coin,
            "categorical": sequence,
            "beta": _on_simplex(shapes),
            "dirichlet": _on_simplex(alpha),
            "gaussian": bell,
            "laplace": tent,
        }
    )
