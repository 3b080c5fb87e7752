"""Class lists as LMSs export them and as people type them."""

import re

import openpyxl
import pytest

from etude.errors import EtudeError
from etude.roster import RosterIndex, Student, merged, read_roster

PLAIN = "id,name,email\n0012,Zoë Müller,zm@example.edu\n0345,José Peña,jp@example.edu\n"
EXPECTED = [("0012", "Zoë Müller", "zm@example.edu"), ("0345", "José Peña", "jp@example.edu")]
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,HW 1 (5501),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,20.00,(read only)
"Müller, Zoë",4107,0012,zm,ML A,18.50,92.50
"Peña, José",4108,,jp,ML B,,
"Student, Test",4999,,0123456789abcdef0123456789abcdef01234567,ML A,,
"""


def read(tmp_path, content):
    path = tmp_path / "class.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_roster(path)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.replace(",", ";").encode("cp1252"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace(",", " , "),
        "Class list, spring,\n\n"
        + PLAIN.replace("id,name,email", "Student ID,NAME,E-mail").replace("\n", "\n,,\n"),
        "First name,Surname,ID number,Email address,Groups\nZoë,Müller,0012,zm@example.edu,\nJosé,Peña,0345,jp@example.edu,B",
        "Name,SID,Email,Role\nZoë Müller,0012,zm@example.edu,Student\nPat,,p@example.edu,TA\nJosé Peña,0345,jp@example.edu,Student",
        "OrgDefinedId,Username,Last Name,First Name,Email\n#0012,#zm,Müller,Zoë,zm@example.edu\n#0345,#jp,Peña,José,jp@example.edu",
    ],
)
def test_every_form_gives_the_same_class(tmp_path, content):
    assert [(each.id, each.name, each.email) for each in read(tmp_path, content)] == EXPECTED


def test_a_workbook_keeps_its_leading_zeros(tmp_path):
    book = openpyxl.Workbook()
    for row in (["My class"], [], ["ID", "Name", "Email"], [12, *EXPECTED[0][1:]], EXPECTED[1]):
        book.active.append(row)
    book.active["A4"].number_format = "0000"
    book.save(tmp_path / "class.xlsx")
    assert [(s.id, s.name, s.email) for s in read_roster(tmp_path / "class.xlsx")] == EXPECTED


@pytest.mark.parametrize("separator", ",;")
def test_canvas_rows_that_are_nobody_are_left_out(tmp_path, separator):
    zoe, jose = read(tmp_path, CANVAS.replace(",", separator).replace("; ", ", "))
    assert (zoe.id, zoe.name, zoe.aliases["canvas"], jose.id) == (
        "0012",
        "Zoë Müller",
        "4107",
        "jp",
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("id,name\na,A\nb,B\nA,C", "rows 2 and 4"),
        ("id,name\n../x,A", "cannot be an id"),
        ("id,name\n=1+1,A", "cannot be an id"),
        ("id,name\n1.23E+11,A", "cannot be an id"),
        ("id,name\n,A", "row 2: the id is empty"),
        ("id,name\na,Oka, Mira", "more cells than headers"),
        ('id,name,email\n1,"Al,a@x.edu\n2,Bo,b@x.edu\n', "runs on"),
        ("name\nA", "no header"),
        ("id,name\n", "no students"),
    ],
)
def test_a_bad_roster_names_the_cause(tmp_path, content, words):
    with pytest.raises(EtudeError, match=f"class.csv.*{words}"):
        read(tmp_path, content)


def test_lists_from_two_sources_merge_and_only_a_whole_list_drops_anyone(tmp_path):
    known = [*read(tmp_path, PLAIN), Student("0999", "Kim", "")]
    zoe, kim, jose = merged(
        known, [read(tmp_path, CANVAS)[0], Student("0999", "", "k@example.edu")], None
    )
    assert (zoe.email, zoe.aliases["canvas"], kim.name) == ("zm@example.edu", "4107", "Kim")
    assert (zoe.active, jose.active) == (True, False)
    assert all(each.active for each in merged(known, [Student("1000", "Late", "")], None))
    by_email = read(tmp_path, "Full name,Email address\nZoë Müller,ZM@example.edu")
    assert [each.id for each in merged(known, by_email, False)] == ["0012", "0345", "0999"]


@pytest.mark.parametrize(
    "again",
    [
        "id,name,email\n12,Zoë Müller,zm@example.edu\n345,José Peña,jp@example.edu",
        "name,email\nZoë Müller,zm@example.edu\nJosé Peña,jp@example.edu",
        CANVAS,
    ],
)
def test_the_same_people_from_another_source_make_no_twins(tmp_path, again):
    for first, second in ((PLAIN, again), (again, PLAIN)):
        assert len(merged(read(tmp_path, first), read(tmp_path, second), None)) == 2


def test_two_people_with_one_login_stay_two(tmp_path):
    lists = [
        f"id,name,email,username\n{row},jsmith" for row in ("1,Jo,jo@x.edu", "9,Jack,jack@y.edu")
    ]
    assert [each.name for each in merged(*(read(tmp_path, each) for each in lists), None)] == [
        "Jack",
        "Jo",
    ]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("Ann Lee", ["0042"]),
        ("Anne Lee", ["0042"]),
        ("lee@x.edu", ["0042"]),
        ("9001", ["0042"]),
        ("42", ["0042"]),
        ("Wei Wang", ["0046", "0047"]),
        ("0048", []),
        ("Omar Haddad", []),
    ],
)
def test_only_a_plausible_student_is_suggested(typed, offered):
    ann = Student("0042", "Ann Lee", "lee@x.edu", {"canvas": "9001"})
    roster = RosterIndex([ann, Student("0046", "Wei Wang", ""), Student("0047", "Wei Wang", "")])
    assert re.findall(r"`(\d+)`", roster.suggestion(typed)) == offered
