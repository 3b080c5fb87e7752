"""Commands that look at problems. All but `new` work without a course."""

from typing import TYPE_CHECKING, Annotated

import typer

from etude.cli.options import AsJson, Jobs, Unconfined
from etude.errors import EtudeError

if TYPE_CHECKING:
    from etude.assignment.bank import ProblemBank


def _bank() -> "ProblemBank":
    from etude.assignment.bank import ProblemBank
    from etude.gradebook.folder import find_course

    course = find_course()
    return course.bank if course else ProblemBank()


def list_(
    json: AsJson = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="As a page, by topic.")] = False,
) -> None:
    """List the problems and assignments."""
    from etude.cli.terminal import json_output, table
    from etude.render.outline import catalogue, catalogue_page

    if markdown:
        return print(catalogue_page(_bank()), end="")
    with json_output(json) as emit:
        listed = catalogue(_bank())
        if json:
            return emit(listed)
    rows = [(each["id"], each["title"], ", ".join(each["kinds"])) for each in listed["problems"]]
    table(["problem", "title", "parts"], rows)
    rows = [
        (each["id"], each["title"], ", ".join(each["problems"])) for each in listed["assignments"]
    ]
    return table(["assignment", "title", "problems"], rows)


def show(
    name: Annotated[str, typer.Argument(help="A problem or an assignment.")],
    seed: Annotated[int | None, typer.Option(help="Which variant to draw; by default 0.")] = None,
    student: Annotated[str | None, typer.Option(metavar="ID", help="This student's own.")] = None,
    solution: Annotated[bool, typer.Option("--solution", help="With answers and working.")] = False,
    json: AsJson = False,
) -> None:
    """Show a problem or an assignment, as drawn."""
    from etude.assignment.drawing import preview
    from etude.cli.terminal import json_output, say
    from etude.render.outline import as_markdown, outline

    if student is not None and seed is not None:
        raise EtudeError("Give --seed or --student, not both.")
    with json_output(json) as emit:
        if student is None:
            bank = _bank()
            assigned = preview(bank, name, seed or 0)
        else:
            from etude.course.handouts import assignment_for
            from etude.gradebook.folder import require_course

            course = require_course()
            bank, assigned = course.bank, assignment_for(course, name, student)
        problems = [outline(bank, variant, solution) for variant in assigned.variants]
        if json:
            return emit({"problems": problems})
    return say("\n\n".join(map(as_markdown, problems)))


def new(
    name: Annotated[str, typer.Argument(help="Words and hyphens, as in coin-mle.")],
    original: Annotated[
        str | None, typer.Option("--from", metavar="PROBLEM", help="Start from a copy of this one.")
    ] = None,
) -> None:
    """Start a problem of your own, which already passes its audit."""
    from etude.cli.terminal import say
    from etude.course.scaffold import new_problem
    from etude.gradebook.folder import require_course

    for path in new_problem(require_course(), name, original):
        say(f"Wrote {path}")
    say(f"Edit these, then try `etude show {name} --solution` and `etude audit {name}`.")


def audit(
    problems: Annotated[
        list[str] | None, typer.Argument(help="Problems or assignments; by default, all.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="How many variants of each to grade.")] = 10,
    json: AsJson = False,
    jobs: Jobs = None,
    unconfined: Unconfined = False,
) -> None:
    """Test the problems themselves. Exits with 1 on a fault."""
    from etude import audit as auditing
    from etude.cli.audit_summary import print_audit
    from etude.cli.terminal import json_output, progress_bar

    bank = _bank()
    names: list[str] = []
    for name in problems or bank.problem_files:
        names += bank.assignment(name).problems if name in bank.assignment_files else [name]
    with json_output(json) as emit:
        with progress_bar() as progress:
            reports = auditing.audit(
                bank,
                list(dict.fromkeys(names)),
                seeds,
                confined=not unconfined,
                jobs=jobs,
                progress=progress,
            )
        print_audit(reports)
        entries = [report.as_json() for report in reports]
        faults = [fault for entry in entries for fault in entry["faults"]]
        if json:
            emit({"problems": entries, "faults": faults})
    raise typer.Exit(bool(faults))
