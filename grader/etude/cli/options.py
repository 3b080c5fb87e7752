"""Arguments and options that several commands take, and the types of their values."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import click

import etude

if TYPE_CHECKING:  # slow to import
    from etude.course.api import CourseAssignment

Homework: TypeAlias = "CourseAssignment"
Feedback: TypeAlias = Literal["hints", "full", "solutions"] | None
PATH = click.Path(path_type=Path)


class IntegerRange(click.IntRange):
    name = "integer"  # or an error says that 2.5 "is not a valid integer range"


class NumberRange(click.FloatRange):
    """Also refuses `nan`, which Click lets through because it is beyond neither bound."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


homework = click.argument(
    "homework",
    metavar="ASSIGNMENT",
    callback=lambda _context, _argument, name: etude.Course().assignment(name),
    help="See `etude list`.",
)
student = click.argument("student", metavar="ID")
students = click.argument("students", metavar="ID...", nargs=-1, required=True)
optional_student = click.argument("student", metavar="[ID]", required=False, help="One student.")

json = click.option("--json", is_flag=True, help="Print JSON, and nothing else.")
jobs = click.option(
    "--jobs", type=IntegerRange(1), help="Processes to use; by default, one a core."
)
unconfined = click.option(
    "--unconfined",
    "confined",
    is_flag=True,
    callback=lambda _context, _option, unconfined: not unconfined,
    help="Run students' code with all of your own rights.",
)
attempts = click.option(
    "--attempts",
    type=IntegerRange(0),
    help="Hand-ins that the server takes; 0 takes the limit back.",
)
column = click.option("--column", metavar="HEADER", help="The column of the marks.")
comment = click.option(
    "--comment", default="", help="Kept in the history. A student sees one on their marks."
)
undo = click.option("--undo", is_flag=True, help="Take it back.")
feedback = click.option(
    "--feedback",
    type=click.Choice(["hints", "full", "solutions"]),
    help="How much to tell students; by default, as in `etude policy`.",
)
worksheet = click.option(
    "--worksheet", type=PATH, metavar="FILE", help="Moodle's offline grading worksheet."
)


def time(name: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(name, metavar="TIME", help='As in "2027-02-05 23:59".')
