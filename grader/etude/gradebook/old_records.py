"""Making the record of what was handed out, for variants stored at revision 0001."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from msgspec import structs

from etude.assignment.bank import Library
from etude.assignment.definition import Assignment, Slot
from etude.assignment.matching import pose_today
from etude.assignment.stored import Dealt
from etude.assignment.student_assignment import Setting, chosen
from etude.errors import EtudeError
from etude.gradebook.gradebook import Gradebook
from etude.gradebook.store import Store
from etude.grading.results import PartResult, Result
from etude.problem.parts import Lettered
from etude.problem.records import PartRecord, ProblemRecord, key_digest, record_of

Marked = dict[str, list[PartResult]]  # by problem


def fill_records(store: Store, library: Library, name: str, today: Assignment) -> None:
    """Take each record from stored results where there are any, and else from today's files.

    A variant that has no result and cannot be posed is left for a later call.
    """
    newest_last = [each for each in Gradebook(store, name).results().values() if each.parts]
    own = {result.student: _by_problem([result]) for result in newest_last}
    marked = _by_problem(newest_last)
    hands = store.dealt(name)
    held = {problem for hand in hands.values() for problem in hand}
    assignment = store.assignment(name) or _as_handed_out(today, held, marked)
    setting = Setting(library, assignment, store.materials(name, today.problems))
    filled = {}
    for holder, hand in hands.items():
        given = own.get(holder) or [each for s in assignment.slots for each in chosen(s, hand)]
        filled[holder] = {
            problem: _recorded(setting, dealt, own.get(holder, marked).get(problem))
            for problem, dealt in hand.items()
            if dealt.record or problem in given
        }
        # Answers' digests, and so decisions, depend on the highest draw of all that was held.
        draw = max(dealt.draw for dealt in hand.values())
        if all(dealt.draw < draw for dealt in filled[holder].values()):
            filled[holder] = {k: structs.replace(v, draw=draw) for k, v in filled[holder].items()}
    for id, (problem, materials) in setting.materials.items():
        if materials.public is None:
            with suppress(EtudeError):
                public = [
                    each for each in library.problem(problem).public if each in materials.files
                ]
                store.save_file_names(id, public, library.built_in_files(problem))
    store.save_deal(name, {}, {k: v for k, v in filled.items() if v != hands[k]}, assignment)


def _by_problem(results: Iterable[Result]) -> Marked:
    """Return each problem's parts in the last result that has it."""
    found: Marked = {}
    for result in results:
        for problem in dict.fromkeys(part.problem for part in result.parts):
            found[problem] = [part for part in result.parts if part.problem == problem]
    return found


def _as_handed_out(today: Assignment, held: set[str], marked: Marked) -> Assignment:
    given = held & marked.keys() or held
    slots = [slot for slot in today.slots if given.intersection(slot.pool)]
    listed = {name for slot in slots for name in slot.pool}
    for place, name in enumerate(marked if marked or slots else sorted(held)):
        if name in held - listed:
            slots.insert(place, Slot((name,), 1, None))
    return replace(today, slots=tuple(slots))


def _recorded(setting: Setting, dealt: Dealt, marked: list[PartResult] | None) -> Dealt:
    if dealt.record:
        return dealt
    try:
        variant = pose_today(setting.library, dealt, setting.materials[dealt.materials][1])
    except EtudeError:
        today, keys = ProblemRecord(dealt.problem, ()), {}
    else:
        today = record_of(variant, setting.assignment.points_of(dealt.problem), with_keys=False)
        for name, part in variant.parts.items():
            order = dealt.drawn.orders.get(name, ())
            if isinstance(part, Lettered) and set(order) == set(part.options):
                part.arrange(order)
        keys = {name: key_digest(part) for name, part in variant.parts.items()}
    known = {each.variable: structs.replace(each, key=keys[each.name]) for each in today.parts}
    parts = list(known.values())
    if marked:
        parts = []
        for each in marked:
            guessable = each.name in dealt.drawn.orders
            given = known.get(each.variable) or PartRecord("", each.variable, "", 0, (), guessable)
            # Nothing says which parts followed one that is gone, so any later one may have.
            gone = tuple(earlier.name for earlier in parts if not earlier.kind)
            follows = (*given.follows, *gone)
            parts.append(
                structs.replace(given, name=each.name, points=each.max_points, follows=follows)
            )
    record = structs.replace(today, parts=tuple(parts))
    return structs.replace(dealt, record=record if parts else None)
