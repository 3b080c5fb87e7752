from functools import partial

from etude.derive import jacobian
from etude.formula import typeset
from etude.problem import (
    Formula,
    Generator,
    Implementation,
    Manual,
    Models,
    Number,
    Params,
    Parts,
    nontrivial,
    problem,
    require,
)

from ...solutions.glm import newton_method as ref
from ...solutions.glm.objectives import PENALTIES, REDUCTIONS, w
from ._numbers import by_hand, linear_cases

WHY = (
    r"For $u \ne 0$, each example adds to $u^\top H u$ a positive multiple of "
    r"$\ell_i''(z_i) (u^\top x_i)^2$. That is never negative, as $\ell_i''(z) = {}$ is positive. "
    r"The penalty's Hessian ${}$ is positive definite, and so $H$ is too. Hence $H^{{-1}}$ exists "
    r"and is positive definite, and the slope along the step, $-g^\top H^{{-1}} g$, is negative."
)
RUBRIC = {"Shows that this Hessian is positive definite": 0.5, "The slope along the step": 0.5}
MODELS = Models(ref.Model, loss=ref.LOSSES, reduction=REDUCTIONS, penalty=PENALTIES)


def draw(rng: Generator, model: ref.Model) -> Params:
    return {"numbers": by_hand(rng, model.loss.domain)}


@problem(draw, models=MODELS, skills=["newtons-method", "hessians", "generalised-linear-models"])
def newton_method(model: ref.Model, numbers: Params) -> Parts:
    """Newton's method for a linear model"""
    gradient = Formula(model.gradient, points=3).mistake("penalty-dropped", model.fit_gradient)
    hessian = Formula(lambda gradient: jacobian(gradient, w), follows=gradient, points=3)
    hessian.mistake("penalty-dropped", model.fit_hessian).mistake("inner-product", model.inner)

    at, start, both = model.symbols.on(numbers), numbers["w"], [gradient, hessian]
    step = Number(lambda g, H: start + ref.step(at(g), at(H)), follows=both, places=2, points=3)
    step.mistake("uphill", 2 * start - step.key).mistake("no-hessian", start - at(gradient.key))
    fall = Number(lambda g, H: ref.decrease(at(g), at(H)), follows=both, places=2)
    fall.mistake("first-order", 2 * fall.key)
    require(fall.key > 0.1, "the weights are almost the best already")
    require(abs(step.key).max() > 0.2, "the new weights round to almost nothing")

    inputs = partial(linear_cases, model.symbols, model.loss.domain)
    change = -ref.H.I * ref.g
    update = model.written_out(w + change, hessian.key)
    code = Implementation(update, "newton_step", model.symbols, inputs=inputs, points=3)
    code.mistake("uphill", model.written_out(w - change, hessian.key))
    code.mistake("step-alone", model.written_out(change, hessian.key))
    code.mistake("inner-product", model.written_out(w + change, model.inner))

    why = Manual(WHY.format(*map(typeset, (model.curvature, model.penalty_hessian))), rubric=RUBRIC)
    formulas = {"gradient": gradient, "hessian": hessian}
    return nontrivial({**formulas, "step": step, "fall": fall, "code": code, "why": why})
