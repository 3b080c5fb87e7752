"""Errors are in per cent, with a row for each model and a column for each training size."""

from typing import Any

import numpy as np

from etude.problem import Array, Generator

from .curves import add_legend, plot_pair

MODELS = "PQR"
SIZES = [100, 200, 400, 800, 1600]
LARGE_GAP = 5


def simulate(rng: Generator, target: int, biased: bool, variable: bool) -> Array:
    """Return one model's training and validation errors, as even numbers that a grid can show."""
    training = target // 2 + (rng.integers(1, 4) if biased else -rng.integers(2, 4))
    gap, fall = (rng.integers(4, 7), rng.integers(6, 9)) if variable else (1, rng.integers(3, 8))
    still_to_come = np.array([1, 0.6, 0.3, 0.1, 0])
    curves = [training * (1 - 0.6 * still_to_come), training + gap + fall * still_to_come]
    return 2 * np.round(curves).astype(int)


def diagnose(level: int, gap: int, target: int) -> str:
    return [["neither", "variance"], ["bias", "both"]][int(level > target)][int(gap > LARGE_GAP)]


def plot(figure: Any, training: Array, validation: Array, target: int) -> None:
    top = validation.max() + 3
    for axes, name, *pair in zip(figure.subplots(1, 3), MODELS, training, validation, strict=True):
        plot_pair(axes, range(len(SIZES)), pair[0], pair[1], marks=True)
        axes.axhline(target, color="black", linestyle=":", label="target")
        axes.set(title=f"Model {name}", xlabel="training examples", ylabel="error (%)")
        axes.set_xticks(range(len(SIZES)), SIZES)
        axes.set(yticks=range(0, top, 2), ylim=(0, top))
        axes.grid(color="0.88")
    add_legend(figure)
