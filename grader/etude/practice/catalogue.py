"""The problems on offer. They are imported on first need, and a broken one is left out."""

import logging
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from etude.assignment.bank import ProblemBank
from etude.assignment.definition import Assignment
from etude.errors import EtudeError, Missing
from etude.problem import Problem
from etude.render.texts import Texts
from etude.workers.state import WorkerState

_log = logging.getLogger(__name__)
FIGURE = "figure"  # counts as a widget: a question about a plotted data set


@dataclass(frozen=True)
class CatalogueEntry:
    id: str
    title: str
    topic: str
    skills: tuple[str, ...]


def topic_of(problem: Problem) -> str:
    return problem.path.partition("/")[0]


def skills_of(problem: Problem) -> tuple[str, ...]:
    return problem.skills or (problem.id,)


def report_broken(name: str, error: Exception) -> None:
    _log.warning("`%s` is left out. %s", name, error)


@lru_cache(maxsize=1024)
def widgets_of(bank: ProblemBank, name: str) -> frozenset[str]:
    """Return the widgets of one variant of a problem, and `FIGURE` if it plots."""
    with suppress(EtudeError):  # a broken problem is reported when it is drawn for a student
        variant = bank.sample(name)
        widgets: set[str] = {part.widget for part in variant.parts.values()}
        texts = Texts(bank, variant)
        return frozenset(widgets | {FIGURE} if texts.statement and texts.plots else widgets)
    return frozenset()


class Catalogue:
    def __init__(self, worker: WorkerState, offered: Collection[str] | None = None) -> None:
        self.worker = worker
        self._bank = worker.bank
        files = self._bank.problem_files
        self._files = {name: files[name] for name in files if offered is None or name in offered}
        self._loaded: dict[str, CatalogueEntry | None] = {}

    def narrowed(self, offered: Collection[str]) -> "Catalogue":
        """Return a catalogue of only these problems, which shares what has been imported."""
        narrow = Catalogue(self.worker, offered)
        narrow._loaded = self._loaded
        return narrow

    def require(self, problem: str) -> None:
        if problem not in self._files:
            raise Missing("There is no such problem in practice, or it is held back for now.")

    @property
    def topics(self) -> dict[str, list[str]]:
        """The problems of each folder under assignments/, found without importing any."""
        topics: dict[str, list[str]] = {}
        for name, file in self._files.items():
            topics.setdefault(file.with_suffix("").parts[1], []).append(name)
        return dict(sorted(topics.items()))

    @property
    def entries(self) -> dict[str, CatalogueEntry]:
        for name in self._files:
            if name not in self._loaded:
                self._loaded[name] = self.worker.run(self._load, name)
        return {name: entry for name in self._files if (entry := self._loaded[name])}

    def on(self, *topics: str) -> list[CatalogueEntry]:
        if unknown := set(topics) - self.topics.keys():
            raise EtudeError(f"There is no topic `{min(unknown)}`. Choose one from the list.")
        return [entry for entry in self.entries.values() if entry.topic in topics]

    @property
    def assignments(self) -> list[Assignment]:
        found = []
        for name in self._bank.assignment_files:
            try:
                found.append(self._bank.assignment(name))
            except EtudeError as error:
                report_broken(name, error)
        return [each for each in found if self._files.keys() >= set(each.problems)]

    def assignment(self, name: str) -> Assignment:
        if found := [each for each in self.assignments if each.id == name]:
            return found[0]
        raise EtudeError("There is no such mock exam. Choose one from the list.")

    def _load(self, name: str) -> CatalogueEntry | None:
        try:
            problem = self._bank.problem(name)
        except EtudeError as error:
            report_broken(name, error)
            return None
        return CatalogueEntry(name, problem.title, topic_of(problem), skills_of(problem))
