"""Problems as plain data, for `etude list` and `etude show`."""

from typing import Any

import numpy as np

from etude.assignment.bank import ProblemBank
from etude.problem import Function, Variant, code_text
from etude.render.handout import legend
from etude.render.manifest import public_examples
from etude.render.texts import Texts, environment, without_images


def catalogue(bank: ProblemBank) -> dict[str, list[dict[str, Any]]]:
    problems = []
    for problem in map(bank.problem, bank.problem_files):
        files = bank.files(problem)
        with bank.author_errors(problem.id):
            variant = problem.pose(problem.draw_variant(np.random.default_rng(0), files), files)
        kinds = list(dict.fromkeys(part.kind for part in variant.parts.values()))
        problems.append(
            {"id": problem.id, "title": problem.title, "skills": problem.skills, "kinds": kinds}
        )
    assignments = [
        {"id": each.id, "title": each.title, "problems": each.problems}
        for each in map(bank.assignment, bank.assignment_files)
    ]
    return {"problems": problems, "assignments": assignments}


def catalogue_page(bank: ProblemBank) -> str:
    """Return the catalogue as Markdown, by topic."""
    topics = {name: path.parent.name for name, path in bank.problem_files.items()}
    template = environment(bank).get_template("layouts/catalogue.md")
    return template.render(catalogue(bank), topics=topics)


def outline(bank: ProblemBank, variant: Variant, solution: bool) -> dict[str, Any]:
    texts = Texts(bank, variant)
    sections = [texts.statement]
    if symbols := legend(variant):
        sections.append(f"Symbols: {'; '.join(symbols)}.")
    sections += [f"```python\n{code_text.stub(code)}\n```" for code in variant.problem.code]
    parts = []
    for name, part in variant.parts.items():
        question = [texts.prompt(name), part.instruction]
        if isinstance(part, Function):
            examples = [
                f">>> {call}\n{value}" for call, value in public_examples(variant, name, part)
            ]
            code = "\n\n".join(filter(None, [code_text.stub(part.key), part.harness, *examples]))
            question.append(f"```python\n{code}\n```")
        prompt = without_images("\n\n".join(filter(None, question)))
        entry = {
            "name": name,
            "variable": variant.variable(name),
            "kind": part.kind,
            "points": round(variant.points(name), 6),
            "prompt": prompt,
            **part.form,
        }
        if solution:
            worked = without_images(texts.solution(name))
            entry |= {
                "answer": variant.solution(name),
                "hints": texts.hints(name),
                "solution": worked,
            }
        parts.append(entry)
        sections.append(f"**{entry['variable']}** (points: {entry['points']:g}) {prompt}")
    return {
        "id": variant.problem.id,
        "title": variant.problem.title,
        "params": variant.params,
        "statement": without_images("\n\n".join(sections)),
        "parts": parts,
    }


def as_markdown(problem: dict[str, Any]) -> str:
    worked = [
        f"## Solution of {part['variable']}\n\n{part['solution']}"
        for part in problem["parts"]
        if "solution" in part
    ]
    return "\n\n".join([f"# {problem['title']}", problem["statement"], *worked])
