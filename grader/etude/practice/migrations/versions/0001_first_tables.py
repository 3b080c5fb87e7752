"""The first tables."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _required(**types: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]


def _per_sitting(table: str, key: list[str], **types: Any) -> None:
    op.create_table(
        table,
        *_required(sitting=sa.String, **dict.fromkeys(key, sa.String), **types),
        sa.PrimaryKeyConstraint("sitting", *key, name=f"pk_{table}"),
        sa.ForeignKeyConstraint(["sitting"], ["practice_sittings.id"], name=f"fk_{table}_sitting"),
    )


def upgrade() -> None:
    name, real, flag, blob = sa.String, sa.Double, sa.Boolean, sa.LargeBinary
    op.create_table(
        "practice_sittings",
        *_required(id=name, student=name, is_exam=flag, title=name, topic=name, started=real),
        sa.Column("deadline", real),
        sa.Column("finished", real),
        *_required(marked=flag, items=blob),
        sa.PrimaryKeyConstraint("id", name="pk_practice_sittings"),
    )
    op.create_index("ix_practice_sittings_student", "practice_sittings", ["student"])
    _per_sitting("practice_responses", ["field"], draft=sa.Text, response=blob)
    _per_sitting(
        "practice_outcomes",
        ["problem"],
        topic=name,
        skills=sa.JSON,
        time=real,
        score=real,
        rating=sa.Integer,
    )
    _per_sitting("practice_mistakes", ["problem", "name"], lesson=sa.Text, time=real)
    op.create_table(
        "practice_plans",
        *_required(student=name, exam_date=sa.Date),
        sa.PrimaryKeyConstraint("student", name="pk_practice_plans"),
    )
