"""Work that is handed in as a package, whose modules cannot run as scripts."""

import re
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from etude.errors import with_and
from etude.submissions.cells import BadFile, Cell
from etude.submissions.filenames import files_beside, plainest, unzipped
from etude.submissions.source import StudentSource

_RELATIVE_IMPORT = re.compile(r"^\s*from +(\.+)[\w.]* +import ", re.M)
_UNNAMED = "package"  # for modules that were handed in without their folder


def as_package(
    sources: Mapping[str, StudentSource], files: Mapping[str, bytes], expected: Collection[str]
) -> tuple[StudentSource, dict[str, bytes]] | None:
    """Return a script that imports each answer from its module, and the files that it needs.

    Return None unless all the answers are in the modules of one package.
    """
    owners = {name: _defining(name, sources) for name in expected}
    modules = {path for paths in owners.values() for path in paths}
    tops = {_top(path, sources[path], files) for path in modules}
    # Without `__init__.py`, only a module with a relative import shows that there is a package.
    top = min((each for each in tops if each is not None), key=len, default=None)
    if top is None or not all(_is_module_of(path, top) for path in modules):
        return None
    package = top[-1] if top and top[-1].isidentifier() else _UNNAMED
    code = "\n".join(source.code for source in sources.values())
    if len(modules) == 1 and not re.search(rf"(?m)^\s*(from|import) +(\.|{package}\b)", code):
        return None  # it runs as a script, in which an error costs only its own statement
    lines = []
    for name, paths in owners.items():
        if len(paths) > 1:
            raise BadFile(f"{with_and(paths)} each define `{name}`. Which one counts?")
        for path in paths:
            *folders, file = unzipped(path)[len(top) :]
            module = ".".join([package, *folders, PurePosixPath(plainest(file)).stem])
            lines.append(f"from {module.removesuffix('.__init__')} import {name}")
    inside = {k: v for k, v in files.items() if tuple(unzipped(k)[: len(top)]) == top}
    placed = files_beside("/".join([*top, "?"]), inside, code)
    outside = {path: content for path, content in files.items() if path not in inside}
    tree = files_beside("/".join([*top[:-1], "?"]), outside, code)
    tree |= {f"{package}/{path}": content for path, content in placed.items()}
    script = Cell(f"the import of {package}", True, "\n".join(lines))
    return StudentSource([script], expected), tree


def _is_module_of(path: str, top: tuple[str, ...]) -> bool:
    *folders, file = unzipped(path)
    names = [*folders[len(top) :], plainest(file).removesuffix(".py")]
    return tuple(folders[: len(top)]) == top and all(name.isidentifier() for name in names)


def _defining(name: str, sources: Mapping[str, StudentSource]) -> list[str]:
    found = {path: source.definition(name) for path, source in sources.items()}
    return [
        path
        for path, statement in found.items()
        if statement and name in statement.names and not re.match("from |import ", statement.source)
    ]


def _top(path: str, source: StudentSource, files: Collection[str]) -> tuple[str, ...] | None:
    """Return the folders down to the package that a module is in, or None if it is a script."""
    folders = tuple(unzipped(path)[:-1])
    levels = max(map(len, _RELATIVE_IMPORT.findall(source.code)), default=0)
    marked = {
        tuple(unzipped(each)[:-1]) for each in files if plainest(each).endswith("__init__.py")
    }
    is_in_package = levels or (folders in marked and "etude-handout:" not in source.code)
    if not is_in_package:
        return None
    top = folders[: max(0, len(folders) - levels + 1)]
    while top and top[:-1] in marked:
        top = top[:-1]
    return top
