import numpy as np

from etude.problem import (
    Arguments,
    Array,
    Function,
    Generator,
    Manual,
    Models,
    Number,
    Params,
    Parts,
    edge,
    nontrivial,
    problem,
    require,
)

from ...solutions.networks import attention as ref
from .._inputs import normal


def draw(rng: Generator, model: ref.Model) -> Params:
    Q, K = rng.choice([-2, -1, 1, 2, 3], (2, 5, 2))
    # Whatever the mask, the token that is asked about attends to three.
    token = 1 + rng.choice(np.flatnonzero(model.allowed(5).sum(axis=1) == 3))
    length = 2 * rng.integers(10, 100) + 1
    return {"Q": Q, "K": K, "V": rng.integers(-9, 10, (5, 2)), "token": token, "length": length}


def cases(rng: Generator) -> Arguments:
    def case(n: int, d: int, m: int) -> tuple[Array, Array, Array]:
        # No entry is 0, so every vector has a direction.
        Q, K = rng.choice([-1, 1], (2, n, d)) * rng.integers(1, 20, (2, n, d)) / 10
        return Q, K, normal(rng, n, m)

    for sizes in (5, 2, 1), (6, 3, 2), (7, 7, 7), (9, 4, 3), (16, 8, 5), (30, 3, 6):
        yield case(*sizes)
    yield edge(*case(2, 3, 2))  # fewer tokens than the mask can reach


MODELS = Models(ref.Model, score=ref.SCORES, mask=ref.MASKS)


@problem(draw, models=MODELS, skills=["attention", "softmax"], given=["Q", "K", "V"])
def attention(
    model: ref.Model, score: str, Q: Array, K: Array, V: Array, token: int, length: int
) -> Parts:
    """Masked self-attention"""
    allowed = model.allowed(5)[token - 1]
    scores = Number(model.scores(Q[token - 1], K), places=3, points=2)
    scores.mistake("roles-swapped", model.scores(K[token - 1], Q))

    weights = Number(
        lambda own: ref.softmax(own, allowed), follows=scores, places=3, within=(0, 1), points=2
    )
    for name, wrong in ref.WRONG_WEIGHTS.items():
        weights.mistake(name, wrong(scores.key, allowed))
    require(len(set(scores.key[allowed].round(2))) == 3 and weights.key[allowed].min() > 0.03)
    output = Number(lambda own: own @ V, follows=weights, places=2, points=2)
    output.mistake("keys-averaged", weights.key @ K)

    pairs = Number(model.allowed(length).sum()).mistake("unmasked", length**2)
    pairs.mistake("own-left-out", pairs.key - length)
    reason = Manual(" ".join(ref.REASONS[score]), rubric=dict.fromkeys(ref.REASONS[score], 0.5))

    code = Function(model.code, inputs=cases, points=4)
    code.mistakes |= model.wrong_code
    by_hand = {"scores": scores, "weights": weights, "output": output, "pairs": pairs}
    return nontrivial(by_hand | {"reason": reason, "code": code})
