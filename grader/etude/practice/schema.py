"""The history's tables. A change here needs a migration in migrations/versions.

Times are seconds since 1970, which mean the same in every database and time zone.
"""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Date,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
)

# Our own, so that these tables can share a database with a course's.
VERSION_TABLE = "practice_version"
metadata = MetaData()

sittings = Table(
    "practice_sittings",
    metadata,
    Column("id", String, primary_key=True),
    Column("student", String, nullable=False, index=True),
    Column("is_exam", Boolean, nullable=False),
    Column("title", String, nullable=False),
    Column("topic", String, nullable=False),
    Column("started", Double, nullable=False),
    Column("deadline", Double),
    Column("finished", Double),
    Column("marked", Boolean, nullable=False),
    Column("items", LargeBinary, nullable=False),
)

responses = Table(
    "practice_responses",
    metadata,
    Column("sitting", ForeignKey(sittings.c.id), primary_key=True),
    Column("field", String, primary_key=True),
    # Apart from the rest, so that saving what is typed never races with marking.
    Column("draft", Text, nullable=False),
    Column("response", LargeBinary, nullable=False),
)

outcomes = Table(
    "practice_outcomes",
    metadata,
    Column("sitting", ForeignKey(sittings.c.id), primary_key=True),
    Column("problem", String, primary_key=True),
    Column("topic", String, nullable=False),
    Column("skills", JSON, nullable=False),
    Column("time", Double, nullable=False),
    Column("score", Double, nullable=False),
    Column("rating", Integer, nullable=False),
)

mistakes = Table(
    "practice_mistakes",
    metadata,
    Column("sitting", ForeignKey(sittings.c.id), primary_key=True),
    Column("problem", String, primary_key=True),
    Column("name", String, primary_key=True),
    Column("lesson", Text, nullable=False),
    Column("time", Double, nullable=False),
)

plans = Table(
    "practice_plans",
    metadata,
    Column("student", String, primary_key=True),
    Column("exam_date", Date, nullable=False),
)
