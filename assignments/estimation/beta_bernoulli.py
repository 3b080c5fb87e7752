from etude.derive import value_at
from etude.problem import Array, Formula, Generator, Number, Params, Parts, problem

from ...solutions.estimation import beta_bernoulli as ref
from ...solutions.estimation import coins
from ...solutions.estimation.coins import a, b, h, t, theta


def draw(rng: Generator) -> Params:
    heads, tails = rng.choice(range(1, 12), 2, replace=False)
    return {"prior": rng.integers(2, 8, 2), "heads": heads, "tails": tails}


@problem(draw, skills=["map", "conjugate-priors", "bernoulli"])
def beta_bernoulli(prior: Array, heads: int, tails: int) -> Parts:
    """A Beta prior for a coin"""
    on_data = value_at({a: prior[0], b: prior[1], h: heads, t: tails})

    posterior = Formula(ref.posterior(), proportional_in=theta, points=2)
    posterior.mistake("exponents-not-less-one", theta * (1 - theta) * posterior.key)

    shape = Number(lambda density: on_data(ref.shape(density)), follows=posterior, points=2)
    shape.mistake("exponents-as-parameters", shape.key - 1)

    mle = Number(coins.mle(heads, tails), places=3)
    mode = Number(coins.beta_mode, follows=shape, places=3, within=(0, 1), points=2)
    mode.mistake("mean-for-mode", coins.beta_mean(shape.key)).mistake("prior-ignored", mle.key)

    predictive = Number(coins.beta_mean, follows=shape, places=3, within=(0, 1), points=2)
    predictive.mistake("mode-for-mean", mode.key)
    return {
        "posterior": posterior,
        "shape": shape,
        "mle": mle,
        "mode": mode,
        "predictive": predictive,
    }
