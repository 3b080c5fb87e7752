from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sympy import Expr, factor_terms, sign, sqrt

from etude.derive import NoAnswer, count, numpy_function, positive, real, unit
from etude.problem import Array

t, (beta, beta_2), (eta, eps, lam) = count("t"), unit("beta beta_2"), positive("eta epsilon lambda")
g, g_t, u_t, m_t, m_hat, slope, w_before = real("g g_t u_t m_t m_hat slope w_tm1")
v_before, v_hat = positive("v_tm1 v_hat")

# Momentum: how much of the gradient enters the velocity, and the direction that is then taken.
GAINS = {"sum": 1, "average": 1 - beta}
DIRECTIONS = {
    "Nesterov": lambda gain: beta * u_t + gain * g_t,
    "quasi-hyperbolic": lambda gain: (u_t + g_t) / 2,
    "mostly velocity": lambda gain: (4 * u_t + g_t) / 5,
}
# Adam: the new second moment, what divides the first, and what share of the decay is a gradient.
MOMENTS = {
    "Adam": beta_2 * v_before + (1 - beta_2) * g_t**2,
    "AdaBelief": beta_2 * v_before + (1 - beta_2) * (g_t - m_t) ** 2,
    "Yogi": v_before + (1 - beta_2) * sign(g_t**2 - v_before) * g_t**2,
}
ROOTS = {"outside": sqrt(v_hat) + eps, "inside": sqrt(v_hat + eps)}
DECAYS = {"coupled": 1, "decoupled": 0}
BETAS, ADAM_ETA = (0.8, 0.9), 0.5  # for the steps by hand


@dataclass(frozen=True)
class Task:
    """The numbers for the steps by hand."""

    curvature: int
    best: int
    start: int
    eta: float
    beta: float
    lam: float

    def gradient(self, w: float) -> float:
        return self.curvature * (w - self.best)


class Step(NamedTuple):
    g: float
    m: float
    v: float
    w: float
    m_hat: float
    v_hat: float

    @property
    def state(self) -> list[float]:
        """What the next step starts from."""
        return [self.m, self.v, self.w]


def corrected(moment: Any, beta: float, t: int) -> Any:
    return moment / (1 - beta**t)


def uncorrected(moment: Any, beta: float, t: int) -> Any:
    return moment


def corrected_once(moment: Any, beta: float, t: int) -> Any:
    return moment / (1 - beta)


WRONG_CORRECTIONS = {"uncorrected": uncorrected, "corrected-once": corrected_once}


def optimiser(decayed: Any, second_moment: Any, moved: Any, correct: Any) -> Any:
    def adam_descent(
        gradient: Callable[[Array], Array],
        start: Array,
        steps: int,
        eta: float,
        betas: tuple[float, float],
        eps: float,
        lam: float,
    ) -> Array:
        """Return the weights after that many steps. `betas` is (beta_1, beta_2)."""
        w, m, v = start, 0.0, 0.0
        for t in range(1, steps + 1):
            g = decayed(gradient(w), w, lam)
            m = betas[0] * m + (1 - betas[0]) * g
            v = second_moment(v, g, m, betas[1])
            w = moved(w, correct(m, betas[0], t), correct(v, betas[1], t), eta, eps, lam)
        return w

    return adam_descent


def on_a_curved_loss(code: Callable[..., Array], A: Array, *arguments: Any) -> Array:
    return code(lambda w: A @ w + np.tanh(w - 1), *arguments)


class Model:
    def __init__(
        self, gain: Expr, direction: Callable[[Expr], Expr], moment: Expr, root: Expr, decay: int
    ) -> None:
        self.gain, self.direction = gain, direction(gain)
        self.steady_velocity = gain * g * (1 - beta**t) / (1 - beta)
        self.steady = self.fall_at(self.steady_velocity)
        self.wrong_steady = {
            "one-term-short": self.fall_at(self.steady_velocity.subs(t, t - 1)),
            "limit": self.fall_at(gain * g / (1 - beta)),
        }
        self._entering = numpy_function("entering", gain * g_t, [g_t, beta])
        self._direction = numpy_function("direction", self.direction, [g_t, u_t, beta])

        self.moment, self.root = moment, root
        point = w_before - eta * (m_hat / root + (1 - decay) * lam * w_before)
        self.decayed = numpy_function(
            "decayed", slope + decay * lam * w_before, {"slope": slope, "w": w_before, "lam": lam}
        )
        self.second_moment = numpy_function(
            "second_moment", moment, {"v": v_before, "g": g_t, "m": m_t, "beta_2": beta_2}
        )
        state = {"w": w_before, "m_hat": m_hat, "v_hat": v_hat}
        self.moved = numpy_function("moved", point, state | {"eta": eta, "eps": eps, "lam": lam})
        rules = self.decayed, self.second_moment, self.moved
        self.code = optimiser(*rules, corrected)
        self.wrong_code = {name: optimiser(*rules, way) for name, way in WRONG_CORRECTIONS.items()}

    def fall_at(self, velocity: Expr) -> Expr:
        """Return how far the weight falls in a step with this velocity and the gradient g."""
        return factor_terms(eta * self.direction.subs({u_t: velocity, g_t: g}))

    def momentum_steps(self, task: Task, remembers: bool = True) -> Array:
        """Return a row of g, u and w for each of three steps."""
        rows, u, w = [], 0.0, float(task.start)
        for _ in range(3):
            g = task.gradient(w)
            u = remembers * task.beta * u + self._entering(g, task.beta)
            w -= task.eta * self._direction(g, u, task.beta)
            rows.append((g, u, w))
        return np.array(rows)

    def adam_step(self, task: Task, t: int, m: float, v: float, w: float, correct: Any) -> Step:
        g = self.decayed(task.gradient(w), w, task.lam)
        m = BETAS[0] * m + (1 - BETAS[0]) * g
        v = self.second_moment(v, g, m, BETAS[1])
        if v <= 0:
            raise NoAnswer("the second moment is not positive")
        m_hat, v_hat = correct(m, BETAS[0], t), correct(v, BETAS[1], t)
        return Step(g, m, v, self.moved(w, m_hat, v_hat, ADAM_ETA, 0, task.lam), m_hat, v_hat)
