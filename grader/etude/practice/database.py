"""Opening the file that holds a student's own history."""

import sqlite3
from contextlib import closing
from pathlib import Path

from etude.errors import EtudeError
from etude.gradebook.database import Database, DatabaseError, Migrations
from etude.practice.schema import VERSION_TABLE

# Covers the tables and the records that are packed into them.
REVISION = "0001"
MIGRATIONS = Migrations("etude.practice", VERSION_TABLE, REVISION)


def open_database(path: Path) -> Database:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    # A home folder may be on a network drive, where WAL mode fails or corrupts the file.
    database = Database(path, pooled=True, wal=False)
    try:
        _leave_wal_mode(path)
        database.migrate(MIGRATIONS)
    except (sqlite3.Error, DatabaseError) as error:
        cause = error.cause if isinstance(error, DatabaseError) else error
        advice = (
            "Stop any other `etude practice`. If this folder is full or cannot lock files, set "
            "ETUDE_DATA to another."
            if isinstance(cause, sqlite3.OperationalError)
            else "Restore your practice history from a copy, or move the file away to start afresh."
        )
        raise EtudeError(f"{path}: {cause}. {advice}") from error
    return database


def _leave_wal_mode(path: Path) -> None:
    """Convert a history that is in WAL mode, with whatever is still in its `-wal` file."""
    with closing(sqlite3.connect(path)) as db:
        # With an exclusive lock, SQLite reads that file without shared memory.
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        db.execute("PRAGMA journal_mode = DELETE")
