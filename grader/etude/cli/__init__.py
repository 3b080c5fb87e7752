"""The command line. A command parses its arguments, calls `etude.Course`, and prints.

Nothing slow is imported until a command runs, so that `--help` answers at once.
"""

import gc
import io
import sys
from collections.abc import Callable
from typing import Any

import typer
from typer.core import TyperGroup

from etude.cli import gradebook, grading, problems, server, setup, students
from etude.errors import EtudeError, os_errors
from etude.threads import use_one_blas_thread

HEADINGS: dict[str, list[Callable[..., None]]] = {
    "Setting up": [setup.demo, setup.init, setup.roster, setup.drop, setup.backup, setup.restore],
    "Problems": [problems.list_, problems.show, problems.new, problems.audit],
    "Handing out and grading": [
        grading.build,
        grading.grade,
        grading.review,
        grading.decide,
        grading.import_marks,
        grading.export,
    ],
    "The gradebook": [
        gradebook.policy,
        gradebook.partners,
        gradebook.extend,
        gradebook.excuse,
        gradebook.void,
        gradebook.override,
        gradebook.withdraw,
        gradebook.history,
    ],
    "The course server": [
        server.serve,
        server.links,
        server.open_,
        server.allow,
        server.release,
        server.offer,
        server.regrades,
    ],
    "For students": [students.check, students.practice],
}


def _name(command: Callable[..., None]) -> str:
    return command.__name__.rstrip("_").replace("_", "-")


class _WithHeadings(TyperGroup):
    """Lists commands under headings, and wraps a description where Typer would cut it off."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading, commands in HEADINGS.items():
            with formatter.section(heading):
                rows = [(_name(each).ljust(width), each.__doc__) for each in commands]
                formatter.write_dl(rows)


app = typer.Typer(
    cls=_WithHeadings,
    help="Auto-graded homework for machine-learning courses, with a variant for each student.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (each for commands in HEADINGS.values() for each in commands):
    app.command(_name(command))(command)


def main() -> None:
    use_one_blas_thread()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name must not crash an ASCII terminal
        sys.stdout.reconfigure(errors="replace")
    gc.set_threshold(50_000)  # importing SymPy and SQLAlchemy makes many objects, and no garbage
    try:
        with os_errors():
            app()
    except EtudeError as error:
        sys.exit(f"etude: {error}")
