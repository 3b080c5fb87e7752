"""Opening the file that holds a student's own history."""

from pathlib import Path

from etude.course.database import Database, DatabaseError, Migrations
from etude.errors import EtudeError
from etude.practice.schema import VERSION_TABLE

# Covers the tables and the records that are packed into them.
REVISION = "0001"
MIGRATIONS = Migrations("etude.practice", VERSION_TABLE, REVISION)


def open_database(path: Path) -> Database:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    # A save for every pause in typing must not wait for the disk.
    database = Database(path, pooled=True, durable=False)
    try:
        database.migrate(MIGRATIONS)
    except DatabaseError as error:
        raise EtudeError(
            f"{path}: {error.cause}. Restore your practice history from a copy, or move the file "
            "away to start afresh."
        ) from error
    return database
