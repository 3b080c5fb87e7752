"""Sitting a problem as a student does: answers go into a file, and the file to the grader."""

import inspect
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from etude.assignment.bank import Library
from etude.assignment.drawing import preview, preview_setting
from etude.assignment.student_assignment import Paper
from etude.grading.grader import Grader, open_grader
from etude.grading.results import PartResult
from etude.problem import Function, code_text
from etude.render.handout import solved_answers
from etude.submissions.intake import Submission

# Short, since some mutants never end; a reference that needs longer is too slow for a class.
SECONDS = 2.0


@dataclass(frozen=True)
class Sitting:
    library: Library
    problem: str
    grader: Grader
    _papers: dict[int, Paper] = field(default_factory=dict)

    def paper(self, seed: int) -> Paper:
        if seed not in self._papers:
            self._papers[seed] = preview(self.library, self.problem, seed)
        return self._papers[seed]

    def hand_in(self, seed: int, files: dict[str, bytes]) -> dict[str, PartResult]:
        """Return the results by part name."""
        result = self.grader.grade(self.paper(seed), Submission(files), {})
        return {part.name: part for part in result.parts}

    def answer(self, seed: int, answers: Mapping[str, Any]) -> dict[str, PartResult]:
        """Hand in these answers alone, by variable."""
        code = code_variables(self.paper(seed))
        lines = [
            answer if variable in code else f"{variable} = {code_text.literal(answer)}"
            for variable, answer in answers.items()
        ]
        return self.hand_in(seed, {"answers.py": "\n\n".join(lines).encode()})


def code_variables(paper: Paper) -> list[str]:
    own = [part.key for _, _, part in paper.parts() if isinstance(part, Function)]
    shared = [code for posed in paper.problems for code in posed.variant.problem.code]
    return [code.__name__ for code in (*own, *shared)]


@contextmanager
def open_sitting(library: Library, problem: str, confined: bool) -> Iterator[Sitting]:
    setting = preview_setting(library, problem, 0)
    paper = preview(library, problem, 0)
    # Outside an assignment, the solution's own imports say which packages are allowed.
    sources = "\n".join(solved_answers(paper)[name] for name in code_variables(paper))
    if library.problem(problem).code:  # its tests may pass a package's objects in
        sources += f"\n{inspect.getsource(library.module(library.problem_files[problem]))}"
    imported = set(re.findall(r"^\s*(?:from|import) (\w+)", sources, re.MULTILINE))
    packages = tuple(sorted(imported - {*sys.stdlib_module_names, "pytest", "etude"} | {"numpy"}))
    limits = replace(setting.assignment.limits, seconds=SECONDS, packages=packages)
    setting = replace(setting, assignment=replace(setting.assignment, limits=limits))
    with open_grader(setting, confined) as grader:
        grader.sandbox.start()
        yield Sitting(library, problem, grader, {0: paper})
