"""A class's exams have their answer boxes in the same places."""

import hashlib
import pickle
import re
import subprocess
import sys
from functools import partial

import pytest

from etude.assignment.bank import ProblemBank
from etude.assignment.drawing import preview
from etude.errors import EtudeError
from etude.render.pdf import exam_pdf, print_class
from etude.render.pdf.document import document
from etude.render.pdf.typesetter import common, measured, typeset
from support import write

UNEVEN = """
from etude.problem import Choice, Number, problem

@problem(lambda rng: {"lines": rng.choice([1, 12, 60]), "count": rng.integers(2, 20)})
def uneven(count):
    options = {f"o{k}": f"Option {k}" for k in range(count)}
    return {"pick": Choice(options, "o0"), "grid": Number([[1, 2]] * (count // 3 + 1))}
"""
WORDS = """
{% block statement %}{% for k in range(lines) %}Sentence {{ k }}.

{% endfor %}Last sentence.{% endblock %}
{% block pick %}Which?{% endblock %}{% block grid %}{{ "How many? " * count * 3 }}{% endblock %}
"""
EXAM = """
problems = [{name = "uneven"}, {pick = 1, from = ["poisson-mle", "hessian-convexity"], points = 10}]
"""
IN_A_BOX = re.compile(r"Answer|Spare room.*|(\(\w\)\s*)+")


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    files = {"assignments/own/uneven.py": UNEVEN, "templates/own/uneven.md": WORDS}
    write(folder, files | {"assignments/exam.toml": EXAM})
    return ProblemBank(folder)


@pytest.fixture(scope="module")
def all_assigned(bank):
    made = [preview(bank, "exam", seed) for seed in range(6)]
    assert {assigned.variants[0].params["lines"] for assigned in made} >= {1, 60}
    assert len({assigned.variants[1].problem.id for assigned in made}) == 2
    return made


@pytest.fixture(scope="module")
def exams(bank, all_assigned, pages):
    return [
        pages(pdf) for pdf in print_class(bank, lambda assigned: assigned, all_assigned, jobs=1)
    ]


def test_boxes_are_in_the_same_places(all_assigned, exams):
    first, *others = ([page.boxes for page in exam] for exam in exams)
    assert all(boxes == first for boxes in others)
    assert sum(map(len, first)) == max(len(list(assigned.parts())) for assigned in all_assigned)


def test_no_text_is_lost_or_runs_into_a_box(all_assigned, exams):
    for assigned, exam in zip(all_assigned, exams, strict=True):
        whole = " ".join(page.text for page in exam)
        assert whole.count("Sentence") == assigned.variants[0].params["lines"]
        inside = [
            words
            for page in exam
            for left, bottom, right, top in page.boxes
            for x, y, words in page.words
            if left < x < right and bottom < y < top
        ]
        assert inside and all(map(IN_A_BOX.fullmatch, inside))


def test_a_layout_that_is_too_small_is_refused(bank, all_assigned):
    small, large = (
        f(all_assigned, key=lambda p: p.variants[0].params["lines"]) for f in (min, max)
    )
    layout = pickle.loads(pickle.dumps(measured(bank, document(bank, small, solved=False))))
    with pytest.raises(EtudeError, match="than its layout has"):
        typeset(bank, document(bank, large, solved=False), layout)


def test_the_common_layout_takes_the_largest_of_each_piece():
    layouts = [[[5], [1, 9, 2]], [[4], [3, 3, 3, 7, 8]]]
    assert common(layouts) == [[5], [3, 9, 3, 7, 8]]


@pytest.mark.slow
def test_worker_processes_print_the_same_bytes():
    bank = ProblemBank()
    script = """
import hashlib
from functools import partial
from etude.assignment.drawing import preview
from etude.assignment.bank import ProblemBank
from etude.render.pdf import print_class
bank = ProblemBank()
pdfs = print_class(bank, partial(preview, bank, "poisson-mle"), range(8), jobs=2)
print(hashlib.sha256(b"".join(pdfs)).hexdigest())
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    # Once Typst has run in this process, a fork of it would hang.
    exam_pdf(bank, preview(bank, "poisson-mle", 0))
    pdfs = print_class(bank, partial(preview, bank, "poisson-mle"), range(8), jobs=2)
    assert run.stdout.strip() == hashlib.sha256(b"".join(pdfs)).hexdigest()
