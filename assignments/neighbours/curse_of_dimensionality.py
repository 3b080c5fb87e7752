import sympy

from etude.derive import value_at
from etude.problem import Formula, Generator, Number, Params, Parts, nontrivial, problem, require

from ...solutions.neighbours import curse_of_dimensionality as ref


def draw(rng: Generator) -> Params:
    return {
        "n": rng.choice([1000, 2000, 5000, 10000, 50000]),
        "k": rng.choice([5, 10, 20, 25]),
        "d": rng.integers(8, 41),
        "t": rng.integers(1, 6) / 50,
        "percent": rng.choice([3, 4, 6, 7, 8, 9, 11, 12, 15]),
    }


@problem(draw, skills=["curse-of-dimensionality", "knn"])
def curse_of_dimensionality(n: int, k: int, d: int, t: float, percent: int) -> Parts:
    """The curse of dimensionality"""
    on_data = value_at({ref.n: n, ref.k: k, ref.d: d, ref.t: t})

    edge = Formula(ref.edge(), points=2)
    edge.mistake("volume-as-edge", ref.edge(ref.s))
    edge.mistake("power-not-root", ref.edge(ref.s) ** ref.d)
    length = Number(on_data, follows=edge, places=3, within=(0, 1))

    shell = Formula(ref.shell(), points=2)
    shell.mistake("one-side", ref.shell(sides=1)).mistake("inner-cube", 1 - ref.shell())
    share = Number(on_data, follows=shell, places=3, within=(0, 1))
    length.mistake("volume-as-edge", on_data(ref.edge(ref.s)))
    for name, formula in shell.mistakes.items():
        share.mistake(name, on_data(formula))

    needed = ref.spread_needs(percent)
    require(not needed.is_integer, "rounding error could decide the answer")
    alike = Number(sympy.ceiling(needed), points=2)
    alike.mistake("rounded-down", sympy.floor(needed))
    alike.mistake("variance-as-sd", sympy.ceiling(needed * ref.moments()[1]))
    return nontrivial(
        {"edge": edge, "length": length, "shell": shell, "share": share, "alike": alike}
    )
