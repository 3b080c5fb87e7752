"""How today's files differ from what was handed out, and which command adopts them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from etude.assignment.definition import Assignment, generous
from etude.assignment.matching import pose_today
from etude.assignment.stored import Dealt
from etude.assignment.student_assignment import Hand, Setting
from etude.assignment.updates import with_points
from etude.errors import EtudeError
from etude.problem import Number, Part

UNTIL_THEN = "Its stored marks stand, other answers go to review, and no handout is rewritten."


@dataclass(frozen=True)
class Difference:
    text: str
    redraw: str = ""  # the problem to redraw; without one, `--update` adopts it


def differences(setting: Setting, hands: Iterable[Hand]) -> list[str]:
    """Return the lines of a message to staff, or none if nothing differs."""
    name, library = setting.assignment.id, setting.library
    if name not in library.assignment_files:
        return [f"assignments/{name}.toml is gone. What was handed out still counts."]
    today = library.assignment(name, setting.assignment.problems)
    found = list(_of_assignment(setting.assignment, today))
    # One variant stands for all that share its files, parts and points.
    samples = {
        (each.materials, *((part.variable, part.points) for part in each.record.parts)): each
        for hand in hands
        for each in hand.values()
        if each.record and each.problem in setting.assignment.problems
    }
    for dealt in samples.values():
        found += _of_problem(setting, today, dealt)
    if not found:
        return []
    lines = [f"The files of `{name}` differ from what was built, which still counts:"]
    lines += dict.fromkeys(f"  - {each.text}" for each in found)
    if any(not each.redraw for each in found):
        lines.append(f"To adopt points, title, order and limits: etude build {name} --update")
    if problems := dict.fromkeys(each.redraw for each in found if each.redraw):
        options = " ".join(f"--problem {problem}" for problem in problems)
        lines.append(f"To adopt the changed questions: etude build {name} --redraw {options}")
        lines.append(
            "If nothing is handed out yet, do that now. Work on an older handout is flagged."
        )
    return lines


def _of_assignment(given: Assignment, today: Assignment) -> Iterator[Difference]:
    if given.title != today.title:
        yield Difference(f'The title is now "{today.title}", not "{given.title}".')
    if generous(given.limits, today.limits) != today.limits:
        yield Difference("It now allows less time or memory, or fewer packages.")
    before = {name: slot for slot in given.slots for name in slot.pool}
    after = {name: slot for slot in today.slots for name in slot.pool}
    for name in before | after:
        if name not in before or name not in after:
            yield Difference(f"`{name}` was {'added' if name in after else 'dropped'}.", name)
        elif before[name].pick != after[name].pick or (
            set(before[name].pool) & after.keys() != set(after[name].pool) & before.keys()
        ):
            yield Difference(f"`{name}` is now picked in another way.", name)
    if [name for name in before if name in after] != [name for name in after if name in before]:
        yield Difference("The problems are in another order.")


def _of_problem(setting: Setting, assignment: Assignment, dealt: Dealt) -> Iterator[Difference]:
    name, library, materials = dealt.problem, setting.library, setting.materials[dealt.materials][1]
    try:
        today = pose_today(library, dealt, materials)
        files = library.files(today.problem).contents
    except EtudeError as error:
        yield Difference(
            f"`{name}` no longer works with what was drawn: {str(error).rstrip('.')}. {UNTIL_THEN}",
            name,
        )
        return
    posed = setting.pose(dealt)
    variant, changes = posed.variant, []
    added = dict.fromkeys(today.parts)
    for each, now in zip(posed.record.parts, with_points(posed, assignment).parts, strict=True):
        added.pop(authored := variant.renamed.get(each.name, each.name), None)
        if cause := posed.missing.get(each.name):
            changes.append(f"{cause} {UNTIL_THEN}")
        elif (variable := today.variable(authored)) != each.variable:
            changes.append(f"`{each.variable}` is now `{variable}`. It is marked by its old name.")
        elif _places(today.parts[authored]) != _places(variant.parts[each.name]):
            changes.append(f"`{each.variable}` now asks for more decimal places.")
        if abs(now.points - each.points) > 1e-6:
            yield Difference(
                f"`{each.variable}` is now worth {now.points:.4g}, not {each.points:.4g}."
            )
    changes += [f"`{today.variable(each)}` was added to `{name}`." for each in added]
    if files != materials.files or today.problem.public != variant.problem.public:
        changes.append(f"The data files of `{name}` have changed.")
    yield from (Difference(text, name) for text in changes)


def _places(part: Part) -> int | None:
    return part.places if isinstance(part, Number) else None
