"""Arguments that several commands take."""

from typing import Annotated

import typer

AssignmentName = Annotated[str, typer.Argument(metavar="ASSIGNMENT", help="As in `etude list`.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Processes to use; by default, one a core.")]
Unconfined = Annotated[
    bool, typer.Option("--unconfined", help="Run students' code with all of your own rights.")
]
