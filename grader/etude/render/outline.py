"""Problems as plain data, for `etude list` and `etude show`."""

import json
from functools import partial
from typing import Any

from etude.assignment.bank import BUILT_IN, ProblemBank
from etude.assignment.digests import ProblemDigests
from etude.cache import Cache, user_cache
from etude.problem import Variant, code_text
from etude.problem.homework import FileTree
from etude.problem.markdown import listings
from etude.render.names import label
from etude.render.question import question_view
from etude.render.texts import environment, without_images

# The built-in problems' entries, by a digest of their code, so that a first listing is quick too.
SHIPPED = BUILT_IN / "assignments/catalogue.json"


def catalogue(bank: ProblemBank) -> dict[str, list[dict[str, Any]]]:
    digests = ProblemDigests(bank)
    shipped = json.loads(SHIPPED.read_bytes()) if SHIPPED.is_file() else {}

    def entry(name: str, cache: Cache) -> dict[str, Any]:
        if known := shipped.get(digests.of_code(name)):
            return known | {"skills": tuple(known["skills"])}
        key, make = digests.of(name), partial(_entry, bank, name)
        return cache.get(key or "", key, make, lambda _: digests.is_self_contained(name))

    with user_cache("catalogue") as cache:
        problems = [entry(name, cache) for name in bank.problem_files]
    assignments = [
        {"id": each.id, "title": each.title, "problems": each.problems}
        for each in map(bank.assignment, bank.assignment_files)
    ]
    return {"problems": problems, "assignments": assignments}


def _entry(bank: ProblemBank, name: str) -> dict[str, Any]:
    """Only a variant shows a problem's kinds of part, and to draw one may take a second."""
    problem = bank.problem(name)
    kinds = list(dict.fromkeys(part.kind for part in bank.sample(name).parts.values()))
    return {"id": problem.id, "title": problem.title, "skills": problem.skills, "kinds": kinds}


def entries_to_ship() -> str:
    """Return the text of `SHIPPED`, a problem to a line. `make catalogue` writes it."""
    digests = ProblemDigests(bank := ProblemBank())
    lines = (f'"{digests.of_code(n)}": {json.dumps(_entry(bank, n))}' for n in bank.problem_files)
    return "{\n" + ",\n".join(lines) + "\n}"


def catalogue_page(bank: ProblemBank) -> str:
    """Return the catalogue as Markdown, by topic."""
    topics = {name: path.parent.name for name, path in bank.problem_files.items()}
    template = environment(bank).get_template("layouts/catalogue.md")
    return template.render(catalogue(bank), topics=topics, label=label)


def outline(bank: ProblemBank, variant: Variant, solution: bool) -> dict[str, Any]:
    view = question_view(bank, variant, "handout")
    texts, sections = view.texts, [view.statement]
    if view.symbols:
        sections.append(f"Symbols: {'; '.join(view.legend)}.")
    sections += [f"```python\n{code_text.stub(code)}\n```" for code in variant.tested_code.values()]
    homework = variant.homework
    package = homework if homework and not homework.notebook else None
    sections += [listings(_texts(package.starter))] if package else []
    parts = []
    for part in view.parts:
        name, question = part.name, [texts.prompt(part.name), part.instruction]
        if part.collected == "code":
            code = "\n\n".join(filter(None, [*part.stubs.values(), part.examples_text()]))
            question.append(f"```python\n{code}\n```")
        prompt = without_images("\n\n".join(filter(None, question)))
        entry = {
            "name": name,
            "variable": part.variable,
            "kind": variant.parts[name].kind,
            "points": round(part.points, 6),
            "prompt": prompt,
            **variant.parts[name].form,
        }
        if solution:
            answer, authored = variant.solution(name), variant.parts[name]
            entry["answer"] = authored.for_reading(answer) if authored.code else answer
            entry["hints"] = texts.hints(name)
            entry["solution"] = without_images(texts.solution(name))
        parts.append(entry)
        sections.append(f"**{entry['variable']}** (points: {entry['points']:g}) {prompt}")
    return {
        "id": variant.problem.id,
        "title": variant.problem.title,
        "params": variant.params,
        "statement": without_images("\n\n".join(sections)),
        "parts": parts,
        **({"solved_files": _texts(package.solved)} if package and solution else {}),
    }


def _texts(files: FileTree) -> dict[str, str]:
    return {path: content.decode(errors="replace") for path, content in files.items()}


def as_markdown(problem: dict[str, Any]) -> str:
    worked = [
        f"## Solution of {part['variable']}\n\n{part['solution']}"
        for part in problem["parts"]
        if "solution" in part
    ]
    if files := problem.get("solved_files"):
        worked += ["## The solved files", listings(files)]
    return "\n\n".join([f"# {problem['title']}", problem["statement"], *worked])
