"""Files and answers as a real class hands them in."""

import json

import pytest

from support import etude, grade, make_course, notebook, verdicts, write, zipped
from warmup_work import RIGHT, cells, mle, script

WRONG = mle("return x.max()")
STUB = 'def poisson_mle(x):\n    """Return it."""\n    raise NotImplementedError'
BARE = json.dumps({"cells": [{"cell_type": "code", "source": c.splitlines(True)} for c in cells()]})
SAME_MARKS = {
    "last-counts": {"hw.ipynb": notebook(*cells(WRONG))},
    "stub-after": {"hw.ipynb": notebook(*cells(), STUB)},
    "moved": {
        "hw.ipynb": notebook(
            *cells(poisson_mle="poisson_mle = helper")[::-1], "def helper(x): return x.mean()"
        )
    },
    "own-none": {
        "hw.py": script(
            "shift = 1", "shift = None", poisson_mle=mle("return x.mean() + (shift or 0)")
        )
    },
    "package": {
        "hw.py": script("from tools.stats import poisson_mle", poisson_mle=""),
        "tools/stats.py": RIGHT["poisson_mle"],
    },
    "unused-import": {
        "hw.py": script(
            "import pandas as pd, math",
            poisson_mle="def poisson_mle(x: pd.Series):\n    return math.fsum(x) / len(x)",
        )
    },
    "run-magic": {
        "hw.ipynb": notebook(*cells(poisson_mle="%run tools.py")),
        "tools.py": RIGHT["poisson_mle"],
    },
    "prompts": {
        "hw.ipynb": notebook(*cells(poisson_mle=">>> def poisson_mle(x):\n...     return x.mean()"))
    },
    "no-import": {"hw.ipynb": notebook(*cells()[1:])},
    "stripped": {"hw1 (1).ipynb": BARE},
    "shouting": {"HW1-2.IPYNB": "\ufeff" + BARE},
    "windows": {"hw.py": "\ufeff" + script().replace("\n", "\r\n")},
    "exported": {
        "hw.py": script(
            poisson_mle=f"get_ipython().run_cell_magic('time', '', {RIGHT['poisson_mle']!r})"
        )
    },
    "both": {"hw.ipynb": notebook(*cells()), "hw.py": script("# In[2]:")},
    "guarded": {
        "hw.py": script(
            poisson_mle="if __name__ == '__main__':\n    def poisson_mle(x):\n        return x.mean()"
        )
    },
    "nested": {
        "all.zip": zipped({"inner.zip": zipped({"a/hw.py": script()}), "__MACOSX/._hw.py": "\0"})
    },
    "clutter": {
        "hw.py": script(),
        ".ipynb_checkpoints/hw.ipynb": notebook(WRONG),
        "notes.txt": "hi",
    },
    "helper": {
        "hw.py": script(poisson_mle="from my_tools import *"),
        "my_tools.py": RIGHT["poisson_mle"],
    },
    "renamed": {
        "hw-1.ipynb.txt": notebook(*cells(poisson_mle="from tools import poisson_mle")),
        "tools.py": WRONG,
        "tools-1.py": "K = int(open('k.csv').read())\n" + mle("return K * x.mean()"),
        "k (1).csv": "1",
    },
    "colab": {
        "hw.py": script(
            poisson_mle="# Commented out IPython magic to ensure Python compatibility.\n"
            "# %%time\n# def poisson_mle(x):\n#     return x.mean()\n"
        )
    },
    "vscode": {
        "hw.py": script(
            poisson_mle=f"# %%\n# %%writefile tools.py\n{RIGHT['poisson_mle']}\n"
            "# %%\nfrom tools import poisson_mle"
        )
    },
    "untouched-too": {"hw.py": script(), "original.ipynb": notebook(STUB)},
}
REVIEWED = {
    "truncated": ({"hw.ipynb": notebook(*cells())[:200]}, "cut short"),
    "pdf": ({"hw.pdf": "%PDF-1.4"}, "hw.pdf"),
    "empty": ({".DS_Store": ""}, "empty"),
    "two": ({"hw.py": script(), "final.py": script(poisson_mle=WRONG)}, "different answers"),
    "unrelated": ({"essay.py": "print('hello')"}, "none of the answers"),
    "not-a-notebook": ({"hw.ipynb": "[1, 2]"}, "not a Jupyter notebook"),
    "deep": ({"hw.ipynb": "[" * 100_000}, "damaged"),
    "bomb": (
        {"hw.zip": zipped({"hw.py": " " * 60_000_000})},
        "hw.py: it takes the submission past",
    ),
    "escape": ({"hw.zip": zipped({"../../hw.py": script()})}, "leads out of the zip"),
    "link": ({"hw.zip": zipped({}, link="hw.py")}, "it is a link"),
    "bad-zip": ({"hw.zip": "PK"}, "cannot be read"),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    students = [*SAME_MARKS, *REVIEWED, "absent", "mixed-up"]
    course = make_course(tmp_path_factory.mktemp("files") / "course", students)
    etude(course, "build", "warmup")
    etude(course, "build", "example", "--student", "mixed-up", "--solved", "--out", "other")
    handed_in = SAME_MARKS | {id: files for id, (files, _) in REVIEWED.items()}
    handed_in["stranger"] = {"hw.py": script()}
    handed_in["mixed-up"] = {"hw.ipynb": (course / "other/mixed-up/example.ipynb").read_text()}
    files = {
        f"class/{id}/{name}": each for id, own in handed_in.items() for name, each in own.items()
    }
    write(course, {"class.zip": zipped(files | {"class/empty/": "", "../outside.py": ""})})
    return course


@pytest.fixture(scope="module")
def graded(course):
    return grade(course, "warmup", "class.zip")


@pytest.mark.parametrize("id", SAME_MARKS)
def test_the_form_of_a_file_changes_no_mark(graded, id):
    assert (graded[id]["status"], graded[id]["points"]) == ("graded", 50)


@pytest.mark.parametrize("id", REVIEWED)
def test_what_cannot_be_read_goes_to_a_person_with_the_cause(graded, id):
    assert (graded[id]["status"], graded[id]["points"]) == ("review", None)
    assert REVIEWED[id][1] in (graded[id]["flag"] or graded[id]["parts"]["ridge"]["feedback"])


def test_strangers_absentees_and_other_assignments(course, graded):
    assert (graded["absent"]["status"], graded["absent"]["points"]) == ("missing", None)
    assert graded["mixed-up"]["status"] == "review" and "`example`" in graded["mixed-up"]["flag"]
    unmatched = etude(course, "grade", "warmup", "class.zip", "--json").json["unmatched"]
    assert unmatched == ["../outside.py", "class/stranger/hw.py"]


def test_the_latest_attempt_counts_and_the_same_file_is_no_new_one(tmp_path):
    course = make_course(tmp_path / "course", ["ann", "bob"])
    etude(course, "build", "warmup")
    write(
        course,
        {
            "first/ann/a.py": script(poisson_mle=""),
            "first/bob.py": script(),
            "late/ann/b.py": script(),
        },
    )

    def points(*arguments):
        return [student["points"] for student in grade(course, "warmup", *arguments).values()]

    assert points("first") == [40, 50]
    assert points("late/ann/b.py") == points("first") == points(None) == [50, 50]
    assert points("first", "--as-new") == [40, 50]


ANSWERS = [
    (
        "poisson_mle_estimator",
        r'poisson_mle_estimator = "\frac{1}{n} \times \sum_i x_i"',
        "correct",
    ),
    ("poisson_mle_estimator", r'poisson_mle_estimator = "\\frac{n \\bar{x}}{n}"', "correct"),
    ("poisson_mle_estimator", r'top = "\bar{x}"' + "\npoisson_mle_estimator = top", "correct"),
    ("poisson_mle_estimator", "poisson_mle_estimator = sum(x) / n", "unreadable"),
    (
        "poisson_mle_estimator",
        r'poisson_mle_estimator = f"\frac{{{1}}}{{n}} \sum x_i"  # it\'s',
        "correct",
    ),
    ("poisson_mle_estimate", "poisson_mle_estimate = %time poisson_mle_counts.mean()", "correct"),
    ("poisson_mle_estimator", 'poisson_mle_estimator = "xbar', "unreadable"),
    ("poisson_mle_estimator", 'a = 1\n poisson_mle_estimator = "xbar"', "correct"),
    ("poisson_mle_estimator", "poisson_mle_estimator = \"__import__('os')\"", "unreadable"),
    ("poisson_mle_estimator", 'poisson_mle_estimator = "\\ud800"', "unreadable"),
    (
        "gamma_poisson_map_parameters",
        r'gamma_poisson_map_parameters = "\begin{bmatrix}\alpha + n\bar x \\ \beta + n\end{bmatrix}"',
        "correct",
    ),
    (
        "gamma_poisson_map_parameters",
        'gamma_poisson_map_parameters = ["alpha + sum(x)"]\ngamma_poisson_map_parameters.append("n + beta")',
        "correct",
    ),
    ("poisson_mle_estimate", "poisson_mle_estimate = TOTAL / SIZE", "correct"),
    ("poisson_mle_estimate", 'poisson_mle_estimate: float = "TOTAL/SIZE"', "correct"),
    ("poisson_mle_estimate", "poisson_mle_estimate = poisson_mle_counts.mean()", "correct"),
    (
        "poisson_mle_estimate",
        "poisson_mle_estimate = TOTAL\npoisson_mle_estimate /= SIZE",
        "correct",
    ),
    (
        "poisson_mle_estimate",
        "poisson_mle_estimate = TOTAL / SIZE\npoisson_mle_estimate = None",
        "correct",
    ),
    (
        "poisson_mle_estimate",
        "poisson_mle_estimate = TOTAL / SIZE\npoisson_mle_estimate = 1 / 0",
        "correct",
    ),
    ("poisson_mle_estimate", "poisson_mle_estimate = 0\npoisson_mle_estimate = 1 / 0", "error"),
    ("poisson_mle_estimate", "poisson_mle_estimate = 1250,5", "unreadable"),
    ("poisson_mle_estimate", "poisson_mle_estimate = -1,250.5", "unreadable"),
    ("poisson_mle_estimate", "poisson_mle_estimate = [1250, 5]", "incorrect"),
    ("poisson_mle_estimate", "poisson_mle_estimate = float('nan')", "incorrect"),
    ("poisson_mle_estimate", 'poisson_mle_estimate = "4,5"', "unreadable"),
    ("gamma_poisson_map_family", 'gamma_poisson_map_family = "LETTER"', "correct"),
    ("gamma_poisson_map_family", 'gamma_poisson_map_family = " (LETTER) ".upper()', "correct"),
    ("gamma_poisson_map_family", 'gamma_poisson_map_family = "gamma"', "correct"),
    ("gamma_poisson_map_family", 'gamma_poisson_map_family = list("abcde")', "incorrect"),
    ("gamma_poisson_map_family", 'gamma_poisson_map_family = "z"', "unreadable"),
]


@pytest.fixture(scope="module")
def answered(tmp_path_factory):
    ids = [f"s{number}" for number in range(len(ANSWERS))]
    files = {"assignments/two.toml": 'problems = ["poisson-mle", "gamma-poisson-map"]'}
    course = make_course(tmp_path_factory.mktemp("answers") / "course", ids, files)
    etude(course, "build", "two")
    for id, (_, source, _) in zip(ids, ANSWERS, strict=True):
        first, second = etude(course, "show", "two", "--student", id, "--solution", "--json").json[
            "problems"
        ]
        counts = first["params"]["counts"]
        source = source.replace("TOTAL", str(sum(counts))).replace("SIZE", str(len(counts)))
        write(course, {f"in/{id}/two.py": source.replace("LETTER", second["parts"][1]["answer"])})
    return grade(course, "two", "in")


@pytest.mark.slow
@pytest.mark.parametrize("number", range(len(ANSWERS)))
def test_answers_are_read_as_students_type_them(answered, number):
    variable, _, verdict = ANSWERS[number]
    assert verdicts(answered[f"s{number}"])[variable] == verdict
