import sympy

from etude.derive import value_at
from etude.problem import (
    Formula,
    Generator,
    Models,
    Number,
    Params,
    Parts,
    nontrivial,
    problem,
    require,
)

from ...solutions.neighbours import curse_of_dimensionality as ref

MODELS = Models(ref.Model, side=[1, 2, 3, 4, 5, 6, 7, 8], distance=ref.DISTANCES)


def draw(rng: Generator, side: int) -> Params:
    return {
        "n": rng.choice([1000, 2000, 5000, 10000, 50000]),
        "k": rng.choice([5, 10, 20, 25]),
        "d": rng.integers(8, 41),
        "t": side * rng.integers(1, 6) / 50,
        "percent": rng.choice([3, 4, 6, 7, 8, 9, 11, 12, 13, 14, 15, 16]),
    }


@problem(draw, models=MODELS, skills=["curse-of-dimensionality", "knn"])
def curse_of_dimensionality(
    model: ref.Model, n: int, k: int, d: int, t: float, percent: int
) -> Parts:
    """The curse of dimensionality"""
    on_data = value_at({ref.n: n, ref.k: k, ref.d: d, ref.t: t})

    side, volume = model.side, ref.k / ref.n
    edge = Formula(side * model.fraction, points=2)
    edge.mistake("volume-as-edge", side * volume).mistake("power-not-root", side * volume**ref.d)
    edge.mistakes_that_differ({"unit-cube": model.fraction})
    length = Number(on_data, follows=edge, places=3, within=(0, side))

    shell = Formula(model.shell(), points=2)
    shell.mistake("one-side", model.shell(faces=1)).mistake("inner-cube", 1 - model.shell())
    share = Number(on_data, follows=shell, places=3, within=(0, 1))
    length.mistake("volume-as-edge", on_data(side * volume))
    for name, formula in shell.mistakes.items():
        share.mistake(name, on_data(formula))

    needed = model.spread_needs(percent)
    require(not needed.is_integer, "rounding error could decide the answer")
    alike = Number(sympy.ceiling(needed), points=2, bound=">=")
    alike.mistake("rounded-down", sympy.floor(needed))
    alike.mistake("variance-as-sd", sympy.ceiling(needed * model.variance))
    return nontrivial(
        {"edge": edge, "length": length, "shell": shell, "share": share, "alike": alike}
    )
