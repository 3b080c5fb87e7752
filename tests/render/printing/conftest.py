"""Printed pages as data: their text, and the answer boxes drawn on them."""

import io
from dataclasses import dataclass

import pytest
from pypdf import PdfReader

from etude.assignment.bank import ProblemBank
from support import write

BOX_WIDTH = 159 * 72 / 25.4


@dataclass
class Page:
    text: str
    words: list  # each (x, y, text), in points from the bottom left
    boxes: list  # each (left, bottom, right, top)


def _page(page):
    words, boxes, path = [], [], []

    def on_text(text, cm, tm, *_):
        if text.strip():
            words.append((cm[4] + tm[4] * cm[0], cm[5] + tm[5] * cm[3], text.strip()))

    def on_operator(operator, operands, cm, _):
        if operator in (b"m", b"l"):
            path.append((cm[4] + operands[0] * cm[0], cm[5] + operands[1] * cm[3]))
        elif operator in (b"S", b"f", b"n", b"B"):
            xs, ys = zip(*path or [(0, 0)], strict=True)
            if operator == b"S" and len(path) >= 4 and abs(max(xs) - min(xs) - BOX_WIDTH) < 1:
                boxes.append(tuple(round(v, 2) for v in (min(xs), min(ys), max(xs), max(ys))))
            path.clear()

    text = page.extract_text(visitor_text=on_text, visitor_operand_before=on_operator)
    return Page(" ".join(text.split()), words, boxes)


@pytest.fixture(scope="session")
def pages():
    return lambda pdf: [_page(page) for page in PdfReader(io.BytesIO(pdf)).pages]


@pytest.fixture(scope="session")
def text(pages):
    return lambda pdf: " ".join(page.text for page in pages(pdf))


@pytest.fixture
def course(tmp_path):
    """Make a problem bank with one problem, `one`, and any other files."""

    def make(statement, *, params="{}", options="", files=None):
        source = (
            "import numpy as np\nfrom etude.problem import Number, problem\n"
            f"@problem(lambda rng: {params}, {options})\n"
            "def one():\n    return {'value': Number(7)}\n"
        )
        template = (
            f"{{% block statement %}}\n{statement}\n{{% endblock %}}"
            "{% block value %}How many?{% endblock %}"
        )
        made = {"assignments/own/one.py": source, "templates/own/one.md": template}
        write(tmp_path, made | (files or {}))
        return ProblemBank(tmp_path)

    return make
