"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import gc
import io
import sys

import typer

from etude.cli import exports, gradebook, marks, practice, problems, server, setup
from etude.errors import EtudeError
from etude.threads import use_one_blas_thread

app = typer.Typer(
    help="Auto-graded homework for machine-learning courses, with a variant for each student.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    marks.demo,
    setup.init,
    setup.roster,
    setup.drop,
    problems.list_,
    problems.show,
    problems.new,
    problems.audit,
    setup.build,
    marks.check,
    marks.grade,
    marks.review,
    marks.decide,
    gradebook.policy,
    gradebook.partners,
    gradebook.extend,
    gradebook.excuse,
    gradebook.void,
    gradebook.override,
    gradebook.withdraw,
    gradebook.history,
    exports.import_marks,
    exports.export,
    server.serve,
    server.links,
    server.open_,
    server.allow,
    server.release,
    server.offer,
    server.regrades,
    server.backup,
    server.restore,
    practice.practice,
):
    app.command(command.__name__.rstrip("_").replace("_", "-"))(command)


def main() -> None:
    use_one_blas_thread()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name must not crash an ASCII terminal
        sys.stdout.reconfigure(errors="replace")
    gc.set_threshold(50_000)  # importing SymPy and SQLAlchemy makes many objects, and no garbage
    try:
        app()
    except EtudeError as error:
        sys.exit(f"etude: {error}")
    except OSError as error:
        sys.exit(f"etude: {error.filename or 'error'}: {error.strerror or error}.")
