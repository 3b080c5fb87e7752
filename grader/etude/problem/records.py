"""What is stored of a variant when it is handed out. Marking goes by it."""

from msgspec import Struct


class DrawnValues(Struct, frozen=True):
    """All that is stored of a variant: plain data, from which it is built again."""

    params: bytes
    orders: dict[str, list[str]]


class Cases(Struct, frozen=True):
    """Packed argument tuples. The public ones are in the handout; the scored ones never are."""

    public: tuple[bytes, ...]
    scored: tuple[bytes, ...]
    # The positions of the edge cases among the scored inputs. With None, every input counts
    # alike, and a result is right or wrong as a whole.
    edges: tuple[int, ...] | None = None


class PartRecord(Struct, frozen=True, omit_defaults=True):
    name: str
    variable: str
    kind: str  # empty where only a stored result tells of the part
    points: float
    follows: tuple[str, ...] = ()
    withheld: bool = False  # whether its mark waits for full feedback
    places: int | None = None  # of a number
    key: str = ""  # a digest, by which the part is recognised if it is renamed
    needs_steps: bool = False  # whether the question said that the result alone earns nothing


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
