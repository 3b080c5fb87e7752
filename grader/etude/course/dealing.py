"""Drawing what a class does not have yet, and leaving alone what it has."""

import hmac
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from etude.course.assignment import Assignment, Slot
from etude.course.library import Library
from etude.course.papers import Hand, Paper, Setting, chosen
from etude.course.roster import Student
from etude.course.store import Dealt, Materials
from etude.errors import EtudeError, suggestion
from etude.problem import Files, Function, Variant
from etude.problem.parts.function import Cases
from etude.sandbox import Limits

Shelf = dict[int, tuple[str, Materials]]


def seeded(secret: bytes, *labels: str | int) -> np.random.Generator:
    """Return a generator that tells nothing of the secret, nor of any other labels' draws."""
    digest = hmac.digest(secret, json.dumps(labels).encode(), "sha256")
    return np.random.default_rng(int.from_bytes(digest))


@dataclass(frozen=True)
class Dealer:
    """Draws one student's variants. It can be sent to another process."""

    setting: Setting
    secret: bytes

    def deal(self, student: str, held: Hand, redraw: Collection[str] = ()) -> dict[str, Dealt]:
        """Return the student's hand, with what is missing drawn and `redraw` drawn afresh."""
        draw = max((dealt.draw for dealt in held.values()), default=1)
        draw += any(name in held for name in redraw)
        hand = dict(held)
        for slot in self.setting.assignment.slots:
            for name in self._picks(slot, student, held):
                fresh = name not in held or name in redraw
                hand[name] = self._complete(student, name, draw, None if fresh else held[name])
        return hand

    def _picks(self, slot: Slot, student: str, held: Hand) -> list[str]:
        kept = chosen(slot, held)
        rest = [name for name in slot.pool if name not in kept]
        rest.sort(key=lambda name: self._rng("pick", student, name).random())
        return kept + rest[: slot.pick - len(kept)]

    def _complete(self, student: str, name: str, draw: int, dealt: Dealt | None) -> Dealt:
        library, shelf = self.setting.library, self.setting.materials
        problem = library.problem(name)
        id = dealt.materials if dealt else newest(shelf, name)
        files, shared = Files(shelf[id][1].files), shelf[id][1].cases
        with library.blaming(name):
            if dealt is None:
                drawn = problem.draw_variant(self._rng("variant", student, name, draw), files)
                dealt = Dealt(name, draw, id, drawn, {})
            # A shared part comes here only if it was added after the class's materials were stored.
            own = {
                label: part.draw_cases(
                    self._rng("inputs", name, label, "" if part.shared else student)
                )
                for label, part in _code_parts(problem.pose(dealt.drawn, files)).items()
                if label not in shared and label not in dealt.cases
            }
        return replace(dealt, cases=dealt.cases | own)

    def _rng(self, *labels: str | int) -> np.random.Generator:
        return seeded(self.secret, self.setting.assignment.id, *labels)


def newest(shelf: Mapping[int, tuple[str, Materials]], problem: str) -> int:
    return [id for id, (name, _) in shelf.items() if name == problem][-1]


def stock(
    library: Library,
    assignment: Assignment,
    secret: bytes,
    shelf: Mapping[int, tuple[str, Materials]],
    renew: Collection[str] = (),
) -> Shelf:
    """Return the class-wide materials that are missing, under negative ids."""
    new: Shelf = {}
    totals = {}
    for name in assignment.problems:
        editions = sum(problem == name for problem, _ in shelf.values())
        problem, fresh = library.problem(name), not editions or name in renew
        files = library.files(problem) if fresh else Files(shelf[newest(shelf, name)][1].files)
        with library.blaming(name):
            sample = problem.pose(problem.draw_variant(seeded(secret, name), files), files)
            totals[name] = sum(part.points for part in sample.parts.values())
            if fresh:
                cases: dict[str, Cases] = {
                    label: part.draw_cases(seeded(secret, assignment.id, name, editions, label))
                    for label, part in _code_parts(sample).items()
                    if part.shared
                }
                new[-1 - len(new)] = name, Materials(dict(files.contents), cases)
    for slot in assignment.slots:
        if slot.points is None and slot.pick < len(slot.pool):
            _require_equal(assignment, {name: totals[name] for name in slot.pool})
    return new


def _require_equal(assignment: Assignment, totals: Mapping[str, float]) -> None:
    if len(set(totals.values())) > 1:
        worth = ", ".join(f"{name} {points:g}" for name, points in totals.items())
        raise EtudeError(
            f"{assignment.id}.toml picks from problems of unequal points ({worth}). "
            "Give that entry `points`, so that every student can earn the same."
        )


def _code_parts(variant: Variant) -> dict[str, Function]:
    return {name: part for name, part in variant.parts.items() if isinstance(part, Function)}


def preview(library: Library, name: str, seed: int) -> Paper:
    """Draw an assignment, or one problem, from a seed. Nothing is stored."""
    setting, student = preview_setting(library, name, seed), Student(f"seed-{seed}", "", "")
    return setting.paper(student, Dealer(setting, _open_secret(seed)).deal(student.id, {}))


def preview_setting(library: Library, name: str, seed: int) -> Setting:
    if name in library.assignment_files:
        assignment = library.assignment(name)
    elif name in library.problem_files:
        title = library.problem(name).title
        assignment = Assignment(name, title, (Slot((name,), 1, None),), Limits())
    else:
        hint = suggestion(name, [*library.problem_files, *library.assignment_files])
        raise EtudeError(f"There is no problem or assignment `{name}`. {hint}")
    return Setting(library, assignment, stock(library, assignment, _open_secret(seed), {}))


def _open_secret(seed: int) -> bytes:
    return f"preview {seed}".encode()
