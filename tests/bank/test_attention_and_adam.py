"""The keys of `attention` and `momentum-and-adam`, each checked by an independent method."""

import math
from functools import partial

import numpy as np
import pytest
from scipy import special
from scipy.spatial import distance

from bank_support import (
    checks_keys,
    key,
    mark_code,
    marks,
    reference,
    with_every_option,
    with_model,
)
from etude.derive import value_at

SCORES = {
    "dot product": lambda Q, K: Q @ K.T / Q.shape[1] ** 0.5,
    "cosine": lambda Q, K: 2 - 2 * distance.cdist(Q, K, "cosine"),
    "squared distance": lambda Q, K: -distance.cdist(Q, K, "sqeuclidean") / (2 * Q.shape[1]),
    "Manhattan": lambda Q, K: -distance.cdist(Q, K, "cityblock") / Q.shape[1],
    "additive": lambda Q, K: np.tanh(Q[:, None] + K).sum(axis=2),
}
# The tokens that token i sees, counting from 0, of which some may not exist.
SEEN = {
    "causal": lambda i, n: range(i + 1),
    "prefix": lambda i, n: [0, 1, 2, *range(i + 1)],
    "sliding": lambda i, n: [i - 2, i - 1, i],
    "local": lambda i, n: [i - 1, i, i + 1],
    "strided": lambda i, n: range(i % 2, n, 2),
    "anchored": lambda i, n: [0, i - 1, i],
}


def allowed(mask, n):
    return np.array([np.isin(range(n), SEEN[mask](i, n)) for i in range(n)])


def weights(score, mask, Q, K):
    return special.softmax(np.where(allowed(mask, len(Q)), SCORES[score](Q, K), -np.inf), axis=1)


def outputs(score, mask, Q, K, V):
    return weights(score, mask, Q, K) @ V


@checks_keys("attention")
def test_attention_agrees_with_scipy():
    for each in with_every_option("attention"):
        score, mask, Q, K, V = (each.params[name] for name in ("score", "mask", "Q", "K", "V"))
        row = each.params["token"] - 1
        assert key(each, "scores") == pytest.approx(SCORES[score](Q, K)[row])
        assert key(each, "weights") == pytest.approx(weights(score, mask, Q, K)[row])
        assert key(each, "output") == pytest.approx(outputs(score, mask, Q, K, V)[row])
        assert key(each, "pairs") == allowed(mask, each.params["length"]).sum()
        assert mark_code(each, "code", partial(outputs, score, mask)).verdict == "correct"


def test_the_change_that_is_asked_about_leaves_the_outputs_alone():
    Q, K, V = np.random.default_rng(0).normal(size=(3, 5, 2))
    shift, rotation = np.array([0.7, -2]), np.array([[0.6, -0.8], [0.8, 0.6]])
    changed = {
        "dot product": (Q, K + shift),
        "cosine": (Q, K * np.arange(1, 6)[:, None]),
        "squared distance": (Q @ rotation, K @ rotation),
        "Manhattan": (Q + shift, K + shift),
        "additive": (Q + shift, K - shift),
    }
    for score, pair in changed.items():
        layer = key(with_model("attention", score=score), "code")
        assert layer(*pair, V) == pytest.approx(layer(Q, K, V))


def momentum_path(options, gradient, w, eta, beta, steps):
    """Return the weights, with each velocity written as a sum over the gradients so far."""
    gain, gradients, path = 1 - beta if options["gain"] == "average" else 1, [], [w]
    for _ in range(steps):
        gradients.append(g := gradient(path[-1]))
        u = gain * np.polyval(gradients, beta)
        ahead = gain * np.polyval([*gradients, g], beta)
        directions = {
            "mostly velocity": 0.8 * u + 0.2 * g,
            "Nesterov": ahead,
            "quasi-hyperbolic": (u + g) / 2,
        }
        path.append(path[-1] - eta * directions[options["direction"]])
    return path


def adam_states(options, gradient, start, steps, eta, betas, eps, lam):
    """Return m, v and w after each step, worked out one entry at a time."""
    (b1, b2), coupled = betas, options["decay"] == "coupled"
    state, states = [(0, 0, w) for w in start], []
    for t in range(1, steps + 1):
        slopes = gradient(np.array([w for _, _, w in state]))
        for j, (m, v, w) in enumerate(state):
            g = slopes[j] + lam * w if coupled else slopes[j]
            m += (1 - b1) * (g - m)
            v += (1 - b2) * {
                "Adam": g * g - v,
                "AdaBelief": (g - m) ** 2 - v,
                "Yogi": -math.copysign(g * g, v - g * g),
            }[options["moment"]]
            size = v / (1 - b2**t)
            root = math.sqrt(size + eps) if options["root"] == "inside" else math.sqrt(size) + eps
            shrunk = w if coupled else (1 - eta * lam) * w
            state[j] = m, v, shrunk - eta / (1 - b1**t) * m / root
        states.append(state.copy())
    return np.array(states)


@checks_keys("momentum-and-adam")
def test_the_optimisers_agree_with_rules_written_another_way():
    ref = reference("momentum-and-adam")
    for each in with_every_option("momentum-and-adam"):
        options, task = each.params, ref.Task(**each.params["numbers"])

        def gradient(w, task=task):
            return task.curvature * ((w + 1 - task.best) ** 2 - (w - 1 - task.best) ** 2) / 4

        path = momentum_path(options, gradient, task.start, task.eta, task.beta, 3)
        assert key(each, "path") == pytest.approx(path[1:])
        *_, before, after = momentum_path(options, lambda w: 1.7, 0, 0.3, 0.6, 5)
        at = value_at({ref.g: 1.7, ref.eta: 0.3, ref.beta: 0.6, ref.t: 5})
        assert at(key(each, "steady")) == pytest.approx(before - after)

        states = adam_states(options, gradient, [task.start], 2, 0.5, (0.8, 0.9), 0, task.lam)
        assert key(each, "first") == pytest.approx(states[0, 0])
        assert key(each, "second") == pytest.approx(states[1, 0])

        def peer(*arguments, options=options):
            return adam_states(options, *arguments)[-1, :, 2]

        assert mark_code(each, "code", peer).verdict == "correct"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["attention", "momentum-and-adam"])
def test_each_named_bug_costs_half_or_more(name):
    for each in with_every_option(name):
        for mistake, code in each.parts["code"].mistakes.items():
            assert mark_code(each, "code", code).credit <= 0.5, (mistake, each.params)


@pytest.mark.parametrize(
    "typed",
    ["eta g (1 - beta^(t+1))/(1 - beta)", r"\eta(g + \beta g\frac{\beta^t - 1}{\beta - 1})"],
)
def test_usual_spellings_of_the_steady_step_are_right(typed):
    each = with_model("momentum-and-adam", gain="sum", direction="Nesterov")
    assert marks(each, steady=typed)["steady"].verdict == "correct"
