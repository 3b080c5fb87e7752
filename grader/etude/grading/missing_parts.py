"""Marking a variant of which some parts can no longer be built. That is the problem's fault."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from etude.grading.results import PartResult
from etude.problem import ManualGrade, Mark, Variant, mark_variant, undecided
from etude.problem.marking import LONGEST_TYPED, as_typed, is_blank

FOLLOWS = "This part follows one that has changed since it was handed out."


def mark_as_handed_out(
    variant: Variant,
    answers: Mapping[str, Any],
    decisions: Mapping[str, ManualGrade],
    stored: Mapping[str, PartResult],
) -> dict[str, Mark]:
    """As `mark_variant`, but a missing part keeps its stored mark, or else awaits a person."""
    missing = variant.missing
    if not missing:
        return mark_variant(variant, answers, decisions)
    old = {name: result.mark for name, result in stored.items()}
    known = {name: _of_missing(variant, name, answers[name], old.get(name)) for name in missing}
    usable = {k: each for k, each in decisions.items() if k not in missing or each.meant is None}
    marks = mark_variant(variant, {**answers, **known}, usable)
    # What follows from a slip in a missing part can no longer be worked out.
    unknown = {name for name in missing if marks[name].verdict not in ("correct", "blank")}
    for part in variant.record.parts:
        name, mark = part.name, marks[part.name]
        if name in missing or not unknown.intersection(part.follows) or mark.credit == 1:
            continue
        unknown.add(name)
        if mark.verdict in ("partial", "incorrect") and not mark.by_staff:
            before = old.get(name)
            if before is None or before.credit is None:
                marks[name] = replace(undecided(FOLLOWS), typed=mark.typed, tex=mark.tex)
            elif before.credit > (mark.credit or 0):
                marks[name] = before
    return marks


def _of_missing(variant: Variant, name: str, answer: Any, stored: Mark | None) -> Mark:
    if stored and stored.credit is not None:
        return stored
    mark = variant.parts[name].compare(answer, None)
    if stored:
        return replace(mark, typed=stored.typed, tex=stored.tex, attachments=stored.attachments)
    if isinstance(answer, Mark):
        return replace(mark, typed=answer.typed[:LONGEST_TYPED])
    return replace(mark, typed="" if is_blank(answer) else as_typed(answer))
