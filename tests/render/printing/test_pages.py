"""What an exam and its key say, and what they refuse."""

import io
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from pypdf import PdfReader

from etude.assignment.bank import ProblemBank
from etude.assignment.drawing import preview
from etude.errors import EtudeError
from etude.render.pdf import exam_pdf, merged
from etude.roster import Student
from support import ROOT, documented_files, write

FORMULAS = Path(__file__).with_name("formulas.txt").read_text().splitlines()
RIGHT_MARGIN = 190 * 72 / 25.4


def printed(bank, name="one", solved=False, **changes):
    return exam_pdf(bank, replace(preview(bank, name, 1), **changes), solved)


def test_cover_and_footers_name_the_student(course, pages):
    student = Student("s042", "Zoë Ng", "")
    cover, page = pages(printed(course("Hello."), student=student, variant_owner="s042"))
    assert all(words in cover.text for words in ("Zoë Ng", "s042", "Total 1", "Page 1 of 2"))
    assert all(words in page.text for words in ("Hello.", "Zoë Ng", "Page 2 of 2"))


def test_a_version_has_its_number_on_every_page(course, pages):
    found = pages(printed(course("Hello."), student=Student("", "", ""), variant_owner="#3"))
    assert all("Version 3" in page.text and "Student ID" in page.text for page in found)


def test_text_stays_text(course, text):
    name = r'#panic("x") $a$ *b* ] \ @c <d> // e'
    bank = course(r'\#panic(1) \] @ref <tag> // f `"#x\` costs $5 and $6')
    assigned = preview(bank, "one", 1)
    found = text(
        printed(
            bank,
            student=Student("id", name, ""),
            assignment=replace(assigned.assignment, title=f"T {name}"),
        )
    )
    assert f"Name {name}" in found and f"T {name}" in found
    assert all(words in found for words in ("#panic(1) ] @ref <tag> // f", '"#x\\', "$5 and $6"))


def test_a_name_in_a_script_without_a_font_stops_nothing(course, text):
    assert "s1" in text(printed(course("Hello."), student=Student("s1", "李\U00013000", "")))


@pytest.mark.parametrize("before", ["", "a + b + c + d + e + f + g + h + k + l + m + n, "])
def test_a_matrix_stays_on_the_line_of_its_name(course, pages, before):
    formula = rf"${before}\text{{Name}} = \begin{{bmatrix}} \text{{Top}} & 2 & 3 \end{{bmatrix}}$"
    statement = "\n\n".join(f"{'word ' * count}{formula}" for count in range(1, 20))
    words = [word for page in pages(printed(course(statement)))[1:] for word in page.words]
    names, matrices = ([y for _, y, text in words if each in text] for each in ("Name", "Top"))
    assert len(names) == 19 and names == pytest.approx(matrices, abs=4)


def test_mathematics_keeps_every_sign(course, text):
    statement = "\n\n".join(f"$${tex}$$\n\nSee ${tex}$." for tex in FORMULAS)
    found = text(printed(course(f"{{% raw %}}{statement}{{% endraw %}}"))).replace(" ", "")
    for signs in ("1,2;3", "#$&_", "argmin", "(x)", "1,000", "[0,1)"):
        assert found.count(signs) == 2, signs


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        (r"$\nonsense x$", "nonsense"),
        (r"$\sout{x}$", "sout"),
        ("![a cat](cat.png)", "cat.png"),
        ("A sign: \U0010fffd", "U\\+10FFFD"),
    ],
)
def test_what_cannot_be_printed_is_refused(course, statement, cause):
    with pytest.raises(EtudeError, match=f"one.py.*{cause}"):
        printed(course(statement))


def test_wide_things_stay_within_the_margins(course, pages):
    numbers = list(range(1000, 1060))
    statement = (
        "${{ n }}$\n\n$${{ n | join(' + ') }}$$\n\n$${{ [n] }}$$\n\n{{ table(n, [n]) }}\n\n"
        "`{{ n | join }}`"
    )
    found = pages(printed(course(statement, params=f"{{'n': {numbers}}}")))
    assert all(x < RIGHT_MARGIN for page in found for x, _, _ in page.words)
    assert "".join(page.text for page in found).count("1059") == 6


def test_data_are_printed_only_if_nothing_shows_them(course, text):
    bank = course(
        "You saw ${{ shown }}$, and {{ hidden | length }} more. Use `{{ variable.named }}`.",
        params="{'shown': [811, 812], 'hidden': np.array([[821, 822]]), 'named': [831], 'secret': 841}",
        options="given=['shown', 'hidden', 'named']",
    )
    found = text(printed(bank))
    assert [found.count(str(n)) for n in (811, 821, 822, 831, 841)] == [1, 1, 1, 1, 0]
    assert "one_named" not in found


def test_long_data_are_attached_and_private_files_are_not(course, text):
    long = "a,b\n" + "".join(f"{k},r{k}\n" for k in range(500))
    bank = course(
        "Data.",
        params="{'many': np.arange(1000)}",
        options="given=['many'], public=['long.csv', 'short.csv'], private=['labels.csv']",
        files={
            "assignments/own/long.csv": long,
            "assignments/own/short.csv": 'who\n"*a*, $b$ | c"\n',
            "assignments/own/labels.csv": "hush",
        },
    )
    pdf = printed(bank)
    found, attached = text(pdf), PdfReader(io.BytesIO(pdf)).attachments
    assert "500 rows" in found and "r4" in found and "r5" not in found and "*a*, $b$ | c" in found
    assert set(attached) == {"long.csv", "short.csv", "one_many.py"}
    assert attached["long.csv"] == [long.encode()]


def test_data_in_other_words_are_not_printed_again(course, text):
    bank = course(
        "{% for k in kinds %}{{ ['ash', 'oak'][k] }} {% endfor %}Day 2: {{ ['up', 'down'][ways[0]] }}.",
        params="{'kinds': np.array([0, 1, 1]), 'ways': np.array([1, 0, 0]), 'rate': 2}",
        options="given=['kinds', 'ways', 'rate']",
    )
    found = text(printed(bank))
    assert "ways" in found and "rate = 2" in found and "kinds" not in found


def test_a_template_knows_that_it_is_on_paper(course, text):
    found = text(printed(course("{% if on_paper %}Ink.{% else %}Screen.{% endif %}")))
    assert "Ink." in found and "Screen." not in found


def test_only_the_key_has_answers_mistakes_and_rubrics(tmp_path, text):
    write(tmp_path, documented_files("writing-problems.md"))
    bank = ProblemBank(tmp_path)
    exam, key = (text(printed(bank, "mine", solved)) for solved in (False, True))
    for words in (
        "The log-likelihood peaks",
        "not averaged",
        "Each observation brings a factor",
        "Follows from 1.1",
        "Every local minimum is global",
        "Local minima are global 2 points",
        "np.linalg.solve",
    ):
        assert words in key and words not in exam
    assert "class Ridge" in exam and "in quotes" not in exam


def test_a_mistake_comes_with_its_wrong_answer(text):
    bank = ProblemBank()
    assigned = preview(bank, "poisson-mle", 1)
    part = assigned.variants[0].parts["estimate"]
    key = text(exam_pdf(bank, assigned, solved=True)).replace(" ", "")
    assert part.mistakes
    for name, value in part.mistakes.items():
        assert f"{name.replace('-', '')}:{part.written(value)}" in key


def test_repeat_builds_are_identical():
    bank = ProblemBank()
    assert len({printed(bank, "roc-auc", solved=True) for _ in range(2)}) == 1


def test_a_course_may_replace_the_layout(course, tmp_path):
    layout = (ROOT / "templates/layouts/exam.typ").read_text()
    letter = layout.replace("width: 210mm, height: 297mm", "width: 8.5in, height: 11in")
    pdf = printed(course("Hello.", files={"templates/layouts/exam.typ": letter}))
    assert PdfReader(io.BytesIO(pdf)).pages[0].mediabox.height == 792
    with pytest.raises(EtudeError, match=f"{tmp_path}.*exam.typ.*unknown variable: oops"):
        printed(course("Hello.", files={"templates/layouts/exam.typ": f"{layout}\n#oops"}))


def test_each_merged_exam_starts_on_an_odd_page(course, pages):
    short, long = printed(course("Hello.")), printed(course("Hello.\n\n" * 50))
    assert (len(pages(short)), len(pages(long))) == (2, 3)
    whole = merged([long, short, long])
    found = pages(whole)
    assert [k for k, page in enumerate(found, 1) if "Page 1 of" in page.text] == [1, 5, 7]
    assert len(found) == 10 and not found[3].text
    assert whole == merged([long, short, long])


def test_without_the_extra_the_error_says_how_to_install_it():
    script = (
        "import sys; sys.modules.update(typst=None, pypdf=None)\n"
        "from etude.render.pdf import exam_pdf; exam_pdf(None, None)"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "EtudeError" in run.stderr and 'pip install ".[pdf]"' in run.stderr
