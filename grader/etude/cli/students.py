"""Commands for students. They need no course."""

from pathlib import Path
from typing import Annotated

import typer

from etude.cli.terminal import say, table


def check(file: Annotated[Path, typer.Argument(help="Your saved notebook or script.")]) -> None:
    """See how your answers are read, and run the public examples."""
    from etude.practice.check import check_file

    findings, notes = check_file(file)
    table(["part", "state", ""], [(each.variable, each.state, each.message) for each in findings])
    say(*notes)
    say("This is not a mark. Grading checks your answers, and runs your code on other inputs.")
    raise typer.Exit(any(each.state not in ("ok", "blank", "differs") for each in findings))


def practice(
    port: Annotated[int, typer.Option(min=0, max=65535, help="By default, any free one.")] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
) -> None:
    """Practise on fresh problems, in your browser."""
    from etude.web.local import serve_practice

    serve_practice(port, open_browser=not no_browser)
