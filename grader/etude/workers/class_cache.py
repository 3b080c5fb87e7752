"""What is kept of an assignment's grading, so that work which has not changed is not done again.

Each attempt has a file, with its result, each problem's marks, and the words of its feedback.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from etude.assignment.digests import ProblemDigests
from etude.assignment.modules import is_installed
from etude.assignment.stored import StoredVariant
from etude.assignment.student_assignment import AssignmentContext
from etude.cache import Cache, digest_of
from etude.sandbox import SandboxError
from etude.sandbox.packages import find_packages


@dataclass(frozen=True)
class ClassCache:
    """Without a folder, nothing is kept."""

    folder: Path | None = None
    # By the id of its shared data, a digest of a problem, that data and the assignment.
    problems: Mapping[int, str | None] = field(default_factory=dict)
    sandbox: str | None = None  # a digest of how students' code is run

    def open(self, name: int | str) -> Cache:
        return Cache(self.folder and self.folder / str(name))

    def has(self, attempt: int) -> bool:
        return bool(self.folder and (self.folder / str(attempt)).is_file())

    def digest_of(self, variants: Iterable[StoredVariant]) -> str | None:
        return digest_of(*(digest_of(self.problems.get(v.shared_data), v) for v in variants))

    def for_grading(self, context: AssignmentContext, confined: bool) -> "ClassCache":
        """Keep marks too, if the packages that students may use are known by their versions."""
        try:
            locations = find_packages(tuple(context.assignment.limits.packages)).locations
        except SandboxError:  # it is reported when the sandbox starts
            return self
        is_known = all(map(is_installed, locations.values()))
        return replace(self, sandbox=digest_of(confined, locations)) if is_known else self


NOTHING_KEPT = ClassCache()


def class_cache(context: AssignmentContext, folder: Path) -> ClassCache:
    digests, assignment = (
        ProblemDigests(context.bank),
        replace(context.assignment, feedback="hints"),
    )
    known = {name: key for name in context.problems if (key := digests.of(name))}
    known = {name: key for name, key in known.items() if digests.is_self_contained(name)}
    problems = {
        id: digest_of(known.get(name), data, assignment)
        for id, (name, data) in context.shared_data.items()
    }
    return ClassCache(folder, problems)
