import numpy as np

from etude.derive import value_at
from etude.problem import (
    Arguments,
    Array,
    Choices,
    Formula,
    Function,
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

from ...solutions.classification import logistic_likelihood as ref
from .._inputs import normal

STEPS = {
    "rewrite": Step(r"The terms of $\ell$ can be written as $y_i w x_i - \log(1 + e^{w x_i})$."),
    "softplus": Step(r"$\log(1 + e^z)$ is convex in $z$, as its derivative is increasing."),
    "compose": Step(
        r"$\log(1 + e^{w x_i})$ is convex in $w$, as a convex function of a linear one.",
        after=["softplus"],
    ),
    "terms": Step(
        r"Each term of $\ell$ is a linear function less a convex one, so $\ell$ is concave.",
        after=["rewrite", "compose"],
    ),
    "penalty": Step(r"$-\lambda w^2/2$ is strictly concave, as $\lambda > 0$."),
    "end": Step(
        "$J$ is a concave function plus a strictly concave one, so it is strictly concave.",
        after=["terms", "penalty"],
    ),
}
DISTRACTORS = {
    "sigmoid": "The sigmoid is concave, so each $p_i$ is concave in $w$.",
    "product": "$L$ is a product of probabilities, so it is concave.",
    "logarithm": "The logarithm of any positive function is concave.",
}
CLAIMS = {
    "slide": "The likelihood $L$ is concave, and so has a single maximum.",
    "finite": r"The log-likelihood $\ell$ has a maximum at some finite $w$.",
    "certain": "The likelihood $L$ can be brought as close to 1 as we like.",
    "positive": "The penalised objective $J$ has a maximum at some $w > 0$.",
}


def draw(rng: Generator) -> Params:
    xs = np.sort(np.r_[-1 - rng.permutation(4)[:2], 1 + rng.permutation(4)[:2]])
    ys = (xs > 0) ^ rng.integers(2)
    ys[rng.integers(4)] ^= rng.integers(2)
    return {"xs": xs, "ys": ys, "lam": rng.integers(2, 6), "at": rng.choice([-1, -0.5, 0.5, 1])}


def cases(rng: Generator) -> Arguments:
    mild = [(3, 2, 0.5), (6, 3, 1), (10, 1, 1), (2, 4, 1)]
    for rows, columns, size in [*mild, *((8 + 4 * k, 2 + k % 3, 900) for k in range(6))]:
        X, y = normal(rng, rows, columns), rng.permutation(rows) % 2
        w = (size * rng.uniform(0.5, 1.5, columns) * rng.choice([-1, 1], columns)).round(2)
        yield w, X, y, 0.0 if rows == 10 else rng.choice([0.01, 0.5, 2.0])


@problem(draw, skills=["logistic-regression", "gradients", "convexity", "numerical-stability"])
def logistic_likelihood(xs: Array, ys: Array, lam: int, at: float) -> Parts:
    """The logistic log-likelihood"""
    gradient = Formula(ref.slope(ref.objective()), points=2)
    gradient.mistake("penalty-dropped", ref.slope(ref.objective(0)))
    gradient.mistake("penalty-added", ref.slope(ref.objective(-1)))
    gradient.mistake("loss-not-likelihood", -gradient.key)

    on_data = value_at({ref.x: xs, ref.y: ys, ref.lam: lam, ref.w: at})
    value = Number(on_data, follows=gradient, places=2)

    curvature = Formula(ref.slope, follows=gradient, points=2)
    curvature.mistake("penalty-dropped", ref.slope(ref.slope(ref.objective(0))))
    curvature.mistake("inner-derivative-lost", ref.curvature_without_inner_derivative())

    proof = Proof(STEPS, DISTRACTORS, points=2)
    proof.mistake("likelihood-concave", "product").mistake("sigmoid-concave", "sigmoid")
    proof.mistake("any-logarithm", "logarithm")

    start, separable = xs @ (ys - 0.5), ref.is_separable(xs, ys)
    require(start, "the maximum is at 0")
    peak = {"positive"} if start > 0 else set()
    claims = Choices(CLAIMS, peak | {"certain" if separable else "finite"}, points=2)
    claims.mistake("likelihood-concave", claims.key | {"slide"})
    claims.mistake("separability-misjudged", claims.key ^ {"certain", "finite"})

    code = Function(ref.penalised_log_likelihood, inputs=cases, points=3)
    code.mistake("overflow", ref.overflowing).mistake("log-of-zero", ref.saturating)
    code.mistake("penalty-added", ref.rewarding)
    parts: Parts = {
        "gradient": gradient,
        "value": value,
        "curvature": curvature,
        "proof": proof,
        "claims": claims,
        "code": code,
    }
    return nontrivial(parts)
