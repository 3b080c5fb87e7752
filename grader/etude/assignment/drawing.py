"""Drawing what a class does not have yet, and leaving alone what it has."""

import hmac
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from etude.assignment.bank import Library
from etude.assignment.definition import Assignment, Slot
from etude.assignment.matching import pose_today
from etude.assignment.stored import Dealt, Materials
from etude.assignment.student_assignment import Hand, Paper, Setting, chosen
from etude.errors import EtudeError, suggestion
from etude.problem import Drawn, Files, Function, Variant
from etude.problem.parts.function import Cases
from etude.problem.records import ProblemRecord, record_of
from etude.roster import Student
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
    # By problem, a variant that the class has. One that is drawn now gets the same parts.
    examples: Mapping[str, Dealt] = field(default_factory=dict)

    def deal(self, student: str, held: Hand, redraw: Collection[str] = ()) -> dict[str, Dealt]:
        """Return the student's hand: what they hold, with the problems of `redraw` drawn afresh."""
        if held and not redraw:
            return dict(held)
        slots = self.setting.assignment.slots
        names = [name for slot in slots for name in self._picks(slot, student, held)]
        kept = {name: held[name] for name in names if name in held and name not in redraw}
        draw = max((dealt.draw for dealt in held.values()), default=0) + (len(kept) < len(names))
        if len(kept) == len(names) and all(dealt.draw < draw for dealt in kept.values()):
            # Dropping the problem that was drawn last must not outdate the handout.
            return {name: replace(dealt, draw=draw) for name, dealt in kept.items()}
        return {name: kept.get(name) or self._draw(student, name, draw) for name in names}

    def _picks(self, slot: Slot, student: str, held: Hand) -> list[str]:
        kept = chosen(slot, held)
        rest = [name for name in slot.pool if name not in kept]
        rest.sort(key=lambda name: self._rng("pick", student, name).random())
        return kept + rest[: slot.pick - len(kept)]

    def _draw(self, student: str, name: str, draw: int) -> Dealt:
        library, shelf = self.setting.library, self.setting.materials
        problem, id = library.problem(name), newest(shelf, name)
        files, shared = Files(shelf[id][1].files), shelf[id][1].cases
        with library.blaming(name):
            drawn = problem.draw_variant(self._rng("variant", student, name, draw), files)
            variant = problem.pose(drawn, files)
            # A shared part comes here only if it was added after the class's materials were stored.
            cases = {
                label: part.draw_cases(
                    self._rng("inputs", name, label, "" if part.shared else student)
                )
                for label, part in _code_parts(variant).items()
                if label not in shared
            }
            record = record_of(variant, self.setting.assignment.points_of(name))
        dealt = Dealt(name, draw, id, drawn, cases, record)
        example = self.examples.get(name)
        return self._like(example, dealt, record) if example else dealt

    def _like(self, example: Dealt, dealt: Dealt, own: ProblemRecord) -> Dealt:
        """Give a new variant the parts and points that the class got, if they have been edited."""
        setting, posed = self.setting, self.setting.pose(example)
        variant = pose_today(setting.library, example, setting.materials[example.materials][1])
        today = record_of(variant, setting.assignment.points_of(dealt.problem), with_keys=False)
        given, renamed = posed.record, posed.variant.renamed
        if not posed.missing and _outline(today) == _outline(given):
            return dealt  # its parts may still differ from the example's, with its numbers
        keys = {part.name: part.key for part in own.parts}
        names = {part.name: renamed.get(part.name, part.name) for part in given.parts}
        # A part that the example lacks, even today, comes with these numbers and is no addition.
        parts = [
            replace(part, key="" if part.name in posed.missing else keys[names[part.name]])
            for part in given.parts
            if part.name in posed.missing or names[part.name] in keys
        ]
        known = {*variant.parts, *names}
        parts += [part for part in own.parts if part.name not in known]
        old = {new: name for name, new in names.items()}
        orders = {old.get(name, name): each for name, each in dealt.drawn.orders.items()}
        orders |= {k: v for k, v in example.drawn.orders.items() if k in posed.missing}
        return replace(
            dealt,
            drawn=Drawn(dealt.drawn.params, orders),
            cases={old.get(name, name): each for name, each in dealt.cases.items()},
            record=replace(given, parts=tuple(parts)),
        )

    def _rng(self, *labels: str | int) -> np.random.Generator:
        return seeded(self.secret, self.setting.assignment.id, *labels)


def _outline(record: ProblemRecord) -> list[tuple[str, str, float, int | None]]:
    return [(each.name, each.variable, round(each.points, 6), each.places) for each in record.parts]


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
    for name in assignment.problems:
        editions = sum(problem == name for problem, _ in shelf.values())
        if editions and name not in renew:
            continue
        sample = _sample(library, name, secret)
        with library.blaming(name):
            cases: dict[str, Cases] = {
                label: part.draw_cases(seeded(secret, assignment.id, name, editions, label))
                for label, part in _code_parts(sample).items()
                if part.shared
            }
        files, built_in = dict(sample.files.contents), library.built_in_files(name)
        new[-1 - len(new)] = name, Materials(files, cases, sample.problem.public, built_in)
    require_equal_pools(library, assignment, secret, {name for name, _ in new.values()})
    return new


def _sample(library: Library, name: str, secret: bytes) -> Variant:
    problem = library.problem(name)
    files = library.files(problem)
    with library.blaming(name):
        return problem.pose(problem.draw_variant(seeded(secret, name), files), files)


def require_equal_pools(
    library: Library, assignment: Assignment, secret: bytes, problems: Collection[str]
) -> None:
    """Check that every pick from the pools of these problems is worth the same."""
    for slot in assignment.slots:
        if slot.points is None and slot.pick < len(slot.pool) and set(slot.pool) & set(problems):
            parts = {name: _sample(library, name, secret).parts.values() for name in slot.pool}
            _require_equal(assignment, {k: sum(p.points for p in v) for k, v in parts.items()})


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
