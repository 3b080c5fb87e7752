"""Commands that look at problems. They need no course."""

from typing import TYPE_CHECKING, Annotated

import typer

from etude.cli.options import AsJson
from etude.errors import EtudeError

if TYPE_CHECKING:
    from etude.course.library import Library


def _library() -> "Library":
    from etude.course.folder import find_course
    from etude.course.library import Library

    course = find_course()
    return course.library if course else Library()


def list_(json: AsJson = False) -> None:
    """List the problems and assignments."""
    from etude.cli.terminal import json_output, table
    from etude.render.outline import catalogue

    with json_output(json) as emit:
        listed = catalogue(_library())
        if json:
            return emit(listed)
    rows = [(each["id"], each["title"], ", ".join(each["kinds"])) for each in listed["problems"]]
    table(["problem", "title", "parts"], rows)
    rows = [
        (each["id"], each["title"], ", ".join(each["problems"])) for each in listed["assignments"]
    ]
    return table(["assignment", "title", "problems"], rows)


def show(
    name: Annotated[str, typer.Argument(help="A problem or an assignment.")],
    seed: Annotated[int | None, typer.Option(help="Which variant to draw; by default 0.")] = None,
    student: Annotated[str | None, typer.Option(metavar="ID", help="This student's own.")] = None,
    solution: Annotated[bool, typer.Option("--solution", help="With answers and working.")] = False,
    json: AsJson = False,
) -> None:
    """Show a problem or an assignment, as drawn."""
    from etude.cli.terminal import json_output, say
    from etude.course.dealing import preview
    from etude.render.outline import as_markdown, outline

    if student is not None and seed is not None:
        raise EtudeError("Give --seed or --student, not both.")
    with json_output(json) as emit:
        if student is None:
            library = _library()
            paper = preview(library, name, seed or 0)
        else:
            from etude.building import paper_for
            from etude.course.folder import require_course

            course = require_course()
            library, paper = course.library, paper_for(course, name, student)
        problems = [outline(library, posed, solution) for posed in paper.problems]
        if json:
            return emit({"problems": problems})
    return say("\n\n".join(map(as_markdown, problems)))
