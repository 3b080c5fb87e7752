"""What each problem depends on, found without importing it, as a key for a cache."""

import ast
import os
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary, proxy

from etude.assignment.bank import AUTHOR_FOLDERS, ProblemBank, author_files
from etude.assignment.modules import is_installed
from etude.cache import digest_of, digest_of_files, digest_of_software, user_cache

# What brings in another file, by the suffix. To match too much does no harm. 0xBF ends a BOM.
_IMPORTS = {
    ".py": re.compile(rb"(?:^|[;:\xbf])[ \t]*(?:from|import)\b(?:\([^)]*\)|\\\r?\n|.)*", re.M),
    ".md": re.compile(rb"\{%[-+]?\s*(?:from|import|include|extends)\b.*?%\}", re.DOTALL),
}
# The standard modules that reach neither files, the environment nor the clock.
_PURE_MODULES = """
    __future__ abc ast bisect cmath collections contextlib copy csv dataclasses decimal enum
    fractions functools graphlib hashlib heapq inspect io itertools json math numbers operator
    random re statistics string textwrap types typing unittest warnings
"""
_OF_INTEREST = ast.stmt | ast.arg | ast.Name | ast.Constant | ast.Call
_READS = re.compile(r"(open|load|read|fetch)\w*|\w*from_?(txt|file|pretrained)|imread|memmap")
_SOURCE = re.compile(rb"""\bSource\(\s*(?:folder\s*=\s*)?["']([^"']+)""")
_PATH = re.compile(r"\w[./]|/\w")


class _Uses(NamedTuple):
    """What a problem's files say of the world outside them."""

    reads: bool  # whether they may read a file that is not theirs
    modules: Collection[str] = ()
    paths: Collection[str] = ()  # text that may be a path, whatever reads it


class ProblemDigests:
    """Goes by the files as they are when it is first asked."""

    def __init__(self, bank: ProblemBank) -> None:
        self._bank = bank
        self._imports: dict[Path, set[str]] = {}
        self._read = cache(Path.read_bytes)  # problems share their helpers
        self._of_marking: dict[str, str] = {}

    def of(self, problem: str) -> str | None:
        """Cover the software, and every author's file but those of the other problems.

        Any of those that this one imports are covered too.
        """
        if problem not in self._bank.problem_files:
            return None
        return digest_of(self._shared, digest_of_files(self._used(problem), self._bank.opened_at))

    def of_code(self, problem: str) -> str | None:
        """Cover only a problem's code and what it imports. It is the same on every machine."""
        code = (path for path in self._used(problem) if path.suffix == ".py")
        return digest_of(sorted((self._files[path].as_posix(), self._read(path)) for path in code))

    def of_marking(self, problem: str) -> str:
        """As `of_code`, with the code of imported homework. It is short, since marks store it."""
        if problem not in self._of_marking:
            file = self._bank.find(str(self._bank.problem_files[problem]))
            source = _SOURCE.search(self._read(file)) if file else None
            folder = ("solutions", *Path(os.fsdecode(source[1])).parts) if source else None
            homework = sorted(
                (within.as_posix(), path.read_bytes())
                for path, within in (self._files.items() if folder else ())
                if within.parts[: len(folder or ())] == folder and path.suffix in (".py", ".ipynb")
            )
            self._of_marking[problem] = str(digest_of(self.of_code(problem), homework))[:12]
        return self._of_marking[problem]

    def is_self_contained(self, problem: str) -> bool:
        """Say whether a problem's code and templates keep to what its digest covers."""
        with user_cache("uses", most=200) as kept:
            name = f"{self._bank.root}/{problem}"
            uses = kept.get(name, self.of(problem), lambda: self._uses(problem))
        names_a_file = any(os.path.exists(os.path.expanduser(each)) for each in uses.paths)
        return not (uses.reads or names_a_file) and all(map(_is_covered, uses.modules))

    def _uses(self, problem: str) -> _Uses:
        used = self._used(problem)
        try:
            code = {path: _nodes(path.read_bytes()) for path in used if path.suffix == ".py"}
        except (SyntaxError, ValueError):
            return _Uses(reads=True)
        every = [node for nodes in code.values() for node in nodes]
        # One file may get a library from another, as in `from ._common import np`.
        libraries = {name for node in every for name in _library_names(node)}
        reads = any(map(_template_reads, used - code.keys())) or any(
            _file_reads(nodes, self._files[path], libraries) for path, nodes in code.items()
        )
        texts = (node.value for node in every if isinstance(node, ast.Constant))
        paths = {text for text in texts if isinstance(text, str) and _PATH.search(text)}
        return _Uses(reads, {name for node in every for name in _modules(node)}, paths)

    @cached_property
    def _files(self) -> dict[Path, Path]:
        """Every author's file, with its path within its course."""
        roots = self._bank.roots
        return {path: path.relative_to(root) for root in roots for path in author_files(root)}

    @cached_property
    def _shared(self) -> str | None:
        """The digest of what belongs to no one problem: helpers, data and imported homework."""
        own = {file for name in self._bank.problem_files for file in self._own_files(name)}
        shared = (
            path
            for path, within in self._files.items()
            if within not in own and not (within.suffix == ".toml" and len(within.parts) == 2)
        )
        return digest_of(digest_of_software(), digest_of_files(shared, self._bank.opened_at))

    def _own_files(self, problem: str) -> list[Path]:
        path = self._bank.path_of(problem)
        others = f"solutions/{path}.py", f"templates/{path}.md"
        return [self._bank.problem_files[problem], *map(Path, others)]

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        """The modules and templates, by the word that an import would use for each."""
        found = defaultdict(list)
        for path, within in self._files.items():
            if within.suffix in _IMPORTS:
                is_folders = within.stem in ("__init__", "conftest")
                found[within.parent.name if is_folders else within.stem].append(path)
        return found

    def _used(self, problem: str) -> set[Path]:
        """Return a problem's files, and every file whose name stands in an import of one."""
        words = {word for file in self._own_files(problem) for word in file.with_suffix("").parts}
        used: set[Path] = set()
        while new := {path for word in words for path in self._by_name.get(word, ())} - used:
            used |= new
            words = {word for path in new for word in self._imported(path)}
        return used

    def _imported(self, path: Path) -> set[str]:
        if path not in self._imports:
            lines = b" ".join(_imports_in(self._read(path), path.suffix))
            text = lines.decode(errors="replace")  # a template's name may have hyphens
            self._imports[path] = {*re.findall(r"\w+", text), *re.findall(r"[\w-]+", text)}
        return self._imports[path]


def _imports_in(source: bytes, suffix: str) -> Iterator[bytes]:
    # Searching the code below its last import would take most of the time.
    last = source.rfind(b"import") if suffix == ".py" else len(source)
    for found in _IMPORTS[suffix].finditer(source):
        yield found[0]
        if found.end() > last:
            return


_OF_BANK = WeakKeyDictionary[ProblemBank, ProblemDigests]()


def code_digests(bank: ProblemBank, problems: Iterable[str]) -> dict[str, str]:
    """Return `of_marking` for each problem that has a file. A bank's files are read once."""
    if bank not in _OF_BANK:
        _OF_BANK[bank] = ProblemDigests(proxy(bank))
    return {
        name: _OF_BANK[bank].of_marking(name) for name in problems if name in bank.problem_files
    }


def edited_problems(bank: ProblemBank, earlier: Mapping[str, str]) -> list[str]:
    """Return the problems whose code has changed since `code_digests` gave `earlier`."""
    return [name for name, today in code_digests(bank, earlier).items() if today != earlier[name]]


@lru_cache(maxsize=64)  # problems share their helpers
def _nodes(source: bytes) -> list[ast.AST]:
    """Return those nodes of a file that may bind a name or read something."""
    return [node for node in ast.walk(ast.parse(source)) if isinstance(node, _OF_INTEREST)]


def _template_reads(path: Path) -> bool:
    calls = re.findall(r"\b(?:np|pd)\.(\w+)", path.read_text("utf-8", errors="replace"))
    return any(map(_READS.fullmatch, calls))


def _file_reads(nodes: list[ast.AST], file: Path, libraries: set[str]) -> bool:
    own = {name for node in nodes for name in _own_names(node)}
    return any(_reads(node, file, own, libraries) for node in nodes)


def _modules(node: ast.AST) -> list[str]:
    if isinstance(node, ast.ImportFrom):
        return [] if node.level else [str(node.module)]
    return [each.name for each in node.names] if isinstance(node, ast.Import) else []


def _library_names(node: ast.AST) -> list[str]:
    """Return the names that a node binds to what a library provides."""
    if isinstance(node, ast.Import | ast.ImportFrom) and not _own_names(node):
        return [each.asname or each.name.partition(".")[0] for each in node.names]
    return []


def _own_names(node: ast.AST) -> list[str]:
    """Return the names that a node binds, unless to what a library provides."""
    match node:
        case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.arg(name):
            return [name]
        case ast.ImportFrom(module, names, level) if level or f"{module}.".startswith("etude."):
            return [each.asname or each.name for each in names]
    return []


def _reads(node: ast.AST, file: Path, own: set[str], libraries: set[str]) -> bool:
    """Say whether code may read anything but the author's folders and the modules that it names."""
    match node:
        case ast.ImportFrom(names=names, level=0):
            return any(_READS.fullmatch(each.name) for each in names if each.asname)
        case ast.ImportFrom(module, level=level) if level >= len(file.parts):  # the course's top
            return (module or "").partition(".")[0] not in AUTHOR_FOLDERS
        case ast.Name("__file__" | "__import__"):
            return True
        case ast.Call(args=[ast.Subscript(ast.Name("files")), *_]):  # data that is stored
            return False
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name) as function, args, keywords):
            if (args or keywords) and _READS.fullmatch(name):
                dotted = ast.unparse(function).split(".")
                return dotted[0] not in own or not libraries.isdisjoint(dotted)
    return False


def _is_covered(module: str) -> bool:
    top = module.partition(".")[0]
    if top in sys.stdlib_module_names:
        return top in _PURE_MODULES.split()
    try:
        spec = find_spec(top)
    except (ImportError, ValueError):
        return False
    return top == "etude" or bool(spec and spec.origin and is_installed(spec.origin))
