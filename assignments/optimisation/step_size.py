import numpy as np

from etude.problem import Formula, Generator, Matching, Number, Params, Parts, nontrivial, problem

from ...solutions.optimisation import step_size as ref

# What a step multiplies the error by. No two of these look alike in a plot.
FACTORS = np.array([0.8, 0.4, 0, -0.4, -0.8, -1, -1.2])


def draw(rng: Generator) -> Params:
    a, best = int(rng.choice([2, 4, 5, 10, 20])), int(rng.choice([-4, -3, -2, -1, 1, 2, 3, 4]))
    square = rng.integers(2, 8)
    return {
        "a": a,
        "best": best,
        "start": best + rng.choice([-5, 5]),
        "rates": np.sort((1 - rng.choice(FACTORS, 6, replace=False)) / (2 * a)).round(6).tolist(),
        "runs": rng.permutation(6)[:4].tolist(),
        "valley": [square, rng.choice([-1, 1]) * rng.integers(2, 2 * square)],
    }


@problem(draw, skills=["gradient-descent", "step-size"])
def step_size(a: int, best: int, rates: list[float], runs: list[int], valley: list[int]) -> Parts:
    """Step size and divergence"""
    factor = Formula(ref.multiplier(a, best), points=2)
    factor.mistake("uphill", factor.key.subs(ref.eta, -ref.eta))
    factor.mistake("half-the-slope", factor.key.subs(ref.eta, ref.eta / 2))

    limit = Number(ref.limit, follows=factor, within=(0, np.inf), points=2, bound="<")
    limit.mistake("overshoot-as-divergence", limit.key / 2)

    options = {str(index): rf"$\eta = {rate:g}$" for index, rate in enumerate(rates)}
    rows = [f"Run {number}" for number in range(1, len(runs) + 1)]
    plots = Matching(rows, options, list(map(str, runs)), points=4, shuffle=False)

    flattest, steepest = np.linalg.eigvalsh(ref.hessian(valley))
    plane = Number(2 / steepest, places=3, points=2)
    plane.mistake("flattest-direction", 2 / flattest).mistake("diagonal-only", 1 / valley[0])
    plane.mistake("overshoot-as-divergence", 1 / steepest)
    return nontrivial({"factor": factor, "limit": limit, "plots": plots, "plane": plane})
