"""Written answers are rendered, and nothing in them runs, loads or gets lost."""

import html
import re

import pytest

from etude.render.written_answers import comment_html, written_html
from support import etude, grade, make_course, write
from web.serving import site_of

ESSAY = "It is **convex**, since $x^2 \\ge 0$. <script>alert(1)</script>"
FILES = {
    "assignments/mine/essay.py": "from etude.problem import Manual, problem\n@problem()\n"
    "def essay():\n    return {'why': Manual('Because.', rubric={'Says why.': 2})}\n",
    "templates/mine/essay.md": "{% block why %}Why?{% endblock %}",
    "assignments/hw.toml": 'problems = ["essay"]',
}


@pytest.mark.parametrize(
    "formula",
    ["$a^2$", "$ a^2 $", "$$\na^2\n$$", r"\(a^2\)", r"\[a^2\]", r"\begin{align*} a^2 \end{align*}"],
)
def test_formulas_are_typeset(formula):
    assert "<msup><mi>a</mi><mn>2</mn></msup>" in written_html(f"We get\n\n{formula}\n\nas asked.")


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        '<img src=x onerror="alert(1)">',
        "[here](javascript:alert(1))",
        "![plot](https://example.org/a.png)",
        "<https://example.org>",
        "[a]: https://example.org",
        r"$\nonsense<b>x</b>$",
        r"$\phantom{not} x$",
        "$95% of cases$",
        "2*3*4 and x**2 + y**2",
        "It costs $5, or $6.",
        pytest.param("$" + "{" * 9000 + "x" + "}" * 9000 + "$", id="deep"),
    ],
)
def test_what_is_unsafe_or_would_change_stays_text(text):
    page = written_html(f"So **then**\n\n{text}")
    assert set(re.findall(r"<(\w+)", page)) <= {"p", "strong", "span", "code"}
    assert text in html.unescape(page)


def test_text_in_a_formula_stays_text():
    page = written_html(r"$\text{<script>alert(1)</script>}$")
    assert "<mtext>&lt;script&gt;" in page and "<script" not in page


@pytest.mark.parametrize("text", ["Plain words.\nMore.", "# Fit it\nif a:\n\n    w = a * b"])
def test_plain_text_and_code_are_left_as_typed(text):
    assert written_html(text) == ""


def test_feedback_and_staff_pages_show_it_rendered_and_as_typed(tmp_path):
    root = make_course(tmp_path / "course", ["ann"], FILES)
    etude(root, "build", "hw")
    write(root, {"in/ann/hw.py": f"essay_why = {ESSAY!r}"})
    grade(root, "hw", "in")
    pages = [(root / "grades/hw/feedback/ann.html").read_text()]
    with site_of(root) as site:
        pages += [site.staff().get(f"/staff/hw/{end}").text for end in ("review", "students/ann")]
    for page in pages:
        assert "<strong>convex</strong>" in page and "<msup>" in page
        assert f"<pre>{html.escape(ESSAY)}</pre>" in page and "<script>alert" not in page


def test_bars_in_a_formula_do_not_end_a_cell():
    page = written_html("| $|a|$ | $\\|b\\|$ | 5$ | 6$ |\n|-|-|-|-|\n| $5 | $d$ | $6 | `$|c|$` |")
    assert (page.count("<th>"), page.count("<td>"), page.count("<math")) == (4, 4, 3)
    assert "<code>$|c|$</code>" in page and "‖" in page and "\ufdd0" not in page


def test_a_heading_is_marked_but_is_not_in_the_outline():
    assert written_html("# My argument\n\nIt is so.").startswith('<p class="heading">My')


def test_comments_are_rendered_and_their_html_stays_text(tmp_path):
    root = make_course(tmp_path / "course", ["ann"], FILES)
    etude(root, "build", "hw")
    write(root, {"in/ann/hw.py": "essay_why = 'It is so.'"})
    grade(root, "hw", "in")
    etude(root, "decide", "hw", "ann", "essay_why", "--points", 1, "--comment", ESSAY)
    pages = [(root / "grades/hw/feedback/ann.html").read_text()]
    with site_of(root) as site:
        pages += [site.staff().get(f"/staff/hw/{end}").text for end in ("history", "students/ann")]
    for page in pages:
        assert comment_html(ESSAY) in page and "<msup>" in page and "<script>alert" not in page


def test_the_box_for_a_written_answer_says_that_markdown_and_latex_work(tmp_path):
    with site_of(make_course(tmp_path / "course", ["ann"], FILES)) as site:
        site.etude("open", "hw")
        page = site.student("ann").get("/assignments/hw/answers").text
    assert "Markdown works" in page and "<code>$x^2$</code>" in page
