"""One log of typed events in place of `rulings` and `decisions`, and plain names elsewhere."""

import heapq
import json
from datetime import UTC, datetime
from typing import Any

import msgspec
import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

Fields = dict[str, Any]
# For each kind, the field that takes the old `value`. In the others, it was true or taken back.
_VALUE = {
    "due": "at", "open": "at", "submitted": "at", "extension": "until", "timezone": "name",
    "late-penalty": "percent", "counts": "which", "out-of": "points", "override": "points",
    "duration": "minutes", "extra-time": "minutes", "attempts": "attempts", "partners": "team",
    "version": "version", "regrade": "state", "feedback": "level",
}  # fmt: skip


def upgrade() -> None:
    events = op.create_table(
        "events",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("assignment", sa.String, nullable=False),
        sa.Column("student", sa.String, nullable=False),
        sa.Column("event", sa.Text, nullable=False),
    )
    op.create_index("ix_events_assignment_student", "events", ["assignment", "student"])
    # Of two rulings the one with the later time held, and of two decisions the one stored later.
    rulings = _read("rulings", "made_at, id", value=sa.JSON, replaced=sa.JSON)
    in_order = heapq.merge(
        ((row, _ruling(row)) for row in rulings),
        ((row, _decision(row)) for row in _read("decisions", "id")),
        key=lambda pair: pair[0].made_at,
    )
    op.bulk_insert(events, [_event(*pair) for pair in in_order])
    op.drop_table("rulings")
    op.drop_table("decisions")
    op.rename_table("materials", "shared_data")
    op.execute("ALTER TABLE variants RENAME COLUMN materials TO shared_data")
    op.execute("ALTER TABLE variants RENAME COLUMN holder TO variant_owner")


def _read(table: str, order: str, **types: Any) -> list[sa.Row[Any]]:
    query = sa.text(f"SELECT * FROM {table} ORDER BY {order}")
    return list(op.get_bind().execute(query.columns(made_at=sa.DateTime(timezone=True), **types)))


def _event(row: sa.Row[Any], fields: Fields) -> Fields:
    made_at: datetime = row.made_at if row.made_at.tzinfo else row.made_at.replace(tzinfo=UTC)
    common = {"student": row.student, "comment": row.comment, "made_at": made_at.astimezone(UTC)}
    event = msgspec.json.encode(fields | common).decode()
    return {"assignment": row.assignment, "student": row.student, "event": event}


def _ruling(row: sa.Row[Any]) -> Fields:
    fields = {"kind": row.kind, "author": row.author, "source": _source(row)}
    fields |= {_VALUE[row.kind]: row.value} if row.kind in _VALUE else {"undo": not row.value}
    if row.kind in ("void", "override", "regrade"):
        fields["variable"] = row.subject
    elif row.kind in ("submitted", "withdrawn"):
        fields["attempt"] = int(row.subject)
    elif row.kind == "practice":
        fields["problem"] = row.subject
    elif row.kind.endswith("-released"):
        fields |= {"kind": "release", "what": row.kind.removesuffix("-released")}
    if row.replaced:
        fields["replaced"] = {"last_attempt": row.replaced.pop("last"), **row.replaced}
    return fields


def _source(row: sa.Row[Any]) -> str:
    """Until now, only the comment said where a ruling came from."""
    match row.kind, row.comment:
        case "partners", "As the LMS lists them.":
            return "lms"
        case ("version", "Handed out online.") | ("withdrawn", "Its owner is now known."):
            return "etude"
        case kind, comment if kind == "out-of" or (
            kind in ("override", "excused") and comment.startswith("Imported from")
        ):
            return "import"
    return "student" if row.value == "asked" else "staff"


def _decision(row: sa.Row[Any]) -> Fields:
    """Nobody recorded who made a decision, so it gets no author."""
    if not row.variable and row.meant:
        return {"kind": "corrected", "answer": row.answer, "cells": json.loads(row.meant)}
    if not row.variable:
        return {"kind": "accepted", "answer": row.answer}
    about = {"variable": row.variable, "answer": row.answer}
    if row.credit is None:
        return about | {"kind": "read-as", "text": row.meant}
    return about | {"kind": "credit", "credit": row.credit}
