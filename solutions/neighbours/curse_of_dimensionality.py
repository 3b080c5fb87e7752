import sympy

from etude.derive import Expr, count, index, positive, unit

n, d = count("n d")
k = index("k", "n")
(s, L), t = positive("s L"), unit("t")
# The power of each coordinate's difference that is summed.
DISTANCES = {"squared Euclidean": 2, "Manhattan": 1}


class Model:
    """Points that are uniform on a cube with this side."""

    def __init__(self, side: int, distance: int) -> None:
        self.side = side
        self.fraction = sympy.solve(n * s**d - k, s)[0]  # of the side, for the smaller cube

        gap = sympy.Dummy()
        density = 2 * (1 - gap)  # of |U - V|, for independent U and V that are uniform on [0, 1]
        term = (side * gap) ** distance
        self.mean, square = (sympy.Poly(density * term**power).integrate()(1) for power in (1, 2))
        self.variance = square - self.mean**2
        # In terms of the side L, which then cancels, so that no side makes the sums harder.
        scale = (L / side) ** distance
        self.mean_in_L, self.variance_in_L = self.mean * scale, self.variance * scale**2

    def shell(self, faces: int = 2) -> Expr:
        """Return the share of the cube that is left when the inner cube is taken from it."""
        # With a thickness of t / 2, this holds for every t at which answers are compared.
        return 1 - (1 - faces * t / (2 * self.side)) ** d

    def spread_needs(self, percent: int) -> Expr:
        """Return the real d at which the distance's SD is this percentage of its mean."""
        return self.variance / (self.mean * sympy.Rational(percent, 100)) ** 2
