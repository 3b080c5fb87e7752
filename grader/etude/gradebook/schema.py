"""The store's tables. A change here needs a migration in migrations/versions."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

students = Table(
    "students",
    metadata,
    Column("id", String, primary_key=True),
    Column("name", Text, nullable=False),
    Column("email", Text, nullable=False),
    Column("aliases", JSON, nullable=False),
    Column("active", Boolean, nullable=False),
)

# Each assignment as it was handed out.
assignments = Table(
    "assignments",
    metadata,
    Column("id", String, primary_key=True),
    Column("record", LargeBinary, nullable=False),
)

# What a whole class shares of one problem: its data files and its code parts' inputs.
shared_data = Table(
    "shared_data",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("assignment", String, nullable=False),
    Column("problem", String, nullable=False),
    Column("files", LargeBinary, nullable=False),
    Column("cases", LargeBinary, nullable=False),
    Column("public", JSON(none_as_null=True)),
    Column("built_in", JSON(none_as_null=True)),
)

# A redraw adds rows with the next `draw`; the earlier ones stay.
variants = Table(
    "variants",
    metadata,
    Column("assignment", String, primary_key=True),
    Column("variant_owner", String, primary_key=True),
    Column("problem", String, primary_key=True),
    Column("draw", Integer, primary_key=True),
    Column("current", Boolean, nullable=False),
    Column("shared_data", ForeignKey("shared_data.id"), nullable=False),
    Column("params", LargeBinary, nullable=False),
    Column("orders", JSON, nullable=False),
    Column("cases", LargeBinary, nullable=False),
    Column("record", LargeBinary),
)

# Digests of the files that `build` wrote, so that it never replaces one that was edited.
handouts = Table("handouts", metadata, Column("digest", String, primary_key=True))

submissions = Table(
    "submissions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("assignment", String, nullable=False),
    Column("student", ForeignKey("students.id"), nullable=False),
    Column("digest", String, nullable=False),
    Column("received_at", DateTime(timezone=True), nullable=False),
    Column("content", LargeBinary, nullable=False),
    Column("submitted_at", String),
    Column("marked_late", Boolean, nullable=False),
    Column("serial", BigInteger),
    Index(None, "assignment", "student"),
)

# Grading again adds a row whenever the result differs.
results = Table(
    "results",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("submission", ForeignKey("submissions.id"), nullable=False, index=True),
    Column("graded_at", DateTime(timezone=True), nullable=False),
    Column("result", LargeBinary, nullable=False),
)

# The log, to which rows are only ever added. An empty `student` is the whole class.
events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("assignment", String, nullable=False),
    Column("student", String, nullable=False),
    Column("event", Text, nullable=False),  # a GradebookEvent, as JSON
    Index(None, "assignment", "student"),
)

# Which course a database that is reached by URL belongs to.
owner = Table("owner", metadata, Column("fingerprint", String, primary_key=True))

# The rest is for the server and practice. Its times are seconds since 1970.

# A link is made from the course's secret and the salt, so these rows alone let nobody in.
links = Table(
    "links",
    metadata,
    Column("person", String, primary_key=True),
    Column("is_staff", Boolean, primary_key=True),
    Column("salt", String, nullable=False),
    Column("digest", String, nullable=False, index=True),
)

# Marking that is still to be done. A server holds a job only while it renews the lease.
jobs = Table(
    "jobs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("assignment", String, nullable=False),
    Column("student", ForeignKey("students.id"), nullable=False),
    Column("again", Boolean, nullable=False),
    Column("failures", Integer, nullable=False, default=0),
    Column("lease", String, nullable=False, default=""),
    Column("leased_until", Double, nullable=False, default=0),
)

# See work_sessions.py. A student's own practice file has no roster, and its `student` is empty.
work_sessions = Table(
    "work_sessions",
    metadata,
    Column("id", String, primary_key=True),
    Column("student", String, nullable=False, index=True),
    Column("purpose", String, nullable=False),
    Column("assignment", String),
    Column("started", Double),
    Column("deadline", Double),
    Column("finished", Double),
    Index(None, "purpose", "finished"),
)


def _per_session(name: str, *keys: str, **types: Any) -> Table:
    """Make a table of rows that belong to a work session, and differ in their `keys`."""
    return Table(
        name,
        metadata,
        Column("session", ForeignKey("work_sessions.id"), primary_key=True),
        *(Column(key, String, primary_key=True) for key in keys),
        *(Column(column, kind, nullable=False) for column, kind in types.items()),
    )


work_drafts = _per_session("work_drafts", "field", draft=Text)

# What practice adds to a work session. See practice/records.py.
practice_sessions = _per_session(
    "practice_sessions", title=String, topic=String, marked=Boolean, items=LargeBinary
)
practice_responses = _per_session("practice_responses", "field", response=LargeBinary)
practice_outcomes = _per_session(
    "practice_outcomes",
    "problem",
    topic=String,
    skills=JSON,
    time=Double,
    score=Double,
    rating=Integer,
)
practice_mistakes = _per_session("practice_mistakes", "problem", "name", feedback=Text, time=Double)
practice_plans = Table(
    "practice_plans",
    metadata,
    Column("student", String, primary_key=True),
    Column("exam_date", Date, nullable=False),
)
