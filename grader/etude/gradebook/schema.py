"""The store's tables. A change here needs a migration in migrations/versions."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Column, ForeignKey, Index, Table
from sqlalchemy.types import JSON, Boolean, Double, Integer, LargeBinary, String, Text

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


class UtcTime(sa.TypeDecorator[datetime]):
    """A time in UTC. SQLite drops the zone, so it is put back on reading."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> datetime:
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


def key(**types: Any) -> list[Column[Any]]:
    """Return the columns of a primary key."""
    return [Column(name, kind, primary_key=True) for name, kind in types.items()]


def required(**types: Any) -> list[Column[Any]]:
    """Return columns that are never null."""
    return [Column(name, kind, nullable=False) for name, kind in types.items()]


students = Table(
    "students",
    metadata,
    *key(id=String),
    *required(name=Text, email=Text, aliases=JSON, active=Boolean),
)

# Each assignment as it was handed out.
assignments = Table("assignments", metadata, *key(id=String), *required(record=LargeBinary))

# What a whole class shares of one problem: its data files and its code parts' inputs.
shared_data = Table(
    "shared_data",
    metadata,
    *key(id=Integer),
    *required(assignment=String, problem=String, files=LargeBinary, cases=LargeBinary),
    Column("public", JSON(none_as_null=True)),
    Column("built_in", JSON(none_as_null=True)),
)

# A redraw adds rows with the next `draw`; the earlier ones stay.
variants = Table(
    "variants",
    metadata,
    *key(assignment=String, variant_owner=String, problem=String, draw=Integer),
    *required(current=Boolean, shared_data=ForeignKey("shared_data.id")),
    *required(params=LargeBinary, orders=JSON, cases=LargeBinary),
    Column("record", LargeBinary),
)

# Digests of the files that `build` wrote, so that it never replaces one that was edited.
handouts = Table("handouts", metadata, *key(digest=String))

submissions = Table(
    "submissions",
    metadata,
    *key(id=Integer),
    *required(assignment=String, student=ForeignKey("students.id"), digest=String),
    *required(received_at=UtcTime, content=LargeBinary, marked_late=Boolean),
    Column("submitted_at", String),
    Column("serial", sa.BigInteger),
    # It holds all of an `Attempt`, so that SQLite lists them without reading past each `content`.
    Index(
        "ix_attempts", "assignment", "student", "digest", "submitted_at", "marked_late", "serial"
    ),
)

# Grading again adds a row whenever the marks differ.
results = Table(
    "results",
    metadata,
    *key(id=Integer),
    *required(submission=ForeignKey("submissions.id"), graded_at=UtcTime, result=LargeBinary),
    Index(None, "submission"),
)

# Each attempt's last result again, as `summary_of` shortens it, for totals over a whole course.
summaries = Table(
    "summaries",
    metadata,
    *key(submission=ForeignKey("submissions.id")),
    *required(result=LargeBinary),
)

# The log, to which rows are only ever added. `event` is a GradebookEvent, as JSON, and an empty
# `student` is the whole class.
events = Table(
    "events",
    metadata,
    *key(id=Integer),
    *required(assignment=String, student=String, event=Text),
    Index(None, "assignment", "student"),
    Index(None, "student"),
)

# Which course a database that is reached by URL belongs to.
owner = Table("owner", metadata, *key(fingerprint=String))

# The rest is for the server and practice. Its times are seconds since 1970.

# A link is made from the course's secret and the salt, so these rows alone let nobody in.
links = Table(
    "links",
    metadata,
    *key(person=String, is_staff=Boolean),
    *required(salt=String, digest=String),
    Index(None, "digest"),
)

# A browser that is signed in. Its cookie holds the token of which this has the digest.
sign_ins = Table(
    "sign_ins",
    metadata,
    *key(digest=String),
    *required(link=String, expires=Double),  # `link` is the digest of the link that was used
)

# Marking that is still to be done. A server holds a job only while it renews the lease.
jobs = Table(
    "jobs",
    metadata,
    *key(id=Integer),
    *required(assignment=String, student=ForeignKey("students.id"), again=Boolean),
    Column("failures", Integer, nullable=False, default=0),
    Column("lease", String, nullable=False, default=""),
    Column("leased_until", Double, nullable=False, default=0),
)

# The review case that each member of staff has open. A holder is a browser, or else a person.
review_claims = Table(
    "review_claims",
    metadata,
    *key(assignment=String, holder=String),
    *required(person=String, subjects=JSON, until=Double),
)

# See work_sessions.py. A student's own practice file has no roster, and its `student` is empty.
work_sessions = Table(
    "work_sessions",
    metadata,
    *key(id=String),
    *required(student=String, purpose=String),
    Column("assignment", String),
    Column("started", Double),
    Column("deadline", Double),
    Column("finished", Double),
    Index(None, "student"),
    Index(None, "purpose", "finished"),
)


def _per_session(name: str, *keys: str, **types: Any) -> Table:
    """Make a table of rows that belong to a work session, and differ in their `keys`."""
    session = key(session=ForeignKey("work_sessions.id"), **dict.fromkeys(keys, String))
    return Table(name, metadata, *session, *required(**types))


work_drafts = _per_session("work_drafts", "field", draft=Text, saved=Double)
# Drafts that arrived after their session was over.
late_drafts = _per_session("late_drafts", "field", draft=Text, saved=Double)
# Pictures and PDFs that drafts name.
work_figures = _per_session("work_figures", "name", content=LargeBinary)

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
practice_mistakes = _per_session(
    "practice_mistakes", "problem", "name", feedback=Text, time=Double, times=Integer
)
practice_plans = Table(
    "practice_plans", metadata, *key(student=String), *required(exam_date=sa.Date)
)

# The connection to an LMS. lti_records.py describes the rows.
lti_keys = Table("lti_keys", metadata, *key(id=String), *required(pem=Text, made=Double))
lti_tickets = Table(
    "lti_tickets", metadata, *key(digest=String), *required(content=Text, expires=Double)
)
lti_platforms = Table(
    "lti_platforms",
    metadata,
    *key(issuer=String, client_id=String),
    *required(login_url=Text, token_url=Text, keys_url=Text, audience=Text),
)
lti_courses = Table(
    "lti_courses",
    metadata,
    *key(code=String),
    *required(issuer=String, client_id=String, deployment=String, context=String),
    *required(title=Text, asked_by=Text, asked_at=Double, is_connected=Boolean),
    *required(members_url=Text, columns_url=Text, scopes=Text),
)
lti_members = Table(
    "lti_members",
    metadata,
    *key(issuer=String, sub=String),
    *required(name=Text, email=Text, sid=Text, is_student=Boolean, is_staff=Boolean),
    *required(student=String, staff_name=String, doubt=Text, by_hand=Boolean),
)
lti_columns = Table("lti_columns", metadata, *key(course=String, url=String, assignment=String))
lti_scores = Table(
    "lti_scores",
    metadata,
    *key(url=String, sub=String),
    Column("points", Double),
    *required(out_of=Double, sent_at=Double, is_confirmed=Boolean, failures=Integer, problem=Text),
)
lti_tasks = Table(
    "lti_tasks",
    metadata,
    *key(name=String),
    *required(due=Double, not_before=Double, seen=String, lease=String, leased_until=Double),
    *required(failures=Integer, problem=Text, done_at=Double),
)
