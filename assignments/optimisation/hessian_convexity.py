from functools import partial

import numpy as np
from sympy import diag

from etude.problem import (
    Choice,
    Formula,
    Generator,
    Params,
    Parts,
    Witness,
    draw_until,
    problem,
)

from ...solutions.optimisation import convexity_evidence as evidence
from ...solutions.optimisation import hessian_convexity as ref

VERDICTS = {"convex": "Convex", "concave": "Concave", "neither": "Neither"}


def _term(rng: Generator, kind: str, size: int, sign: int) -> ref.Term:
    if kind == "quadratic":
        pairs = [(row, column) for row in range(size) for column in range(row, size)]
        terms = [rng.integers(0, 5) if a == b else rng.integers(-4, 5) for a, b in pairs]
        return kind, sign, tuple(map(int, terms))
    # At most two variables a term, which keeps the minors within reach of pen and paper.
    used = min(size, 2 if kind == "log-sum-exp" else rng.integers(1, 3))
    values = [1, 2, 3] if kind == "log" else [1] if kind == "log-sum-exp" else [-2, -1, 1, 2]
    coefficients = np.zeros(size, dtype=int)
    coefficients[rng.choice(size, used, replace=False)] = rng.choice(values, used)
    return kind, sign * int(rng.integers(1, 4)), tuple(coefficients.tolist())


def _terms(rng: Generator, size: int, verdict: str) -> list[ref.Term]:
    kinds = [kind for kind in ref.FAMILIES if size > 1 or kind != "log-sum-exp"]
    chosen = rng.choice(kinds, 2, replace=size > 1).tolist()
    if size == 3 or {"logistic", "log-sum-exp"} >= set(chosen):
        chosen[0] = str(rng.choice(["quadratic", "log"]))
    signs = {"convex": [1, 1], "concave": [-1, -1], "neither": [1, rng.choice([1, -1])]}[verdict]
    return [_term(rng, kind, size, int(sign)) for kind, sign in zip(chosen, signs, strict=True)]


def _is_fit(size: int, verdict: str, terms: list[ref.Term]) -> bool:
    """Every variable must bend the function, and no two terms may merge or vanish."""
    (first, _, one), (second, _, other) = terms
    if not any(one) or not any(other) or (first == second and (first != "exp" or one == other)):
        return False
    known = ref.curvature(size, terms)
    return known.verdict == verdict and all(any(known.hessian.row(k)) for k in range(size))


def draw(rng: Generator) -> Params:
    verdict, size = rng.choice(list(VERDICTS)), int(rng.choice([1, 2, 2, 2, 3]))
    terms = draw_until(partial(_is_fit, size, verdict), partial(_terms, rng, size, verdict))
    return {"size": size, "terms": terms}


@problem(draw, skills=["convexity", "hessians"])
def hessian_convexity(size: int, terms: list[ref.Term]) -> Parts:
    """Convex, concave or neither"""
    known = ref.curvature(size, terms)
    judged = partial(ref.curvature_of, known=known)

    hessian = Formula(known.hessian, symbols=known.variables, points=4)
    if not known.hessian.is_diagonal():
        hessian.mistake("no-mixed-partials", diag(*known.hessian.diagonal()))
    if quadratic := [term for term in terms if term[0] == "quadratic"]:
        hessian.mistake("half-the-quadratic", known.hessian - ref.hessian_of(size, quadratic) / 2)

    verdict = Choice(VERDICTS, lambda matrix: judged(matrix).verdict, follows=hessian, points=2)
    if known.verdict == "neither":
        verdict.mistake("one-place-only", ["convex", "concave"])
    else:
        verdict.mistake("upside-down", "concave" if known.verdict == "convex" else "convex")
        verdict.mistake("entries-not-curvature", "neither")

    backing = Witness(
        judged,
        follows=hessian,
        check=evidence.check,
        example=evidence.example,
        symbols=evidence.direction_symbols(size),
        points=2,
    )
    return {"hessian": hessian, "verdict": verdict, "evidence": backing}
