"""The first tables."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _required(**types: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]


def _of_student(table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(["student"], ["students.id"], name=f"fk_{table}_student")


def upgrade() -> None:
    name, number, blob, time = sa.String, sa.Integer, sa.LargeBinary, sa.DateTime(timezone=True)
    op.create_table(
        "students",
        *_required(id=name, name=sa.Text, email=sa.Text, aliases=sa.JSON, active=sa.Boolean),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "materials",
        *_required(id=number, assignment=name, problem=name, files=blob, cases=blob),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "variants",
        *_required(assignment=name, holder=name, problem=name, draw=number, current=sa.Boolean),
        *_required(materials=number, params=blob, orders=sa.JSON, cases=blob),
        sa.PrimaryKeyConstraint("assignment", "holder", "problem", "draw"),
        sa.ForeignKeyConstraint(["materials"], ["materials.id"]),
    )
    op.create_table("handouts", *_required(digest=name), sa.PrimaryKeyConstraint("digest"))
    op.create_table(
        "submissions",
        *_required(id=number, assignment=name, student=name, digest=name),
        *_required(received_at=time, content=blob, marked_late=sa.Boolean),
        sa.Column("submitted_at", name),
        sa.Column("serial", sa.BigInteger),
        sa.PrimaryKeyConstraint("id"),
        _of_student("submissions"),
    )
    op.create_index("ix_submissions_assignment_student", "submissions", ["assignment", "student"])
    op.create_table(
        "results",
        *_required(id=number, submission=number, graded_at=time, result=blob),
        sa.PrimaryKeyConstraint("id"),
        sa.ForeignKeyConstraint(["submission"], ["submissions.id"]),
    )
    op.create_index("ix_results_submission", "results", ["submission"])
    op.create_table(
        "decisions",
        *_required(id=number, assignment=name, student=name, variable=name, answer=name),
        sa.Column("credit", sa.Float),
        sa.Column("meant", sa.Text),
        *_required(comment=sa.Text, made_at=time),
        sa.PrimaryKeyConstraint("id"),
        _of_student("decisions"),
    )
    op.create_table(
        "rulings",
        *_required(id=number, assignment=name, kind=name, student=name, subject=name),
        sa.Column("value", sa.JSON),
        *_required(comment=sa.Text, author=name, made_at=time),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_decisions_assignment_student", "decisions", ["assignment", "student"])
    op.create_index("ix_rulings_student_assignment", "rulings", ["student", "assignment"])
    op.create_table("owner", *_required(fingerprint=name), sa.PrimaryKeyConstraint("fingerprint"))
    _server_tables()


def _server_tables() -> None:
    name, number, flag, seconds = sa.String, sa.Integer, sa.Boolean, sa.Double
    op.create_table(
        "links",
        *_required(person=name, is_staff=flag, salt=name, digest=name),
        sa.PrimaryKeyConstraint("person", "is_staff"),
    )
    op.create_index("ix_links_digest", "links", ["digest"])
    op.create_table(
        "drafts",
        *_required(assignment=name, student=name, field=name, draft=sa.Text),
        sa.PrimaryKeyConstraint("assignment", "student", "field"),
        _of_student("drafts"),
    )
    op.create_table(
        "clocks",
        *_required(assignment=name, student=name, started=seconds, collected=flag),
        sa.PrimaryKeyConstraint("assignment", "student"),
        _of_student("clocks"),
    )
    op.create_table(
        "jobs",
        *_required(id=number, assignment=name, student=name, again=flag, failures=number),
        *_required(lease=name, leased_until=seconds),
        sa.PrimaryKeyConstraint("id"),
        _of_student("jobs"),
    )
