"""The figures of the built-in problems."""

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from etude.assignment.bank import ProblemBank
from etude.assignment.drawing import preview
from etude.render.texts import Texts

BANK = ProblemBank()
DRAWN = [
    name
    for name in BANK.problem_files
    if (path := BANK.find(f"templates/{BANK.path_of(name)}.md")) and "figure(" in path.read_text()
]


def crossed_labels(plot):
    canvas = FigureCanvasAgg(figure := plot.figure())
    canvas.draw()
    return [
        text.get_text()
        for axes in figure.axes
        if axes.axison
        for text in axes.texts
        for spine in axes.spines.values()
        if text.get_text()
        and spine.get_visible()
        and spine.get_path()
        .transformed(spine.get_transform())
        .intersects_bbox(text.get_window_extent(), filled=False)
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", DRAWN)
def test_no_frame_crosses_a_label(name):
    for seed in range(8):
        variant = preview(BANK, name, seed).variants[0]
        texts = Texts(BANK, variant)
        assert texts.statement
        for part in variant.parts:
            texts.prompt(part), texts.solution(part)
        assert [label for plot in texts.plots for label in crossed_labels(plot)] == [], seed
