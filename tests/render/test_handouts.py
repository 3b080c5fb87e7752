"""What a student receives, and how they check it."""

import json
import subprocess
import sys

import nbformat
import pytest

from etude.gradebook.folder import require_course
from etude.problem import code_text
from etude.problem.closeness import difference
from etude.render.self_check import _etude_check
from etude.render.texts import escaped
from etude.sandbox import unpack
from support import documented_files, etude, make_course, write

NAME = "midterm-review"
ONLY_NUMPY = """
import sys
class OnlyNumPy:
    def find_spec(self, name, path, target=None):
        if name.partition(".")[0] not in {*sys.stdlib_module_names, "numpy"}:
            raise ImportError(name)
sys.meta_path.insert(0, OnlyNumPy())
exec(sys.stdin.read(), {"__name__": "__main__"})
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    files = documented_files("writing-problems.md")
    files["assignments/kinds.toml"] = 'problems = ["ridge-model", "squares", "five-functions"]'
    course = make_course(tmp_path_factory.mktemp("handouts") / "course", files=files)
    write(course, {"names.csv": 'id,name\nann,"<img src=x onerror=1> $\\x$ **Ann**\nimport os"'})
    etude(course, "roster", "names.csv")
    for name in (NAME, "kinds"):
        for format in ("ipynb", "py"):
            etude(course, "build", name, "--format", format, "--out", "blank")
            etude(course, "build", name, "--format", format, "--solved", "--out", "solved")
    return course


def run_with_only_numpy(path):
    source = path.read_text()
    if path.suffix == ".ipynb":
        cells = nbformat.reads(source, 4).cells
        source = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    command = [sys.executable, "-I", "-c", ONLY_NUMPY]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout


@pytest.mark.slow
@pytest.mark.parametrize("file", [f"{NAME}.ipynb", f"{NAME}.py", "kinds.ipynb"])
def test_a_handout_runs_with_only_numpy_and_checks_itself(course, file):
    blank, solved = (
        run_with_only_numpy(course / each / "ann" / file) for each in ("blank", "solved")
    )
    assert all(("BLANK" in line or "person" in line) for line in blank.splitlines()[:-2])
    assert "passes the public example" in solved
    assert not any(word in solved for word in ("BLANK", "WRONG", "ERROR"))


def test_the_self_check_shows_a_wrong_result(course, tmp_path):
    source = (course / f"solved/ann/{NAME}.py").read_text()
    write(tmp_path, {"hw.py": source.replace("return counts.sum() / len(counts)", "return [1, 2]")})
    assert "mle_rate: WRONG" in run_with_only_numpy(tmp_path / "hw.py")
    assert "returned [1, 2]" in etude(tmp_path, "check", "hw.py", ok=False).out


def test_notebooks_are_valid_and_carry_their_figures(course):
    text = (course / f"blank/ann/{NAME}.ipynb").read_text()
    nbformat.validate(json.loads(text))
    assert "data:image/png;base64" in text


def test_a_python_file_has_a_typeset_statement_in_which_names_stay_text(course):
    page = (course / f"blank/ann/{NAME}.html").read_text()
    assert "<math" in page and "data:image/png" in page and "data:font/woff" in page
    assert "&lt;img src=x onerror=1&gt; $\\x$ **Ann**" in page


def test_a_colon_is_escaped_unless_it_ends_a_word():
    assert escaped("Lab: a network") == "Lab: a network"
    assert escaped(": mailto:a") == "&#58; mailto&#58;a"


def test_only_underscores_that_could_mark_emphasis_are_escaped():
    assert escaped("new_deliveries.csv") == "new_deliveries.csv"
    assert escaped("_a_ b__c") == "&#95;a&#95; b&#95;&#95;c"


def test_a_handout_holds_no_key_secret_or_scored_input(course):
    text = (course / f"blank/ann/{NAME}.py").read_text()
    problems = etude(course, "show", NAME, "--student", "ann", "--solution", "--json").json[
        "problems"
    ]
    answers = [
        part["answer"] for each in problems for part in each["parts"] if part["kind"] == "formula"
    ]
    shared_data = require_course(course).store.shared_data(NAME).values()
    scored = [
        case for _, each in shared_data for cases in each.cases.values() for case in cases.scored
    ]
    inputs = [code_text.literal(unpack(case)[0]) for case in scored]
    assert len(inputs) == 20 and not [each for each in [*answers, *inputs, "fixed"] if each in text]


def test_check_needs_no_course_and_shows_each_reading(course, tmp_path):
    source = (course / f"blank/ann/{NAME}.py").read_text()
    source += '\npoisson_mle_estimator = "\\frac{\\sum x_i}{n}"\npoisson_mle_likelihood = "N + 1"'
    write(tmp_path, {"hw.py": source, "bare.py": "x = 1"})
    out = etude(tmp_path, "check", "hw.py", ok=False).out
    assert "read as sum(x_i)/n" in out and "did you mean `n`" in out and "blank" in out
    refusal = etude(tmp_path, "check", "bare.py", ok=False).err
    assert refusal.index("tests of its own") < refusal.index("last cell")
    assert "passes the public example" in etude(course, "check", "solved/ann/kinds.ipynb").out


def test_grading_trusts_nothing_in_the_manifest(course):
    source = (course / f"blank/ann/{NAME}.py").read_text()
    source = source.replace('"kind":"formula"', '"kind":"manual"').replace(
        '"seconds":5', '"seconds":9'
    )
    write(course, {"in/ann/hw.py": source + '\npoisson_mle_estimator = "xbar"'})
    (student,) = etude(course, "grade", NAME, "in", "--json").json["students"]
    assert (student["status"], student["points"]) == ("graded", 2)


@pytest.mark.parametrize("result, said", [("10000000", "WRONG"), ("10000000.0", "passes")])
def test_the_self_check_allows_rounding_only_where_grading_does(result, said, capsys):
    part = {"variable": "f", "collected": "code", "tolerance": [1e-6, 0]}
    manifest = json.dumps({"parts": [part | {"examples": [["f()", result]]}]})
    _etude_check(manifest, {"f": lambda: 10_000_001})
    assert said in capsys.readouterr().out
    assert bool(difference(10_000_001, eval(result), 1e-6, 0)) == (said == "WRONG")
