"""Checking what a student offers in support of a verdict on convexity."""

from typing import Any

from sympy import Expr, ImmutableMatrix, Symbol

from etude.derive import (
    curvature_along,
    exact,
    find_direction,
    in_domain,
    principal_minors,
    quadratic_form,
    real,
)
from etude.formula import agrees, read, symbols_of, write
from etude.problem import Mark, Unreadable, as_floats, as_text, earned, undecided

from .hessian_convexity import Curvature

FORMS = 'Write {"point": [...], "direction": [...]}, a list of minors, or one formula in quotes.'


def direction_symbols(size: int) -> list[Symbol]:
    return [real(f"a_{k + 1}") for k in range(size)]


def example(known: Curvature) -> Any:
    found = None if known.verdict == "convex" else find_direction(known.hessian, known.variables)
    if found is None:
        return [write(minor) for minor in principal_minors(known.hessian)]
    point = [int(value) if value.is_Integer else float(value) for value in found.point]
    return {"point": point, "direction": list(found.direction)}


def check(answer: Any, known: Curvature) -> Mark:
    if isinstance(answer, dict):
        entries = {str(name).strip().lower(): value for name, value in answer.items()}
        if not entries.keys() >= {"point", "direction"}:
            raise Unreadable(FORMS)
        return _check_direction(entries["point"], entries["direction"], known)
    is_list = isinstance(answer, list | tuple)
    size = len(known.variables)
    # Two entries cannot be the 1, 3 or 7 minors, unless they are the leading two.
    if is_list and len(answer) == 2 and (size == 1 or not isinstance(answer[0], str | int | float)):
        return _check_direction(answer[0], answer[1], known)
    return _check_formulas(as_text(answer), known)


def _check_direction(point: Any, direction: Any, known: Curvature) -> Mark:
    size = len(known.variables)
    place, step = as_floats(point).ravel(), as_floats(direction).ravel()
    if len(place) != size or len(step) != size or not (abs(place).max() + abs(step).max() < 1e100):
        raise Unreadable(f"The point and the direction each need {size} finite numbers.")
    if not all(map(in_domain, exact(place), known.variables)):
        return earned(0, "The point is outside the domain of f.")
    value = curvature_along(known.hessian, known.variables, place, step).evalf(15, maxn=3000)
    if known.verdict != "convex" and not value.is_comparable:
        return undecided("The sign of aᵀHa at this point could not be settled.")
    if known.verdict != "convex" and value.is_negative:
        return earned(1)
    size_found = f"{float(value):.4g}" if value.is_comparable else "0"
    return earned(0, detail=f"There aᵀHa is {size_found}, which is not negative.")


def _check_formulas(text: str, known: Curvature) -> Mark:
    direction = direction_symbols(len(known.variables))
    symbols = symbols_of(*known.variables, *direction)
    value = read(text, symbols).to_sympy()
    given = list(value) if isinstance(value, ImmutableMatrix) else [value]
    minors = principal_minors(known.hessian)
    form = [quadratic_form(known.hessian, direction)]
    matches = [_same_in_any_order(given, wanted, symbols) for wanted in (minors, form)]
    if known.verdict == "neither":
        return earned(0, detail="f is not convex, so this part needs a point and a direction.")
    if True in matches:
        return earned(1)
    if None in matches:
        return undecided("These formulas could not be checked.")
    if 1 < len(given) < len(minors):
        hint = (
            f"All {len(minors)} principal minors are needed: diag(0, −1) passes the leading ones."
        )
        return earned(0, hint)
    return earned(0, detail=f"The minors are {', '.join(map(write, minors))}.")


def _same_in_any_order(
    given: list[Expr], wanted: list[Expr], symbols: dict[str, str]
) -> bool | None:
    if len(given) != len(wanted):
        return False
    left = list(given)
    for expr in wanted:
        verdicts = [agrees(each, expr, symbols) for each in left]
        if True not in verdicts:
            return None if None in verdicts else False
        del left[verdicts.index(True)]
    return True
