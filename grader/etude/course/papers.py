"""A paper: one assignment as one student has it, posed from what was stored."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from etude.course.assignment import Assignment, Slot
from etude.course.holders import version_of
from etude.course.library import Library
from etude.course.roster import Student
from etude.course.store import Dealt, Materials
from etude.errors import EtudeError
from etude.problem import Files, Function, Params, Part, Variant
from etude.problem.parts.function import Cases

Hand = Mapping[str, Dealt]


@dataclass(frozen=True)
class Posed:
    """A variant in its place on a paper."""

    variant: Variant
    cases: Mapping[str, Cases]
    scale: float

    def points(self, name: str) -> float:
        return self.variant.parts[name].points * self.scale

    @property
    def total(self) -> float:
        return round(sum(map(self.points, self.variant.parts)), 6)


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
            public = self.library.problem(name).public if name in self.assignment.problems else ()
            for file in materials.files.keys() & public:
                if files.setdefault(file, materials.files[file]) != materials.files[file]:
                    raise EtudeError(f"Two problems have different files named {file}. Rename one.")
        return files

    def stale_files(self) -> list[str]:
        """Return the problems whose data files differ from the stored ones, which still count."""
        stored = dict(self.materials.values())
        return [
            name
            for name in self.assignment.problems
            if self.library.files(self.library.problem(name)).contents != stored[name].files
        ]

    def holds(self, hand: Hand) -> bool:
        return all(len(chosen(slot, hand)) == slot.pick for slot in self.assignment.slots)

    def paper(self, student: Student, hand: Hand, holder: str | None = None) -> Paper:
        problems = tuple(
            self._pose(hand[name], slot.points)
            for slot in self.assignment.slots
            for name in chosen(slot, hand)
        )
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

    def _pose(self, dealt: Dealt, points: float | None) -> Posed:
        last = self._last.get(dealt.problem)
        if last is None or last[0] != dealt:
            last = self._last[dealt.problem] = dealt, self._pose_afresh(dealt, points)
        return last[1]

    def _pose_afresh(self, dealt: Dealt, points: float | None) -> Posed:
        problem = self.library.problem(dealt.problem)
        _, materials = self.materials[dealt.materials]
        with self.library.blaming(problem.id):
            variant = problem.pose(dealt.drawn, Files(materials.files))
        cases = materials.cases | dealt.cases
        code = {name for name, part in variant.parts.items() if isinstance(part, Function)}
        again = f"since it was built. Run `etude build {self.assignment.id}"
        if code - cases.keys():
            raise EtudeError(f"`{problem.id}` has gained a code part {again}`.")
        if set(problem.public) - materials.files.keys():
            raise EtudeError(f"`{problem.id}` has gained a data file {again} --redraw`.")
        own = sum(part.points for part in variant.parts.values())
        return Posed(variant, cases, points / own if points else 1)
