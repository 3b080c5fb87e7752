"""Correcting a file's code loses nothing else that was handed in."""

import json

import pytest

from etude.grading.corrections import open_corrected
from etude.submissions.cells import BadFile
from etude.submissions.intake import Submission
from support import notebook

ESSAY = {"cell_type": "markdown", "source": "**Answer `why`:**\n\nIt is convex."}
OTHERS = {"tools.py": b"n = 1", "why.jpg": b"photo"}


def corrected(files):
    submission = Submission({name: text.encode() for name, text in files.items()} | OTHERS)
    return open_corrected(submission, ["x", "why"], json.dumps(["import tools\nx = 2"]), [])


def test_it_chooses_between_two_files():
    files = {"a.ipynb": notebook("x = 1"), "b.ipynb": notebook("import tools\nx = 2", ESSAY)}
    work = corrected(files)
    essay = work.essay("why", None)
    assert (essay.text, [each.name for each in essay.attachments]) == ("It is convex.", ["why.jpg"])
    assert "tools.py" in work.files


def test_a_person_looks_for_written_answers_in_a_damaged_file():
    work = corrected({"hw.ipynb": notebook(ESSAY)[:-9]})
    assert work.essay("why", None) and "tools.py" in work.files


def test_correcting_one_part_does_not_blank_the_others():
    with pytest.raises(BadFile):
        open_corrected(Submission({"hw.ipynb": b"{"}), ["f", "x"], None, ["def f(): return 1"])
