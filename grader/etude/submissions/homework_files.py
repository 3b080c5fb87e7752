"""Which handed-in file is which file of imported homework, under whatever name and folder."""

import re
from collections.abc import Collection, Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import PurePosixPath

from etude.errors import with_and
from etude.problem.homework import Homework
from etude.submissions.cells import BadFile, Cell, read_cells
from etude.submissions.contents import is_named_as_code, may_be_code
from etude.submissions.filenames import all_names, unzipped
from etude.submissions.intake import Submission, is_receipt

ALIKE = 0.5  # the likeness from which a renamed file is recognised
UNLIKE = 0.2  # and below which a file may be the wrong one, whatever its name
_DEFINED = re.compile(r"^(?:def +|class +)(\w+)|^(\w+) *=", re.M)


@dataclass(frozen=True)
class File:
    name: str
    content: bytes

    @cached_property
    def cells(self) -> list[Cell]:
        return read_cells(self.name, self.content)

    @cached_property
    def code(self) -> str:
        with suppress(BadFile):
            if may_be_code(self.name, self.content):
                return "\n".join(cell.source for cell in self.cells if cell.is_code)
        return ""

    @cached_property
    def lines(self) -> set[str]:
        cells = self.cells if self.code else ()
        lines = (line.strip("# \t") for cell in cells for line in cell.source.split("\n"))
        return {line for line in lines if len(line) > 12}

    @cached_property
    def defined(self) -> set[str]:
        return {function or variable for function, variable in _DEFINED.findall(self.code)}

    @cached_property
    def substance(self) -> object:
        """What two saves of the same work have in common."""
        if not self.code:
            return self.content
        return tuple(word for cell in self.cells for word in cell.source.split())

    @cached_property
    def _names(self) -> tuple[list[str], set[str]]:
        *folders, name = unzipped(self.name) or [""]
        return [each.lower() for each in folders], {each.lower() for each in all_names(name)}

    def shared_names(self, path: str) -> int:
        """Count how many of the last folders and the name are those of a path."""
        (folders, names), (*wanted_folders, wanted) = self._names, path.lower().split("/")
        if wanted not in names:
            return 0
        pairs = zip(folders[::-1], wanted_folders[::-1], strict=False)
        return 1 + [*(own == other for own, other in pairs), False].index(False)


course_file = lru_cache(maxsize=256)(File)  # so that a starter is read once for the class


@dataclass(frozen=True)
class SortedFiles:
    """A submission's files, for all the homework of one assignment."""

    candidates: dict[str, list[File]]  # by the path of a file that students edit
    others: list[File]  # the student's own helpers, data and scans
    edited_supplies: list[str]
    doubts: list[str]

    def helpers(self, chosen: Collection[File]) -> list[File]:
        """Return the student's own files. A module may look like one of ours, and be a helper."""
        alike = (
            f for path, own in self.candidates.items() for f in own if not f.shared_names(path)
        )
        return [*self.others, *(f for f in alike if f not in chosen and f.name.endswith(".py"))]

    def chosen(self, homework: Homework, but: Container[str] = ()) -> dict[str, File]:
        """Return the student's copy of each file that they handed in, or raise `BadFile`."""
        found = (path for path in homework.starter if self.candidates[path] and path not in but)
        return {
            path: _choose(course_file(path, homework.starter[path]), self.candidates[path])
            for path in found
        }


def sort_files(submission: Submission, homeworks: Sequence[Homework]) -> SortedFiles:
    starters = {k: course_file(k, v) for each in homeworks for k, v in each.starter.items()}
    solved = {k: course_file(k, v) for each in homeworks for k, v in each.solved.items()}
    supplied = {k: v for each in homeworks for k, v in each.supplied.items()}
    sources = [*submission.sources]
    found = SortedFiles({path: [] for path in starters}, [], [], [])
    found.doubts.extend(f"Refused {refusal}." for refusal in submission.refused)
    for file in (File(*each) for each in submission.files.items() if not is_receipt(*each)):
        names = {path: file.shared_names(path) for path in [*supplied, *starters]}
        if any(file.content == supplied[path] for path in supplied if names[path]):
            continue
        given = max(supplied, key=names.__getitem__, default="")
        if names.get(given, 0) > max(names[path] for path in starters):
            if given.endswith(".py") and _statements(file.content) != _statements(supplied[given]):
                found.edited_supplies.append(given)
            continue
        likeness = {path: _likeness(file, starters[path], solved.get(path)) for path in starters}
        # A module is known by its name, and a notebook by its cells.
        weight = 0.25 if file.name.lower().endswith(".ipynb") else 1
        best = max(starters, key=lambda path: weight * names[path] + likeness[path])
        is_only_code = len(starters) == 1 and sources == [file.name]
        if names[best] or likeness[best] >= ALIKE or is_only_code:
            found.candidates[best].append(file)
            if likeness[best] < UNLIKE and file.code.strip() and starters[best].lines:
                found.doubts.append(f"{file.name} has little in common with {best}.")
        else:
            found.others.append(file)
    return found


def _statements(code: bytes) -> list[bytes]:
    return re.sub(rb"(?m)^\s*#.*", b"", code).split()


def _likeness(file: File, starter: File, solved: File | None) -> float:
    """Return the share of the starter's lines, or of the reference's names, that a file has."""
    pairs = (file.lines, starter.lines), (file.defined, solved.defined if solved else set())
    return max(len(own & wanted) / (len(wanted) or 1) for own, wanted in pairs)


def _choose(starter: File, files: list[File]) -> File:
    """Prefer an edited copy, then one of the right kind, then a module that is in its place."""
    if len(files) == 1:
        return files[0]
    files = [file for file in files if file.substance != starter.substance] or files
    suffix = PurePosixPath(starter.name).suffix
    files = [file for file in files if file.name.lower().endswith(suffix)] or files
    if suffix != ".ipynb":

        def place(file: File) -> tuple[int, int]:
            return file.shared_names(starter.name), -len(unzipped(file.name))

        files = [file for file in files if place(file) == max(map(place, files))]
    if len({file.substance for file in files}) > 1:
        names = with_and(file.name for file in files)
        raise BadFile(f"{names} hold different answers. Which one counts?")
    return files[0]


def unexplained(missing: Iterable[str], others: Iterable[File]) -> list[str]:
    """Say so if a file is missing, while another that is not understood may hold its answers."""
    unknown = sorted(others, key=lambda file: not is_named_as_code(file.name))
    return [
        f"{path} was not handed in, but {file.name} was."
        for path in [*missing][:1]
        for file in unknown[:1]
    ]
