"""Ways to make one objective of the examples' losses and a penalty on the weights."""

from dataclasses import dataclass

from etude.derive import Expr, dot, matrix, positive, rows, total, vector

X, Q = matrix("X", "n", "d"), matrix("Q", "d", "d", "positive-definite")
x = rows("x", X)
w, v = vector("w v", "d")
lam = positive("lambda")


@dataclass(frozen=True)
class Reduction:
    """The sum of the examples' terms is divided by `divisor`."""

    divisor: Expr

    def __call__(self, term: Expr) -> Expr:
        return total(term) / self.divisor


@dataclass(frozen=True)
class Penalty:
    value: Expr
    symbols: tuple[Expr, ...] = (lam,)


REDUCTIONS = {
    "sum": Reduction(1),
    "half sum": Reduction(2),
    "mean": Reduction(X.rows),
    "half mean": Reduction(2 * X.rows),
}
PENALTIES = {
    "half square": Penalty(lam * dot(w, w) / 2),
    "square": Penalty(lam * dot(w, w)),
    "centred": Penalty(lam * dot(w - v, w - v) / 2, (lam, v)),
    "matrix": Penalty(dot(w, Q, w) / 2, (Q,)),
}
