from functools import partial

import numpy as np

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

from ...solutions.evaluation import cohens_kappa as ref

# A drawn example may agree perfectly, and then any chance agreement would pass it.
EXAMPLE = np.array([0, 0, 1, 1, 2, 0, 1, 0]), np.array([0, 1, 1, 1, 2, 0, 2, 0])


def draw(rng: Generator) -> Params:
    shares = rng.permutation([0.6, 0.25, 0.15])
    slips = rng.dirichlet(np.ones(3), 3)
    care = rng.uniform(0.3, 0.7)
    joint = shares[:, None] * (care * np.eye(3) + (1 - care) * slips)
    return {"counts": rng.multinomial(50, joint.ravel()).reshape(3, 3)}


def cases(shift: int, rng: Generator) -> Arguments:
    def labellers(size: int, classes: int) -> tuple[Array, Array]:
        first = rng.permutation(size) % (classes + 1) % classes
        return first, np.where(rng.random(size) < 0.6, first, rng.integers(1, classes, size))

    for size, classes in [(10, 3), (15, 4), (30, 3), (200, 5)]:
        first, second = labellers(size, classes)
        yield first, second + shift
    first = rng.permutation(21) % 3
    yield edge(first, (first + rng.integers(1, 3, 21)) % 3 + shift)  # they never agree
    # The labels have gaps. One labeller never uses the lowest, and the other never the highest.
    for size, classes in [(20, 4), (30, 4), (45, 5), (60, 4), (90, 6)]:
        names = 2 + np.resize([2, 1, 1], classes).cumsum()
        first, second = labellers(size, classes)
        high, low = names[np.maximum(first, 1)], names[np.minimum(second, classes - 2)]
        yield (high, low + shift) if classes == 4 else (low, high + shift)


MODELS = Models(ref.Model, shift=[0, 1, 2, 10, 100])


@problem(draw, models=MODELS, skills=["agreement", "confusion-matrix"], given=["counts"])
def cohens_kappa(model: ref.Model, shift: int, counts: Array) -> Parts:
    """Agreement between two labellers"""
    observed = Number(ref.observed(counts), within=(0, 1))
    chance = Number(ref.chance(counts), within=(0, 1), points=2)
    chance.mistake("uniform-chance", 1 / len(counts))
    chance.mistake("pooled-shares", ref.chance(counts + counts.T))

    kappa = Number(ref.kappa, follows=[observed, chance], places=3, within=(-1, 1), points=2)
    kappa.mistake("not-rescaled", observed.key - chance.key)
    require(0.1 < kappa.key < 0.9)

    example = EXAMPLE[0], EXAMPLE[1] + shift
    code = Function(model.code, inputs=partial(cases, shift), examples=[example], points=3)
    code.mistakes |= model.wrong_code
    return {"observed": observed, "chance": chance, "kappa": kappa, "code": code}
