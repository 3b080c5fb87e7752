"""The problems on offer. They are imported on first need, and a broken one is left out."""

import inspect
import logging
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from etude.assignment.bank import ProblemBank
from etude.assignment.definition import Assignment
from etude.errors import EtudeError, Missing, with_and
from etude.problem import Part, Problem
from etude.render.question_html import skills_of, topic_of
from etude.workers.state import WorkerState

_log = logging.getLogger(__name__)
FIGURE = "figure"  # counts as a widget: a question about a plotted data set
IN_FILES = "Its code is written in files and marked by tests, so it cannot be done in the browser."


@dataclass(frozen=True)
class CatalogueEntry:
    id: str
    title: str
    topic: str
    skills: tuple[str, ...]
    widgets: frozenset[str] = frozenset()  # likely ones; only a draw would tell for sure
    why_not: str = ""  # if it cannot be practised here


def report_broken(name: str, error: Exception) -> None:
    _log.warning("`%s` is left out. %s", name, error)


def _likely_widgets(bank: ProblemBank, problem: Problem) -> frozenset[str]:
    """Go by the kinds of part that a problem imports, since building a variant is slow."""
    imported: Iterable[Any] = filter(inspect.isclass, problem.parts.__globals__.values())
    widgets: set[str] = {kind.widget for kind in imported if Part in kind.__mro__}
    template = bank.find(f"templates/{problem.path}.md")
    plots = template is not None and b"figure(" in template.read_bytes()
    return frozenset(widgets | {FIGURE} if plots else widgets)


@lru_cache(maxsize=4096)
def _why_not(worker: WorkerState, name: str) -> str:
    bank = worker.bank
    return IN_FILES if bank.needs_handout(name) else worker.run(bank.not_installed, name)


@lru_cache(maxsize=4096)
def _entry(worker: WorkerState, name: str) -> CatalogueEntry | None:
    try:
        problem = worker.run(worker.bank.declared, name)
    except EtudeError as error:
        report_broken(name, error)
        return None
    widgets = _likely_widgets(worker.bank, problem)
    about = problem.title, topic_of(problem), skills_of(problem)
    return CatalogueEntry(name, *about, widgets, _why_not(worker, name))


class Catalogue:
    def __init__(self, worker: WorkerState, offered: Collection[str] | None = None) -> None:
        self.worker = worker
        files = worker.bank.problem_files
        self._files = {name: files[name] for name in files if offered is None or name in offered}

    def require(self, problem: str) -> None:
        if problem not in self._files:
            raise Missing("There is no such problem in practice, or it is held back for now.")
        if why_not := _why_not(self.worker, problem):
            raise EtudeError(why_not)

    @property
    def topics(self) -> dict[str, list[str]]:
        """The problems of each folder under assignments/, found without importing any."""
        topics: dict[str, list[str]] = {}
        for name, file in self._files.items():
            topics.setdefault(file.with_suffix("").parts[1], []).append(name)
        return dict(sorted(topics.items()))

    @property
    def entries(self) -> dict[str, CatalogueEntry]:
        """The problems that can be practised."""
        return {entry.id: entry for entry in self.described(self._files) if not entry.why_not}

    def described(self, problems: Iterable[str]) -> list[CatalogueEntry]:
        """Return these problems' entries, also of those that cannot be practised here."""
        return [entry for name in problems if (entry := _entry(self.worker, name))]

    def on(self, *topics: str) -> list[CatalogueEntry]:
        if unknown := set(topics) - self.topics.keys():
            raise EtudeError(f"There is no topic `{min(unknown)}`. Choose one from the list.")
        return [entry for entry in self.entries.values() if entry.topic in topics]

    @property
    def assignments(self) -> list[Assignment]:
        found = []
        for name in self.worker.bank.assignment_files:
            try:
                found.append(self.worker.bank.assignment(name))
            except EtudeError as error:
                report_broken(name, error)
        offered = (each for each in found if self._files.keys() >= set(each.problems))
        return [each for each in map(self._as_practised, offered) if each.slots]

    def _as_practised(self, assignment: Assignment) -> Assignment:
        """Leave out the problems that cannot be practised here, and say so in the title."""
        if not (left_out := [name for name in assignment.problems if _why_not(self.worker, name)]):
            return assignment
        slots = tuple(
            replace(slot, pool=pool, pick=min(slot.pick, len(pool)))
            for slot in assignment.slots
            if (pool := tuple(name for name in slot.pool if name not in left_out))
        )
        titles = with_and(f"“{entry.title}”" for entry in self.described(left_out))
        return replace(assignment, slots=slots, title=f"{assignment.title}, without {titles}")

    def assignment(self, name: str) -> Assignment:
        if found := [each for each in self.assignments if each.id == name]:
            return found[0]
        raise EtudeError("There is no such mock exam. Choose one from the list.")
