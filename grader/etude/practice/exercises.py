"""One problem at a time: marked at once, with hints and then the solution."""

from collections.abc import Iterable

from msgspec.structs import replace

from etude.errors import EtudeError
from etude.formula import Unreadable
from etude.practice.catalogue import Entry, report_broken
from etude.practice.drafts import is_code, read_draft
from etude.practice.marking import followed_by, mark_drafts, run_code
from etude.practice.questions import hint_of, rubric_of, solution_of
from etude.practice.records import Closed, Field, Item, Response, Sitting
from etude.practice.schedule import RECENT
from etude.practice.student import Desk, in_workshop
from etude.problem import Manual, Mark, Variant

DRAWS_FOR_A_MISTAKE = 12


@in_workshop
def start_next(desk: Desk, topic: str = "", skill: str = "") -> str:
    """Begin the most useful problem, of a topic or a skill if one is given. Return its id."""
    entries = desk.catalogue.on(topic) if topic else list(desk.catalogue.entries.values())
    entries = [entry for entry in entries if not skill or skill in entry.skills]
    done = [outcome.problem for outcome in desk.history.outcomes()]
    # The latest count even if they were skipped, or "next" would offer them again.
    for latest in reversed(desk.history.headings(is_exam=False, most=RECENT)):
        done.append(desk.history.sitting(latest.id).items[0].question.problem)
    item = _first_sound(desk, desk.schedule().order(entries, done, desk.rng))
    return desk.begin(item.question.title, [item], topic)


@in_workshop
def start_problem(desk: Desk, problem: str, topic: str = "", mistake: str = "") -> str:
    """Begin a fresh draw of a problem, if possible one in which a named mistake can be made."""
    for _ in range(DRAWS_FOR_A_MISTAKE):
        item = desk.draw(problem)
        parts = desk.sheet(item).posed.variant.parts.values()
        if not mistake or any(mistake in part.mistakes for part in parts):
            break
    return desk.begin(item.question.title, [item], topic)


def _first_sound(desk: Desk, entries: Iterable[Entry]) -> Item:
    for entry in entries:
        try:
            return desk.draw(entry.id)
        except EtudeError as error:
            report_broken(entry.id, error)
    raise EtudeError("No problem could be drawn for this. Choose another topic.")


@in_workshop
def check(desk: Desk, id: str, field: str) -> Sitting:
    """Mark a part's saved draft. A blank, unreadable or repeated answer costs no attempt."""
    sitting, item, found = _open(desk, id, field)
    before, draft = sitting.responses[field], sitting.drafts[field]
    if before.closed:
        return sitting
    sheet = desk.sheet(item)
    variant = sheet.posed.variant
    try:
        read_draft(variant.parts[found.name], draft)
    except Unreadable as cause:
        new = Response(draft, Mark("unreadable", None, str(cause)))
    else:
        names = {found.name, *followed_by(variant, found.name)}
        drafts = _context(sitting, item, variant, found) | {found.name: draft}
        new = mark_drafts(desk.workshop, sheet, drafts, names)[found.name]
    tries = (*before.tries, *_cost(before, new))
    after = replace(before, checked=draft, mark=new.mark, lesson=new.lesson, tries=tries)
    sitting = desk.record(sitting, {field: after})
    needs_model = isinstance(variant.parts[found.name], Manual) and draft.strip()
    return reveal(desk, id, field) if needs_model else sitting


def _cost(before: Response, new: Response) -> list[float]:
    """Return the credit of an attempt in a list, which is empty if the attempt is free."""
    mark = new.mark
    if mark is None or mark.credit is None or mark.verdict == "blank":
        return []
    repeated = before.checked == new.checked and before.mark == mark
    # The error that it builds on has been counted already.
    followed = mark.slip == "follow-through" and mark.credit > 0
    return [] if repeated or followed else [mark.credit]


def _context(sitting: Sitting, item: Item, variant: Variant, field: Field) -> dict[str, str]:
    """Return the other drafts that bear on a part: code for code, else the answers it follows."""
    others = [each for each in item.question.fields if each is not field]
    if is_code(variant.parts[field.name]):
        return {f.name: sitting.drafts[f.id] for f in others if is_code(variant.parts[f.name])}
    earlier, drafts = followed_by(variant, field.name), {}
    for each in others:
        response = sitting.responses[each.id]
        # Once its solution has been read, a wrong answer is no longer something to build on.
        marked = response.mark and response.mark.credit is not None
        if each.name in earlier and marked and (response.solved or not response.solution):
            drafts[each.name] = response.checked
    return drafts


@in_workshop
def run(desk: Desk, id: str, field: str) -> Mark:
    """Try a part's saved code, at no cost."""
    sitting, item, found = _open(desk, id, field)
    sheet = desk.sheet(item)
    drafts = _context(sitting, item, sheet.posed.variant, found)
    return run_code(desk.workshop, sheet, drafts | {found.name: sitting.drafts[field]}, found.name)


@in_workshop
def hint(desk: Desk, id: str, field: str) -> Sitting:
    sitting, item, found = _open(desk, id, field)
    response = sitting.responses[field]
    if response.closed or len(response.hints) >= found.hints:
        return sitting
    text = hint_of(desk.library, desk.sheet(item).posed, found.name, len(response.hints))
    return desk.record(sitting, {field: replace(response, hints=(*response.hints, text))})


@in_workshop
def reveal(desk: Desk, id: str, field: str) -> Sitting:
    """Show the worked solution. That is free after a right answer, or one that needs a person."""
    sitting, item, found = _open(desk, id, field)
    response, posed = sitting.responses[field], desk.sheet(item).posed
    if response.solution:
        return sitting
    undecided = response.mark is not None and response.mark.verdict == "review"
    earlier = item.question.fields[: item.question.fields.index(found)]
    changed = {
        each.id: replace(sitting.responses[each.id], glimpsed=True)
        for each in earlier
        if not sitting.responses[each.id].closed
    }
    changed[field] = replace(
        response,
        solution=solution_of(desk.library, posed, found.name),
        rubric=rubric_of(posed.variant.parts[found.name]),
        gave_up=not response.solved and not undecided,
    )
    return desk.record(sitting, changed)


def _open(desk: Desk, id: str, field: str) -> tuple[Sitting, Item, Field]:
    sitting = desk.history.sitting(id)
    if sitting.heading.is_exam:
        raise Closed("An exam gives no feedback until it is handed in.")
    return sitting, *sitting.find(field)
