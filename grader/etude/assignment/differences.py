"""How a course's files now differ from what was handed out, and which command adopts the edits."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from etude.assignment.definition import Assignment, larger_limits
from etude.assignment.matching import build_today
from etude.assignment.stored import StoredVariant
from etude.assignment.student_assignment import AssignmentContext, StoredVariants
from etude.assignment.updates import with_points
from etude.errors import EtudeError

UNTIL_THEN = "Its stored marks are kept, other answers go to review, and no handout is rewritten."


@dataclass(frozen=True)
class FileChange:
    text: str
    redraw: str = ""  # the problem to redraw; without one, `--update` adopts it


def differences(
    context: AssignmentContext, variants_by_owner: Iterable[StoredVariants]
) -> list[str]:
    """Return the lines of a message to staff, or none if nothing differs."""
    name, bank = context.assignment.id, context.bank
    if name not in bank.assignment_files:
        return [f"assignments/{name}.toml is gone. What was handed out still counts."]
    today = bank.assignment(name, context.assignment.problems)
    found = list(_of_assignment(context.assignment, today))
    # It is enough to check one of the variants that share its files, parts and points: the last.
    samples = {
        (each.shared_data, *((part.variable, part.points) for part in each.record.parts)): each
        for stored_variants in variants_by_owner
        for each in stored_variants.values()
        if each.record and each.problem in context.assignment.problems
    }
    for stored in samples.values():
        found += _of_problem(context, today, stored)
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


def _of_assignment(built: Assignment, today: Assignment) -> Iterator[FileChange]:
    if built.title != today.title:
        yield FileChange(f'The title is now "{today.title}", not "{built.title}".')
    if larger_limits(built.limits, today.limits) != today.limits:
        yield FileChange("It now allows less time or memory, or fewer packages.")
    before = {name: slot for slot in built.slots for name in slot.pool}
    after = {name: slot for slot in today.slots for name in slot.pool}
    for name in before | after:
        if name not in before or name not in after:
            yield FileChange(f"`{name}` was {'added' if name in after else 'dropped'}.", name)
        elif before[name].pick != after[name].pick or (
            set(before[name].pool) & after.keys() != set(after[name].pool) & before.keys()
        ):
            yield FileChange(f"`{name}` is now picked in another way.", name)
    if [name for name in before if name in after] != [name for name in after if name in before]:
        yield FileChange("The problems are in another order.")


def _of_problem(
    context: AssignmentContext, assignment: Assignment, stored: StoredVariant
) -> Iterator[FileChange]:
    name, bank, shared_data = stored.problem, context.bank, context.shared_data_of(stored)
    try:
        today = build_today(bank, stored, shared_data)
        files = bank.files(today.problem).contents
    except EtudeError as error:
        yield FileChange(
            f"`{name}` no longer works with what was drawn: {str(error).rstrip('.')}. {UNTIL_THEN}",
            name,
        )
        return
    variant = context.variant(stored)
    changes = []
    added = dict.fromkeys(today.parts)
    for each, now in zip(variant.record.parts, with_points(variant, assignment).parts, strict=True):
        added.pop(authored := variant.renamed.get(each.name, each.name), None)
        if cause := variant.missing.get(each.name):
            changes.append(f"{cause} {UNTIL_THEN}")
        elif (variable := today.variable(authored)) != each.variable:
            changes.append(f"`{each.variable}` is now `{variable}`. It is marked by its old name.")
        elif today.parts[authored].places != variant.parts[each.name].places:
            changes.append(f"`{each.variable}` now asks for more decimal places.")
        if abs(now.points - each.points) > 1e-6:
            yield FileChange(
                f"`{each.variable}` is now worth {now.points:.4g}, not {each.points:.4g}."
            )
    changes += [f"`{today.variable(each)}` was added to `{name}`." for each in added]
    if files != shared_data.files or today.problem.public != variant.problem.public:
        changes.append(
            f"The {'handout' if today.homework else 'data'} files of `{name}` have changed."
        )
    yield from (FileChange(text, name) for text in changes)
