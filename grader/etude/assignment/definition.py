"""Assignment files: which problems, for how many points, under which limits."""

import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

import msgspec
from msgspec import Meta, Struct, field

from etude.errors import SEE_THE_LIST, EtudeError, suggestion
from etude.sandbox import Limits

Level = Literal["hints", "full", "solutions"]
Positive = Annotated[float, Meta(gt=0, le=1_000_000)]
S = TypeVar("S", bound=Struct)
FORMAT = 1


class _ProblemEntry(Struct):
    name: str | None = None
    points: Positive | None = None
    pick: Annotated[int, Meta(ge=1)] | None = None
    pool: list[str] = field(default=[], name="from")


class _AssignmentFile(Struct):
    problems: Annotated[list[str | _ProblemEntry], Meta(min_length=1)]
    title: str | None = None
    packages: list[str] = []
    time_limit: Annotated[float, Meta(gt=0, le=3600)] = 5
    memory_limit: Annotated[int, Meta(ge=64, le=262_144)] = 1024
    feedback: str = "hints"
    versions: Annotated[int, Meta(ge=1, le=1000)] | None = None
    allow_built_in: bool = False
    format: int = FORMAT


@dataclass(frozen=True)
class Slot:
    """One entry of an assignment's `problems`: each student gets `pick` problems of the pool.

    Each is worth `points`, or the sum of its parts' points if that is None.
    """

    pool: tuple[str, ...]
    pick: int
    points: float | None


@dataclass(frozen=True)
class Assignment:
    """What an assignment's TOML file says."""

    id: str
    title: str
    slots: tuple[Slot, ...]
    limits: Limits
    feedback: Level = "hints"
    versions: int | None = None  # None gives each student a variant of their own
    allow_built_in: bool = False  # in a timed exam, although their solutions are public

    @property
    def problems(self) -> list[str]:
        return [name for slot in self.slots for name in slot.pool]

    def points_of(self, problem: str) -> float | None:
        return next((slot.points for slot in self.slots if problem in slot.pool), None)


def larger_limits(one: Limits, other: Limits) -> Limits:
    """Return limits that allow whatever either of these does."""
    return replace(
        other,
        seconds=max(one.seconds, other.seconds),
        memory_mb=max(one.memory_mb, other.memory_mb),
        packages=tuple(dict.fromkeys([*other.packages, *one.packages])),
    )


def read_toml(path: Path, schema: type[S]) -> S:
    """Read a TOML file, and name any key that the schema does not have."""
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if isinstance(table.get("format"), int) and table["format"] > FORMAT:
            raise EtudeError(f"{path} was written for a newer etude. Upgrade etude.")
        _check_keys(path, table, schema)
        for entry in table["problems"] if isinstance(table.get("problems"), list) else ():
            if isinstance(entry, dict):
                _check_keys(path, entry, _ProblemEntry)
        return msgspec.convert(table, schema)
    except UnicodeDecodeError as error:
        raise EtudeError(
            f"{path} is not UTF-8 text, which TOML must be. Save it as UTF-8."
        ) from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise EtudeError(f"{path} is not valid TOML: {error}.") from error
    except msgspec.ValidationError as error:
        raise EtudeError(f"{path}: {str(error).replace('`$.', '`')}.") from error


def _check_keys(path: Path, table: dict[str, Any], schema: type[Struct]) -> None:
    valid = schema.__struct_encode_fields__
    for key in table:
        if key not in valid:
            misplaced = schema is _ProblemEntry and key in _AssignmentFile.__struct_encode_fields__
            advice = "Move it above [[problems]]." if misplaced else suggestion(key, valid)
            raise EtudeError(f"{path}: unknown key `{key}`. {advice}")


def load_assignment(path: Path, problems: Collection[str]) -> Assignment:
    file = read_toml(path, _AssignmentFile)
    if not re.fullmatch(r"\w[\w.-]*", path.stem):
        raise EtudeError(f"{path}: use only letters, digits, `-` and `_` in the file's name.")
    level: Any = file.feedback
    if level not in get_args(Level):
        raise EtudeError(
            f"{path}: unknown feedback `{level}`. {suggestion(level, get_args(Level))}"
        )
    packages = tuple(dict.fromkeys(["numpy", *file.packages]))
    assignment = Assignment(
        path.stem,
        file.title or path.stem,
        tuple(_slot(path, entry) for entry in file.problems),
        Limits(file.time_limit, file.memory_limit, packages),
        level,
        file.versions,
        file.allow_built_in,
    )
    for name in assignment.problems:
        if name not in problems:
            hint = suggestion(name, problems, SEE_THE_LIST)
            raise EtudeError(f"{path}: unknown problem `{name}`. {hint}")
        if assignment.problems.count(name) > 1:
            raise EtudeError(f"{path}: `{name}` is listed twice. Keep one.")
    return assignment


def _slot(path: Path, entry: str | _ProblemEntry) -> Slot:
    if isinstance(entry, str):
        return Slot((entry,), 1, None)
    if entry.name and not entry.pick and not entry.pool:
        return Slot((entry.name,), 1, entry.points)
    if entry.name or not entry.pick or not entry.pool:
        raise EtudeError(f"{path}: give each entry of `problems` a `name`, or `pick` and `from`.")
    if entry.pick > len(entry.pool):
        raise EtudeError(f"{path}: cannot pick {entry.pick} from {len(entry.pool)} problems.")
    return Slot(tuple(entry.pool), entry.pick, entry.points)
