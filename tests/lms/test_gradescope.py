"""The autograder's zip, unpacked into Gradescope's layout and run by its own scripts."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import time
import venv
import zipfile
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import psutil
import pytest
from msgspec import msgpack

from etude.errors import EtudeError
from etude.lms.gradescope import runner
from etude.workers.bundle import open_context
from support import ROOT, documented_files, etude, grade, make_course, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")

WITHOUT_LANDLOCK = [sys.executable, ROOT / "tests/sandbox/without_landlock.py"]
QUIZ = """
from etude.problem import Choice, Function, Number, problem

from ...solutions.mine import quiz as ref


@problem(lambda rng: {"a": rng.integers(2, 10**6)}, given=["a"], private=["labels.csv"])
def quiz(a):
    return {
        "next": Number(a + 1, points=2),
        "pick": Choice({"yes": "Yes", "no": "No"}, "yes", shuffle=False, points=3),
        "twice": Function(ref.twice, inputs=lambda rng: [(k,) for k in rng.integers(1, 10**6, 4)]),
        "half": Function(ref.half, inputs=lambda rng: [(k,) for k in rng.integers(1, 10**6, 4)]),
    }
"""
CHAIN = """
from etude.problem import Choice, Number, problem


@problem(lambda rng: {})
def chain():
    n = Number(7)
    options = {"yes": "Yes", "no": "No"}
    return {"n": n, "odd": Choice(options, lambda n: ["no", "yes"][int(n) % 2], follows=n, shuffle=False)}
"""
FILES = {
    "assignments/hw.toml": 'problems = ["quiz", "poisson-mle", "ridge-model"]',
    "assignments/short.toml": 'problems = ["quiz"]',
    "assignments/shared.toml": 'problems = ["quiz"]\nversions = 2',
    "assignments/chain.toml": 'problems = ["chain"]',
    "assignments/other/chain.py": CHAIN,
    "templates/other/chain.md": "{% block n %}N{% endblock %}{% block odd %}Odd?{% endblock %}",
    "assignments/mine/quiz.py": QUIZ,
    "assignments/mine/labels.csv": "this assignment's labels",
    "solutions/mine/quiz.py": (
        "from ._shared import EXAM_LABELS\n"
        "def twice(x):\n    'Double.'\n    return 2 * x\n"
        "def half(x):\n    'Halve.'\n    return x / 2\n"
    ),
    "solutions/mine/_shared.py": "from ...assignments.mine._names import EXAM_LABELS",
    "assignments/mine/_names.py": "EXAM_LABELS, TABLE = 'exam.csv', 'data/table.txt'",
    "assignments/mine/data/table.txt": "named by a helper",
    "templates/mine/quiz.md": '{% import "mine/_words.md" as words %}'
    + "".join(f"{{% block {n} %}}Q{{% endblock %}}" for n in ("next", "pick", "twice", "half"))
    + "{% block statement %}{{ words.hello }}{% endblock %}"
    + "{% block next_solution %}Add one.{% endblock %}",
    "templates/mine/_words.md": '{% set hello = "Hello" %}',
    "assignments/mine/exam.py": (
        "from etude.problem import problem\nfrom ._names import EXAM_LABELS\n"
        "@problem(private=[EXAM_LABELS])\ndef exam():\n    'MARKER of the exam'"
    ),
    "assignments/mine/exam.csv": "MARKER of its labels",
    ".etude/secret": "MARKER of the secret",
    **{k: v for k, v in documented_files("writing-problems.md").items() if "ridge_model" in k},
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("gs") / "course", ("ann", "bob", "cat"), FILES)
    for name in ("hw", "short", "shared", "chain"):
        etude(course, "build", name, "--solved", "--format", "py", "--out", f"solved/{name}")
    return course


def solved(course, name, student):
    return (course / "solved" / name / student / f"{name}.py").read_text()


def unpack(course, name, root, *options):
    etude(course, "export", name, "--to", "gradescope", "--out", root / "a.zip", *options)
    with zipfile.ZipFile(root / "a.zip") as archive:
        for entry in archive.infolist():
            os.chmod(archive.extract(entry, root / "source"), entry.external_attr >> 16 & 0o777)
    shutil.copy(root / "source/run_autograder", root)
    return root


def link_environment(root):
    """In place of setup.sh: an environment with the listed packages, and no others."""
    venv.create(root / "environment", symlinks=True)
    (packages,) = root.glob("environment/lib/*/site-packages")
    for pin in (root / "source/constraints.txt").read_text().split():
        name, version = pin.split("==")
        assert metadata.version(name) == version
        for top in {file.parts[0] for file in metadata.files(name)} - {"..", "__pycache__"}:
            with suppress(FileExistsError):
                (packages / top).symlink_to(Path(sysconfig.get_path("purelib"), top))


@pytest.fixture(scope="module")
def homework(course, tmp_path_factory):
    root = unpack(course, "hw", tmp_path_factory.mktemp("autograder"))
    if os.environ.get("ETUDE_TEST_SETUP"):  # downloads the packages
        subprocess.run(["bash", root / "source/setup.sh"], check=True)
    else:
        link_environment(root)
    return root


@pytest.fixture(scope="module")
def short(course, tmp_path_factory):
    return unpack(course, "short", tmp_path_factory.mktemp("autograder"))


def hand_in(root, work, *users):
    for folder in ("submission", "results"):
        shutil.rmtree(root / folder, ignore_errors=True)
    people = [{"email": f"{u}@example.edu"} if isinstance(u, str) else u for u in users]
    about = {"created_at": "2027-02-03T14:22:32.365935-08:00", "users": people}
    write(root, {"submission/hw.py": work, "submission_metadata.json": json.dumps(about)})


def results(root):
    report = json.loads((root / "results/results.json").read_text())
    assert report["stdout_visibility"] == "hidden"
    assert "score" in report or all("score" in test for test in report["tests"])
    return report


def run_script(root, *before, watch=lambda processes: None, **environment):
    """Return the results, and the peak of all the processes' resident memory in MB."""
    script = psutil.Popen([*before, root / "run_autograder"], env=os.environ | environment)
    peak = 0
    while script.poll() is None:
        with suppress(psutil.Error):
            processes = script.children(recursive=True)
            peak = max(peak, sum(each.memory_info().rss for each in processes) >> 20)
            watch(processes)
        time.sleep(0.02)
    assert script.returncode == 0
    return results(root), peak


def run(root, work, *users):
    """As the script does, but in this process, which has imported SymPy already."""
    hand_in(root, work, *users)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ETUDE_MEMORY_MB", "100000")
        runner.main(root)
    return results(root)


def scores(report):
    return {test["name"]: test["score"] for test in report["tests"] if test["max_score"]}


def status(report):
    return report["extra_data"]["status"]


def test_the_zip_holds_this_assignment_and_nothing_else(course, tmp_path):
    etude(course, "override", "short", "cat", "--points", "1", "--comment", "MARKER of a record")
    source = unpack(course, "short", tmp_path) / "source"
    files = {
        p.relative_to(source).as_posix(): p.read_bytes() for p in source.rglob("*") if p.is_file()
    }
    assert not [name for name, content in files.items() if b"MARKER of" in content]
    assert {
        n.removeprefix("bundle/course/")
        for n in files
        if n.startswith("bundle/course/") and "layouts" not in n
    } == {name for name in FILES if "/mine/" in name} - {
        "assignments/mine/exam.py",
        "assignments/mine/exam.csv",
        "assignments/mine/labels.csv",
        "assignments/mine/test_ridge_model.py",
        "solutions/mine/ridge_model.py",
    }
    assert b"this assignment's labels" in files["bundle/setting.msgpack"]
    installed = {pin.partition("==")[0] for pin in files["constraints.txt"].decode().split()}
    assert not installed & {"etude", "flask", "pytest", "scipy"}


HOG = """
import numpy as np
def twice(x):
    kept = []
    while True:
        kept.append(np.ones(10**6))
def half(x):
    for path in {paths}:
        try:
            return open(path, "rb").read()
        except OSError:
            pass
    return x / 2
"""


@pytest.mark.parametrize("landlock", [True, False])
@pytest.mark.slow
def test_its_marks_are_those_of_grade_within_768_mb(course, homework, landlock):
    if not landlock and os.getuid():
        pytest.skip("a jail needs root")
    private = ["source/bundle/setting.msgpack", "submission_metadata.json", "results/results.json"]
    work = solved(course, "hw", "bob") + HOG.format(paths=[str(homework / p) for p in private])
    hand_in(homework, work, {"email": "Bob@Example.edu", "sid": None})
    report, peak = run_script(homework, *([] if landlock else WITHOUT_LANDLOCK))
    print(f"peak: {peak} MB")
    assert peak < 768
    assert status(report) == "graded"
    lost = [test for test in report["tests"] if test.get("score") != test.get("max_score")]
    assert [(test["name"], "memory" in test["output"]) for test in lost] == [("twice", True)]
    if landlock:
        write(course, {"in/bob.py": work})
        parts = grade(course, "hw", "in")["bob"]["parts"]
        assert scores(report) == {name: part["points"] for name, part in parts.items()}


@pytest.mark.slow
def test_it_leaves_a_valid_result_when_it_is_stopped_or_killed(course, homework):
    def kill(processes):
        for process in processes:
            if process.name().startswith("python"):
                process.kill()

    hand_in(homework, solved(course, "hw", "ann"), "ann")
    for report, _ in (run_script(homework, ETUDE_SECONDS="0.1"), run_script(homework, watch=kill)):
        assert status(report) == "not-graded"
        assert "NOT GRADED" in report["output"]


def test_a_crash_tells_staff_and_not_the_student(course, tmp_path, capsys):
    root = unpack(course, "short", tmp_path)
    write(root, {"source/bundle/course/solutions/mine/quiz.py": "raise ValueError('the key')"})
    report = run(root, solved(course, "short", "ann"), "ann")
    assert status(report) == "review"
    assert "the key" not in json.dumps(report)
    assert "the key" in capsys.readouterr().out
    write(root, {"source/bundle/setting.msgpack": "damaged"})
    assert status(run(root, solved(course, "short", "ann"), "ann")) == "not-graded"


def seen(report):
    """Return what a student sees before the grades are published."""
    visible = [test for test in report["tests"] if test["visibility"] == "visible"]
    return json.dumps(report | {"tests": visible})


def test_hints_show_the_same_for_a_right_and_a_wrong_choice(course, short):
    right, wrong = (
        run(short, solved(course, "short", "ann") + f"\nquiz_pick = '{letter}'", "ann")
        for letter in "ab"
    )
    assert (scores(right)["quiz_pick"], scores(wrong)["quiz_pick"]) == (3, 0)

    assert seen(right).replace("wrote:\\na", "wrote:\\nb") == seen(wrong)
    assert "score" not in right


def test_hints_do_not_show_that_a_choice_awaits_an_earlier_answer(course, tmp_path):
    root, work = unpack(course, "chain", tmp_path), solved(course, "chain", "ann")
    right, wrong = (
        run(root, f"{work}\nchain_n = '3 +* ('\nchain_odd = '{letter}'", "ann") for letter in "ab"
    )
    assert "chain_odd: awaits a person" in scores(wrong)
    assert seen(right).replace("wrote:\\na", "wrote:\\nb") == seen(wrong)


def test_the_export_names_students_who_have_no_address_of_their_own(course, tmp_path):
    assert "No email" not in etude(course, "export", "short", "--to", "gradescope").err
    copy = shutil.copytree(course, tmp_path / "course")
    rows = "ann,ann@example.edu\nbob,x@example.edu\ncat,x@example.edu\ndan,\neve@example.edu,"
    write(copy, {"roster.csv": f"id,email\n{rows}"})
    etude(copy, "roster", "roster.csv")
    etude(copy, "build", "short", "--format", "py")
    warning = etude(copy, "export", "short", "--to", "gradescope").err
    assert "No email address of their own: bob, cat, dan." in warning


def test_scored_inputs_and_solutions_wait_for_their_level(course, short, tmp_path):
    work = solved(course, "short", "ann") + "\ndef twice(x):\n    return x"
    early = json.dumps(run(short, work, "ann"))
    report = run(unpack(course, "short", tmp_path, "--feedback", "solutions"), work, "ann")
    for words in ("Input:", "Add one."):
        assert words in json.dumps(report)
        assert words not in early
    assert report["score"] == 6


def test_a_group_is_marked_on_the_handout_that_it_used(course, short):
    report = run(short, solved(course, "short", "bob"), {"sid": "bob", "email": "x@y.z"}, "ann")
    assert (status(report), sum(scores(report).values())) == ("graded", 7)


@pytest.mark.parametrize(
    ("users", "more", "expected", "words"),
    [
        (["eve"], "", "not-graded", "eve@example.edu is not on"),
        ([], "", "not-graded", "names no student"),
        ([{"sid": "ann", "email": "bob@example.edu"}], "", "not-graded", "several students"),
        (["ann", "eve"], "", "review", "eve@example.edu is not on"),
        (["bob"], "", "review", "the handout of `ann`"),
        (["ann"], "\nquiz_next = '3 +* ('", "review", "worth 2 of 7 points: quiz_next"),
    ],
)
def test_what_needs_a_person_says_so_first(course, short, users, more, expected, words):
    report = run(short, solved(course, "short", "ann") + more, *users)
    assert status(report) == expected
    assert "staff must review" in report["tests"][0]["name"]
    assert words in report["output"]


def test_versions_and_void_parts(course, tmp_path):
    etude(course, "void", "shared", "twice", "--comment", "It was unclear.")
    root = unpack(course, "shared", tmp_path)
    last = sorted((course / "solved/shared").rglob("*.py"))[-1]
    report = run(root, last.read_text() + "\ndef twice(x):\n    return x", "cat")
    assert (status(report), sum(scores(report).values())) == ("graded", 7)
    assert "It was unclear." in json.dumps(report)


def test_a_file_that_the_bundle_would_lack_is_named_at_export(course, tmp_path):
    copy = shutil.copytree(course, tmp_path / "course")
    reads = "\nopen(__file__.replace('quiz.py', '../../roster.csv')).close()\n"
    write(copy, {"assignments/mine/quiz.py": QUIZ + reads})
    refusal = etude(copy, "export", "short", "--to", "gradescope", ok=False).err
    assert "does not work outside its course" in refusal
    assert "roster.csv" in refusal


def test_a_bundle_of_another_format_is_refused(tmp_path):
    write(tmp_path, {"setting.msgpack": msgpack.encode({"format": 99})})
    with pytest.raises(EtudeError, match="format 99"):
        open_context(tmp_path)
