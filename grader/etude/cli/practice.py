"""The command that opens a student's own practice app."""

from typing import Annotated

import typer


def practice(
    port: Annotated[int, typer.Option(min=0, max=65535, help="By default, any free one.")] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
) -> None:
    """For students: practise on fresh problems, in your browser."""
    from etude.web.local import serve_practice

    serve_practice(port, open_browser=not no_browser)
