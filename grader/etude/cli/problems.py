"""Commands that look at problems. All but `new` and `import` work without a course."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import etude
from etude.cli import options as shared
from etude.cli.options import PATH, IntegerRange
from etude.cli.summaries import print_audit, print_import
from etude.cli.terminal import only_json, print_json, progress_bar, say, table


@click.command("list")
@shared.json
@click.option("--markdown", is_flag=True, help="As a page, by topic.")
def list_(json: bool, markdown: bool) -> None:
    """List the problems and assignments."""
    from etude.course.problems import bank_of, catalogue
    from etude.gradebook.folder import find_course
    from etude.render.outline import catalogue_page

    if markdown:
        return print(catalogue_page(bank_of(find_course())), end="")
    with only_json(json):
        listed = catalogue(find_course())
    if json:
        return print_json(listed)
    rows = [(each["id"], each["title"], ", ".join(each["kinds"])) for each in listed["problems"]]
    table(["problem", "title", "parts"], rows)
    rows = [
        (each["id"], each["title"], ", ".join(each["problems"])) for each in listed["assignments"]
    ]
    return table(["assignment", "title", "problems"], rows)


@click.command()
@click.argument("name", help="A problem or an assignment.")
@click.option("--seed", type=int, help="Which variant to draw; by default 0.")
@click.option("--student", metavar="ID", help="This student's own.")
@click.option("--solution", is_flag=True, help="With answers and working.")
@shared.json
def show(name: str, json: bool, **options: Any) -> None:
    """Show one variant of a problem or an assignment."""
    from etude.course import problems
    from etude.gradebook.folder import find_course
    from etude.render.outline import as_markdown

    with only_json(json):
        shown = problems.show(find_course(), name, **options)
    return print_json({"problems": shown}) if json else say("\n\n".join(map(as_markdown, shown)))


@click.command()
@click.argument("name", help="Words and hyphens, as in coin-mle.")
@click.option("--from", "original", metavar="PROBLEM", help="Start from a copy of this one.")
def new(name: str, original: str | None) -> None:
    """Start a problem of your own, which already passes its audit."""
    say(*(f"Wrote {path}" for path in etude.Course().new_problem(name, original)))
    say(f"Edit these, then try `etude show {name} --solution` and `etude audit {name}`.")


@click.command("import")
@click.argument(
    "source", type=PATH, help="A notebook, a folder of them, or a folder of code with tests."
)
@click.option("--name", help="The assignment's name; by default, the source's.")
@click.option("--starter", type=PATH, metavar="DIR", help="The files as students should get them.")
@click.option("--keep-failing", is_flag=True, help="Import it even if the reference fails a test.")
@shared.json
def import_(source: Path, json: bool, **options: Any) -> None:
    """Make an assignment of homework that was written for nbgrader, Otter or Gradescope."""
    with only_json(json):
        imported = etude.Course().import_homework(source, **options)
    if json:
        return print_json(asdict(imported) | {"points": imported.points})
    return print_import(imported)


@click.command()
@click.argument(
    "names", metavar="[PROBLEMS]...", nargs=-1, help="Problems or assignments; by default, all."
)
@click.option(
    "--seeds",
    type=IntegerRange(1),
    default=10,
    show_default=True,
    help="How many variants of each to grade.",
)
@shared.json
@shared.jobs
@shared.unconfined
def audit(json: bool, **options: Any) -> None:
    """Test the problems themselves, and exit with 1 on a fault."""
    from etude.course.problems import audit, copied_shares
    from etude.gradebook.folder import find_course

    with only_json(json):
        with progress_bar() as progress:
            course = find_course()
            reports = audit(course, **options, progress=progress)
        print_audit(reports, copied := copied_shares(course, reports))
    entries = [report.as_json() for report in reports]
    faults = [fault for entry in entries for fault in entry["faults"]]
    if json:
        print_json({"problems": entries, "faults": faults, "copied": copied})
    sys.exit(bool(faults))
