"""From each LMS's download to the file that it takes back."""

import csv
import shutil
import zipfile

import openpyxl
import pytest
from msgspec import msgpack

from etude.gradebook.folder import require_course
from etude.gradebook.gradebook import NewAttempt
from etude.submissions.intake import Submission
from support import etude, grade, make_course, write, zipped
from warmup_work import RIGHT, script

ROSTER = """\
id,name,email,username
0012,Mira Oka,moka@example.edu,moka
0123,Zoë O'Neil-Ruiz,zoe@example.edu,z_oneil
0200,Sam Lee,sam1@example.edu,slee
0201,Sam Lee,sam2@example.edu,oneil
"""
CANVAS_ROSTER = """\
Student,ID,SIS User ID,SIS Login ID,Section
    Points Possible,,,,
"Oka, Mira",4107,0012,moka,A
"O'Neil-Ruiz, Zoë",4108,0123,z_oneil,A
"Lee, Sam",4109,0200,slee,B
"Lee, Sam",4110,0201,oneil,B
"""
WORKSHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade),Feedback comments
Participant 71,Mira Oka,moka@example.edu,Submitted,,100.00,"Wednesday, 3 February 2027, 2:22 PM",-,
Participant 72,Zoë O'Neil-Ruiz,zoe@example.edu,No submission,55.00,100.00,-,-,"Good, really"
Participant 73,Sam Lee,sam1@example.edu,Submitted,,100.00,"Saturday, 6 February 2027, 9:00 AM",-,
Participant 74,Sam Lee,sam2@example.edu,Submitted,,100.00,-,-,
"""
METADATA = """\
submission_1:
  :submitters:
  - :name: Zoë
    :sid: 0123
  :created_at: 2027-02-06 05:00:00.365935000 Z
submission_2:
  :submitters:
  - :email: MOKA@example.edu
  - :sid: '0200'
  :created_at: 2027-02-03 22:22:32.000000000 Z
submission_3:
  :submitters: []
"""


def worth(points):
    return script(**dict.fromkeys(list(RIGHT)[points // 10 :], ""))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("lms") / "course", ["0012"])
    write(course, {"roster.csv": ROSTER, "canvas.csv": CANVAS_ROSTER, "sheet.csv": WORKSHEET})
    etude(course, "roster", "roster.csv")
    etude(course, "build", "warmup")
    etude(course, "policy", "warmup", "--due", "2027-02-05", "--timezone", "America/New_York")
    return course


@pytest.fixture
def course(built, tmp_path):
    return shutil.copytree(built, tmp_path / "course")


def run(course, files, *options):
    write(course, {"download.zip": zipped(files)})
    report = etude(course, "grade", "warmup", "download.zip", "--json", *options).json
    students = report["students"]
    return [
        each["points"] if each["status"] == "graded" else each["status"] for each in students
    ], report


def rows(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


CANVAS = {
    "okamira_4107_880231_hw1-2.ipynb.py": script(poisson_mle="from tools import poisson_mle"),
    "okamira_4107_880232_tools.py": RIGHT["poisson_mle"],
    "oneilruizzoë_LATE_4108_880233_4107_5_hw.py": worth(10),
    "leesam_4109_880234_hw.py": worth(20),
    "stranger_5000_880235_copy_4110_7_hw.py": worth(50),
}


def test_canvas_there_and_back(course):
    points, report = run(course, CANVAS)
    assert points == [50, 10, "review", "review"] and len(report["unmatched"]) == 2
    etude(course, "roster", "canvas.csv")
    points, report = run(course, CANVAS)
    assert points[:3] == [50, 10, 20] and report["unmatched"] == [list(CANVAS)[-1]]

    etude(course, "policy", "warmup", "--late-penalty", 10)
    etude(course, "excuse", "warmup", "0200")
    assert (
        "Left out: 0123 (review)"
        in etude(course, "export", "warmup", "--to", "canvas", "--out", "c.csv").err
    )
    assert rows(course / "c.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Warm-up"],
        ["    Points Possible", "", "", "", "", "50.00"],
        ["Oka, Mira", "4107", "0012", "moka", "A", "50.00"],
        ["Lee, Sam", "4109", "0200", "slee", "B", "EX"],
    ]
    assert (
        "graded, 8 points"
        in etude(course, "override", "warmup", "0123", "--submitted-at", "2027-02-07 10:00").out
    )


@pytest.mark.parametrize(
    "layout",
    [
        "{}_assignsubmission_file/hw.py",
        pytest.param("{}_assignsubmission_file_/a/hw.py", marks=pytest.mark.slow),
        pytest.param("{}_assignsubmission_file_hw.py", marks=pytest.mark.slow),
    ],
)
def test_moodle_there_and_back(course, layout):
    files = {
        layout.format(who): worth(each)
        for who, each in (("Mira Oka_71", 40), ("Sam Lee_73", 20), ("Sam Lee_74", 30))
    }
    assert run(course, files)[0] == [40, "missing", "review", "review"]
    points, report = run(course, files, "--worksheet", "sheet.csv")
    assert points == [40, "missing", 20, 30] and [
        each["days_late"] for each in report["students"]
    ] == [0, 0, 1, 0]
    etude(
        course, "export", "warmup", "--to", "moodle", "--worksheet", "sheet.csv", "--out", "m.csv"
    )
    filled, original = rows(course / "m.csv"), rows(course / "sheet.csv")
    assert [row.pop(4) for row in filled] == ["Grade", "80.00", "55.00", "40.00", "60.00"]
    assert filled == [row[:4] + row[5:] for row in original]


def test_a_namesake_who_is_not_on_the_roster_is_not_taken_for_the_student(course):
    files = {f"Mira Oka_{number}_assignsubmission_file/hw.py": worth(10) for number in (71, 99)}
    points, report = run(course, files)
    assert points[0] == "review" and len(report["unmatched"]) == 2
    assert "--worksheet" in etude(course, "review", "warmup").out


def test_a_canvas_stranger_brings_no_advice_to_do_what_was_done(course):
    write(course, {"canvas.csv": CANVAS_ROSTER, "in/doejo_9999_1_hw.py": worth(10)})
    assert "import Canvas's gradebook export" in etude(course, "grade", "warmup", "in").err
    etude(course, "roster", "canvas.csv")
    said = etude(course, "grade", "warmup", "in").err
    assert "user 9999 is not in the gradebook export that you imported" in said


def test_gradescope_with_an_octal_looking_id_and_a_group(course):
    files = {f"assignment_7_export/submission_{k}/hw.py": worth(10 * k) for k in (1, 2, 3)}
    points, report = run(course, files | {"assignment_7_export/submission_metadata.yml": METADATA})
    assert points == [20, 10, 20, "missing"] and report["students"][1]["days_late"] == 1
    assert report["unmatched"] == ["assignment_7_export/submission_3/hw.py"]


def test_blackboard_takes_the_latest_attempt_and_reads_receipts(course):
    files = {
        "HW_1_moka_attempt_2027-02-04-09-00-00_hw.py": worth(30),
        "HW_1_moka_attempt_2027-02-03-14-22-32_hw.py": worth(50),
        "HW_1_z_oneil_attempt_2027-02-03-10-00-00_hw.py": worth(10),
    }
    alone = dict(list(files.items())[-1:])
    assert run(course, alone)[0] == ["missing", "review", "missing", "review"]
    receipt = {"HW_1_z_oneil_attempt_2027-02-03-10-00-00.txt": "Name: Zoë (z_oneil)\n"}
    assert run(course, alone | receipt)[0] == ["missing", 10, "missing", "missing"]
    assert run(course, files)[0] == [30, 10, "missing", "missing"]


def test_brightspace(course):
    files = {
        "10417-52003 - Zoe ONeil-Ruiz - Feb 6, 2027 1222 AM/hw.py": worth(20),
        "index.html": "",
    }
    points, report = run(course, files)
    assert points[1] == 20 and report["students"][1]["days_late"] == 1 and not report["unmatched"]


def test_exports_hold_text_and_no_false_zero(course):
    write(course, {"more.csv": "id,name\n0012,=1+1"})
    etude(course, "roster", "more.csv")
    run(course, {"0012/hw.py": worth(40), "0123/hw.pdf": "%PDF"})
    for target in ("csv", "xlsx", "feedback", "moodle", "report"):
        etude(course, "export", "warmup", "--to", target)
    folder = course / "grades/warmup"
    assert [row[4] for row in rows(folder / "grades.csv")] == ["points", "40", "", "", ""]
    page = openpyxl.load_workbook(folder / "grades.xlsx").active
    assert [(cell.value, cell.data_type) for cell in page[2][:2]] == [("0012", "s"), ("=1+1", "s")]
    assert [cell.value for cell in page["E"]] == ["points", 40, None, None, None]
    assert zipfile.ZipFile(folder / "feedback.zip").namelist() == ["0012.html", "0123.html"]
    assert rows(folder / "moodle.csv")[1:] == [["moka@example.edu", "0012", "40.00"]]
    assert "only hw.pdf" in (folder / "report.html").read_text()


@pytest.mark.parametrize(
    "marks",
    [
        "id,points\n0012,17.5\n0123,\n0200,EX\n0201,0",
        "Midterm;;\nStudent ID;Q1;Q2\n12;10;7,5\n123;;\n200;EX;\n201;0;0",
        "Email,Name,Midterm\nmoka@example.edu,Mira,17.5\nsam1@example.edu,Sam,ex\nsam2@example.edu,Sam,0",
    ],
)
def test_marks_of_a_paper_exam(course, marks):
    write(course, {"marks.csv": marks})
    etude(course, "import-marks", "midterm", "marks.csv", "--out-of", 20)
    etude(course, "export", "midterm", "--to", "csv", "--out", "out.csv")
    found = [row[3:6] for row in rows(course / "out.csv")[1:]]
    assert found == [
        ["graded", "17.5", "20"],
        ["missing", "", "20"],
        ["excused", "", "20"],
        ["graded", "0", "20"],
    ]


@pytest.mark.parametrize(
    ("marks", "words"),
    [
        ("id,points\n0012,5\n0123,51", "row 3: 51 is more than"),
        ("id,points\n0012,5\n9999,1", "row 3: `9999` is not one student"),
        ("id,points\n0012,5\n12,6", "rows 2 and 3"),
        ("id,Q1,Q2\n0012,5,", "under `Q2` is not a mark"),
        ("id,age,result\n0012,19,5", "which column"),
    ],
)
def test_one_bad_mark_imports_nothing(course, marks, words):
    write(course, {"marks.csv": marks})
    assert words in etude(course, "import-marks", "warmup", "marks.csv", ok=False).err
    assert {each["status"] for each in grade(course, "warmup", None).values()} == {"missing"}


def test_an_older_canvas_download_does_not_replace_a_newer_one(course):
    etude(course, "roster", "canvas.csv")
    run(course, {"okamira_4107_1009_hw-1.py": worth(50)})
    points, report = run(
        course, {"okamira_4107_1002_hw.py": worth(10), "new_5000_1003_4108_02_hw.py": worth(10)}
    )
    assert points[:2] == [50, "missing"] and len(report["unmatched"]) == 1


def test_a_doubt_ends_when_the_files_owner_is_known(course):
    files = {"Sam Lee_73_assignsubmission_file/hw.py": worth(20)}
    assert run(course, files)[0][2:] == ["review", "review"]
    assert run(course, files, "--worksheet", "sheet.csv")[0][2:] == [20, "missing"]


def test_moodle_names_must_agree_with_the_worksheet(course):
    groups = ["Group", "Lab 1 Team 2", "Lab 1 Team 2", "Lab 2 Team 1", "Lab 2 Team 1"]
    lines = [f"{line},{group}" for line, group in zip(WORKSHEET.splitlines(), groups, strict=True)]
    write(course, {"sheet.csv": "\n".join(lines)})
    files = {
        "Lab 1 Team 2_5_assignsubmission_file/hw.py": worth(20),
        ". Eve_73_assignsubmission_file/hw.py": worth(50),
    }
    points, report = run(course, files, "--worksheet", "sheet.csv")
    assert points == [20, 20, "missing", "missing"] and len(report["unmatched"]) == 1


def test_a_gradescope_group_can_split_up(course):
    run(course, {"submission_2/hw.py": worth(20), "submission_metadata.yml": METADATA})
    apart = METADATA.replace("  - :sid: '0200'\n", "").replace("02-03", "02-04")
    assert run(course, {"submission_2/hw.py": worth(50), "submission_metadata.yml": apart})[0][
        ::2
    ] == [50, 20]


def test_a_folder_that_could_be_a_students_or_a_classs_is_refused(course):
    write(course, {"late/0012/hw.py": worth(10), "late/0012/0123.py": worth(50)})
    assert "Rename one" in etude(course, "grade", "warmup", "late/0012", ok=False).err


def test_importing_marks_again_changes_only_what_the_file_has_changed(course):
    def imported(text):
        write(course, {"marks.csv": f"id,Q1,Q2,Total\n{text}"})
        etude(course, "import-marks", "exam", "marks.csv", "--out-of", 10)
        return [row[4] or row[3] for row in rows(course / "grades/exam/grades.csv")[1:]]

    assert imported("0012,3,4,7\n0123,,,0\n0200,EX,,0\n0201,1,1,2") == [
        "7",
        "missing",
        "excused",
        "2",
    ]
    etude(course, "override", "exam", "0012", "--points", 9, "--comment", "Marked again.")
    assert imported("0012,3,4,7\n0123,0,0,0\n0200,4,4,8\n0201,,,0") == ["9", "0", "8", "missing"]


def test_an_id_with_slashes_from_handout_to_export(course):
    write(course, {"more.csv": "id,name\nCS/21/042,Cy Diaz\nCS_21_042,Di Roy"})
    etude(course, "roster", "more.csv", "--whole")
    etude(course, "build", "warmup", "--solved", "--out", "in")
    assert {each.name for each in (course / "in").iterdir()} == {"CS~21~042", "CS_21_042"}
    graded = grade(course, "warmup", "in")
    for id in ("CS/21/042", "CS_21_042"):
        assert (graded[id]["status"], graded[id]["points"]) == ("graded", 50)
    etude(course, "export", "warmup", "--to", "feedback", "--out", "f.zip")
    assert set(zipfile.ZipFile(course / "f.zip").namelist()) == {"CS~21~042.html", "CS_21_042.html"}


def test_an_attempt_that_was_stored_without_some_bytes_gets_them_and_stays_one_attempt(course):
    gradebook = require_course(course).gradebook("warmup")
    old = Submission({"hw.py": worth(10).encode(), "why.docx": b""})
    gradebook.receive([NewAttempt("0012", old.digest, msgpack.encode(old))])
    for essay, count in (("first", 1), ("first", 1), ("second", 2)):
        run(course, {"0012/hw.py": worth(10), "0012/why.docx": essay})
        attempts = gradebook.attempts()["0012"]
        assert len(attempts) == count
    stored = msgpack.decode(gradebook.contents([attempts[0].id])[attempts[0].id], type=Submission)
    assert (stored.files["why.docx"], stored.digest) == (b"first", old.digest)
