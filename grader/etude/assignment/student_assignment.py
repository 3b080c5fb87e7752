"""A paper: one assignment as one student has it, posed from what was stored."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from etude.assignment.bank import Library
from etude.assignment.definition import Assignment, Slot
from etude.assignment.matching import pose_as_recorded
from etude.assignment.stored import Dealt, Materials
from etude.assignment.versions import version_of
from etude.errors import EtudeError
from etude.problem import Files, Function, Params, Part, Variant
from etude.problem.parts.function import Cases
from etude.problem.parts.missing import MissingPart
from etude.problem.records import ProblemRecord, record_of, tidy
from etude.roster import Student

Hand = Mapping[str, Dealt]


@dataclass(frozen=True)
class Posed:
    """A variant in its place on a paper."""

    variant: Variant
    cases: Mapping[str, Cases]
    record: ProblemRecord

    def points(self, name: str) -> float:
        return tidy(next(part.points for part in self.record.parts if part.name == name))

    @property
    def total(self) -> float:
        return self.record.total

    @property
    def scale(self) -> float:
        return self.total / sum(part.points for part in self.variant.parts.values())

    @property
    def missing(self) -> dict[str, str]:
        """The parts that today's files no longer give, each with the cause."""
        parts = self.variant.parts.items()
        return {name: part.cause for name, part in parts if isinstance(part, MissingPart)}


@dataclass(frozen=True)
class Paper:
    assignment: Assignment
    student: Student
    problems: tuple[Posed, ...]
    draw: int
    holder: str

    @property
    def version(self) -> int | None:
        return version_of(self.holder)

    @property
    def total(self) -> float:
        return round(sum(posed.total for posed in self.problems), 6)

    @property
    def stamp(self) -> str:
        """The words by which a handout says whose it is. They prove nothing."""
        return f"etude-handout:{self.assignment.id}/{self.holder}/{self.draw}"

    def parts(self) -> Iterator[tuple[Posed, str, Part]]:
        for posed in self.problems:
            for name, part in posed.variant.parts.items():
                yield posed, name, part

    @property
    def missing(self) -> list[str]:
        """Why parts that were handed out can no longer be posed."""
        causes = (cause for posed in self.problems for cause in posed.missing.values())
        return list(dict.fromkeys(causes))

    @property
    def given(self) -> Params:
        return {name: v for posed in self.problems for name, v in posed.variant.given.items()}

    @property
    def variables(self) -> list[str]:
        """The names under which answers are expected."""
        given = self.given
        return [
            name for posed in self.problems for name in posed.variant.names if name not in given
        ]

    @property
    def public_files(self) -> dict[str, bytes]:
        variants = [posed.variant for posed in self.problems]
        return {name: v.files.contents[name] for v in variants for name in v.problem.public}


def chosen(slot: Slot, hand: Hand) -> list[str]:
    """Return the problems of a slot that a student holds."""
    return [name for name in slot.pool if name in hand][: slot.pick]


@dataclass(frozen=True)
class Setting:
    """All that the papers of one assignment share. It can be sent to another process."""

    library: Library
    assignment: Assignment
    materials: Mapping[int, tuple[str, Materials]]
    # The last variant posed of each problem, which a class often shares.
    _last: dict[str, tuple[Dealt, Posed]] = field(default_factory=dict, init=False, compare=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return Setting, (self.library, self.assignment, self.materials)

    @property
    def public_files(self) -> dict[str, bytes]:
        """The data files that students' code may read."""
        files: dict[str, bytes] = {}
        for name, materials in dict(self.materials.values()).items():
            for file in materials.public_names(self.library, name):
                if files.setdefault(file, materials.files[file]) != materials.files[file]:
                    raise EtudeError(f"Two problems have different files named {file}. Rename one.")
        return files

    def paper(self, student: Student, hand: Hand, holder: str | None = None) -> Paper:
        listed = [name for slot in self.assignment.slots for name in chosen(slot, hand)]
        # Somebody who was inactive at a redraw may hold a problem that the class no longer has.
        given = dict.fromkeys([*listed, *(name for name in hand if hand[name].record)])
        problems = tuple(self.pose(hand[name]) for name in given)
        names = [name for posed in problems for name in posed.variant.names]
        if twice := next((name for name in names if names.count(name) > 1), None):
            owners = [
                posed.variant.problem.id for posed in problems if twice in posed.variant.names
            ]
            raise EtudeError(
                f"`{self.assignment.id}` would use the name `{twice}` twice, in "
                f"{' and '.join(owners)}. Rename one, or put them in different assignments."
            )
        draw = max(dealt.draw for dealt in hand.values())
        return Paper(self.assignment, student, problems, draw, holder or student.id)

    def pose(self, dealt: Dealt) -> Posed:
        last = self._last.get(dealt.problem)
        if last is None or last[0] != dealt:
            last = self._last[dealt.problem] = dealt, self._pose_afresh(dealt)
        return last[1]

    def _pose_afresh(self, dealt: Dealt) -> Posed:
        _, materials = self.materials[dealt.materials]
        cases = materials.cases | dealt.cases
        if dealt.record:
            variant = pose_as_recorded(self.library, dealt, dealt.record, materials)
            return Posed(variant, cases, dealt.record)
        problem = self.library.problem(dealt.problem)
        with self.library.blaming(problem.id):
            variant = problem.pose(dealt.drawn, Files(materials.files))
        code = {name for name, part in variant.parts.items() if isinstance(part, Function)}
        if code - cases.keys() or set(problem.public) - materials.files.keys():
            raise EtudeError(f"`{problem.id}` has gained a code part or a file since it was drawn.")
        points = self.assignment.points_of(problem.id)
        return Posed(variant, cases, record_of(variant, points, with_keys=False))
