"""Gather what is to be marked for each part of a student's assignment."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from etude.assignment.student_assignment import StudentAssignment
from etude.grading.pytest_runner import PytestRunner
from etude.problem import Mark, Variant, mark_variant
from etude.problem.part import Part
from etude.problem.parts.function import Runs
from etude.problem.records import Cases
from etude.sandbox import Outcome, Session
from etude.submissions import owners
from etude.submissions.answers import Answers, Unsure
from etude.submissions.decimal_commas import decimal_comma
from etude.submissions.readings import choose, reading_of_functions


def collect_answers(
    assigned: StudentAssignment, answers: Answers, tests: PytestRunner
) -> dict[str, Any]:
    """Return each variable's answer, or a mark where there is none to judge."""
    found: dict[str, Any] = {}
    functions = []
    for variant, name, part in assigned.parts():
        variable = variant.variable(name)
        if part.collected == "code":
            functions.append((variable, part, variant, name))
        elif part.collected == "prose":
            found[variable] = answers.prose(variable)
        elif part.collected == "value":
            found[variable] = _value(answers, variable, part)
    # Every public example runs before any scored input is sent. Otherwise one function
    # could keep a scored input for another to print where the student will see it.
    public: dict[str, list[Outcome]] = {}
    for variable, part, variant, name in functions:
        found[variable] = answers.load_error(variable)
        if found[variable] is None:
            examples = variant.cases[name].public
            public[variable] = answers.session.call_each(variable, examples, part.harness)
    for variable, part, variant, name in functions:
        if variable in public:
            run = partial(_run, variable, part, variant.cases[name])
            credit = partial(_credit, replace(variant, parts={name: part}), {}, name)
            first = run(answers.session, public[variable])
            found[variable] = _fair_runs(answers, variable, first, run, credit)
    for variant in assigned.variants:
        found |= tests.run(variant, answers)
        _settle(variant, found)
    return found


def _value(answers: Answers, variable: str, part: Part) -> Any:
    if (typed := answers.typed(variable, part)) is not None:
        return typed
    unclear = decimal_comma(answers.work.source.definition(variable), len(part.numbers))
    return unclear or answers.value(variable, part.is_text)


def _run(
    variable: str,
    part: Part,
    cases: Cases,
    session: Session,
    public: Sequence[Outcome] | None = None,
) -> Runs:
    public = public or session.call_each(variable, cases.public, part.harness)
    endless = [each for each in public if each.failure and each.failure.kind == "time"]
    if endless:  # no use in waiting for each scored input too
        return Runs(cases, public, endless[:1] * len(cases.scored))
    return Runs(cases, public, session.call_each(variable, cases.scored, part.harness))


def _fair_runs(
    answers: Answers,
    variable: str,
    runs: Runs,
    run: Callable[[Session], Runs],
    credit: Callable[[Any], float | None],
) -> Runs | Mark:
    """Keep a function from losing marks to scratch work, or to our environment."""
    source = answers.work.source
    is_smooth = not any(each.failure or each.difference for each in runs.scored)
    if is_smooth and not answers.causes and not source.reuses_names:
        return runs
    if credit(runs) == 1 and len(source.definitions(variable)) < 2:
        return runs
    result: Runs | Mark = runs
    if reading := reading_of_functions(source, answers.failures, [variable], answers.is_callable):
        with answers.session_for(reading) as session:
            result = choose(reading, runs, run(session), credit)
    if isinstance(result, Mark) or credit(result) == 1:
        return result
    doubt = _doubt(answers, variable, result)
    return doubt.mark if doubt else result


def _doubt(answers: Answers, variable: str, runs: Runs) -> owners.Cause | None:
    """Return a cause that is not the student's, if one may have cost the function marks."""
    source = answers.work.source
    packages = source.dependencies.packages_behind(variable)
    causes = [owners.cause_of(o.failure, o.difference, packages=packages) for o in runs.scored]
    for example in runs.public:
        if example.failure and (cause := owners.cause_of(example.failure, "")):
            raised = example.failure.kind == "raised"
            causes.append(
                owners.unless_it_ran(cause, raised and source.passed_for_the_student(variable))
            )
    ours = (each for each in causes if each and each.owner != "student")
    return answers.doubt(variable) or next(ours, None)


def _settle(variant: Variant, found: dict[str, Any]) -> None:
    """Replace each `Unsure` by its value if that is what counts, and otherwise by its mark."""
    variables = {name: variant.variable(name) for name in variant.parts}
    unsure = {name: found[v] for name, v in variables.items() if isinstance(found[v], Unsure)}
    answers = {
        name: unsure[name].value if name in unsure else found[v] for name, v in variables.items()
    }
    for name, each in unsure.items():
        credit = partial(_credit, variant, answers, name)
        is_final = each.mark.credit is not None
        if variant.parts[name].withheld:  # the outcome must not show whether it is right
            counts = is_final
        elif is_final:
            counts = credit(each.value) != 0
        elif each.other is not None:
            counts = (credit(each.value) or 0) >= (credit(each.other) or 0)
        else:
            counts = credit(each.value) == 1
        found[variables[name]] = answers[name] = each.value if counts else each.mark


def _credit(variant: Variant, others: Mapping[str, Any], name: str, answer: Any) -> float | None:
    return mark_variant(variant, {**others, name: answer})[name].credit
