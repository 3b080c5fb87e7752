"""Records of what was handed out, what an override replaced, and results without photos."""

import hashlib
from typing import Any

import sqlalchemy as sa
from alembic import op
from msgspec import msgpack

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "assignments",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("record", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    # These three need the course's files, so `old_records` fills them in on first use.
    op.add_column("variants", sa.Column("record", sa.LargeBinary))
    op.add_column("materials", sa.Column("public", sa.JSON(none_as_null=True)))
    op.add_column("materials", sa.Column("built_in", sa.JSON(none_as_null=True)))
    op.add_column("rulings", sa.Column("replaced", sa.JSON(none_as_null=True)))
    _refer_to_attachments(op.get_bind())
    _note_what_overrides_replaced(op.get_bind())


def _refer_to_attachments(db: sa.Connection) -> None:
    """Keep a digest of each. The stored submission has the bytes."""
    for id in db.scalars(sa.text("SELECT id FROM results")).all():  # one at a time: they are large
        blob = db.scalar(sa.text("SELECT result FROM results WHERE id = :id"), {"id": id})
        result = msgpack.decode(blob)
        marks = [part["mark"] for part in result.get("parts", ())]
        if files := [file for mark in marks for file in mark.get("attachments", ())]:
            for file in files:
                file["digest"] = hashlib.sha256(file.pop("content")).hexdigest()
            update = sa.text("UPDATE results SET result = :result WHERE id = :id")
            db.execute(update, {"id": id, "result": msgpack.encode(result)})


def _note_what_overrides_replaced(db: sa.Connection) -> None:
    overrides = sa.text("SELECT id, subject FROM rulings WHERE kind = 'override' AND subject <> ''")
    # Partners may have handed in each other's work, and then there is no row, and it stays as is.
    marked_before = sa.text(
        "SELECT s.id, r.result FROM rulings o"
        " JOIN submissions s ON s.assignment = o.assignment AND s.student = o.student"
        " JOIN results r ON r.submission = s.id AND r.graded_at <= o.made_at"
        " WHERE o.id = :id ORDER BY s.id DESC, r.id DESC LIMIT 1"
    )
    rulings = sa.table("rulings", sa.column("id"), sa.column("replaced", sa.JSON))
    for id, variable in db.execute(overrides).all():
        for attempt, blob in db.execute(marked_before, {"id": id}).all():
            parts: list[dict[str, Any]] = msgpack.decode(blob).get("parts", [])
            for part in (each for each in parts if each["variable"] == variable):
                was = {"answer": part["answer"], "credit": part["mark"]["credit"], "last": attempt}
                db.execute(rulings.update().where(rulings.c.id == id).values(replaced=was))
