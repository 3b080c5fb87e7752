from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from sympy import Expr, atan, exp, log, sqrt, tanh

from etude.derive import (
    dot,
    entrywise,
    function,
    gradient,
    matrix,
    natural,
    numpy_function,
    real,
    sigmoid,
    sign,
    value_at,
    vector,
)
from etude.problem import Array

Code = Callable[..., Any]
s, c, t = real("s c t")
z, v, skipped = vector("z v skipped", "k")
A, g = matrix("A", "k", "k"), function("g")

JOINS = {
    "sum": lambda a, b: a + b,
    "difference": lambda a, b: a - b,
    "mean": lambda a, b: (a + b) / 2,
}
# Where A acts: on the branch with the activation, on the other one, or after they have joined.
PLACES = {
    "branch": lambda join, h, z: join(A * h, z),
    "shortcut": lambda join, h, z: join(h, A * z),
    "after": lambda join, h, z: A * join(h, z),
}
ACTIVATIONS = {
    "tanh": tanh,
    "sigmoid": sigmoid,
    "softplus": lambda t: log(1 + exp(t)),
    "arctan": atan,
}
LOSSES = {
    "squared": (real("y"), lambda y: (s - y) ** 2 / 2),
    "Cauchy": (real("y"), lambda y: log(1 + (s - y) ** 2)),
    "pseudo-Huber": (real("y"), lambda y: sqrt(1 + (s - y) ** 2)),
    "logistic": (sign("y"), lambda y: log(1 + exp(-y * s))),
    "exponential": (sign("y"), lambda y: exp(-y * s)),
    "Poisson": (natural("y"), lambda y: exp(s) - y * s),
}
WHY = (
    "The shortcut does not pass through $g$. It still gives $s$ the gradient ${}$ with respect to "
    "$z$, which has no factor $g'(z)$. Without the shortcut, every term would have that factor."
)
RUBRIC = {"The path that avoids $g$ has no factor $g'(z)$, and paths add up": 1}


def targets(loss: str) -> list[int]:
    return [-1, 1] if loss in ("logistic", "exponential") else [0, 1, 2, 3]


class Graph:
    """The score, and its gradients, for an activation that may be known or unknown."""

    def __init__(self, join: Code, place: Code, h: Expr) -> None:
        self.h, self.u = h, place(join, h, z)
        self.score = dot(v, self.u) + c
        self.by_z, self.by_A = gradient(self.score, z), gradient(self.score, A)
        # With another name for z on the shortcut, each path has its own gradient.
        apart = dot(v, place(join, h, skipped))
        self.through_g = gradient(apart, z).xreplace({skipped: z})
        self.direct = gradient(apart, skipped).xreplace({skipped: z})
        self.wrong_by_z = {
            "shortcut-lost": self.through_g,
            "branch-lost": self.direct,
            "not-transposed": self.by_z.xreplace({A.T: A}),
        }


def backward_pass(score: Code, loss_by_s: Code, s_by_z: Code, s_by_A: Code) -> Code:
    def graph_gradients(
        x: Array, y: float, W: Array, b: Array, A: Array, v: Array, c: float
    ) -> tuple[Array, Array, Array]:
        """Return the gradients of L with respect to W (k, d), b (k,) and A (k, k)."""
        z = W @ x + b
        by_s = loss_by_s(score(z, A, v, c), y)
        by_z = by_s * s_by_z(z, A, v)
        return np.outer(by_z, x), by_z, by_s * s_by_A(z, A, v)

    return graph_gradients


class Model:
    def __init__(self, join: Code, place: Code, activation: Code, loss: tuple[Expr, Code]) -> None:
        y, of_target = loss
        self.loss, self.activation = of_target(y), activation(t)
        self.by_s = gradient(self.loss, s)
        self.general = Graph(join, place, g(z))
        self.known = known = Graph(join, place, entrywise(activation, z))
        self.score = numpy_function("score", known.score, [z, A, v, c])
        self.loss_by_s = numpy_function("loss_by_s", self.by_s, [s, y])
        self.s_by_z = numpy_function("s_by_z", known.by_z, [z, A, v])
        self.wrong_s_by_z = {
            name: numpy_function("wrong_s_by_z", wrong, [z, A, v])
            for name, wrong in known.wrong_by_z.items()
        }
        s_by_A = numpy_function("s_by_A", known.by_A, [z, A, v])
        self.code = backward_pass(self.score, self.loss_by_s, self.s_by_z, s_by_A)
        self.wrong_code = {
            name: backward_pass(self.score, self.loss_by_s, wrong, s_by_A)
            for name, wrong in self.wrong_s_by_z.items()
        }


def value_of(formula: Expr, at_z: Array, at_A: Array) -> Array:
    return value_at({z: at_z, A: at_A})(formula)


def plot(figure: Any, join: str, place: str) -> None:
    """Draw the graph from left to right, with the shortcut below the activation."""
    nodes = {
        "x": (0, 0),
        "z": (1.4, 0),
        "g": (2.7, 0.6),
        "join": (4.6, 0),
        "s": (7.2, 0),
        "L": (8.8, 0),
    }
    nodes["A"] = {"branch": (3.7, 0.6), "shortcut": (3.2, -0.6), "after": (5.6, 0)}[place]
    joined = {"sum": "+", "difference": "-", "mean": r"\mathrm{mean}"}[join]
    labels = {"z": "Wx + b", "join": joined, "s": r"v^\top u + c"}
    axes, boxes = figure.subplots(), {}
    axes.scatter(*np.transpose(list(nodes.values())), s=0)
    for name, at in nodes.items():
        style = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": "0.2"}
        text = axes.text(*at, f"${labels.get(name, name)}$", ha="center", va="center", bbox=style)
        boxes[name] = text.get_bbox_patch()
    paths = {
        "branch": ["x z g A join s L", "z join"],
        "shortcut": ["x z g join s L", "z A join"],
        "after": ["x z g join A s L", "z join"],
    }
    for start, end in (edge for path in paths[place] for edge in pairwise(path.split())):
        arrow = {"arrowstyle": "->", "patchA": boxes[start], "patchB": boxes[end], "color": "0.2"}
        axes.annotate("", nodes[end], nodes[start], arrowprops=arrow)
    for name, at in ("z", (2.05, 0.4)), ("u", (6.2, 0.1)), ("s", (8.2, 0.1)):
        axes.text(*at, f"${name}$", ha="center")
    axes.set(xlim=(-0.4, 9.2), ylim=(-0.9, 0.9))
    axes.set_axis_off()
