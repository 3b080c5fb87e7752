"""Every built-in problem prints. They share one exam, since each run of Typst has a fixed cost."""

import io
import re
from dataclasses import replace

import pytest
from pypdf import PdfReader

from etude.assignment.bank import ProblemBank
from etude.assignment.drawing import preview
from etude.render.pdf import exam_pdf
from etude.render.pdf.document import document

BANK = ProblemBank()
TYPING = re.compile(r"in quotes|as a list|in a list|may type|\bType |NotImplementedError")


@pytest.fixture(scope="module")
def all_assigned():
    return {name: preview(BANK, name, 0) for name in BANK.problem_files}


@pytest.fixture(scope="module")
def everything(all_assigned):
    problems = tuple(assigned.variants[0] for assigned in all_assigned.values())
    return replace(all_assigned["poisson-mle"], variants=problems)


@pytest.fixture
def blank_figures(monkeypatch):
    """Drawing takes most of the time, and the key's test draws the same figures."""
    blank = b'<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'
    monkeypatch.setattr("etude.render.pdf.document._svg", lambda plot: blank)


def headings(pdf):
    return len(PdfReader(io.BytesIO(pdf)).outline)


@pytest.mark.slow
def test_the_exam(everything, blank_figures):
    assert headings(exam_pdf(BANK, everything)) == len(BANK.problem_files)


@pytest.mark.slow
def test_the_key(everything):
    assert headings(exam_pdf(BANK, everything, solved=True)) == len(BANK.problem_files)


@pytest.mark.slow
@pytest.mark.parametrize("name", BANK.problem_files)
def test_nothing_is_said_of_typing(all_assigned, name, blank_figures):
    source = document(BANK, all_assigned[name], solved=False).source
    assert TYPING.findall(source) == [], "put it inside {% if not on_paper %}"
    assert [variable for variable in all_assigned[name].given if variable in source] == []
