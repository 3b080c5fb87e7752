"""The command line. A command parses its arguments, calls `etude.Course`, and prints.

Nothing slow is imported until a command runs, so that `--help` answers at once.
"""

import atexit
import gc
import io
import os
import sys
from types import ModuleType
from typing import Any

import click

from etude.cli import gradebook, grading, lti, problems, server, setup, students
from etude.errors import EtudeError, os_errors
from etude.tuning import collect_garbage_rarely, keep_freed_memory, use_one_blas_thread, with_room

# `etude --help` lists each module's commands under its heading.
HEADINGS = {
    "Setting up": setup,
    "Problems": problems,
    "Handing out and grading": grading,
    "The gradebook": gradebook,
    "The course server": server,
    "Canvas, Moodle and other LMSs": lti,
    "For students": students,
}


def _commands(module: ModuleType) -> list[click.Command]:
    return [each for each in vars(module).values() if isinstance(each, click.Command)]


class _Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of use, where Click would sort them

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(130)  # as shells do, where Click's 1 would look like bad input


class _WithHeadings(_Group):
    """Lists commands under headings, and wraps a description where Click would cut it off."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for heading, module in HEADINGS.items():
            prefix = "lti " if module is lti else ""
            rows = [(f"{prefix}{c.name}".ljust(width), c.help or "") for c in _commands(module)]
            with formatter.section(heading):
                formatter.write_dl(rows)


app = _WithHeadings(
    help="Auto-graded homework for machine-learning courses, with a variant for each student."
)
app.add_command(lti_group := _Group("lti", help="Connect the course's server to an LMS."))
for module in HEADINGS.values():
    for command in _commands(module):
        (lti_group if module is lti else app).add_command(command)


def main() -> None:
    use_one_blas_thread()
    # SymPy reads this on import. At its own 1,000, one variant pushes out what the next one needs.
    os.environ.setdefault("SYMPY_CACHE_SIZE", "10000")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name must not crash an ASCII terminal
        sys.stdout.reconfigure(errors="replace")
    collect_garbage_rarely()
    keep_freed_memory()
    atexit.register(gc.freeze)  # or Python searches them all for garbage as it exits
    try:
        with os_errors():
            with_room(app)
    except EtudeError as error:
        sys.exit(f"etude: {error}")
