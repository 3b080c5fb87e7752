"""The keys of the problems on neural networks, each checked by an independent method."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy import differentiate, optimize, special
from sympy import Float

from bank_support import (
    BANK,
    checks_keys,
    key,
    mark_code,
    marks,
    reference,
    variant,
    variants,
    with_every_option,
    with_model,
)
from etude.assignment.drawing import preview
from etude.audit.simulated_student import open_student
from etude.derive import substitute, value_at
from support import ROOT


def slope_at(function, at):
    return differentiate.derivative(np.vectorize(function), at, initial_step=0.01).df


def as_stated(operation):
    """Return the function that the statement's table gives for an operation."""
    text = reference("tiny-autodiff").formula(operation)
    return lambda **values: eval(text, {"np": np, **values})


@checks_keys("tiny-autodiff")
def test_autodiff_by_hand_agrees_with_finite_differences():
    def check(each, activation, combination, x, a, b, upstream, **_):
        f, g = as_stated(activation), as_stated(combination)
        assert key(each, "shared") == pytest.approx(slope_at(lambda x: g(a=f(x=x), b=3 - x), x))
        assert key(each, "broadcast") == pytest.approx(
            slope_at(lambda b: upstream @ g(a=a, b=b), b)
        )

    for each in with_every_option("tiny-autodiff"):
        check(each, **each.params)


@pytest.mark.slow
def test_the_public_source_of_the_autodiff_earns_little():
    folder = ROOT / "solutions/networks/autodiff_package"
    files = {
        path: (folder / path).read_bytes() for path in BANK.problem("tiny-autodiff").source.edit
    }
    with open_student(BANK, "tiny-autodiff", True) as first:
        points = [
            sum(part.points for part in replace(first, assigned=assigned).hand_in(files).values())
            for assigned in (preview(BANK, "tiny-autodiff", seed) for seed in range(30))
        ]
    assert np.mean(points) <= 3  # of 16


@pytest.mark.slow
def test_every_autodiff_reference_passes_its_finite_difference_tests():
    with open_student(BANK, "tiny-autodiff", True) as first:
        seen = set()
        for seed in range(40):
            assigned = preview(BANK, "tiny-autodiff", seed)
            options = set(first.variant.problem.models.names(assigned.variants[0].params).items())
            if options - seen:
                seen |= options
                results = replace(first, assigned=assigned).hand_in(
                    assigned.variants[0].homework.solved
                )
                assert all(results[name].mark.credit == 1 for name in first.variant.homework_parts)
    assert len(seen) == sum(map(len, first.variant.problem.models.choices.values()))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("right", "wrong", "failed"),
    [
        ("found.get(parent, 0) + gradient", "gradient", {"graphs", "interface", "large_graphs", "network"}),
        ("gradient.sum(axis=stretched, keepdims=True)", "gradient", {"broadcasting"}),
        ("np.expand_dims(upstream, axis)", "upstream[..., None]", {"any_axis"}),
    ],
)  # fmt: skip
def test_a_usual_autodiff_bug_fails_its_own_tests(right, wrong, failed):
    with open_student(BANK, "tiny-autodiff", True) as student:
        solved = student.variant.homework.solved
        files = {
            path: code.replace(right.encode(), wrong.encode()) for path, code in solved.items()
        }
        results = student.hand_in(files)
    assert {
        name for name in student.variant.homework_parts if results[name].mark.credit != 1
    } == failed


ACTIVATIONS = {
    "tanh": np.tanh,
    "sigmoid": special.expit,
    "softplus": lambda t: np.logaddexp(0, t),
    "arctan": np.arctan,
}
LOSSES = {
    "squared": lambda s, y: (s - y) ** 2 / 2,
    "Cauchy": lambda s, y: np.log1p((s - y) ** 2),
    "pseudo-Huber": lambda s, y: np.hypot(1, s - y),
    "logistic": lambda s, y: -np.log(special.expit(y * s)),
    "exponential": lambda s, y: np.exp(-y * s),
    "Poisson": lambda s, y: np.exp(s) - y * s,
}  # fmt: skip
JOINS = {"sum": np.add, "difference": np.subtract, "mean": lambda *both: np.mean(both, axis=0)}
GRAPHS = [(join, place) for join in JOINS for place in ("branch", "shortcut", "after")]


def differences(function, at):
    flat = optimize.approx_fprime(np.ravel(at) * 1.0, lambda x: function(x.reshape(np.shape(at))))
    return pytest.approx(flat.reshape(np.shape(at)), rel=1e-4, abs=1e-5)


def check_backpropagation(each, join, place, activation, loss, x, y, W, b, A, v, c):
    ref, g = reference("backpropagation"), ACTIVATIONS[activation]
    meet = JOINS[join]

    def score(z, A):
        u = {"branch": meet(A @ g(z), z), "shortcut": meet(g(z), A @ z), "after": A @ meet(g(z), z)}
        return v @ u[place] + c

    def total(W=W, b=b, A=A):
        return LOSSES[loss](score(W @ x + b, A), y)

    z = W @ x + b
    by_W, by_z, by_A = (
        differences(lambda at, name=name: total(**{name: at}), at)
        for name, at in (("W", W), ("b", b), ("A", A))
    )
    assert key(each, "score") == pytest.approx(score(z, A))
    assert (key(each, "at_z"), key(each, "at_W")) == (by_z, by_W)
    assert key(each, "code")(x, y, W, b, A, v, c) == (by_W, by_z, by_A)

    target = ref.LOSSES[loss][0]
    data = {ref.s: score(z, A), target: y, ref.z: z, ref.A: A, ref.v: v}
    assert value_at(data)(key(each, "by_s")) == pytest.approx(
        slope_at(lambda s: LOSSES[loss](s, y), score(z, A))
    )

    def applied(_, primes, at):  # the formulas are for any g
        return Float(slope_at(g, float(at)) if primes else g(float(at)))

    for name, expected in ("by_z", by_z), ("by_A", by_A):
        found = substitute(key(each, name), data).replace(ref.g(ref.t).func, applied)
        assert np.array(found, float).squeeze() == expected


@checks_keys("backpropagation")
def test_backpropagation_agrees_with_finite_differences():
    each = variant("backpropagation")
    check_backpropagation(each, **each.params)


@pytest.mark.slow
def test_every_graph_loss_and_activation_agrees_with_finite_differences():
    graphs = [with_model("backpropagation", join=join, place=place) for join, place in GRAPHS]
    for each in (*graphs, *with_every_option("backpropagation")):
        check_backpropagation(each, **each.params)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("join", "place", "part", "answer"),
    [
        ("sum", "branch", "by_z", "(s-y)*(v + g'(z)*(A^T v))"),
        ("sum", "branch", "by_z", "(s-y)(I + diag(g'(z)) A^T) v"),
        ("sum", "branch", "by_z", r"(s-y)(g'(z) \odot A^T v + v)"),
        ("sum", "branch", "by_z", "(s-y)*(A.T @ v * g'(z) + v)"),
        ("sum", "after", "by_z", "(s-y) (1 + g'(z)) .* (A' v)"),
        ("sum", "after", "by_A", "(s-y) v (g(z) + z)^T"),
        ("difference", "shortcut", "by_z", "(s-y)*(v*g'(z) - A^T v)"),
        ("mean", "branch", "by_A", "(s-y)*np.outer(v/2, g(z))"),
    ],
)
def test_a_gradient_may_be_spelt_in_many_ways(join, place, part, answer):
    each = with_model("backpropagation", join=join, place=place, loss="squared")
    assert marks(each, **{part: answer})[part].credit == 1


@pytest.mark.slow
def test_a_pass_by_hand_may_go_on_from_rounded_answers():
    for each in variants("backpropagation"):
        model, (x, y, W, b, A, v) = (
            each.problem.models.model(each.params),
            map(each.params.get, "xyWbAv"),
        )
        score = key(each, "score").round(3)
        at_z = (model.loss_by_s(score, y) * model.s_by_z(W @ x + b, A, v)).round(2)
        found = marks(each, score=score, at_z=at_z, at_W=np.outer(at_z, x))
        assert [found[name].credit for name in ("score", "at_z", "at_W")] == [1, 1, 1]


def windows(rows, kernel, stride=1, before=0, after=0, dilation=1):
    """Slide a kernel over rows, each a set of image rows, and return what each position sees."""
    padded = [set()] * before + rows + [set()] * after
    taps = [
        range(start, start + dilation * kernel, dilation) for start in range(0, len(padded), stride)
    ]
    return [set().union(*(padded[at] for at in each)) for each in taps if each[-1] < len(padded)]


def check_convolutions(each, padding, block, image, sizes, pool, classes):
    k, s, p, r, c, m, q, b = map(sizes.get, "ksprcmqb")
    before, after = {
        "both sides": (p, p),
        "one side": (0, p),
        "uneven": (p, p + 1),
        "by kernel": (k - 1, k - 1),
    }[padding]
    height, width = (
        windows([{at} for at in range(side)], k, s, before, after, r) for side in image[1:]
    )
    rows, columns = (
        windows(windows(side, pool, 2), q, 1, q // 2, q // 2) for side in (height, width)
    )
    arrays = {
        "residual": [(m, c, q, q), m, (m, c, 1, 1)],
        "separable": [(c, 1, q, q), c, (m, c, 1, 1), m],
        "normalised": [(m, c, q, q), m, m],
        "factorised": [(m, c, q, 1), m, (m, m, 1, q), m],
        "bottleneck": [(b, c, 1, 1), b, (m, b, q, q), m],
    }[block]
    stages = [(c, image[0], k, k), c], arrays, [(classes, m, len(rows), len(columns)), classes]
    first, in_block, last = (sum(map(np.prod, stage)) for stage in stages)
    ref, middle = reference("convolution-shapes"), rows[len(rows) // 2]
    on_data = value_at({getattr(ref, name): n for name, n in {**sizes, "n": image[1]}.items()})
    assert [on_data(key(each, name)) for name in ("size", "in_block")] == [len(height), in_block]
    assert key(each, "shape").tolist() == [c, len(height), len(width)]
    counts = [key(each, name) for name in ("first", "last", "total", "field")]
    assert counts == [first, last, first + in_block + last, max(middle) - min(middle) + 1]


@checks_keys("convolution-shapes")
def test_convolution_shapes_agree_with_sliding_the_kernels():
    for each in with_every_option("convolution-shapes"):
        check_convolutions(each, **each.params)


@pytest.mark.parametrize(
    ("answer", "is_right"),
    [
        ("(n + 2*p - r*(k - 1) - 1)//s + 1", True),
        ("ceil((n+2p-r(k-1))/s)", True),
        (r"\lfloor \frac{n+2p-r(k-1)-1}{s} + 1 \rfloor", True),
        ("floor((n+2p-r(k-1)-1+s)/s)", True),
        ("ceil((n+2p-r(k-1)-1)/s) + 1", False),
        ("ceil((n+2p-r(k-1)-1)/s)", False),
        ("floor((n+2p-r(k-1))/s)", False),
    ],
)
def test_an_output_size_is_judged_by_its_value(answer, is_right):
    each = with_model("convolution-shapes", padding="both sides")
    assert marks(each, size=answer)["size"].credit == is_right


def example_loss(loss, s, label):
    p, t = special.softmax(s), np.arange(len(s)) == label
    return {
        "smoothed": -0.8 * np.log(p[label]) - 0.2 * np.log(p).mean(),
        "focal": -((1 - p[label]) ** 2) * np.log(p[label]),
        "Brier": p @ p - 2 * p[label] + 1,
        "one-against-rest": -np.log(special.expit(np.where(t, s, -s))).sum(),
        "generalised": 2 - 2 * np.sqrt(p[label]),
    }[loss]


def descend(optimiser, objective, w, rate, steps):
    """The statement's optimisers, as PyTorch's manual defines them, on finite differences."""
    mean = square = 0
    for t in range(1, steps + 1):
        g = np.array([(objective(w + h) - objective(w - h)) / 2e-6 for h in 1e-6 * np.eye(len(w))])
        if optimiser == "momentum":
            step = mean = 0.8 * mean + g
        elif optimiser == "Nesterov":
            mean = 0.7 * mean + g
            step = g + 0.7 * mean
        elif optimiser == "RMSprop":
            square = 0.7 * square + 0.3 * g**2
            step = g / (np.sqrt(square) + 1e-8)
        elif optimiser == "Adagrad":
            square = square + g**2
            step = g / np.sqrt(square) / (1 + 0.1 * (t - 1))
        else:
            one, two, decay = (0.8, 0.99, 0) if optimiser == "Adam" else (0.9, 0.999, 0.5)
            mean, square = one * mean + (1 - one) * g, two * square + (1 - two) * g**2
            step = mean / (1 - one**t) / (np.sqrt(square / (1 - two**t)) + 1e-8) + decay * w
        w = w - rate * step
    return w


TORCH_ACTIVATIONS = {
    "ReLU": lambda z: np.maximum(z, 0),
    "Tanh": np.tanh,
    "GELU": lambda z: z * special.ndtr(z),
    "SiLU": lambda z: z * special.expit(z),
    "ELU": lambda z: np.where(z > 0, z, np.expm1(z)),
    "Mish": lambda z: z * np.tanh(np.logaddexp(0, z)),
}


def check_pytorch(each, first, second, activation, loss, optimiser, X, y, **_):
    ref, X, y = reference("train-network"), X[:9], y[:9]
    classes, scores, size = y.max() + 1, X, 0
    for outputs, after in (
        (first, TORCH_ACTIVATIONS[activation]),
        (second, TORCH_ACTIVATIONS[activation]),
        (3, np.positive),
    ):
        W, b = (np.sin(np.arange(1, n + 1) ** 2) / 2 for n in (outputs * scores.shape[1], outputs))
        scores, size = after(scores @ W.reshape(outputs, -1).T + b), size + len(W) + len(b)
    wide = key(each, "network")(each.params["features"], each.params["classes"])
    assert key(each, "size") == sum(weights.numel() for weights in wide.parameters())
    assert ref.scores_with_fixed_weights(key(each, "network"), X, 3) == pytest.approx(
        scores, abs=1e-4
    )

    def forward(w):
        W, b, V, c = np.split(w, [8, 12, 12 + 4 * classes])
        return np.tanh(X @ W.reshape(4, 2).T + b) @ V.reshape(classes, 4).T + c

    def objective(w):
        return np.mean([example_loss(loss, *pair) for pair in zip(forward(w), y, strict=True)])

    start = np.concatenate([np.sin(np.arange(1, n + 1)) for n in (8, 4, 4 * classes, classes)])
    expected = forward(descend(optimiser, objective, start, 0.1, 2))[:2]
    assert ref.scores_after_steps(key(each, "steps"), X, y, 0.1, 2) == pytest.approx(
        expected, abs=1e-4
    )

    (X, y), (X_new, y_new) = ref.points(np.random.default_rng(1), each.params["task"], 300, 500)
    found, predicted = ref.size_and_predictions(key(each, "training"), X, y, X_new)
    assert found == size and np.mean(predicted == y_new) > 0.97


@pytest.mark.slow
@checks_keys("train-network")
def test_every_pytorch_model_agrees_with_numpy():
    for each in with_every_option("train-network"):
        check_pytorch(each, **each.params)


def trained_by(each, optimiser, rate, epochs, batch):
    import torch

    def train_network(X, y):
        network = key(each, "network")(2, 3)
        method = optimiser(network.parameters(), lr=rate)
        for _ in range(epochs):
            for rows in torch.randperm(len(X)).split(batch):
                method.zero_grad()
                torch.nn.functional.cross_entropy(network(X[rows]), y[rows]).backward()
                method.step()
        return network

    return train_network


@pytest.mark.slow
@pytest.mark.parametrize("task", ["rings", "pinwheel", "spokes", "waves"])
def test_usual_training_passes_and_other_networks_do_not(task):
    from torch.optim import SGD, Adam

    each = with_model("train-network", task=task, first=32, second=18)
    for recipe in (
        (Adam, 0.01, 300, 300),
        (Adam, 0.005, 60, 32),
        (partial(SGD, momentum=0.9), 0.1, 500, 300),
    ):
        assert mark_code(each, "training", trained_by(each, *recipe)).credit == 1
    assert mark_code(each, "training", trained_by(each, Adam, 0.001, 5, 300)).credit == 0
    classmate = with_model("train-network", task=task, first=40)
    assert mark_code(each, "training", key(classmate, "training")).credit == 0
