"""The history must work on a network drive, where SQLite can have no shared memory."""

import shutil
import sqlite3
from contextlib import closing
from datetime import date

import pytest

from etude.errors import EtudeError
from etude.practice.history import History, open_database


def test_a_new_history_is_one_file(tmp_path):
    with closing(open_database(tmp_path / "practice.sqlite")) as database:
        History(database).set_exam_date(date(2027, 3, 1))
        assert [path.name for path in tmp_path.iterdir()] == ["practice.sqlite"]


def test_a_history_in_wal_mode_opens_whole_without_shared_memory(tmp_path):
    old, new = tmp_path / "old/practice.sqlite", tmp_path / "new/practice.sqlite"
    with closing(open_database(old)) as database:
        History(database).set_exam_date(date(2027, 3, 1))
    with closing(sqlite3.connect(old, isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("UPDATE practice_plans SET exam_date = '2027-04-02'")
        # As after a crash, the last change is only in the -wal file.
        shutil.copytree(old.parent, new.parent, ignore=shutil.ignore_patterns("*-shm"))
    (new.parent / "practice.sqlite-shm").mkdir()  # so that it cannot be opened
    with closing(open_database(new)) as database:
        assert History(database).exam_date() == date(2027, 4, 2)
        History(database).set_exam_date(None)
        assert not (new.parent / "practice.sqlite-wal").exists()


def test_a_damaged_history_is_named_and_left_alone(tmp_path):
    (path := tmp_path / "practice.sqlite").write_text("not a database " * 20)
    with pytest.raises(EtudeError, match="Restore your practice history"):
        open_database(path)
    assert path.read_text() == "not a database " * 20
