"""The record of what a variant asked when it was handed out. Marking goes by it."""

import hashlib
from typing import TYPE_CHECKING

from msgspec import Struct

from etude.problem.part import Part

if TYPE_CHECKING:
    from etude.problem.variant import Variant


class PartRecord(Struct, frozen=True, omit_defaults=True):
    name: str
    variable: str
    kind: str  # empty where only a stored result tells of the part
    points: float
    follows: tuple[str, ...] = ()
    withheld: bool = False  # whether its mark waits for full feedback
    places: int | None = None  # of a number
    key: str = ""  # a digest, by which the part is recognised if it is renamed


class ProblemRecord(Struct, frozen=True, omit_defaults=True):
    title: str
    parts: tuple[PartRecord, ...]
    code: tuple[str, ...] = ()  # for pytest parts, the functions and classes to write
    given: tuple[str, ...] = ()  # the params that the handout held as code

    @property
    def total(self) -> float:
        return tidy(round(sum(part.points for part in self.parts), 6))


def tidy(points: float) -> float:
    """Return whole points as an integer, so that a page says 2 and not 2.0."""
    return int(points) if points == int(points) else points


def record_of(variant: "Variant", points: float | None, with_keys: bool = True) -> ProblemRecord:
    """Describe a variant whose parts share `points`, or else are worth their own."""
    scale = points / sum(part.points for part in variant.parts.values()) if points else 1.0
    names = {part: name for name, part in variant.parts.items()}
    parts = tuple(
        PartRecord(
            name,
            variant.variable(name),
            part.kind,
            part.points * scale,
            tuple(dict.fromkeys(names[each] for route in part.routes for each in route.earlier)),
            part.withheld,
            part.places,
            key_digest(part) if with_keys else "",
        )
        for name, part in variant.parts.items()
    )
    code = tuple(variant.tested_code)
    return ProblemRecord(variant.problem.title, parts, code, variant.problem.given)


def key_digest(part: Part) -> str:
    """Return a digest of a part's key that no renaming changes, or "" if there is none."""
    try:
        text = part.fingerprint()
    except Exception:  # an author's key need not be one that can be written out
        return ""
    return text and hashlib.sha256(text.encode()).hexdigest()[:16]
