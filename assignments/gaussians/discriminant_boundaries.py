from etude.problem import (
    Choice,
    Formula,
    Generator,
    Models,
    Number,
    Params,
    Parts,
    draw_until,
    nontrivial,
    problem,
    require,
)

from ...solutions.gaussians import discriminant_boundaries as ref
from ...solutions.gaussians.spreads import only
from ._matrices import small_definite, small_vector

SHAPES = {"ellipse": "An ellipse", "hyperbola": "A hyperbola", "parabola": "A parabola"}
SPREADS = only("covariance", "precision")
MODELS = Models(ref.Model, spread=SPREADS, means=ref.MEANS, prior=ref.PRIORS)


def draw(rng: Generator, model: ref.Model, spread: str) -> Params:
    letter, wanted = SPREADS[spread].letter, rng.choice(list(SHAPES))

    def numbers() -> Params:
        drawn: Params = {name: small_vector(rng) for name in ("x", "mu", "mu_0", "mu_1", "delta")}
        drawn |= {letter + subscript: small_definite(rng) for subscript in ("_0", "_1", "")}
        drawn |= dict(zip(("n_0", "n_1"), 10 * rng.permutation(5)[:2] + 10, strict=True))
        return drawn | {"p": rng.choice([0.2, 0.25, 0.4, 0.75]), "r": rng.integers(2, 6)}

    return {"numbers": draw_until(lambda each: ref.shape_of(model.conic(each)) == wanted, numbers)}


@problem(draw, models=MODELS, skills=["gaussian", "decision-boundaries", "generative-models"])
def discriminant_boundaries(model: ref.Model, numbers: Params) -> Parts:
    """The boundaries of QDA and LDA"""
    odds = Formula(model.log_odds, points=3)
    odds.mistake("determinants-dropped", odds.key - model.sizes).mistake("swapped", -odds.key)
    odds.mistake("prior-ignored", odds.key - model.prior_odds)
    value = Number(model.symbols.on(numbers), follows=odds, places=2, points=2)

    shape = Choice(SHAPES | {"line": "A straight line"}, ref.shape_of(model.conic(numbers)))
    shape.mistake("linear", "line")

    weights = Formula(model.weights, points=2)
    weights.mistake("swapped", -weights.key).mistake("not-inverted", model.shared * model.gap)
    offset = Formula(model.offset, follows=weights, points=2)
    offset.mistake("prior-ignored", offset.key - model.prior_odds)

    at = model.linear_symbols.on(numbers)
    require(at(model.gap).any(), "the means are equal")
    line = Number(lambda w, b: [*at(w), at(b)], follows=[weights, offset], places=2, points=2)
    quadratic = {"odds": odds, "value": value, "shape": shape}
    return nontrivial({**quadratic, "weights": weights, "offset": offset, "line": line})
