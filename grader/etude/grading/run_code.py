"""Running what is in an editor, to show its author what happens. No scored input is used."""

from dataclasses import replace

from msgspec import structs

from etude.assignment.student_assignment import StudentAssignment
from etude.errors import Closed
from etude.problem import Mark, Variant, mark_variant, undecided
from etude.problem.marks import FailedCase
from etude.problem.parts.function import Runs
from etude.problem.records import Cases
from etude.sandbox import Sandbox, SandboxError
from etude.submissions.answers import MOST_NOTES, Answers
from etude.submissions.cells import BadFile
from etude.submissions.editors import editor_name
from etude.submissions.intake import Submission
from etude.submissions.parsed import open_work


def run_code(
    sandbox: Sandbox, assigned: StudentAssignment, variant: Variant, name: str, typed: Submission
) -> Mark:
    """Run the editors as marking would, and then a function on its public examples.

    The mark's cases are the statements that failed, what was printed, and a failed example.
    """
    part, variable = variant.parts[name], variant.variable(name)
    if part.widget != "code":
        raise Closed("This part has no code to run.")
    try:
        with Answers(open_work(typed, assigned.variables), assigned.given, sandbox) as answers:
            errors, printed = _top_level(
                answers, variable, editor_name(variable, typed.code_fields)
            )
            mark = _examples(answers, variant, name) if part.collected == "code" else None
    except (BadFile, SandboxError) as error:
        return undecided(str(error))
    if printed or not (mark or errors):
        errors.append(FailedCase("", True, "", output=printed or "(nothing)"))
    if mark is None:
        has_failed = any(each.cause for each in errors)
        mark = Mark("error" if has_failed else "correct", float(not has_failed))
    return structs.replace(mark, failed_cases=(*errors, *mark.failed_cases))


def _top_level(answers: Answers, variable: str, editor: str) -> tuple[list[FailedCase], str]:
    """Return what failed in an editor or in what it needs of others, and what it printed."""
    source, session = answers.work.source, answers.session
    needed, errors, printed = source.dependencies.behind(variable), [], ""
    before = len(answers.program.statements) - len(source.statements)
    for position, statement in enumerate(source.statements):
        if statement.origin == editor:
            printed += session.printed.get(before + position, "")
        elif position not in needed:
            continue
        if statement.error:
            errors.append(FailedCase("", True, statement.error))
        elif failure := session.failures.get(before + position):
            cause = (
                failure.message if failure.traceback else f"{statement.place}: {failure.message}"
            )
            errors.append(FailedCase("", True, cause, traceback=failure.traceback))
    return errors[:MOST_NOTES], printed


def _examples(answers: Answers, variant: Variant, name: str) -> Mark:
    part, variable, cases = variant.parts[name], variant.variable(name), variant.cases[name].public
    if cannot_run := answers.load_error(variable):
        return cannot_run
    outcomes = answers.session.call_each(variable, cases, part.harness)
    runs = Runs(Cases(cases, cases), outcomes, outcomes)
    mark = mark_variant(replace(variant, parts={name: part}), {name: runs})[name]
    shown = [case for case in mark.failed_cases if case.public] or [
        FailedCase(example.call, True, "", output=outcome.output)
        for example, outcome in zip(variant.examples(name), outcomes, strict=True)
        if outcome.output
    ]
    # The hint would speak of scored inputs, which these are not.
    hint = "" if mark.failed_cases or mark.credit == 1 else mark.hint
    return structs.replace(mark, hint=hint, failed_cases=tuple(shown))
