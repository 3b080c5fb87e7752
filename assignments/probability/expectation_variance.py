import numpy as np

from etude.problem import Array, Generator, Number, Params, Parts, nontrivial, problem

from ...solutions.probability import expectation_variance as ref

POSITIVE = (0, np.inf)


def draw(rng: Generator) -> Params:
    a, b = rng.choice([2, 3, 4, 5], 2, replace=False)
    return {
        "values": np.sort(rng.choice(np.arange(-3, 7), 4, replace=False)),
        "chances": (1 + rng.multinomial(6, rng.dirichlet([1] * 4))) / 10,
        "a": a,
        "b": b,
        "c": rng.integers(2, 10),
        "n": rng.choice([4, 5, 10, 20]),
    }


@problem(draw, skills=["probability", "expectation"])
def expectation_variance(values: Array, chances: Array, a: int, b: int, c: int, n: int) -> Parts:
    """Expectation and variance"""
    square = ref.mean(values**2, chances)
    mean = Number(ref.mean(values, chances)).mistake("unweighted", values.mean())

    variance = Number(lambda m: square - m**2, follows=mean, within=POSITIVE, points=2)
    variance.also_follows(mean, lambda m: ref.spread_about(m, values, chances))
    variance.mistake("not-centred", square).mistake("unweighted", values.var())

    shifted = Number(lambda m: (a - b) * m + c, follows=mean)
    shifted.mistake("constant-lost", (a - b) * mean.key)

    spread = Number(lambda v: (a**2 + b**2) * v, follows=variance, within=POSITIVE, points=2)
    spread.mistake("variances-subtracted", (a**2 - b**2) * variance.key)
    spread.mistake("not-squared", (a + b) * variance.key)
    spread.mistake("same-variable", (a - b) ** 2 * variance.key)
    spread.mistake("constant-kept", spread.key + c)

    average = Number(lambda v: v / n, follows=variance, within=POSITIVE, points=2)
    average.mistake("sum-not-average", n * variance.key)
    average.mistake("one-term", variance.key / n**2)
    return nontrivial(
        {
            "mean": mean,
            "variance": variance,
            "shifted": shifted,
            "spread": spread,
            "average": average,
        }
    )
