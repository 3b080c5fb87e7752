"""PyTorch is imported inside each function, so that this file loads where it is not installed."""

from collections.abc import Callable
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from etude.problem import Array, Generator

if TYPE_CHECKING:
    from torch import Tensor
    from torch.nn import Module

Code = Callable[..., Any]
CLASSES, ACCURACY = 3, 0.9
ACTIVATIONS = ["ReLU", "Tanh", "GELU", "SiLU", "ELU", "Mish"]
OPTIMISERS: dict[str, tuple[str, dict[str, Any]]] = {
    "momentum": ("SGD", {"momentum": 0.8}),
    "Nesterov": ("SGD", {"momentum": 0.7, "nesterov": True}),
    "Adam": ("Adam", {"betas": (0.8, 0.99)}),
    "AdamW": ("AdamW", {"weight_decay": 0.5}),
    "RMSprop": ("RMSprop", {"alpha": 0.7}),
    "Adagrad": ("Adagrad", {"lr_decay": 0.1}),
}


# A task gives a point as a complex number, from its group, 0 to 5, and a place within that, 0 to 1.
TASKS = {
    "rings": lambda group, place: (0.7 + group % 3) * np.exp(2j * np.pi * place),
    "pinwheel": lambda group, place: (
        (0.7 + 2 * place) * np.exp(2j * (np.pi * group / 3 + 2 * place))
    ),
    "spokes": lambda group, place: (1 + 1.7 * place) * np.exp(1j * np.pi * group / 3),
    "waves": lambda group, place: 5 * place - 2.5 + 1j * (group % 3 - 1 + np.cos(8 * place - 4)),
}
WHY = (
    "Without activations the layers compose to one affine map, so the region of each class is "
    "convex. But {}, so no weights can get all the classes right."
)
RUBRIC = {"The layers collapse to an affine map, which cannot separate this pattern": 1}
NOT_CONVEX = {
    "rings": "a convex region that holds the outer ring also holds the inner ones",
    "pinwheel": "a convex region that holds one curved arm also holds part of the next",
    "spokes": "each class is two opposite spokes, and the three pairs cross in the middle",
    "waves": "a convex region that holds one wave also holds the crest of the next",
}


def points(rng: Generator, task: str, *sizes: int) -> list[tuple[Array, Array]]:
    """Draw several samples of one pattern, which is turned by a random angle."""
    turn, names, samples = np.exp(2j * np.pi * rng.random()), rng.permutation(CLASSES), []
    for size in sizes:
        group = rng.permutation(size) % (2 * CLASSES)
        where = turn * TASKS[task](group, rng.random(size))
        X = np.c_[where.real, where.imag] + rng.uniform(-0.1, 0.1, (size, 2))
        samples.append((X.round(2) + 0.0, names[group % CLASSES]))
    return samples


def nearest_labels(X: Array, y: Array, X_new: Array) -> Array:
    return y[np.linalg.norm(X_new[:, None] - X, axis=2).argmin(axis=1)]


def training_case(rng: Generator, task: str) -> tuple[Array, Array, Array]:
    """Keep the new points whose label is their nearest neighbour's, which is nearly all of them.

    Their labels then need not be among the arguments, which go to the student's process.
    """
    (X, y), (X_new, y_new) = points(rng, task, 300, 200)
    return X, y, X_new[nearest_labels(X, y, X_new) == y_new]


def plot(figure: Any, X: Array, y: Array) -> None:
    axes = figure.subplots()
    for label, marker in enumerate("ox^"):
        axes.scatter(*X[y == label].T, s=14, marker=marker, label=f"class {label}")
    axes.set(xlabel="$x_1$", ylabel="$x_2$", aspect="equal")
    figure.legend(loc="outside right center", frameon=False)


def smoothed(scores: "Tensor", targets: "Tensor") -> "Tensor":
    return -((0.8 * targets + 0.2 / targets.shape[1]) * scores.log_softmax(1)).sum(1)


def focal(scores: "Tensor", targets: "Tensor") -> "Tensor":
    return -(targets * (1 - scores.softmax(1)) ** 2 * scores.log_softmax(1)).sum(1)


def brier(scores: "Tensor", targets: "Tensor") -> "Tensor":
    return ((scores.softmax(1) - targets) ** 2).sum(1)


def one_against_rest(scores: "Tensor", targets: "Tensor") -> "Tensor":
    return (scores.exp().log1p() - targets * scores).sum(1)


def generalised(scores: "Tensor", targets: "Tensor") -> "Tensor":
    return 2 * (1 - (targets * scores.softmax(1)).sum(1).sqrt())


LOSSES = {
    "smoothed": smoothed,
    "focal": focal,
    "Brier": brier,
    "one-against-rest": one_against_rest,
    "generalised": generalised,
}


def builder(first: int, second: int, activation: str) -> Code:
    def make_network(inputs: int, classes: int) -> "Module":
        """Return a new torch.nn.Module, which maps a tensor (n, inputs) to scores (n, classes)."""
        from torch import nn

        return nn.Sequential(
            nn.Linear(inputs, first),
            getattr(nn, activation)(),
            nn.Linear(first, second),
            getattr(nn, activation)(),
            nn.Linear(second, classes),
        )

    return make_network


def stepper(loss: Code, optimiser: str, settings: dict[str, Any]) -> Code:
    def take_steps(network: "Module", X: "Tensor", y: "Tensor", rate: float, steps: int) -> None:
        """Train `network` in place.

        Its weights and X are float64 tensors. y is a tensor of labels from 0 to K - 1.
        """
        import torch

        method = getattr(torch.optim, optimiser)(network.parameters(), lr=rate, **settings)
        for _ in range(steps):
            method.zero_grad()
            scores = network(X)
            targets = torch.eye(scores.shape[1], dtype=scores.dtype)[y]
            loss(scores, targets).mean().backward()
            method.step()

    return take_steps


def trainer(make_network: Code) -> Code:
    def train_network(X: "Tensor", y: "Tensor") -> "Module":
        """Return make_network(2, 3), trained on a float32 tensor X (n, 2) and its labels y (n,)."""
        import torch

        network = make_network(2, 3)
        method = torch.optim.Adam(network.parameters(), lr=0.02)
        for _ in range(200):
            method.zero_grad()
            torch.nn.functional.cross_entropy(network(X), y).backward()
            method.step()
        return network

    return train_network


def scores_with_fixed_weights(make_network: Code, X: Array, classes: int) -> Array:
    import torch

    network = make_network(X.shape[1], classes)
    for weights in network.parameters():
        fixed = np.sin(np.arange(1, weights.numel() + 1) ** 2) / 2
        weights.data = torch.tensor(fixed).float().reshape(weights.shape)
    return network(torch.tensor(X).float()).detach().numpy()


def scores_after_steps(take_steps: Code, X: Array, y: Array, rate: float, steps: int) -> Array:
    import torch
    from torch import nn

    network = nn.Sequential(nn.Linear(2, 4), nn.Tanh(), nn.Linear(4, int(y.max()) + 1))
    for weights in network.parameters():
        weights.data = torch.arange(1, weights.numel() + 1).double().sin().reshape(weights.shape)
    take_steps(network, torch.tensor(X), torch.tensor(y), rate, steps)
    return network(torch.tensor(X[:2])).detach().numpy()


def size_and_predictions(
    train_network: Code, X: Array, y: Array, X_new: Array
) -> tuple[int, Array]:
    import torch

    torch.manual_seed(0)
    network = train_network(torch.tensor(X).float(), torch.tensor(y))
    size = sum(weights.numel() for weights in network.parameters())
    return size, network(torch.tensor(X_new).float()).argmax(1).numpy()


def with_softmax(make_network: Code) -> Code:
    def probabilities(inputs: int, classes: int) -> "Module":
        from torch import nn

        return make_network(inputs, classes).append(nn.Softmax(1))

    return probabilities


def not_training(make_network: Code) -> Code:
    def untrained(X: "Tensor", y: "Tensor") -> "Module":
        return make_network(2, 3)

    return untrained


def restarting(take_steps: Code) -> Code:
    def with_new_optimisers(
        network: "Module", X: "Tensor", y: "Tensor", rate: float, steps: int
    ) -> None:
        for _ in range(steps):
            take_steps(network, X, y, rate, 1)

    return with_new_optimisers


def accumulating(loss: Code, optimiser: str, settings: dict[str, Any]) -> Code:
    def without_zero_grad(
        network: "Module", X: "Tensor", y: "Tensor", rate: float, steps: int
    ) -> None:
        import torch

        method = getattr(torch.optim, optimiser)(network.parameters(), lr=rate, **settings)
        for _ in range(steps):
            scores = network(X)
            loss(scores, torch.eye(scores.shape[1]).double()[y]).mean().backward()
            method.step()

    return without_zero_grad


class Model:
    def __init__(
        self,
        task: str,
        first: int,
        second: int,
        activation: str,
        loss: Code,
        optimiser: tuple[str, dict[str, Any]],
    ) -> None:
        self.widths = first, second
        self.make_network = builder(first, second, activation)
        self.take_steps = stepper(loss, *optimiser)
        self.train_network = trainer(self.make_network)
        self.untrained = not_training(self.make_network)
        self.wrong_networks = {
            "softmax-added": with_softmax(self.make_network),
            "no-activation": builder(first, second, "Identity"),
        }
        self.wrong_steps = {
            "gradients-kept": accumulating(loss, *optimiser),
            "optimiser-restarted": restarting(self.take_steps),
        }

    def size(self, features: int, classes: int, bias: int = 1) -> int:
        layers = pairwise([features, *self.widths, classes])
        return sum((inputs + bias) * outputs for inputs, outputs in layers)

    def is_trained(self, returned: tuple[int, Array], X: Array, y: Array, X_new: Array) -> bool:
        size, predicted = returned
        accuracy = np.mean(predicted == nearest_labels(X, y, X_new))
        return size == self.size(2, CLASSES) and accuracy >= ACCURACY
