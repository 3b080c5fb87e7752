"""Spotting copies in a small simulated class, and giving out versions."""

import csv
import shutil

import numpy as np
import pytest

from etude import Course, EtudeError
from etude.similarity.chance import combined
from etude.similarity.code import functions_in
from support import etude, make_course, write
from web.serving import site_of

PROBLEMS = '''
import numpy as np

from etude.problem import Number, problem


@problem(lambda rng: {"x": rng.normal(10, 3, 8)}, given=["x"])
def spread(x):
    """Spread <b>"""
    values = {"mean": x.mean(), "sd": x.std(), "logs": np.log(abs(x)).sum()}
    return {name: Number(value, places=4) for name, value in values.items()}
'''
BLOCKS = "".join(f"{{% block {name} %}}Give it.{{% endblock %}}" for name in ("mean", "sd", "logs"))
FILES = {
    "assignments/mine/spread.py": PROBLEMS,
    "templates/mine/spread.md": BLOCKS,
    "assignments/hw.toml": 'problems = ["spread"]',
}
ORIGINAL = """
def smooth(values, width):
    padded = np.concatenate([values[width:0:-1], values, values[-2 : -width - 2 : -1]])
    weights = np.exp(-np.linspace(-3, 3, 2 * width + 1) ** 2 / 2)
    weights /= weights.sum() + 1e-12
    out = np.empty(len(values), dtype=float)
    worst = max(abs(values.min()), abs(values.max()))
    for at in range(len(values) - 1, -1, -1):
        window = padded[at : at + 2 * width + 1] / worst
        window = np.where(np.isnan(window), np.nanmedian(window), window)
        out[at] = float(np.dot(window, weights[::-1])) * worst
        if abs(out[at] - values[at]) > 4 * values.std() and at % 2 == 0:
            out[at] = (values[at] + 3 * out[at]) / 4
    out[0], out[-1] = out[:2].mean(), out[-2:].mean()
    return np.round(out, 9).reshape(values.shape), "</pre><script>"
"""
DISGUISED = """
def blur(v, k):
    '''All my own work.'''
    big = max(abs(v.min()), abs(v.max()))  # the scale
    result: np.ndarray = np.empty(len(v), dtype=float)
    kernel = np.exp(-np.linspace(-3, 3, 2*k+1)**2/2)
    kernel /= kernel.sum() + 1e-12
    wide = np.concatenate([v[k:0:-1], v,
                           v[-2:-k-2:-1]])
    print("starting")
    for i in range(len(v)-1, -1, -1):
        part = wide[i:i+2*k+1] / big
        part = np.where(np.isnan(part), np.nanmedian(part), part)
        result[i] = float(np.dot(part, kernel[::-1])) * big
        if abs(result[i] - v[i]) > 4*v.std() and i%2 == 0:
            result[i] = (v[i] + 3*result[i]) / 4
    result[0], result[-1] = result[:2].mean(), result[-2:].mean()
    return np.round(result, 9).reshape(v.shape), "done"
"""
TEXTBOOK = """
def softmax(z):
    shifted = z - z.max(axis=1, keepdims=True)
    powers = np.exp(shifted)
    return powers / powers.sum(axis=1, keepdims=True)
"""
STUDENTS = [f"s{number:02d}" for number in range(16)]


def answers(values):
    return "".join(f"spread_{name} = {value}\n" for name, value in values.items())


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("similar")
    root = make_course(folder / "course", STUDENTS, FILES)
    homework = Course(root).assignment("hw")
    homework.partners(["s10", "s11"])
    homework.build(format="py", solved=True, jobs=1)
    keys = {}
    for id in STUDENTS:
        lines = (root / "solved/hw" / id / "hw.py").read_text().splitlines()
        typed = dict(line.split(" = ") for line in lines if line.startswith("spread_"))
        keys[id] = {name: float(typed[f"spread_{name}"]) for name in ("mean", "sd", "logs")}
    work = {id: answers(own) for id, own in keys.items()}
    work["s01"] = answers(keys["s00"])
    work["s02"] = work.pop("s03")  # so only the stored keys can show the fit
    work["s04"] = work["s05"] = answers({"mean": 71.3862, "sd": 9.4417, "logs": "'58.2093'"})
    work["s06"] += ORIGINAL
    work["s07"] += DISGUISED
    work["s08"] = work["s09"] = answers({"mean": 0, "sd": 1, "logs": 0.5}) + TEXTBOOK
    work["s10"] = work["s11"] = answers({"mean": 12.3457, "sd": 7.6543, "logs": 91.8273})
    work["s12"] += "# etude-handout:hw/s13/1\n"
    work["s10"] = work["s11"] = work["s10"] + "# etude-handout:hw/s10/1 etude-handout:hw/s11/1\n"
    write(folder / "work", {f"{id}/hw.py": text for id, text in work.items()})
    homework.grade(folder / "work", jobs=1)
    return homework


def test_each_kind_of_copy_is_found_and_nobody_else_is_listed(graded):
    before = graded.scores().scores
    found = graded.similar()
    kinds = {
        tuple(sorted((pair.first, pair.second))): [each.evidence.kind for each in pair.findings]
        for pair in found.pairs
    }
    assert kinds == {
        ("s00", "s01"): ["variant"],
        ("s02", "s03"): ["variant"],
        ("s04", "s05"): ["answer"],
        ("s06", "s07"): ["code"],
    }
    assert found.students == 14
    assert graded.scores().scores == before


def test_the_command_says_who_fits_whose_variant_and_writes_a_page_of_text(graded):
    said = etude(graded.course.path, "similar", "hw").out
    assert "s01 gives 3 answers that are wrong, but right for s00's variant" in said
    assert "4 pairs among 14 students" in said
    page = (graded.course.path / "grades/hw/similar.html").read_text()
    assert "<mark>    kernel /= kernel.sum() + 1e-12</mark>" in page
    assert "<mark>    print" not in page
    assert "<script>" not in page
    assert "<b>" not in page


def test_a_classmates_handout_is_named_even_if_the_answers_are_the_students_own(graded):
    assert graded.similar().handouts == {"s12": ["s13"]}
    said = etude(graded.course.path, "similar", "hw").out
    assert "s12 handed in a file that was made for s13." in said
    assert "a file that was made for" in (graded.course.path / "grades/hw/similar.html").read_text()


def test_staff_can_open_the_page_on_the_server_and_a_student_cannot(graded):
    with site_of(graded.course.path) as site:
        staff, path = site.staff(), "/staff/hw/similar"
        assert f'href="{path}"' in staff.get("/staff/hw").text
        assert "right for s00's variant" in staff.read(path)
        refused = site.student("s01").get(path)
        assert refused.status_code == 403 and "s00" not in refused.text


@pytest.mark.slow
def test_code_that_was_handed_out_is_no_evidence(tmp_path):
    test = "from work import smooth\n\ndef test_it():\n    assert smooth() == 1\n"
    source = {"work.py": ORIGINAL + "\ndef smooth():\n    return 1\n", "test_work.py": test}
    write(tmp_path / "source", source)
    write(tmp_path / "starter", {"work.py": ORIGINAL + "\ndef smooth():\n    pass\n"})
    course = Course(make_course(tmp_path / "course", STUDENTS[:8]))
    course.import_homework(tmp_path / "source", "old", starter=tmp_path / "starter")
    homework = course.assignment("old")
    homework.build(jobs=1)
    work = {f"{id}/work.py": f"def smooth():\n    return {id[-1]}\n" for id in STUDENTS[:8]}
    work |= {"s00/work.py": source["work.py"], "s01/work.py": source["work.py"] + "# mine"}
    write(tmp_path / "work", work)
    homework.grade(tmp_path / "work", jobs=1)
    assert homework.similar().pairs == []


BY_MODEL = """
from etude.problem import Function, Models, problem
from ...solutions.mine import steps as ref

@problem(lambda rng: {}, models=Models(step=ref.STEPS))
def steps(model):
    return {"code": Function(model.step, inputs=lambda rng: [(k,) for k in rng.random(4)])}
"""


@pytest.mark.slow
def test_the_short_reference_of_any_model_is_no_evidence(tmp_path):
    solution = "import numpy as np\nSTEPS = {}\n"
    rare = [f"x = np.cos(x * {k} + np.tanh(x / {k + 1})) + x" for k in range(2, 11)]
    for option, lines in enumerate([*([f"x = {k} * x"] for k in range(2, 11)), rare]):
        body = "".join(f"    {line}\n" for line in lines)
        solution += f"def step(x):\n{body}    return x\nSTEPS[{option}] = step\n"
    files = {
        "assignments/mine/steps.py": BY_MODEL,
        "solutions/mine/steps.py": solution,
        "templates/mine/steps.md": "{% block code %}Write it.{% endblock %}",
        "assignments/hw.toml": 'problems = ["steps"]',
    }
    course = make_course(tmp_path / "course", [f"s{number}" for number in range(30)], files)
    etude(course, "build", "hw", "--solved", "--format", "py", "--out", "in")
    etude(course, "grade", "hw", "in")
    assert Course(course).assignment("hw").similar().pairs == []


def test_files_that_cannot_be_read_give_no_functions():
    files = {"a.ipynb": b"{", "b.py": b"def broken(:\n", "c.py": b"x = " + b"f(" * 5000}
    assert not any(each.length for each in functions_in(files))


def test_combined_chances_agree_with_a_simulation():
    chances = np.random.default_rng(0).random((400_000, 6))
    products = np.where(chances < 0.2, chances, 1).prod(axis=1)
    for product in (1e-2, 1e-4):
        assert combined(product, 6, 0.2) == pytest.approx((products <= product).mean(), rel=0.06)


def test_comparing_needs_marked_work(tmp_path):
    homework = Course(make_course(tmp_path, ["ann"], FILES)).assignment("hw")
    homework.build(jobs=1)
    with pytest.raises(EtudeError, match="Run `etude grade hw` first"):
        homework.similar()
    with pytest.raises(EtudeError, match="has no versions"):
        homework.assign()


@pytest.mark.slow
def test_versions_are_given_evenly_and_another_version_is_flagged(tmp_path):
    root = make_course(tmp_path / "course", STUDENTS[:9], FILES)
    homework = Course(root).assignment("hw")
    solved = homework.build(format="py", solved=True, versions=3, jobs=1).folder

    def hand_in(student, version):
        shutil.copytree(solved / f"version-{version}", tmp_path / f"in-{student}" / student)
        homework.grade(tmp_path / f"in-{student}", jobs=1)
        return homework.scores().of(student)

    assert hand_in("s00", 2).points == 3
    homework.partners(["s01", "s02"])
    homework.assign(["s03"], version=1)
    etude(root, "assign", "hw")
    with (root / "grades/hw/versions.csv").open(encoding="utf-8-sig") as file:
        given = {row["id"]: int(row["version"]) for row in csv.DictReader(file)}
    assert (given["s00"], given["s03"], given["s01"]) == (2, 1, given["s02"])
    assert all(2 <= list(given.values()).count(version) <= 4 for version in (1, 2, 3))
    assert homework.scores().of("s00").points == 3

    entries = len(homework.history())
    homework.assign()
    assert len(homework.history()) == entries
    assert hand_in("s04", given["s04"]).points == 3
    other = hand_in("s03", 3)
    assert other.status == "review"
    assert "version 3, but version 1 was given" in other.result.flag.cause
    assert "marked against version 1" in other.result.flag.cause
    [score] = homework.assign(["s03"], undo=True).scores
    assert (score.status, score.points) == ("graded", 3)
    with pytest.raises(EtudeError, match="a version from 1 to 3"):
        homework.assign(["s03"], version=4)
