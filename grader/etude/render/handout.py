"""A student's assignment as the files that a student receives."""

import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from etude.assignment.bank import ProblemBank
from etude.assignment.imported.notebooks import Json, cell_json, notebook_json
from etude.assignment.student_assignment import StudentAssignment
from etude.problem import code_text
from etude.problem.helper_names import with_plain_names
from etude.render import self_check
from etude.render.imported import homework_handout, with_cells
from etude.render.manifest import NAME, manifest_source
from etude.render.pages import page
from etude.render.question import PartView, question_view
from etude.render.texts import Texts, environment, without_images
from etude.sandbox.packages import installed_versions
from etude.submissions.essays import PROSE_PLACEHOLDER, prose_marker

Format = Literal["ipynb", "py"]
WIDTH = 96
_METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}


@dataclass(frozen=True)
class _Cell:
    role: Literal["text", "prose", "data", "answer", "check"]
    source: str
    texts: Texts | None = None

    @property
    def illustrated(self) -> str:
        return self.texts.with_images(self.source) if self.texts else self.source


def solved_answers(assigned: StudentAssignment) -> dict[str, Any]:
    """Return the key as a student would assign it, by variable; for code, its source."""
    answers: dict[str, Any] = {}
    for variant, name, part in assigned.parts():
        if part.collected == "tests":
            answers |= code_text.together(part.code)
        else:
            answers[variant.variable(name)] = variant.solution(name)
    if any(variant.homework and variant.homework.notebook for variant in assigned.variants):
        return answers  # they end an imported notebook, whose own names must stay as they are
    code = (each.__name__ for *_, part in assigned.parts() for each in part.code)
    names = [name for name in dict.fromkeys(code) if name in answers]
    sources = with_plain_names(
        [answers[each] for each in names], names, [*answers, *assigned.given]
    )
    return answers | dict(zip(names, sources, strict=True))


def handout_files(
    bank: ProblemBank,
    assigned: StudentAssignment,
    format: Format,
    answers: Mapping[str, Any] | None = None,
    figures: bool = True,
) -> dict[str, bytes]:
    """Return the handout and what goes with it, by file name. `answers` fills it in."""
    name, answers, rest = assigned.assignment.id, answers or {}, assigned.without_homework
    files, notebooks = assigned.public_files, list[str]()
    for variant in assigned.variants:
        if homework := variant.homework:
            solved = any(variant.variable(each) in answers for each in variant.homework_parts)
            files |= homework_handout(bank, variant, homework, assigned.handout_id, solved)
            notebooks += filter(None, [homework.notebook])
    if not rest.variants:
        return files
    name += "-questions" * any(variant.homework for variant in assigned.variants)
    if notebooks:
        cells = list(_cells(bank, rest, "ipynb", answers, own_file=""))
    else:
        cells = list(_cells(bank, assigned, format, answers, own_file=name))
    if not figures:
        cells = [_Cell(cell.role, without_images(cell.source)) for cell in cells]
    if notebooks:
        return files | {notebooks[-1]: with_cells(files[notebooks[-1]], _notebook_cells(cells))}
    if format == "ipynb":
        return files | {f"{name}.ipynb": notebook_json(_notebook_cells(cells), _METADATA)}
    shown = [(cell.role, cell.illustrated) for cell in cells if cell.role != "check"]
    statement = page(bank, "statement", assigned.assignment.title, cells=shown)
    return files | {f"{name}.py": _python_file(cells).encode(), f"{name}.html": statement.encode()}


def _cells(
    bank: ProblemBank,
    assigned: StudentAssignment,
    format: Format,
    answers: Mapping[str, Any],
    own_file: str,
) -> Iterator[_Cell]:
    """`own_file` is the stem of the handout, or "" where it ends an imported notebook."""
    versions = installed_versions(assigned.assignment.limits.packages)
    template = environment(bank).get_template("layouts/handout.md")
    layout: Any = template.make_module({"versions": versions, "own_file": own_file})
    opening = layout.opening(assigned, format) if own_file else layout.further(assigned)
    yield _Cell("text", opening.strip())
    yield _Cell("data", f"import numpy as np\n\n# {assigned.handout_id}")
    for number, variant in enumerate(assigned.variants, 1):
        view = question_view(bank, variant, "handout")
        yield _Cell("text", layout.problem(number, view).strip(), view.texts)
        if variant.given:
            data = (_assignment(name, value) for name, value in variant.given.items())
            yield _Cell("data", "\n".join(data))
        for place, parts in enumerate(view.by_answer, 1):
            part = parts[0]
            if part.collected == "homework":
                question = layout.package(f"{number}.{place}", parts, variant.homework)
                yield _Cell("text", question.strip())
                continue
            if part.collected == "tests":
                question = layout.tests(f"{number}.{place}", parts)
            else:
                question = layout.part(f"{number}.{place}", part, view.texts.prompt(part.name))
            yield _Cell("text", question.strip(), view.texts)
            yield from _answer_cells(part, format, answers)
    closing = layout.closing(assigned, format) if own_file else layout.further_closing()
    yield _Cell("text", closing.strip())
    check = code_text.definition(self_check._etude_check)
    call = f"_etude_check({NAME}, globals())"
    yield _Cell("check", "\n\n\n".join([manifest_source(assigned.without_homework), check, call]))


def _answer_cells(part: PartView, format: Format, answers: Mapping[str, Any]) -> list[_Cell]:
    answer = answers.get(part.variable)
    if part.stubs:
        return [_Cell("answer", answers.get(name) or stub) for name, stub in part.stubs.items()]
    if part.collected == "prose" and format == "ipynb":
        return [_Cell("prose", f"{prose_marker(part.variable)}\n\n{answer or PROSE_PLACEHOLDER}")]
    return [_Cell("answer", f"{part.variable} = {code_text.literal(answer)}")]


def _assignment(name: str, value: Any) -> str:
    """Write data with a row to a line; a large set stays on one, to keep out of the way."""
    line = f"{name} = {code_text.literal(value)}"
    if len(line) > WIDTH and getattr(value, "ndim", 0) == 2 and len(value) <= 16:
        rows = "".join(f"    {code_text.literal(row.tolist())},\n" for row in value)
        return f"{name} = np.array([\n{rows}])"
    return line


def _notebook_cells(cells: list[_Cell]) -> list[Json]:
    made = []
    for number, cell in enumerate(cells):
        is_hidden = cell.role == "check" or (cell.role == "data" and len(cell.source) > 2000)
        kind = "markdown" if cell.role in ("text", "prose") else "code"
        metadata = {"jupyter": {"source_hidden": True}} if is_hidden else {}
        made.append(cell_json(f"etude-{number}", kind, cell.illustrated, metadata))
    return made


def _python_file(cells: list[_Cell]) -> str:
    """Write the cells in the percent format, which editors run one at a time."""
    blocks = []
    for cell in cells:
        if cell.role == "text":
            comment = textwrap.indent(without_images(cell.source), "# ", lambda _: True)
            blocks.append("# %% [markdown]\n" + "\n".join(map(str.rstrip, comment.splitlines())))
        else:
            blocks.append(f"# %%\n{cell.source}")
    return "\n\n".join(blocks) + "\n"
