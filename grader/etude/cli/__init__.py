"""The command line. A command parses its arguments, calls `etude.Course`, and prints.

Nothing slow is imported until a command runs, so that `--help` answers at once.
"""

import atexit
import gc
import io
import os
import sys
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

import typer
from typer.core import TyperGroup

from etude.cli import gradebook, grading, lti, problems, server, setup, students
from etude.errors import EtudeError, os_errors
from etude.tuning import collect_garbage_rarely, use_one_blas_thread, with_room

# Each public function of these modules is a command.
HEADINGS = {
    "Setting up": setup,
    "Problems": problems,
    "Handing out and grading": grading,
    "The gradebook": gradebook,
    "The course server": server,
    "Canvas, Moodle and other LMSs": lti,
    "For students": students,
}


def _commands(module: ModuleType) -> Iterator[tuple[str, FunctionType]]:
    for name, each in vars(module).items():
        if isinstance(each, FunctionType) and each.__module__ == module.__name__ and name[0] != "_":
            yield name.rstrip("_").replace("_", "-"), each


class _WithHeadings(TyperGroup):
    """Lists commands under headings, and wraps a description where Typer would cut it off."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading, module in HEADINGS.items():
            prefix = "lti " if module is lti else ""
            with formatter.section(heading):
                formatter.write_dl(
                    [((prefix + name).ljust(width), f.__doc__) for name, f in _commands(module)]
                )


app = typer.Typer(
    cls=_WithHeadings,
    help="Auto-graded homework for machine-learning courses, with a variant for each student.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
lti_app = typer.Typer(help="Connect the course's server to an LMS.", no_args_is_help=True)
app.add_typer(lti_app, name="lti")
for module in HEADINGS.values():
    for name, command in _commands(module):
        (lti_app if module is lti else app).command(name)(command)


def main() -> None:
    use_one_blas_thread()
    # SymPy reads this on import. At its own 1,000, one variant pushes out what the next one needs.
    os.environ.setdefault("SYMPY_CACHE_SIZE", "10000")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name must not crash an ASCII terminal
        sys.stdout.reconfigure(errors="replace")
    collect_garbage_rarely()
    atexit.register(gc.freeze)  # or Python searches them all for garbage as it exits
    try:
        with os_errors():
            with_room(app)
    except EtudeError as error:
        sys.exit(f"etude: {error}")
