"""Taking edits of an assignment's files into the record of what is handed out."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from msgspec import structs

from etude.assignment.definition import Assignment, Slot
from etude.problem import Variant
from etude.problem.records import ProblemRecord


def with_problems(given: Assignment, today: Assignment, names: Collection[str]) -> Assignment:
    """Add, drop or replace the entries of these problems. A pool is taken whole."""
    taken, slots = set(names), given.slots + today.slots
    for _ in slots:
        taken.update(name for slot in slots if taken & set(slot.pool) for name in slot.pool)
    kept = [slot for slot in given.slots if not taken & set(slot.pool)]
    new = [slot for slot in today.slots if taken & set(slot.pool)]
    return replace(given, slots=_in_order(kept + new, given, today))


def with_settings(given: Assignment, today: Assignment) -> Assignment:
    """Take all but the choice of problems: the title, the limits, the order and the points."""
    slots = (
        replace(slot, points=today.points_of(listed[0]))
        if (listed := [name for name in slot.pool if name in today.problems])
        else slot
        for slot in given.slots
    )
    return replace(today, slots=_in_order(slots, given, today))


def _in_order(slots: Iterable[Slot], given: Assignment, today: Assignment) -> tuple[Slot, ...]:
    places = {name: n for each in (given, today) for n, name in enumerate(each.problems)}
    return tuple(sorted(slots, key=lambda slot: places[slot.pool[0]]))


def with_points(variant: Variant, today: Assignment) -> ProblemRecord:
    """Return the parts that were handed out, each worth what today's files say."""
    name, parts = variant.problem.id, variant.parts
    if variant.missing or name not in today.problems:
        return variant.record
    points = today.points_of(name)
    scale = points / sum(part.points for part in parts.values()) if points else 1.0
    changed = (
        structs.replace(each, points=parts[each.name].points * scale)
        for each in variant.record.parts
    )
    return structs.replace(variant.record, parts=tuple(changed))
