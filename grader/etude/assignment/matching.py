"""Building a stored variant as it was handed out, with the keys that today's files give."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from etude.assignment.bank import ProblemBank
from etude.assignment.stored import SharedData, StoredVariant
from etude.errors import EtudeError
from etude.problem import DrawnValues, Files, Part, Problem, Variant
from etude.problem.part import Parts, Route
from etude.problem.parts.missing import MissingPart
from etude.problem.records import PartRecord, ProblemRecord
from etude.problem.variant import key_digest


def build_today(
    bank: ProblemBank, stored: StoredVariant, shared_data: SharedData, built: Variant | None = None
) -> Variant:
    """Return all that today's files make of the stored numbers, unless that is `built` already."""
    if stored.problem not in bank.problem_files:
        raise EtudeError(f"The file of `{stored.problem}` is gone.")
    if shared_data.lost_own_copy(bank, stored.problem):
        raise EtudeError(f"The course's own copy of `{stored.problem}` is gone.")
    problem = bank.problem(stored.problem)
    with bank.author_errors(problem.id):
        unshuffled = DrawnValues(stored.drawn.params, {})
        variant = built or problem.build(unshuffled, Files(shared_data.files))
        if never_drawn := [name for name in problem.given if name not in variant.params]:
            raise KeyError(never_drawn[0])
    return variant


def build_as_recorded(
    bank: ProblemBank,
    stored: StoredVariant,
    record: ProblemRecord,
    shared_data: SharedData,
    built: Variant | None = None,
) -> Variant:
    """Return a variant with just the recorded parts, under their recorded names."""
    public = shared_data.public_names(bank, stored.problem)
    try:
        today = build_today(bank, stored, shared_data, built)
        if gone := [name for name in record.code if name not in today.tested_code]:
            raise EtudeError(f"The solution of `{stored.problem}` no longer defines `{gone[0]}`.")
    except EtudeError as error:
        parts: Parts = {each.name: MissingPart(each, str(error)) for each in record.parts}
        path = stored.problem.replace("-", "_")
        empty = Problem(dict, dict, record.title, public=public, path=path)
        return Variant(empty, {}, parts, Files(shared_data.files))

    parts, renamed, cases = {}, {}, shared_data.cases | stored.cases
    added = [name for name in today.parts if all(each.name != name for each in record.parts)]
    for each in record.parts:
        order = stored.drawn.orders.get(each.name)
        candidates = [each.name] if each.name in today.parts else added
        causes = {name: _fit(each, order, today, name) for name in candidates}
        fitting = [name for name, cause in causes.items() if not cause]
        if len(fitting) != 1:
            cause = causes.get(each.name, "was removed, or renamed and changed")
            parts[each.name] = MissingPart(each, f"`{each.variable}` {cause}.")
            continue
        parts[each.name] = part = today.parts[fitting[0]]
        if fitting != [each.name]:
            renamed[each.name] = fitting[0]
            added.remove(fitting[0])
        if failure := part.restore(each, record.code, cases.get(each.name)):
            parts[each.name] = MissingPart(each, f"`{each.variable}` {failure}.")
    asked = set(parts.values())
    for part in asked:
        part.routes = [_among(asked, route) for route in part.routes]
    given = tuple(dict.fromkeys([*record.given, *today.problem.given]))
    problem = replace(today.problem, given=given, public=public)
    return replace(today, problem=problem, parts=parts, renamed=renamed, authored=today.parts)


def _fit(record: PartRecord, order: list[str] | None, today: Variant, name: str) -> str:
    """Give today's part the recorded order of options. Return why it is not the recorded part."""
    part = today.parts[name]
    if record.kind not in (part.kind, ""):
        return f"is now another kind of part ({part.kind})"
    try:
        part.arrange(order or ())
    except ValueError:
        return "now has other options"
    if today.variable(name) == record.variable:
        return ""
    # Another name may mean another question, unless the key is just what it was.
    if part.can_be_renamed and record.key and key_digest(part) == record.key:
        return ""
    return f"is now `{today.variable(name)}`, which may be another question"


def _among(asked: set[Part], route: Route) -> Route:
    """Return a route that starts from asked parts alone, and works out the others on its way."""
    if asked.issuperset(route.earlier):
        return route

    def sources(parts: tuple[Part, ...]) -> Iterator[Part]:
        for part in parts:
            if part in asked:
                yield part
            elif part.routes:
                yield from sources(part.routes[0].earlier)

    def value(part: Part, known: Mapping[Part, Any]) -> Any:
        if part in known or not part.routes:
            return known.get(part, part.key)
        return part.as_key(follow(part.routes[0], known))

    def follow(step: Route, known: Mapping[Part, Any]) -> Any:
        return step.derive(*(value(part, known) for part in step.earlier))

    earlier = tuple(dict.fromkeys(sources(route.earlier)))
    return Route(earlier, lambda *values: follow(route, dict(zip(earlier, values, strict=True))))
