from typing import Any

from etude.problem import Array


def plot_pair(axes: Any, across: Any, training: Array, validation: Array, marks: bool) -> None:
    """Draw a training and a validation curve, told apart by their lines as well as by colour."""
    dot, square = ("o", "s") if marks else ("", "")
    axes.plot(across, training, f"{dot}--", color="#0b62a4", markersize=4, label="training")
    axes.plot(across, validation, f"{square}-", color="#c8500a", markersize=4, label="validation")


def add_legend(figure: Any) -> None:
    entries = figure.axes[0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside upper center", ncols=3, frameon=False, handlelength=3)
