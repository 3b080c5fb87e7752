"""Commands for students. They need no course."""

import sys
from pathlib import Path

import click

from etude.cli.options import PATH, IntegerRange
from etude.cli.terminal import say, table


@click.command()
@click.argument("file", type=PATH, help="Your saved notebook or script.")
def check(file: Path) -> None:
    """See how your answers are read, and run the public examples."""
    from etude.practice.check import check_file

    findings, notes = check_file(file)
    table(["part", "state", ""], [(each.variable, each.state, each.message) for each in findings])
    say(*notes)
    say("This is not a mark. Grading checks your answers, and runs your code on other inputs.")
    sys.exit(any(each.state not in ("ok", "blank", "differs") for each in findings))


@click.command()
@click.option(
    "--port",
    type=IntegerRange(0, 65535),
    default=0,
    show_default=True,
    help="By default, any free one.",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def practice(port: int, no_browser: bool) -> None:
    """Practise on fresh problems, in your browser."""
    from etude.web.local import serve_practice

    serve_practice(port, open_browser=not no_browser)
