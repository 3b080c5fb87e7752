from functools import partial

import numpy as np

from etude.problem import (
    Array,
    Generator,
    Number,
    Params,
    Parts,
    Proof,
    Step,
    nontrivial,
    problem,
    require,
)

from ...solutions.regression import best_predictor as ref

STEPS = {
    "expand": Step("Expanding a square, $(Y - f)^2 = (Y - m)^2 + 2(Y - m)(m - f) + (m - f)^2$."),
    "given": Step(
        "Given $X$, the factor $m - f$ is fixed and $Y - m$ has mean zero, so "
        r"$E[(Y - m)(m - f) \mid X] = 0$."
    ),
    "tower": Step(
        "Averaging that conditional expectation over $X$ gives $E[(Y - m)(m - f)] = 0$.",
        after=["given"],
    ),
    "split": Step("Hence $E[(Y - f)^2] = E[(Y - m)^2] + E[(m - f)^2]$.", after=["expand", "tower"]),
    "end": Step(
        r"The last term is never negative, so $E[(Y - f)^2] \ge E[(Y - m)^2]$.", after=["split"]
    ),
}
DISTRACTORS = {
    "independent": "The residual $Y - m$ is always independent of $X$, and so of $m - f$.",
    "square": "By linearity, $E[(Y - m)^2] = (E[Y - m])^2 = 0$.",
    "pointwise": r"For every outcome, $(Y - f)^2 \ge (Y - m)^2$.",
}


def draw(rng: Generator) -> Params:
    tenths = 1 + rng.multinomial(7, rng.dirichlet([1, 1, 1], 3))
    joint = rng.permutation([2, 3, 5])[:, None] * tenths / 100
    return {"joint": joint, "values": np.sort(rng.permutation(9)[:3])}


@problem(draw, skills=["squared-loss", "expectation", "proofs"], given=["joint", "values"])
def best_predictor(joint: Array, values: Array) -> Parts:
    """The best predictor under squared loss"""
    best = Number(ref.conditional_means(joint, values), places=2, points=2)
    best.mistake("not-conditioned", joint @ values).mistake("mode", values[joint.argmax(axis=1)])

    risk = Number(partial(ref.risk, joint=joint, values=values), follows=best, places=3, points=2)
    risk.mistake("rows-equal", ref.risks_given_x(best.key, joint, values).mean())

    mean = joint.sum(axis=0) @ values
    blind = Number(ref.constant_risk(mean, joint, values), places=3, points=2)
    require(risk.key < 0.9 * blind.key, "X says next to nothing about Y")
    blind.mistake("prediction-not-loss", mean).mistake("x-still-used", risk.key)

    proof = Proof(STEPS, DISTRACTORS, points=3)
    proof.mistake("residual-independent", "independent").mistake("square-of-mean", "square")
    proof.mistake("pointwise", "pointwise")
    return nontrivial({"best": best, "risk": risk, "blind": blind, "proof": proof})
