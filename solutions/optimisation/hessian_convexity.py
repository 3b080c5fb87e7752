"""A grammar of functions, with a proof of each one's curvature."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations_with_replacement
from typing import Any

import sympy
from sympy import Expr, ImmutableMatrix, Symbol, exp, log

from etude.derive import (
    NoAnswer,
    find_direction,
    hessian,
    is_provably_convex,
    positive,
    real,
)

Variables = tuple[Symbol, ...]
# A family's name, a weight, and the coefficients of the variables or of their products.
Term = tuple[str, int, tuple[int, ...]]


def _linear(coefficients: Sequence[Any], values: Sequence[Expr]) -> Expr:
    return sympy.Add(*(c * value for c, value in zip(coefficients, values, strict=True)))


FAMILIES: dict[str, Callable[[Sequence[Any], Variables], Expr]] = {
    "quadratic": lambda c, v: _linear(c, [p * q for p, q in combinations_with_replacement(v, 2)]),
    "log": lambda c, v: -_linear(c, [log(each) for each in v]),
    "exp": lambda c, v: exp(_linear(c, v)),
    "logistic": lambda c, v: log(1 + exp(_linear(c, v))),
    "log-sum-exp": lambda c, v: log(sum(exp(k * each) for k, each in zip(c, v, strict=True) if k)),
}


@dataclass(frozen=True)
class Curvature:
    hessian: ImmutableMatrix
    variables: Variables
    verdict: str | None  # None where nothing could be proved


def variables_of(size: int, terms: Sequence[Term]) -> Variables:
    """Return x, y and z, of which those under a logarithm are positive."""
    logged = [any(kind == "log" and c[k] for kind, _, c in terms) for k in range(size)]
    return tuple((positive if logged[k] else real)("xyz"[k]) for k in range(size))


def function(size: int, terms: Sequence[Term]) -> Expr:
    variables = variables_of(size, terms)
    return sympy.Add(*(weight * FAMILIES[kind](c, variables) for kind, weight, c in terms))


@lru_cache(maxsize=4096)
def _term_hessian(
    kind: str, coefficients: tuple[Any, ...], variables: Variables
) -> ImmutableMatrix:
    matrix = hessian(FAMILIES[kind](coefficients, variables), variables)
    return matrix.applyfunc(lambda entry: sympy.powsimp(sympy.factor(sympy.together(entry))))


def hessian_of(size: int, terms: Sequence[Term]) -> ImmutableMatrix:
    variables = variables_of(size, terms)
    matrices = [weight * _term_hessian(kind, c, variables) for kind, weight, c in terms]
    return sum(matrices[1:], matrices[0])


@cache
def _family_is_convex(kind: str, size: int) -> bool:
    """Prove it once, with symbolic coefficients, for the variables that a term really holds."""
    declare = positive if kind == "log" else real
    variables = tuple(declare(name) for name in "xyz"[:size])
    coefficients = tuple(declare(name) for name in "pqr"[:size])
    return is_provably_convex(hessian(FAMILIES[kind](coefficients, variables), variables))


def _is_convex(term: Term, variables: Variables, sign: int) -> bool:
    kind, weight, coefficients = term
    if kind == "quadratic":
        return is_provably_convex(sign * weight * _term_hessian(kind, coefficients, variables))
    covered = kind != "log" or min(coefficients) >= 0
    return sign * weight > 0 and covered and _family_is_convex(kind, sum(map(bool, coefficients)))


def curvature(size: int, terms: Sequence[Term]) -> Curvature:
    """A sum of convex terms is convex; a direction of each sign proves "neither"."""
    matrix, variables = hessian_of(size, terms), variables_of(size, terms)
    for verdict, sign in (("convex", 1), ("concave", -1)):
        if all(_is_convex(term, variables, sign) for term in terms):
            return Curvature(matrix, variables, verdict)
    both = find_direction(matrix, variables) and find_direction(-matrix, variables)
    return Curvature(matrix, variables, "neither" if both else None)


def curvature_of(matrix: ImmutableMatrix, known: Curvature) -> Curvature:
    """Judge a student's own Hessian, of which no terms are known."""
    if matrix == known.hessian:
        return known
    variables = known.variables
    if matrix.free_symbols - set(variables) or matrix.is_zero_matrix:
        raise NoAnswer("this is no Hessian of a curved function of these variables")
    matrix = (matrix + matrix.T) / 2  # aᵀHa sees only the symmetric part
    down, up = find_direction(matrix, variables), find_direction(-matrix, variables)
    if down and up:
        return Curvature(matrix, variables, "neither")
    if is_provably_convex(-matrix if down else matrix):
        return Curvature(matrix, variables, "concave" if down else "convex")
    raise NotImplementedError("the sign of this matrix could not be proved")
