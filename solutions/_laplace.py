"""The ways in which a problem writes the spread of a Laplace density."""

from dataclasses import dataclass

from sympy import Expr, Symbol

from etude.derive import positive, root, value_at

b, lam = positive("b lambda")


@dataclass(frozen=True)
class Spread:
    """The density divides a distance by `scale`, which is in terms of the unknown `parameter`."""

    words: str
    parameter: Symbol
    scale: Expr

    @property
    def places(self) -> int:
        """The decimal places of an estimate. A rate is small, and needs more."""
        return 5 if self.parameter == lam else 2

    def parameter_at(self, scale: float) -> float:
        """Return the value of the parameter that gives this scale."""
        wanted = positive("s")
        return value_at({wanted: scale})(root(self.scale - wanted, self.parameter))


# Each has the parameter in the exponent to the power 1 or -1, so all take the same steps.
SPREADS = {
    "scale": Spread("scale", b, b),
    "rate": Spread("rate", lam, 1 / lam),
    **{f"{k} times b": Spread("spread parameter", b, k * b) for k in (3, 5)},
    **{f"b over {k}": Spread("spread parameter", b, b / k) for k in (3, 5)},
    **{f"{k} times rate": Spread("decay parameter", lam, 1 / (k * lam)) for k in (3, 5)},
}
