"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated, Literal

import typer

AssignmentName = Annotated[str, typer.Argument(metavar="ASSIGNMENT", help="As in `etude list`.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Processes to use; by default, one a core.")]
Unconfined = Annotated[
    bool, typer.Option("--unconfined", help="Run students' code with all of your own rights.")
]
StudentId = Annotated[str, typer.Argument(metavar="ID")]
Comment = Annotated[
    str, typer.Option(help="Kept in the history. A student sees one on their marks.")
]
Undo = Annotated[bool, typer.Option("--undo", help="Take it back.")]
Feedback = Annotated[
    Literal["hints", "full", "solutions"] | None,
    typer.Option(help="How much to tell students; by default the assignment says."),
]
Worksheet = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Moodle's offline grading worksheet.")
]
