"""Cases with one cause, and correcting code, on the server's review page."""

import html
import re

import pytest

from course.test_review import DOUBTFUL, HALF
from etude import Course
from support import make_course, notebook, write
from web.serving import site_of

FILES = {
    "assignments/mine/halves.py": HALF,
    "templates/mine/halves.md": "{% block slope %}Slope.{% endblock %}{% block code %}Halve.{% endblock %}",
    "assignments/hw.toml": 'problems = ["halves"]',
    "assignments/fix.toml": 'problems = ["halves"]',
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("queue") / "course", ["ann", "bob", "cat"], FILES)
    with site_of(root) as site:
        for name in ("hw", "fix"):
            site.etude("open", name)
        yield site


def values(page, name):
    return re.findall(rf'name="{name}" value="(.*?)"', page)


def test_parts_with_one_cause_are_settled_for_one_student_or_for_all(site):
    for id, off in [("ann", 1.0001), ("bob", 0.9999), ("cat", 1.0002)]:
        site.student(id).upload("hw", DOUBTFUL.format(off))
    site.marked("hw")
    staff = site.staff()
    assert "Case 1 of 1 3 students: ann , bob , cat" in staff.read("/staff/hw/review")
    page = staff.get("/staff/hw/review", query_string={"student": "bob"}).text
    assert "0.9999" in page and "1.0001" not in page
    for fields in ({"percent": "25", "only": "bob"}, {"percent": "100"}):
        page = staff.get("/staff/hw/review").text
        items = {name: values(page, name) for name in ("answer", "part")}
        assert staff.post("/staff/hw/review", **items, **fields).status_code == 303
    assert [points for _, points in site.rows("hw").values()] == ["4", "1", "4"]


def test_code_that_staff_correct_on_the_page_is_marked(site):
    ann, staff = site.student("ann"), site.staff()
    work = notebook("scale = 1.0001  # </textarea>", DOUBTFUL.format("scale"))
    ann.upload("fix", work, "fix.ipynb")
    site.marked("fix")
    page = staff.get("/staff/fix/review").text
    code = html.unescape(re.search(r"(?s)<textarea.*?>\n(.*?)</textarea>", page)[1])
    fields = {"code": code.replace("1.0001", "1").replace("\n", "\r\n"), "at": "1"}
    path = "/staff/fix/students/ann/correct"
    assert staff.post(path, digest="stale", **fields).status_code == 409
    assert staff.post(path, digest=values(page, "digest"), **fields).status_code == 303
    assert site.rows("fix")["ann"] == ("graded", "4")
    assert "Staff corrected your code" in ann.read("/assignments/fix/attempts/1/feedback")
    assert ann.get("/assignments/fix/attempts/1/work").text == work
    assert "scale = 1 # </textarea>" in staff.read("/staff/fix/students/ann")


def test_the_home_page_lists_what_the_course_uses_before_other_built_in_assignments(site):
    site.etude("build", "warmup", "--student", "ann")
    names = re.findall(
        r'<a href="/staff/([\w-]+)">', site.staff().get("/staff").text.split("<h2>")[1]
    )
    assert names[:5] == ["fix", "hw", "example", "warmup", "homework-1"]


def test_pages_say_that_a_problem_was_edited_until_it_is_marked_again(tmp_path):
    root = make_course(tmp_path / "course", ["ann"], FILES)
    with site_of(root) as site:
        site.etude("open", "hw")
        site.student("ann").upload("hw", DOUBTFUL.format(1))
        site.marked("hw")
        assert "has changed since" not in site.staff().read("/staff/hw")
    write(root, {"assignments/mine/halves.py": HALF + "\n# Edited.\n"})
    with site_of(root) as site:
        staff = site.staff()
        assert "has changed since" in staff.read("/staff/hw")
        assert "may not agree with the mark" in staff.read("/staff/hw/students/ann")
        Course(root).assignment("hw").mark_again()
        site.marked("hw")
        assert "has changed since" not in staff.read("/staff/hw")
