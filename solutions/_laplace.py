"""The ways in which a problem writes the spread of a Laplace density."""

from dataclasses import dataclass

from sympy import Expr, Symbol

from etude.derive import positive, root, value_at

b, lam = positive("b lambda")


@dataclass(frozen=True)
class Spread:
    """The density divides a distance by `scale`, which is in terms of the unknown `parameter`."""

    parameter: Symbol
    scale: Expr

    @property
    def words(self) -> str:
        return "rate" if self.parameter == lam else "scale"

    @property
    def stated(self) -> Expr:
        """The rate or the scale, whichever is a multiple of the parameter."""
        return 1 / self.scale if self.parameter == lam else self.scale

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
    "scale": Spread(b, b),
    "rate": Spread(lam, 1 / lam),
    **{f"{k} times b": Spread(b, k * b) for k in (3, 5)},
    **{f"b over {k}": Spread(b, b / k) for k in (3, 5)},
    **{f"{k} times rate": Spread(lam, 1 / (k * lam)) for k in (3, 5)},
}
