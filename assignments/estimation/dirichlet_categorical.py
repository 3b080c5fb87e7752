from collections.abc import Iterator

from etude.problem import Array, Function, Generator, Number, Params, Parts, problem, require

from ...solutions.estimation import dirichlet_categorical as ref

POINTS = [(0.2, 0.3, 0.5), (0.2, 0.4, 0.4), (0.25, 0.25, 0.5), (0.1, 0.4, 0.5), (0.3, 0.3, 0.4)]


def draw(rng: Generator) -> Params:
    counts = rng.permutation([0, *rng.choice(range(2, 12), 2, replace=False)])
    point = rng.permutation(POINTS[rng.integers(len(POINTS))])
    return {"alpha": rng.integers(2, 5, 3), "counts": counts, "point": point}


def cases(rng: Generator) -> Iterator[tuple[Array, Array]]:
    # The sample's size, the number of categories, and how many of the first ones may be seen.
    shapes = [(6, 3, 3), (12, 4, 4), (40, 2, 2), (300, 6, 6), (9, 5, 3), (20, 4, 3), (5, 12, 11)]
    for size, categories, seen in [*shapes, (1, 3, 2), (0, 4, 4)]:
        yield rng.integers(0, seen, size), rng.uniform(1.2, 6, categories).round(1)
    yield rng.choice([1, 3], 8), rng.integers(2, 7, 4)


@problem(draw, skills=["map", "conjugate-priors", "categorical"], given=["alpha", "counts"])
def dirichlet_categorical(alpha: Array, counts: Array, point: Array) -> Parts:
    """A Dirichlet prior for three categories"""
    density = Number(ref.kernel(point, alpha) / ref.normaliser(alpha), places=2)
    require(density.key > 0.2 and abs(density.key - 1) > 0.02, "the density is trivial")
    density.mistake("times-normaliser", ref.kernel(point, alpha) * ref.normaliser(alpha))
    density.mistake("exponents-not-less-one", ref.kernel(point, alpha + 1) / ref.normaliser(alpha))

    shape = Number(alpha + counts).mistake("exponents-as-parameters", alpha + counts - 1)

    mode = Number(ref.mode, follows=shape, places=3, within=(0, 1), points=2)
    mode.mistake("mean-for-mode", ref.mean(shape.key))
    mode.mistake("prior-ignored", counts / counts.sum())

    unseen = counts.argmin()
    predictive = Number(lambda a: ref.mean(a)[unseen], follows=shape, places=3, points=2)
    predictive.mistake("mode-for-mean", mode.key[unseen])

    code = Function(ref.dirichlet_map_estimate, inputs=cases, points=3)
    code.mistake("mean-for-mode", ref.posterior_mean)
    code.mistake("one-subtracted-once", ref.one_subtracted_once)
    return {
        "density": density,
        "shape": shape,
        "mode": mode,
        "predictive": predictive,
        "code": code,
    }
