from typing import Any

from sympy import Expr, floor

from etude.derive import count

n, k, s, p, r = count("n k s p r")
c, m, q, b = count("c m q b")
SPAN = r * (k - 1) + 1  # the pixels that the first layer's dilated kernel spans
# The zeros that the first layer adds to one axis, and a usual miscount of them.
PADDINGS = {
    "both sides": (2 * p, p),
    "one side": (p, 2 * p),
    "uneven": (2 * p + 1, 2 * p),
    "by kernel": (2 * (k - 1), k - 1),
}
# For the block: its weights, and its other parameters.
BLOCKS = {
    "residual": (q**2 * c * m + c * m, m),
    "separable": (q**2 * c + c * m, c + m),
    "normalised": (q**2 * c * m, 2 * m),
    "factorised": (q * c * m + q * m**2, 2 * m),
    "bottleneck": (c * b + q**2 * b * m, b + m),
}
REASONS = {
    "residual": "The shortcut gives the signal and the gradient a direct path, which helps a deep "
    "network to train. But it adds $cm$ weights, and the work of a second convolution.",
    "separable": "It has far fewer weights, since space and channels are mixed in separate steps. "
    "But all outputs must share one spatial filter for each input channel.",
    "normalised": "Its outputs have a steady scale, which eases training, and its shift replaces "
    "the bias. But in training an example's output depends on the rest of its batch.",
    "factorised": "Its weights grow with $q$ and not $q^2$, but it can make only those "
    "$q \\times q$ filters that are sums of a few vertical ones followed by horizontal ones.",
    "bottleneck": "The large kernel sees only $b$ channels, which saves weights. "
    "But all that the block passes on must fit through those channels.",
}


def positions(length: Any, span: Any, stride: Any) -> Expr:
    return floor((length - span) / stride) + 1


class Model:
    def __init__(self, padding: tuple[Expr, Expr], block: tuple[Expr, Expr]) -> None:
        self.zeros, miscounted = padding
        self.size = positions(n + self.zeros, SPAN, s)
        self.weights, self.others = block
        self.parameters = self.weights + self.others
        self.wrong_sizes = {
            "first-position-lost": self.size - 1,
            "not-rounded": (n + self.zeros - SPAN) / s + 1,
            "padding-miscounted": positions(n + miscounted, SPAN, s),
            "span-too-wide": positions(n + self.zeros, r * k, s),
        }


def pooled(shape: Any, pool: int) -> list[int]:
    """Return the height and width after pooling with the stride 2."""
    return [int((side - pool) // 2 + 1) for side in shape[1:]]
