"""Who a file belongs to, and what it was called, whatever an LMS made of its name."""

import csv
import io
from types import SimpleNamespace

import pytest

from etude.assignment.versions import handout_ids_in
from etude.errors import EtudeError
from etude.lms.downloads import open_download
from etude.lms.moodle import filled_worksheet, participants, read_worksheet
from etude.roster import SAFE_ID, RosterIndex, Student
from etude.times import spelt_time
from support import zipped

STUDENTS = [
    Student("ann", "Ann Lee", "ann@example.edu", {"canvas": "4101", "login": "alee"}),
    Student("bo", "Bo Chen", "bo@example.edu", {"canvas": "4102", "login": "bchen"}),
    Student("CS/21/042", "Cy Diaz", "cy@example.edu"),
    Student("CS/210/42", "Di Roy", "di@example.edu"),
]
PREFIXES = [
    "leeann_4101_9001_",
    "leeann_LATE_4101_9001_",
    "team_1_4101_9001_",
    "Ann Lee_71_assignsubmission_file_",
    "HW 1_alee_attempt_2027-02-03-14-22-32_",
    "51001-7700 - Ann Lee - Feb 3, 2027 1159 PM - ",
    "51001-7700 - Ann Lee- 3 févr. 2027 2359 - ",
    "51001-7700 - Team 1 - Ann Lee - Feb 3, 2027 1159 PM/",
]
OWN_NAMES = [
    "_my_helper.py",
    "2_data.csv",
    "LATE_hw.py",
    "1_LATE_4102_7_hw.py",
    "hw - Bo Chen - final.py",
    "bo.py",
    "chenbo_4102_9002_hw.py",
    "Bo Chen_72_assignsubmission_file_hw.py",
    "HW_bchen_attempt_2027-02-03-14-22-32_hw.py",
    "51002-7700 - Bo Chen - Feb 4, 2027 1159 PM - hw.py",
]


@pytest.fixture
def sort(tmp_path):
    def sort(names, worksheet=None):
        files = names if isinstance(names, dict) else dict.fromkeys(names, "x")
        (tmp_path / "download").write_bytes(zipped(files | {"other.py": ""}))
        with open_download(tmp_path / "download", RosterIndex(STUDENTS), worksheet) as download:
            return download.uploads

    return sort


@pytest.fixture
def worksheet(tmp_path):
    def worksheet(text):
        (tmp_path / "sheet.csv").write_text(text, encoding="utf-8-sig")
        return read_worksheet(tmp_path / "sheet.csv")

    return worksheet


@pytest.mark.parametrize("prefix", PREFIXES)
@pytest.mark.parametrize("name", OWN_NAMES)
def test_a_students_own_name_for_a_file_changes_nothing(sort, prefix, name):
    [upload] = sort([prefix + name])
    assert (upload.students, [each.name for each in upload.entries]) == (("ann",), [name])
    assert upload.late == ("LATE" in prefix)
    assert upload.submitted_at == "2027-02-03T23:59:00" or " - " not in prefix


def test_brightspaces_later_uploads_add_to_the_earlier_ones(sort):
    sent = [(4, "a.py"), (3, "a.py"), (3, "hw.ipynb"), (4, "b.py"), (5, "final.ipynb")]
    uploads = sort([f"1-7 - Ann Lee - Feb {day}, 2027 901 AM - {name}" for day, name in sent])
    assert [sorted(each.name for each in upload.entries) for upload in uploads] == [
        ["a.py", "hw.ipynb"],
        ["a.py", "b.py", "hw.ipynb"],
        ["a.py", "b.py", "final.ipynb"],
    ]


def test_blackboards_receipt_gives_a_file_its_name_back(sort):
    start = "HW_alee_attempt_2027-02-03-14-22-32"
    receipt = (
        f"Name: Ann (alee)\r\n\tOriginal filename: données.csv\r\n\tFilename: {start}_donn.csv"
    )
    [upload] = sort({f"{start}.txt": receipt, f"{start}_donn.csv": "1"})
    assert [each.name for each in upload.entries] == ["receipt.txt", "données.csv"]


def test_moodles_folders_for_each_member_of_a_group(sort, worksheet):
    listed = worksheet(
        "Identifier,Full name,Group\nParticipant 1,Ann Lee,Night-Owls\nParticipant 2,Bo Chen,Night-Owls"
    )
    names = [f"Night-Owls-{who}_assignsubmission_file_/hw.py" for who in ("Ann Lee_1", "Bo Chen_2")]
    for uploads in (sort(names), sort(names, participants(listed))):
        assert [upload.students for upload in uploads] == [("ann", "bo")] * 2
    assert not sort(["Mary-Ann Lee_9_assignsubmission_file_/hw.py"])


@pytest.mark.parametrize(
    ("header", "word", "time"),
    [
        (
            "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Änderbar,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)",
            "Teilnehmer/in",
            "Mittwoch, 3. März 2027, 14:22",
        ),
        (
            "Identificador,Nombre completo,Dirección de correo,Estado,Calificación,Calificación máxima,Cambiable,Última modificación (entrega),Última modificación (calificación)",
            "Participante",
            "miércoles, 3 de marzo de 2027, 14:22",
        ),
        (
            "Identyfikator,Imię i nazwisko,E-mail,Status,Ocena,Maksymalna ocena,Zmiana,Ostatnia modyfikacja (przesłane zadanie),Ostatnia modyfikacja (ocena)",
            "Uczestnik ",
            "środa, 3 marca 2027, 14:22",
        ),
        (
            "識別子,フルネーム,メールアドレス,ステータス,評点,最大評点,変更可,最終更新日時（提出）,最終更新日時（評定）",
            "参加者",
            "2027年 03月 3日(水曜日) 14:22",
        ),
    ],
    ids=["de", "es", "pl", "ja"],
)
def test_a_worksheet_in_another_language_is_read_and_filled_in(worksheet, header, word, time):
    table = worksheet(f'{header}\n{word}71,Ann Lee,ann@example.edu,ok,,"20,00",ok,"{time}",-\n')
    ann = participants(table)["71"]
    assert (ann.name, ann.submitted_at) == ("Ann Lee", "2027-03-03T14:22:00")
    grades = SimpleNamespace(rows=[(STUDENTS[0], SimpleNamespace(final=4))], max_points=5)
    filled = list(csv.reader(io.StringIO(filled_worksheet(grades, table, None)[0].decode())))
    assert filled == [table.header, [*table.rows[0][1][:4], "16,00", *table.rows[0][1][5:]]]


def test_another_table_is_not_taken_for_a_worksheet(worksheet):
    with pytest.raises(EtudeError, match="row 2"):
        worksheet("a,b,c,d,e,f,g\nAnn,,,,,,")


@pytest.mark.parametrize("text", ["02/03/2027 14:22", "2.3.2027, 14:22", "-", "3 March 2027"])
def test_a_time_that_is_not_certain_is_no_time(text):
    assert spelt_time(text) is None


@pytest.mark.parametrize(
    "path", ["CS~21~042/hw.py", "CS/21/042/hw.py", "cs_21_042.ipynb", "CS-21-042 (1).ipynb.txt"]
)
def test_an_id_with_slashes_is_matched(sort, path):
    assert [upload.students for upload in sort([path])] == [("CS/21/042",)]


def test_a_name_that_fits_two_ids_is_given_to_neither(sort):
    assert not sort(["CS21042.py"])


def test_a_slash_stands_only_between_letters_or_digits():
    assert handout_ids_in(["# etude-handout:hw/CS/21/042/3"]) == {("hw", "CS/21/042", "3")}
    assert not any(map(SAFE_ID.fullmatch, ["/a", "a/", "a//b", "a/../b", "a\\b", "a~b"]))
