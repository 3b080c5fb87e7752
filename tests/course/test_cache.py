"""Grading again does only the work that has changed, and never gives a stale mark."""

import os
import py_compile
import shutil
import subprocess
import sys
from importlib import import_module

import pytest

from etude import files
from etude.assignment.bank import ProblemBank
from etude.assignment.digests import ProblemDigests
from etude.assignment.student_assignment import AssignmentContext
from etude.grading import grader
from support import ROOT, etude, feedback_text, grade, make_course, write

PROBLEM = """
from etude.problem import Number, problem

{}

@problem(lambda rng: {{}})
def {}():
    return {{"value": Number({})}}
"""
FIRST = "assignments/own/first.py"
CODE = """
from etude.problem import Function, problem

from ...solutions.own import first as ref

@problem(lambda rng: {})
def first():
    return {"code": Function(ref.double, inputs=lambda rng: [(k,) for k in rng.integers(1, 10**6, 4)])}
"""
DOUBLE = {FIRST: CODE, "solutions/own/first.py": "def double(x):\n    return 2 * x\n"}


def first(top, key):
    return {FIRST: PROBLEM.format(top, "first", key)}


def solution(name, key):
    return {f"solutions/own/{name}.py": f"KEY = {key}\n"}


def course_with(tmp_path, more=None, work="first_value = 7\nsecond_value = 9\n", settings=""):
    own = {
        **first("from ...solutions.own import first as ref", "ref.KEY"),
        "assignments/own/second.py": PROBLEM.format(
            "from ...solutions.own import second as ref", "second", "ref.KEY"
        ),
        **solution("first", 7),
        **solution("second", 9),
        "templates/own/first.md": "{% block value %}A{% endblock %}{% block code %}B{% endblock %}",
        "templates/own/second.md": "{% block value %}Old words.{% endblock %}",
        "assignments/hw.toml": f'problems = ["first", "second"]\n{settings}',
        "in/ann/hw.py": work,
    }
    course = make_course(tmp_path / "course", files=own | (more or {}))
    etude(course, "build", "hw")
    return course


def points(course, path=None, *options):
    return grade(course, "hw", path, *options)["ann"]["points"]


@pytest.fixture
def marked(monkeypatch):
    """The problems that have been marked."""
    names, mark = [], grader.mark_as_handed_out

    def noting(variant, *rest):
        names.append(variant.problem.id)
        return mark(variant, *rest)

    monkeypatch.setattr(grader, "mark_as_handed_out", noting)
    return names


def test_only_what_has_changed_is_marked_again(tmp_path, marked, monkeypatch):
    course = course_with(tmp_path)
    report, page = grade(course, "hw", "in"), feedback_text(course, "hw", "ann")
    assert (report["ann"]["points"], marked) == (2, ["first", "second"])
    shutil.rmtree(course / "grades")
    with monkeypatch.context() as patch:
        patch.delattr("etude.assignment.bank.ProblemBank.module")
        patch.delattr("etude.workers.run.grade_tasks")
        assert grade(course, "hw", None) == grade(course, "hw", "in") == report
        assert feedback_text(course, "hw", "ann") == page
        etude(course, "excuse", "hw", "ann")
        assert all(each in feedback_text(course, "hw", "ann") for each in ("Excused.", "Old words"))
        etude(course, "excuse", "hw", "ann", "--undo")
    marked.clear()
    write(course, solution("second", 8))
    assert (points(course), marked) == (1, ["second"])


def test_a_changed_mark_loads_only_its_own_problem(tmp_path, monkeypatch):
    course = course_with(tmp_path, work="first_value = 7\nsecond_value = 1\n")
    assert points(course, "in") == 1
    built, build = set(), AssignmentContext.variant

    def noting(context, stored):
        built.add(stored.problem)
        return build(context, stored)

    monkeypatch.setattr(AssignmentContext, "variant", noting)
    etude(course, "void", "hw", "second_value")
    page = feedback_text(course, "hw", "ann")
    assert built == {"second"}
    assert "This part is void" in page
    shutil.rmtree(course / ".etude/cache")
    assert (points(course), feedback_text(course, "hw", "ann")) == (2, page)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("top", "key", "file"),
    [
        ("from ._help import KEY", "KEY", "assignments/own/_help.py"),
        ("from ...solutions.own.second import KEY", "KEY", "solutions/own/second.py"),
        ("from ...solutions.own._between import KEY", "KEY", "solutions/own/second.py"),
        ("from ...solutions.own import (\n second,\n)", "second.KEY", "solutions/own/second.py"),
        ("from ...top import KEY", "KEY", "top.py"),
        ("from ... import top", "top.KEY", "top.py"),
        ("", "int(open(__file__ + '.txt').read()[6:])", f"{FIRST}.txt"),
        ("", "int(open('key.txt').read()[6:])", "key.txt"),
        ("import numpy as np", "np.loadtxt('key.txt', usecols=2).item()", "key.txt"),
        ("from numpy import loadtxt as get", "get('key.txt', usecols=2).item()", "key.txt"),
        ("import runpy", "runpy.run_path('top.py')['KEY']", "top.py"),
        ("from ._common import np", "np.loadtxt('key', usecols=2).item()", "key"),
        ("from . import _common", "_common.np.loadtxt('key', usecols=2).item()", "key"),
        ("import io", "int(io.FileIO('key.txt').read()[6:])", "key.txt"),
    ],
)
def test_an_edited_helper_or_data_file_changes_the_mark(tmp_path, top, key, file):
    between = {"solutions/own/_between.py": "from .second import KEY"}
    between |= {"assignments/own/_common.py": "import numpy as np"}
    course = course_with(tmp_path, first(top, key) | between | {file: "KEY = 7\n"})
    before = grade(course, "hw", "in")["ann"]["parts"]["first_value"]
    times = (course / file).stat()
    write(course, {file: "KEY = 6\n"})
    os.utime(course / file, ns=(times.st_atime_ns, times.st_mtime_ns))
    after = grade(course, "hw", None)["ann"]["parts"]["first_value"]
    assert (before["points"], after["points"]) == (1, 0)


@pytest.mark.slow
def test_a_compiled_copy_of_a_solution_hides_no_edit(tmp_path):
    course = course_with(tmp_path)
    file = course / "solutions/own/first.py"
    py_compile.compile(file, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    assert points(course, "in") == 2
    times = file.stat()
    write(course, solution("first", 6))
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert points(course) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "file"),
    [
        ("{{ np.loadtxt('words.txt').item() | int }}", "words.txt"),
        ("{% include 'own/third-one.md' %}", "templates/own/third-one.md"),
    ],
)
def test_what_a_template_brings_in_reaches_the_page(tmp_path, words, file):
    template = {"templates/own/first.md": f"{{% block value %}}It is {words}{{% endblock %}}"}
    third = {"assignments/own/third-one.py": PROBLEM.format("", "third", 1)}
    course = course_with(tmp_path, template | third | {file: "41"})
    for number in ("41", "42"):
        write(course, {file: number})
        points(course, "in")
        assert f"It is {number}" in feedback_text(course, "hw", "ann")


@pytest.mark.slow
def test_a_running_process_sees_an_edit_to_a_helper_outside_the_course(tmp_path, monkeypatch):
    write(tmp_path, {"lib/outer.py": "from inner import KEY", "lib/inner.py": "KEY = 7"})
    monkeypatch.syspath_prepend(tmp_path / "lib")
    course = course_with(tmp_path, first("import outer", "outer.KEY"))
    assert points(course, "in") == 2
    write(tmp_path, {"lib/inner.py": "KEY = 6"})
    assert points(course) == 1


@pytest.mark.slow
def test_a_running_process_marks_again_after_an_upgrade(tmp_path, monkeypatch, marked):
    monkeypatch.syspath_prepend(tmp_path / "packages")
    course = course_with(tmp_path)
    points(course, "in")
    write(tmp_path, {"packages/some-2.dist-info/METADATA": "Name: some\nVersion: 2"})
    points(course)
    assert marked == ["first", "second"] * 2


def run(course, *arguments, path):
    """Run a command in a new process, and return what it prints."""
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))}
    command = [sys.executable, "-m", "etude", *arguments]
    done = subprocess.run(command, cwd=course, env=variables, capture_output=True, check=True)
    return done.stdout.decode()


@pytest.mark.slow
def test_another_package_or_another_etude_marks_everything_again(tmp_path):
    course = course_with(tmp_path, first("print('Loaded.')", "7"))
    engine, packages = tmp_path / "new/grader", tmp_path / "packages"
    shutil.copytree(ROOT / "grader", engine)
    shutil.copytree(ROOT / "templates/layouts", engine.parent / "templates/layouts")
    metadata = "some-1.dist-info/METADATA"
    edits = [
        (packages, {metadata: "Name: some\nVersion: 1"}),
        (packages, {metadata: "Name: some\nVersion: 2"}),
        (engine, {"etude/problem/added.py": ""}),
        (engine, {"etude/problem/added.py": "# edited"}),
    ]
    for folder, edit in edits:
        write(folder, edit)
        assert "Loaded." in run(course, "grade", "hw", "in", path=[engine, packages])
        assert "Loaded." not in run(course, "grade", "hw", path=[engine, packages])


@pytest.mark.slow
def test_a_module_that_is_not_installed_is_never_taken_for_unchanged(tmp_path, monkeypatch):
    write(tmp_path, {"lib/own_keys.py": "KEY = 7"})
    monkeypatch.syspath_prepend(tmp_path / "lib")
    course, path = course_with(tmp_path, first("import own_keys", "own_keys.KEY")), sys.path
    run(course, "grade", "hw", "in", path=path)
    write(tmp_path, {"lib/own_keys.py": "KEY = 66"})
    run(course, "grade", "hw", path=path)
    assert "ann,Ann,ann@example.edu,graded,1," in (course / "grades/hw/grades.csv").read_text()


@pytest.mark.slow
def test_words_level_and_decisions_reach_the_page(tmp_path):
    course = course_with(tmp_path, work="first_value = 7\nsecond_value = 'what?'\n")
    assert grade(course, "hw", "in")["ann"]["status"] == "review"
    write(course, {"templates/own/second.md": "{% block value %}New words.{% endblock %}"})
    etude(course, "grade", "hw")
    assert "New words." in feedback_text(course, "hw", "ann")
    for level, is_shown in [("solutions", True), ("hints", False)]:
        etude(course, "grade", "hw", "--feedback", level)
        assert ("second_value = 9" in feedback_text(course, "hw", "ann")) == is_shown
    etude(course, "decide", "hw", "ann", "second_value", "--read-as", "9")
    assert points(course) == 2
    etude(course, "decide", "hw", "ann", "second_value", "--undo")
    assert grade(course, "hw", None)["ann"]["status"] == "review"


@pytest.mark.slow
def test_code_that_ran_out_of_time_is_run_again(tmp_path, monkeypatch):
    work = "def double(x):\n    while True: pass\nsecond_value = 9\n"
    course = course_with(tmp_path, DOUBLE, work, "time_limit = 0.2")
    assert points(course, "in") == 1
    runs, collect = [], grader.collect_answers
    monkeypatch.setattr(grader, "collect_answers", lambda *a: runs.append(1) or collect(*a))
    assert (points(course), runs) == (1, [1])


@pytest.mark.slow
def test_a_newly_allowed_package_changes_the_mark(tmp_path):
    work = "import mpmath\ndef double(x):\n    return 2 * int(mpmath.mpf(x))\nsecond_value = 9\n"
    course = course_with(tmp_path, DOUBLE, work)
    assert points(course, "in") == 1
    write(course, {"assignments/hw.toml": 'problems = ["first", "second"]\npackages = ["mpmath"]'})
    assert points(course) == 2


@pytest.mark.slow
def test_a_damaged_cache_is_made_again(tmp_path):
    course = course_with(tmp_path)
    points(course, "in")
    [file] = course.glob(".etude/cache/hw/[0-9]*")
    for content in (file.read_bytes().replace(b"correct", b"partial"), b"\xc1", b""):
        file.write_bytes(content)
        assert grade(course, "hw", None)["ann"]["parts"]["first_value"]["verdict"] == "correct"


@pytest.mark.slow
def test_large_attempts_are_graded_apart_and_the_best_gets_the_page(tmp_path, monkeypatch):
    course = course_with(tmp_path)
    etude(course, "policy", "hw", "--counts", "best")
    for answers in ("7\nsecond_value = 9", "1\nsecond_value = 9", "1"):
        write(course, {"in/ann/hw.py": f"first_value = {answers}"})
        report = grade(course, "hw", "in")
    page = feedback_text(course, "hw", "ann")
    assert "2 of 2 points" in page.replace(".0", "")
    monkeypatch.setattr(files, "BATCH_BYTES", 1)
    for lost in (".etude/cache", "grades"):
        shutil.rmtree(course / lost)
        assert grade(course, "hw", None) == report
        assert feedback_text(course, "hw", "ann") == page


@pytest.mark.slow
def test_the_list_follows_an_edit(tmp_path, monkeypatch):
    import_module("etude.render.names")  # it reads a built-in file as it is imported
    monkeypatch.setattr("etude.assignment.bank.BUILT_IN", tmp_path / "nothing")
    own = first("from ._kind import Kind as Number", "7")
    own |= {"assignments/own/_kind.py": "from etude.problem import Number as Kind"}
    course = make_course(tmp_path / "course", files=own)
    (course / "assignments/example.toml").unlink(missing_ok=True)
    for kind in ("Number", "Formula"):
        write(course, {"assignments/own/_kind.py": f"from etude.problem import {kind} as Kind"})
        for _ in range(2):
            assert etude(course, "list", "--json").json["problems"][0]["kinds"] == [kind.lower()]


@pytest.mark.slow
def test_the_marks_of_the_built_in_problems_can_be_kept():
    digests = ProblemDigests(bank := ProblemBank())
    in_browser = (name for name in bank.problem_files if not bank.needs_handout(name))
    assert [name for name in in_browser if not digests.is_self_contained(name)] == []


def test_a_problem_is_not_self_contained_once_a_file_that_it_names_exists(tmp_path):
    named = tmp_path / "table.csv"
    course = make_course(tmp_path / "course", files=first(f"TABLE = {str(named)!r}", "7"))
    assert ProblemDigests(ProblemBank(course)).is_self_contained("first")
    named.write_text("7")
    assert not ProblemDigests(ProblemBank(course)).is_self_contained("first")
