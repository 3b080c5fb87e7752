from typing import Any

import numpy as np

from etude.problem import Array, Generator

from .curves import add_legend, plot_pair

RUNS = "PQRS"
EPOCHS = np.arange(0, 51, 2)
GOOD_LOSS = 0.3
KINDS = ["overfits", "underfits", "unfinished", "diverges", "healthy"]


def simulate(rng: Generator, kind: str) -> Array:
    """Return a run's training and validation losses."""
    floors = {"underfits": (0.6, 0.8), "overfits": (0.02, 0.08)}
    floor = rng.uniform(*floors.get(kind, (0.12, 0.2)))
    pace = rng.uniform(50, 65) if kind == "unfinished" else rng.uniform(4, 7)
    training = floor + (rng.uniform(1.2, 1.4) - floor) * np.exp(-EPOCHS / pace)
    late = np.maximum(0, EPOCHS - rng.uniform(8, 18)) / 40
    if kind == "diverges":
        training += late**2 * (1.1 + 0.25 * (-1) ** np.arange(len(EPOCHS)))
    validation = training + 0.05 + (kind == "overfits") * rng.uniform(0.6, 0.9) * late
    return rng.normal([training, validation], 0.004).round(2)


def diagnose(training: Array, validation: Array) -> str:
    if training[-1] > training.min() + 0.2:
        return "diverges"
    if validation[-1] > validation.min() + 0.2:
        return "overfits"
    if training[-1] < training[-6] - 0.05:
        return "unfinished"
    return "underfits" if training[-1] > GOOD_LOSS else "healthy"


def early_stop(errors: Array, patience: int) -> tuple[int, int]:
    """Return the last epoch that is run and the best one up to it, counting from 1."""
    best = 0
    for epoch, error in enumerate(errors):
        if error < errors[best]:
            best = epoch
        if epoch - best == patience:
            break
    return epoch + 1, best + 1


def plot(figure: Any, training: Array, validation: Array) -> None:
    panels = figure.subplots(2, 2, sharex=True, sharey=True).flat
    for axes, name, *pair in zip(panels, RUNS, training, validation, strict=True):
        plot_pair(axes, EPOCHS, pair[0], pair[1], marks=False)
        axes.axhline(GOOD_LOSS, color="black", linestyle=":", label="good enough")
        axes.set(title=f"Run {name}", xlabel="epoch", ylabel="mean loss", ylim=(0, 1.8))
        axes.label_outer()
    add_legend(figure)
