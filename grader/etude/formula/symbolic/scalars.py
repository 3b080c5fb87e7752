"""Letting SymPy work on a scalar formula that holds sums or arrays, without opening those."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import sympy

from .classes import Scalar, exact_domain

_LEAVES = (Scalar, sympy.Indexed, sympy.Sum, sympy.Product, sympy.Trace, sympy.Determinant)


def leaves(scalar: Any) -> Iterator[Any]:
    """The outermost sums, products of matrices and the like in a scalar formula."""
    if isinstance(scalar, _LEAVES):
        yield scalar
    else:
        for arg in scalar.args:
            yield from leaves(arg)


def frozen(scalar: Any) -> tuple[Any, dict[Any, Any]]:
    """A scalar with a plain symbol for each leaf, which SymPy can work on, and those leaves."""
    names = {leaf: sympy.Dummy(real=True) for leaf in leaves(scalar)}
    return scalar.xreplace(names), {name: leaf for leaf, name in names.items()}


def _factored(scalar: Any) -> Any:
    """SymPy takes exp(3z) for a cube, and would split 1 + exp(3z) in two."""
    powers = {each: each.exp.as_coeff_Mul(rational=True) for each in scalar.atoms(sympy.exp)}
    steps: dict[Any, Any] = {}
    for multiple, rest in powers.values():
        steps[rest] = sympy.gcd(steps.get(rest, 0), multiple)
    bases = {rest: sympy.Dummy(positive=True) for rest, step in steps.items() if step > 1}
    hidden = {each: bases[z] ** (k / steps[z]) for each, (k, z) in powers.items() if z in bases}
    shown = {base: sympy.exp(steps[rest] * rest) for rest, base in bases.items()}
    return sympy.factor(scalar.xreplace(hidden)).xreplace(shown)


def shortest(scalar: Any) -> Any:
    """The scalar as it is or factored, whichever is shorter."""
    plain, names = frozen(scalar)
    with suppress(sympy.PolynomialError):
        plain = min(plain, _factored(plain), key=sympy.count_ops)
    factors = []
    for factor in sympy.Mul.make_args(plain.xreplace(names)):
        base, exponent = factor.as_base_exp()
        if base.is_Add and base.as_coeff_Add()[0] == -1 and exponent.is_Integer:
            factors += [(-1) ** exponent, (-base) ** exponent]  # σ(1 - σ), not -σ(σ - 1).
        elif not (exact_domain(base) == "sign" and exponent.is_even):
            factors.append(factor)
    return sympy.Mul(*factors)
