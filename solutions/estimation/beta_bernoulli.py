from sympy import ImmutableMatrix

from etude.derive import Expr, match_kernel, positive

from .coins import a, b, kernel, sequence, theta


def posterior() -> Expr:
    return (sequence * kernel).powsimp()


def shape(density: Expr) -> ImmutableMatrix:
    """Return the parameters of the Beta density that is proportional to this one."""
    p, q = positive("p q")
    return ImmutableMatrix(match_kernel(density, kernel.xreplace({a: p, b: q}), theta, (p, q)))
