"""Cases with one cause, and correcting code, on the server's review page."""

import re

import pytest

from server.serving import site_of
from support import make_course
from test_review import DOUBTFUL, HALF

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
