"""Every built-in problem prints. They share one exam, since each run of Typst has a fixed cost."""

import io
import re
from dataclasses import replace

import pytest
from pypdf import PdfReader

from etude.assignment.bank import ProblemBank
from etude.assignment.drawing import preview
from etude.render.pdf import exam_pdf, measure
from etude.render.pdf.document import document
from etude.render.pdf.typesetter import typeset

BANK = ProblemBank()
TYPING = re.compile(r"in quotes|as a list|in a list|may type|\bType |NotImplementedError")


@pytest.fixture(scope="module")
def all_assigned():
    return {name: preview(BANK, name, 0) for name in BANK.problem_files}


@pytest.fixture(scope="module")
def everything(all_assigned):
    problems = tuple(assigned.variants[0] for assigned in all_assigned.values())
    return replace(all_assigned["poisson-mle"], variants=problems)


def headings(pdf):
    return len(PdfReader(io.BytesIO(pdf)).outline)


@pytest.mark.slow
def test_the_exam(everything):
    # The key draws the same figures, which take most of the time.
    undrawn = document(BANK, everything, solved=False, drawn=False)
    pdf = typeset(BANK, undrawn, measure(BANK, everything))
    assert headings(pdf) == len(BANK.problem_files)


@pytest.mark.slow
def test_the_key(everything):
    assert headings(exam_pdf(BANK, everything, solved=True)) == len(BANK.problem_files)


@pytest.mark.slow
@pytest.mark.parametrize("name", BANK.problem_files)
def test_nothing_is_said_of_typing(all_assigned, name):
    source = document(BANK, all_assigned[name], solved=False, drawn=False).source
    assert TYPING.findall(source) == [], "put it inside {% if not on_paper %}"
    assert [variable for variable in all_assigned[name].given if variable in source] == []
