"""Students are marked on what they were given, whatever becomes of the course's files."""

import hashlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest
from alembic import command, config
from msgspec import msgpack
from pypdf import PdfReader

from etude.assignment.bank import BUILT_IN
from etude.gradebook.database import Database
from etude.gradebook.folder import require_course
from etude.grading.grader import _digest
from etude.lms.gradescope import runner
from etude.problem.marks import Attachment
from etude.problem.parts.manual import Essay
from etude.roster import NOBODY
from etude.workers.bundle import bundle_context, unpacked
from support import etude, feedback_text, grade, make_course, verdicts, write
from web.serving import site_of

PROBLEM, SOLUTION, WORDS = (
    "assignments/own/quiz.py",
    "solutions/own/quiz.py",
    "templates/own/quiz.md",
)
HW = "assignments/hw.toml"
QUIZ = """
from etude.problem import Choice, Function, Manual, Number, problem

from ...solutions.own import quiz as ref

@problem(lambda rng: {"a": rng.integers(20, 10**6)}, given=["a"])
def quiz(a):
    first = Number(a + 1, points=2)
    second = Number(lambda x: x / 7, follows=first, places=2, points=2)
    pick = Choice({"yes": "Yes", "no": "No", "maybe": "Maybe"}, "yes")
    code = Function(ref.double, inputs=lambda rng: [(k,) for k in rng.integers(1, 10**6, 4)])
    return {"first": first, "second": second, "pick": pick, "code": code}
"""
OTHER = """
from etude.problem import Number, problem

@problem(lambda rng: {"b": rng.integers(2, 10**6)}, given=["b"])
def other(b):
    return {"value": Number(b + 2, points=4)}
"""


def blocks(*names):
    return "".join(f"{{% block {name} %}}Ask {name}.{{% endblock %}}" for name in names)


FILES = {
    PROBLEM: QUIZ,
    SOLUTION: 'def double(x):\n    """Return 2x."""\n    return 2 * x\n',
    WORDS: blocks("first", "second", "pick", "code", "why", "more")
    + "{% block first_solution %}It is {{ key.first }}.{% endblock %}",
    **{f"assignments/own/{name}.py": OTHER for name in ("other", "spare")},
    **{f"templates/own/{name}.md": blocks("value") for name in ("other", "spare")},
    HW: 'title = "Week 1"\nproblems = ["quiz", "other"]',
}
ADD_PART = PROBLEM, '"code": code}', '"code": code, "more": Number(a + 5)}'
RENAME_PART = (PROBLEM, '"first":', '"start":'), (WORDS, "block first", "block start")
RENAME_PART += ((WORDS, "key.first", "key.start"),)
RENAME_FUNCTION = (PROBLEM, "ref.double", "ref.twice"), (SOLUTION, "double", "twice")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Ann's right work is marked. Bob's right work, in solved/, is not handed in yet."""
    course = make_course(tmp_path_factory.mktemp("built") / "course", ["ann", "bob"], FILES)
    build(course)
    build(course, "--solved")
    assert grade(course, "hw", "solved/hw/ann")["ann"]["points"] == 10
    return course


@pytest.fixture
def course(built, tmp_path):
    return shutil.copytree(built, tmp_path / "course")


def build(course, *options, ok=True):
    return etude(course, "build", "hw", "--format", "py", "--jobs", 1, *options, ok=ok)


def edit(course, *edits):
    for file, old, new in edits:
        text = (course / file).read_text()
        assert old in text
        (course / file).write_text(text.replace(old, new))


def handouts(course):
    return {path.parent.name: path.read_text() for path in course.glob("handouts/hw/*/hw.py")}


def join_late(course):
    write(course, {"late.csv": "id\ncat\n"})
    etude(course, "roster", "late.csv", "--add")


def totals(students):
    return [(each["status"], each["points"]) for each in students.values()]


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ([ADD_PART], "`quiz_more` was added"),
        (RENAME_PART, "`quiz_first` is now `quiz_start`"),
        (RENAME_FUNCTION, "`double` is now `twice`"),
        ([(PROBLEM, '"pick":', '"more":'), (WORDS, "Ask more", "Ask pick")], "now `quiz_more`"),
        ([(PROBLEM, "places=2", "places=5")], "more decimal places"),
        ([(PROBLEM, "a + 1, points=2", "a + 1, points=9")], "worth 9, not 2"),
        ([(HW, '"other"', '"spare"')], "--redraw --problem other --problem spare"),
        ([(HW, '"quiz", "other"', '"other", "quiz"'), (HW, "Week 1", "Week 2")], "--update"),
    ],
)
def test_an_edit_changes_no_handout_and_no_mark_and_is_reported(course, edits, message):
    before = handouts(course)
    edit(course, *edits)
    join_late(course)
    assert message in build(course).err
    after = handouts(course)
    assert "quiz_first = None" in after.pop("cat") and after == before
    build(course, "--solved", "--student", "cat")
    run = etude(course, "grade", "hw", "solved/hw", "--json", "--feedback", "solutions")
    assert message in run.err and run.json["max_points"] == 10
    students = {each["id"]: each for each in run.json["students"]}
    assert totals(students) == [("graded", 10)] * 3
    assert len({tuple(p["variable"] for p in each["parts"]) for each in students.values()}) == 1
    assert "It is " in feedback_text(course, "hw", "cat")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edits", "missing", "cause"),
    [
        ([(PROBLEM, '"pick": pick, ', "")], ["quiz_pick"], "was removed"),
        ([(PROBLEM, '"pick": pick', '"pick": Number(3)')], ["quiz_pick"], "another kind"),
        ([(SOLUTION, "double(x)", "double(x, y)")], ["double"], "fails on its example"),
        ([(PROBLEM, '"maybe":', '"never":')], ["quiz_pick"], "other options"),
        ([*RENAME_FUNCTION, (SOLUTION, "2 * x", "3 * x")], ["double"], "another question"),
        ([(PROBLEM, '"second": second', '"more": Number(a)')], ["quiz_second"], "was removed"),
        (
            [(PROBLEM, "a + 1", "a + oops")],
            ["quiz_first", "quiz_second", "quiz_pick", "double"],
            "NameError",
        ),
    ],
)
def test_a_part_that_cannot_be_built_keeps_its_mark_or_awaits_a_person(
    course, edits, missing, cause
):
    before = handouts(course)
    edit(course, *edits)
    assert cause in build(course).err and handouts(course) == before
    assert cause in build(course, "--out", "new", ok=False).err
    students = grade(course, "hw", "solved/hw")
    assert totals(students)[0] == ("graded", 10)
    open_parts = {k: v for k, v in verdicts(students["bob"]).items() if v != "correct"}
    assert open_parts == dict.fromkeys(missing, "review")
    assert cause in etude(course, "review", "hw").out
    for variable in missing:
        etude(course, "decide", "hw", "bob", variable, "--points", 1)
    assert grade(course, "hw", None)["bob"]["status"] == "graded"


def test_follow_through_outlasts_an_added_step_and_a_removed_one(course):
    slip = "quiz_first = quiz_a + 700\nquiz_second = quiz_first / 7\n"
    write(course, {"in/ann/hw.py": slip, "in/bob/hw.py": slip})
    step = "more = Number(lambda x: 2 * x, follows=first)\n    second = Number(lambda x: x / 14, follows=more"
    edit(course, (PROBLEM, "second = Number(lambda x: x / 7, follows=first", step))
    edit(course, (PROBLEM, '"second":', '"more": more, "second":'))
    assert grade(course, "hw", "in/ann")["ann"]["parts"]["quiz_second"]["points"] == 1

    write(course, {PROBLEM: QUIZ})
    edit(course, (PROBLEM, "lambda x: x / 7, follows=first", "(a + 1) / 7"))
    edit(course, (PROBLEM, '"first": first, ', ""))
    students = grade(course, "hw", "in").values()
    assert [each["parts"]["quiz_second"]["points"] for each in students] == [1, None]


def test_update_adopts_points_and_title_and_keeps_the_numbers(course):
    edit(course, (HW, '"other"', '{name = "other", points = 14}'), (HW, "Week 1", "Week 2"))
    assert "differ" not in build(course, "--update").err and "Week 2" in handouts(course)["ann"]
    assert "is now worth 20" in etude(course, "export", "hw", "--to", "canvas").err
    grade(course, "hw", "solved/hw/bob")
    assert "Left out: ann" in etude(course, "export", "hw", "--to", "feedback").err
    join_late(course)
    build(course, "--solved", "--student", "cat")
    assert totals(grade(course, "hw", "solved/hw")) == [("graded", 20)] * 3


def test_redraw_adopts_just_the_problems_that_it_names(course):
    data = [line for line in handouts(course)["ann"].splitlines() if line.startswith("quiz_a")]
    edit(course, ADD_PART, (HW, '"other"', '"spare"'))
    assert "`other`" not in build(course, "--redraw", "--problem", "other").err
    assert totals(grade(course, "hw", "solved/hw")) == [("graded", 6)] * 2
    assert "`quiz_more`" in build(course, "--redraw", "--problem", "spare").err
    text = handouts(course)["ann"]
    assert data[0] in text and "spare_value" in text and "quiz_more" not in text
    assert "before a redraw" in grade(course, "hw", None)["ann"]["flag"]
    assert "differ" not in build(course, "--redraw", "--solved").err
    assert totals(grade(course, "hw", "solved/hw")) == [("graded", 11)] * 2


def test_data_that_were_given_stay_given(course):
    before = handouts(course)
    edit(course, (PROBLEM, ', given=["a"]', ""))
    build(course)
    assert handouts(course) == before


def test_one_students_redraw_gives_what_the_class_got(course):
    edit(course, ADD_PART, (HW, '"other"', '"spare"'))
    build(course, "--redraw", "--student", "bob", "--solved")
    assert totals(grade(course, "hw", "solved/hw")) == [("graded", 10)] * 2


def test_a_built_in_solution_does_not_stand_in_for_a_deleted_private_one(course):
    file = next(BUILT_IN.glob("solutions/*/bayes_rule.py"))
    own = course / file.relative_to(BUILT_IN)
    write(course, {own: file.read_text(), HW: 'problems = ["bayes-rule"]'})
    build(course, "--redraw", "--solved")
    own.unlink()
    assert "own copy of `bayes-rule` is gone" in etude(course, "grade", "hw", "solved/hw").err
    assert totals(grade(course, "hw", None)) == [("review", None)] * 2


@pytest.mark.slow
@pytest.mark.parametrize("gone", [[PROBLEM, SOLUTION, WORDS], [WORDS], [HW], [HW, PROBLEM]])
def test_stored_marks_stay_readable_when_files_are_gone(course, gone):
    for file in gone:
        (course / file).unlink()
    for to in ("csv", "xlsx", "canvas", "moodle", "feedback", "report"):
        etude(course, "export", "hw", "--to", to)
    assert "Week 1" in (course / "grades/hw/canvas.csv").read_text()
    with zipfile.ZipFile(course / "grades/hw/feedback.zip") as archive:
        assert b"quiz_second" in archive.read("ann.html")
    assert "0 students await" in etude(course, "review", "hw").out
    assert "10 points" in etude(course, "history", "hw", "ann").out
    etude(course, "void", "hw", "quiz_pick")
    etude(course, "override", "hw", "ann", "double", "--points", 0, "--comment", "Copied")
    assert grade(course, "hw", None)["ann"]["points"] == 9


@pytest.mark.slow
def test_the_server_carries_on_without_the_files(course):
    etude(course, "open", "hw")
    for file in (HW, PROBLEM, WORDS):
        (course / file).unlink()
    with site_of(course) as site:
        staff, ann, bob = site.staff(), site.student("ann"), site.student("bob")
        assert "Week 1" in staff.read("/staff") and "Week 1" in ann.read("/assignments")
        assert "quiz_second" in staff.read("/staff/hw/students/ann")
        assert "quiz_second" in ann.read("/assignments/hw/attempts/1/feedback")
        assert "cannot be shown" in bob.read("/assignments/hw/answers")
        assert "is gone" not in bob.get("/assignments/hw/handout.py").text
        bob.upload("hw", (course / "solved/hw/bob/hw.py").read_text())
        assert site.rows("hw") == {"ann": ("graded", "10"), "bob": ("review", "")}
        assert "quiz is gone" in staff.read("/staff/hw/review")
        assert "Week 1" in staff.read("/staff/hw")


@pytest.mark.slow
def test_a_pytest_file_is_marked_on_the_tests_that_were_handed_out(course):
    tests, solution = "assignments/own/test_triple.py", "solutions/own/triple.py"
    source = "".join(
        f"def test_{n}(student):\n    assert student.triple({k}) == {3 * k}\n"
        for k, n in enumerate("ab")
    )
    write(
        course,
        {
            tests: source,
            solution: "def triple(x):\n    return 3 * x\n",
            HW: 'problems = ["triple"]',
        },
    )
    build(course, "--redraw", "--solved")
    edit(
        course,
        (tests, "test_b", "test_c"),
        (solution, "def triple", "def new():\n    return 1\ndef triple"),
    )
    assert verdicts(grade(course, "hw", "solved/hw")["ann"]) == {
        "triple_a": "correct",
        "triple_b": "review",
    }
    edit(course, (tests, "student.triple", "student.thrice"), (solution, "triple", "thrice"))
    assert verdicts(grade(course, "hw", None)["ann"]) == {
        "triple_a": "correct",
        "triple_b": "review",
    }


@pytest.mark.slow
def test_pytest_gives_the_same_marks(course):
    edit(course, ADD_PART, (PROBLEM, '"pick": pick, ', ""))
    command = [sys.executable, "-m", "pytest", "--grade", "hw=solved/hw", "-q"]
    out = subprocess.run(command, cwd=course, capture_output=True, text=True).stdout
    assert "9 passed, 1 skipped" in out and "`quiz_more` was added" in out


def break_only_for(course, student):
    a = re.search(r"quiz_a = (\d+)", handouts(course)[student])[1]
    edit(course, (PROBLEM, "a + 1,", f"a + 1 + 0 // (int(a) - {a}),"))


@pytest.mark.parametrize("student", ["ann", "bob"])
def test_an_autograders_export_warns_of_an_edit_that_breaks_one_variant(course, student):
    assert etude(course, "export", "hw", "--to", "gradescope").err == ""
    break_only_for(course, student)
    for _ in range(2):  # the second time from the cache
        assert "ZeroDivisionError" in etude(course, "export", "hw", "--to", "gradescope").err


@pytest.mark.slow
@pytest.mark.parametrize("student", ["ann", "bob"])
def test_pytest_warns_of_an_edit_that_breaks_one_variant(course, student):
    break_only_for(course, student)
    command = [sys.executable, "-m", "pytest", "--grade", "hw=solved/hw", "-q"]
    out = subprocess.run(command, cwd=course, capture_output=True, text=True).stdout
    assert "`quiz` no longer works with what was drawn" in out


def test_a_bundle_holds_the_record(course, tmp_path):
    edit(course, *RENAME_PART, ADD_PART, (HW, ', "other"', ""))
    (course / "assignments/own/other.py").unlink()
    assert "`other` was dropped" in etude(course, "export", "hw", "--to", "gradescope").err
    opened = require_course(course)
    with unpacked(bundle_context(opened.context("hw"))) as context:
        assigned = context.for_student(NOBODY, opened.store.variants("hw")["bob"])
    assert assigned.variables == ["quiz_first", "quiz_second", "quiz_pick", "double", "other_value"]
    assert assigned.total == 10 and assigned.missing == ["The file of `other` is gone."]
    with zipfile.ZipFile(course / "grades/hw/autograder.zip") as archive:
        archive.extractall(tmp_path / "source")
    who = '{"users": [{"email": "bob@example.edu"}]}'
    work = (course / "solved/hw/bob/hw.py").read_text()
    write(tmp_path, {"submission/hw.py": work, "submission_metadata.json": who})
    runner.check(tmp_path)
    report = runner.run(tmp_path, 8192)
    assert report["extra_data"]["status"] == "review"
    assert sum(test["score"] for test in report["tests"]) == 6


def as_revision_0001(course):
    """Store the same rows under the first schema, which has no records."""
    path, old = course / ".etude/course.db", course / "old.db"
    with Database(old).transaction() as db:
        settings = config.Config(attributes={"connection": db})
        settings.set_main_option("script_location", "etude.gradebook:migrations")
        command.upgrade(settings, "0001")
    with closing(sqlite3.connect(old)) as db, db:
        db.execute("ATTACH ? AS new", [str(path)])
        renamed = {"materials": "shared_data", "holder": "variant_owner"}
        for table in ("students", "materials", "variants", "submissions", "results"):
            names = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
            columns = ", ".join(f'"{renamed.get(name, name)}"' for name in names)
            db.execute(f"INSERT INTO {table} SELECT {columns} FROM new.{renamed.get(table, table)}")
        for name, text in db.execute("SELECT assignment, event FROM new.events").fetchall():
            event = json.loads(text)  # these tests make only overrides
            event |= {"name": name, "made_at": event["made_at"].replace("T", " ").rstrip("Z")}
            db.execute(
                "INSERT INTO rulings (assignment, kind, student, subject, value, comment, author, made_at)"
                " VALUES (:name, :kind, :student, :variable, :points, :comment, :author, :made_at)",
                event,
            )
    old.replace(path)


def test_older_rows_take_their_record_from_stored_results(course):
    as_revision_0001(course)
    edit(course, ADD_PART, (PROBLEM, '"pick": pick, ', ""), (PROBLEM, "points=2", "points=3"))
    edit(course, (HW, '"other"', '"spare"'))
    students = grade(course, "hw", "solved/hw")
    assert totals(students) == [("graded", 10), ("review", 9)]


def test_an_older_override_gives_way_to_a_better_answer(course):
    write(course, {"in/bob/hw.py": "quiz_first = 3"})
    grade(course, "hw", "in")
    etude(course, "override", "hw", "bob", "quiz_first", "--points", 1, "--comment", "Half")
    as_revision_0001(course)
    assert grade(course, "hw", None)["bob"]["points"] == 1
    assert grade(course, "hw", "solved/hw/bob")["bob"]["points"] == 10


@pytest.mark.slow
def test_a_photo_is_stored_once_and_shown_from_the_submission(course):
    edit(
        course, (PROBLEM, '"code": code}', '"code": code, "why": Manual("So.", rubric={"ok": 3})}')
    )
    build(course, "--redraw", "--solved")
    photo = b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 400
    write(course, {"solved/hw/ann/why.png": photo})
    grade(course, "hw", "solved/hw/ann")
    etude(course, "decide", "hw", "ann", "quiz_why", "--points", 3)
    results = require_course(course).gradebook("hw").results()
    assert len(msgpack.encode(results)) < len(photo) / 10
    etude(course, "export", "hw", "--to", "feedback")
    with zipfile.ZipFile(course / "grades/hw/feedback.zip") as archive:
        assert b"data:image/png;base64,iVBORw0KGgoAAQID" in archive.read("ann.html")


def test_the_digest_of_an_essay_is_what_stored_decisions_name(built):
    course = require_course(built)
    assigned = course.context("hw").for_student(NOBODY, course.store.variants("hw")["ann"])
    essay = Essay("So", (Attachment("a.png", "image/png", b"\0"),))
    text = r"1 Essay(text='So', attachments=(Attachment(name='a.png', media_type='image/png', content=b'\x00'),))"
    assert _digest(essay, "", assigned) == hashlib.sha256(text.encode()).hexdigest()[:32]


@pytest.mark.slow
def test_a_large_data_file_is_on_disk_once_and_an_edited_copy_is_kept(course):
    data = b"1,2\n" * 300_000
    write(course, {"assignments/own/big.csv": data})
    edit(course, (PROBLEM, 'given=["a"]', 'given=["a"], public=["big.csv"]'))
    assert "data files of `quiz`" in build(course).err
    build(course, "--redraw")
    join_late(course)
    build(course)
    ann, bob, cat = sorted(course.glob("handouts/hw/*/big.csv"))
    assert ann.samefile(bob) and ann.samefile(cat) and cat.read_bytes() == data
    assert os.name != "posix" or not ann.stat().st_mode & 0o222
    etude(course, "build", "hw", "--format", "pdf", "--out", "paper", "--student", "ann")
    assert (course / "paper/ann/big.csv").read_bytes() == data
    assert not PdfReader(course / "paper/ann/hw.pdf").attachments
    ann.unlink()
    ann.write_text("mine")
    assert "ann/big.csv" in build(course, ok=False).err
    assert ann.read_text() == "mine" and bob.read_bytes() == data
