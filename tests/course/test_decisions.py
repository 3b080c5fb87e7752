"""Several assistants on one assignment: claims, stale changes, undo, and totals for one file."""

import re
import shutil
from dataclasses import replace

import pytest

from etude import Course, EtudeError
from etude.course import claims, marks
from etude.course.event_log import last_number
from support import etude, feedback_text, make_course, notebook, write

PROBLEM = """
from etude.problem import Manual, Number, problem

@problem()
def loss():
    first = Number(2, guessable=False)
    return {
        "first": first,
        "next": Number(lambda first: first + 1, follows=first, guessable=False),
        "why": Manual("It is convex.", rubric={"Says convex": 3, "Says global": 1}),
    }
"""
RIGHT = "loss_first = 2\nloss_next = 3\n"
FILES = {
    "assignments/mine/loss.py": PROBLEM,
    "templates/mine/loss.md": "".join(
        f"{{% block {name} %}}Say.{{% endblock %}}" for name in ("first", "next", "why")
    ),
    "assignments/hw.toml": 'problems = ["loss"]',
    "in/ann/hw.py": f"{RIGHT}loss_why = 'Convex.'",
    "in/bob/hw.py": f"{RIGHT}loss_why = 'Convex.'",
    "in/cat/hw.py": "loss_first = 'two)'\nloss_next = 4",
    "in/dan/hw.ipynb": notebook(RIGHT)[:-9],
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    students = ["ann", "bob", "cat", "dan"]
    root = make_course(tmp_path_factory.mktemp("staff") / "course", students, FILES)
    homework = Course(root).assignment("hw")
    homework.open()
    homework.grade(root / "in", jobs=1)
    return root


@pytest.fixture
def root(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "course")


def staff(root, name="Kim"):
    return Course(root, author=name, updates_files=False).assignment("hw")


def page_of(root, student):
    return re.sub(r"\s", "", feedback_text(root, "hw", student))


def points(root):
    return {each.student: each.final for each in staff(root).scores().scores}


@pytest.mark.slow
def test_each_assistant_gets_another_case_until_the_claim_runs_out(root, monkeypatch):
    taken = [staff(root, name).next_case() for name in ("Kim", "Lee", "Kim", "Max", "Ned")]
    assert [case and list(case.by_student) for case in taken] == [
        ["dan"], ["cat"], ["dan"], ["ann", "bob"], None
    ]  # fmt: skip
    assert "open with Max" in etude(root, "review", "hw", "ann").out
    monkeypatch.setattr(claims, "CLAIM_SECONDS", -1)
    staff(root, "Lee").next_case()
    assert "students: cat" in etude(root, "review", "hw", "--next").out


def test_a_change_that_was_not_seen_is_never_replaced(root):
    kim, lee = staff(root), staff(root, "Lee")
    stale = replace(lee, seen=last_number(lee.policy()))
    [case] = kim.review("ann")
    kim.decide(case=case, points=4, comment="All there")
    with pytest.raises(EtudeError, match="settled or has changed"):
        lee.decide(case=case, points=2)
    with pytest.raises(EtudeError, match=r"Kim has changed.*4 of 4 points.*All there"):
        stale.override("bob", "loss_why", points=2, comment="Thin")
    stale.excuse("cat")
    assert points(root) == {"ann": 6, "bob": 6, "cat": None, "dan": None}


def test_ticks_are_stored_as_grading_would_store_them_and_no_code_runs(root, monkeypatch):
    with monkeypatch.context() as patched:
        patched.delattr(marks, "_grade_stored")
        assert "5 points" in etude(root, "decide", "hw", "ann", "loss_why", "--tick", 1).out
    page = page_of(root, "ann")
    assert "✓3of3Saysconvex" in page and "Saysglobal" not in page
    before = staff(root).scores().of("ann").result
    staff(root).grade(feedback="full", jobs=1)
    assert staff(root).scores().of("ann").result == before
    assert "✗0of1Saysglobal" in page_of(root, "ann")
    with pytest.raises(EtudeError, match="rubric has 2 lines"):
        staff(root).decide("bob", "loss_why", ticks=[3])


@pytest.mark.slow
def test_a_retyped_answer_stands_beside_the_original_until_it_is_undone(root):
    staff(root).decide("cat", "loss_first", read_as="3")
    assert points(root)["cat"] == 0.5  # the next part follows through
    assert "Youwrotetwo)Retypedbystaff3" in page_of(root, "cat")
    assert "cat: review" in etude(root, "decide", "hw", "cat", "loss_first", "--undo").out
    etude(root, "decide", "hw", "cat", "loss_first", "--undo", ok=False)


def test_undo_brings_back_what_held_before_for_one_student_or_all(root):
    kim, lee = staff(root), staff(root, "Lee")
    kim.decide(case=kim.review("ann")[0], points=4)
    lee.decide("ann", "loss_why", points=2)
    first, _, second = (line.entry for line in kim.history()[-3:])
    with pytest.raises(EtudeError, match=f"entry {second} has replaced it"):
        kim.undo(first, "ann")
    assert "ann: graded, 6 points" in etude(root, "undo", "hw", second).out
    lee.undo(first, "bob")
    assert (points(root)["ann"], points(root)["bob"]) == (6, None)
    lee.undo(first)
    assert list(kim.review("ann")[0].by_student) == ["ann", "bob"]
    totals = [line.total for line in kim.history("ann") if line.what.startswith("attempt")]
    assert totals == [None, 6, 4, 6, None]
    last = kim.history()[-1]
    assert last.author == "Lee" and last.what.startswith(f"undid entry {first}")


@pytest.mark.slow
def test_undo_restores_settings_and_a_partners_override(root):
    kim = staff(root)
    before = kim.policy(due="2027-02-05", timezone="UTC", late_penalty=10).describe()
    kim.policy(due="2027-03-05", counts="best", timezone="Asia/Tokyo")
    kim.undo(kim.history()[-1].entry)
    assert kim.policy().describe() == before
    kim.partners(["ann", "bob"])
    kim.override("bob", points=1, comment="First")
    kim.override("ann", points=2, comment="Second")
    kim.undo(kim.history()[-1].entry)
    assert (points(root)["ann"], points(root)["bob"]) == (1, 1)


def test_a_total_for_a_damaged_file_holds_for_that_file_only(root):
    kim = staff(root)
    kim.override("dan", points=1, comment="Read by eye")
    kim.override("ann", points=1, comment="Copied")
    assert points(root)["dan"] == 1
    write(root, {"again/dan/hw.py": RIGHT, "again/ann/hw.py": RIGHT})
    kim.grade(root / "again", jobs=1)
    assert (points(root)["dan"], points(root)["ann"]) == (2, 1)
    kim.withdraw("dan")
    assert points(root)["dan"] == 1
    kim.override("dan", undo=True)
    assert points(root)["dan"] is None


def test_a_release_and_an_export_say_what_is_unfinished(root):
    words = "Awaiting a person, and so without a final mark: ann, bob, cat, dan."
    assert words in etude(root, "release", "hw", "grades").err
    assert words in etude(root, "export", "hw", "--to", "csv").err


def test_entries_count_from_one_without_gaps_and_a_refusal_names_its_entry(root):
    kim, lee = staff(root), staff(root, "Lee")
    staff(root).course.assignment("example").policy(late_penalty=5)
    seen = last_number(kim.policy())
    kim.decide(case=kim.review("ann")[0], points=4)
    kim.excuse("ann")
    entries = list(dict.fromkeys(line.entry for line in kim.history()))
    assert entries == list(range(1, len(entries) + 1))
    with pytest.raises(EtudeError, match=f"stands as entry {entries[-1]} of"):
        replace(lee, seen=seen).excuse("ann", undo=True)
    with pytest.raises(EtudeError, match="There is no entry"):
        kim.undo(entries[-1] + 1)
