"""What a student's file defines, read by name from its source text."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from etude.sandbox import Program, Statement
from etude.submissions.cells import Cell
from etude.submissions.statements import Chunk, split

# What a handout's last cell defines. Grading drops these statements, and no others of that cell.
_SELF_CHECK = re.compile(r"(def )?(_etude_check\(|_ETUDE_MANIFEST\b)")
# The same as `build` writes it, which can be cut out unparsed.
_WHOLE_CHECK = re.compile(r"^_ETUDE_MANIFEST = r'.*'\n+def _etude_check\(.*:\n(?: .*\n|\n)*", re.M)
_DATA = re.compile(r"^(\w+) = np\.array\([-+\d.e,\[\] ]+\)$", re.M)


@dataclass(frozen=True)
class Script:
    cells: Sequence[Cell]
    answers: Collection[str] = ()  # the names under which answers are expected

    def _sources(self) -> Iterator[tuple[str, str]]:
        """Yield each code cell and its origin, less what is slow to parse and changes nothing."""
        code = [cell for cell in self.cells if cell.is_code]
        whole = "\n".join(cell.source for cell in code)

        def unless_used(data: re.Match[str]) -> str:
            return data[0] if data[1] in self.answers or whole.count(data[1]) > 1 else ""

        for cell in code:
            source = _WHOLE_CHECK.sub(lambda check: "\n" * check[0].count("\n"), cell.source)
            yield _DATA.sub(unless_used, source), cell.origin

    @cached_property
    def _index(self) -> tuple[list[Chunk], dict[str, int]]:
        chunks: list[Chunk] = []
        last: dict[str, int] = {}
        for chunk in (chunk for cell in self._sources() for chunk in split(*cell)):
            if _SELF_CHECK.match(chunk.source):
                continue
            # An untouched stub never replaces an answer. Other names may be set to None at will.
            answered = any(
                name in self.answers and {name, "*"} & last.keys() for name in chunk.names
            )
            if not (answered and is_stub(chunk)):
                last |= dict.fromkeys(chunk.names, len(chunks))
                chunks.append(chunk)
        return chunks, last

    @property
    def chunks(self) -> list[Chunk]:
        return self._index[0]

    @property
    def names(self) -> Collection[str]:
        """Every name that is defined, with "*" for an import of unknown names."""
        return self._index[1].keys()

    def definition(self, name: str) -> Chunk | None:
        """Return the last statement that defines a name, unless that is a stub."""
        chunks, last = self._index
        if name in last and not is_stub(chunks[last[name]]):
            return chunks[last[name]]
        return chunks[last["*"]] if last.get("*", -1) > last.get(name, -1) else None

    def is_mentioned_after(self, name: str, chunk: Chunk) -> bool:
        return any(name in later.source for later in self.chunks[self.chunks.index(chunk) + 1 :])

    @cached_property
    def imports(self) -> set[str]:
        sources = "\n".join(chunk.source for chunk in self.chunks)
        found = re.findall(r"^\s*(?:from\s+([\w.]+)\s+)?import\s+(.+)", sources, re.M)
        return {name for pair in found for name in re.findall(r"\w+", " ".join(pair))}

    def program(self, prelude: Sequence[str], modules: Mapping[str, str]) -> Program:
        """Return what the sandbox runs: the prelude, then every statement that parses."""
        last = self._index[1]
        statements = [Statement(source, "the handout", 1) for source in prelude]
        for position, chunk in enumerate(self.chunks):
            if chunk.node:
                # Only a last definition may run again, or it would replace a later one.
                retry = bool(chunk.names) and all(last[name] == position for name in chunk.names)
                statements.append(Statement(chunk.source, chunk.origin, chunk.line, retry))
        return Program(tuple(statements), {**self._written_modules, **modules})

    @property
    def _written_modules(self) -> dict[str, str]:
        magics = (re.match(r"\s*%%writefile +(\w+)\.py\s", cell.source) for cell in self.cells)
        return {magic[1]: magic.string[magic.end() :] for magic in magics if magic}


def is_stub(chunk: Chunk) -> bool:
    match chunk.node:
        case ast.Assign(value=ast.Constant(value)) | ast.AnnAssign(value=ast.Constant(value)):
            return value is None or value is ...
        case ast.FunctionDef() | ast.ClassDef() as node:
            return _does_nothing(node)
    return False


def _does_nothing(node: ast.stmt) -> bool:
    match node:
        case ast.ClassDef(body=body):
            methods = [each for each in body if isinstance(each, ast.FunctionDef)]
            rest = [each for each in body if not isinstance(each, ast.AnnAssign)]
            return bool(methods) and all(map(_does_nothing, rest))
        case ast.FunctionDef(body=body):
            return all(map(_does_nothing, body))
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
    return False
