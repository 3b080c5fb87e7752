"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import gc
import io
import sys

import typer

from etude.cli import authoring, exporting, gradebook, marking, practising, serving, teaching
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
    marking.demo,
    teaching.init,
    teaching.roster,
    teaching.drop,
    authoring.list_,
    authoring.show,
    authoring.new,
    authoring.audit,
    teaching.build,
    marking.check,
    marking.grade,
    marking.review,
    marking.decide,
    gradebook.policy,
    gradebook.partners,
    gradebook.extend,
    gradebook.excuse,
    gradebook.void,
    gradebook.override,
    gradebook.withdraw,
    gradebook.history,
    exporting.import_marks,
    exporting.export,
    serving.serve,
    serving.links,
    serving.open_,
    serving.allow,
    serving.release,
    serving.offer,
    serving.regrades,
    serving.backup,
    serving.restore,
    practising.practice,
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
