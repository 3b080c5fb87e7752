"""Handing a page's drafts to the grader. Everything here runs on the workshop's thread."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from msgspec import structs

from etude.assignment.student_assignment import Posed
from etude.practice.copies import Sheet
from etude.practice.drafts import YOUR_CODE, is_code, submission_of
from etude.practice.records import Closed, Response
from etude.problem import Function, Mark, Variant, undecided
from etude.problem.marks import Trial
from etude.problem.parts.function import Cases
from etude.render.manifest import public_examples
from etude.render.markup import html
from etude.sandbox import SandboxError, pack
from etude.submissions.answers import answers_in
from etude.submissions.cells import Cell
from etude.submissions.parsed import Work
from etude.submissions.source import Script
from etude.workers.graders import Workshop


def mark_drafts(
    workshop: Workshop, sheet: Sheet, drafts: Mapping[str, str], names: Collection[str]
) -> dict[str, Response]:
    """Mark the named parts. Other drafts of code are loaded, since they may hold helpers."""
    return _grade(workshop, sheet, sheet.posed, drafts, names)


def followed_by(variant: Variant, name: str) -> set[str]:
    """Return the parts that a part's follow-through builds on, however far back."""
    earlier = [each for route in variant.parts[name].routes for each in route.earlier]
    direct = {other for other, part in variant.parts.items() if part in earlier}
    return direct.union(*(followed_by(variant, other) for other in direct))


def run_code(workshop: Workshop, sheet: Sheet, drafts: Mapping[str, str], name: str) -> Mark:
    """Run a function on its public examples, or a script for what it prints. Nothing is scored."""
    posed = sheet.posed
    part = posed.variant.parts[name]
    if not is_code(part):
        raise Closed("This part has no code to run.")
    if not isinstance(part, Function):
        return _run_script(workshop, sheet, drafts[name])
    shown = {call for call, _ in public_examples(posed, name, part)}
    cases = tuple(c for c in posed.cases[name].public if part.call_text(c, whole=True) in shown)
    if not cases:
        raise Closed("This part has no public example.")
    trial_run = replace(posed, cases={name: Cases(cases, cases)})
    mark = _grade(workshop, sheet, trial_run, drafts, [name])[name].mark
    assert mark is not None
    # The grader's hint would speak of scored inputs, which these are not.
    return structs.replace(mark, hint="") if mark.trials or mark.credit == 1 else mark


def _grade(
    workshop: Workshop,
    sheet: Sheet,
    posed: Posed,
    drafts: Mapping[str, str],
    names: Collection[str],
) -> dict[str, Response]:
    variant = posed.variant
    parts = {name: part for name, part in variant.parts.items() if name in names}
    paper = replace(sheet.paper, problems=(replace(posed, variant=replace(variant, parts=parts)),))
    result = workshop.grader(sheet.setting).grade(paper, submission_of(variant, drafts), {})
    responses = {}
    for each in result.parts:
        mark = each.mark
        if is_code(parts[each.name]) and mark.verdict not in ("correct", "blank"):
            # A failed import at the top explains a NameError further down.
            notes = [note for note in result.notes if mark.hint not in note]
            mark = structs.replace(mark, hint="\n".join([mark.hint, *notes]).strip())
        lesson = str(html(each.lesson)) if each.lesson else ""
        responses[each.name] = Response(drafts.get(each.name, ""), mark, lesson)
    return responses


def _run_script(workshop: Workshop, sheet: Sheet, source: str) -> Mark:
    # Inside a call, since only what a call prints comes back.
    wrapped = f"def run(): exec(compile({source!r}, {YOUR_CODE!r}, 'exec'), globals())"
    work = Work(Script([Cell("the page", True, wrapped)]))
    try:
        sandbox = workshop.grader(sheet.setting).sandbox
        with answers_in(work, sheet.paper.given, sandbox) as answers:
            [outcome] = answers.session.call_each("run", [pack(())])
    except SandboxError as error:
        return undecided(str(error))
    cause = outcome.failure.message if outcome.failure else ""
    trials = (Trial("", True, cause, output=outcome.output or "(nothing)"),)
    return Mark("error" if cause else "correct", float(not cause), trials=trials)
