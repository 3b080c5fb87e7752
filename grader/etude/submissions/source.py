"""What a student's file defines, read by name from its source text."""

import ast
import builtins
import re
from collections.abc import Collection, Iterator, KeysView, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from etude.sandbox import Statement
from etude.submissions.cells import BadFile, Cell
from etude.submissions.dependencies import ANYTHING, Dependencies
from etude.submissions.statements import SourceStatement, split

MOST_STATEMENTS = 5000  # at the top level. Following dependencies among more would be slow
# What a handout's last cell defines. Grading drops these statements, and no others of that cell.
_SELF_CHECK = re.compile(r"(def )?(_etude_check\(|_ETUDE_MANIFEST\b)")
# The same as `build` writes it, which can be cut out unparsed.
_WHOLE_CHECK = re.compile(r"^_ETUDE_MANIFEST = r'.*'\n+def _etude_check\(.*:\n(?: .*\n|\n)*", re.M)
_DATA = re.compile(r"^(\w+) = np\.array\([-+\d.e,\[\] ]+\)$", re.M)
_RESULT = re.compile(r"(?<![\w.])_{1,3}\b(?! in )")


@dataclass(frozen=True)
class StudentSource:
    cells: Sequence[Cell]
    answers: Collection[str] = ()  # the names under which answers are expected

    def _sources(self) -> Iterator[tuple[str, str, int]]:
        """Yield each code cell and its place, less what is slow to parse and changes nothing."""
        code = [cell for cell in self.cells if cell.is_code]
        whole = "\n".join(cell.source for cell in code)

        def unless_used(data: re.Match[str]) -> str:
            return data[0] if data[1] in self.answers or whole.count(data[1]) > 1 else ""

        for cell in code:
            source = _WHOLE_CHECK.sub(lambda check: "\n" * check[0].count("\n"), cell.source)
            yield _DATA.sub(unless_used, source), cell.origin, cell.line

    @cached_property
    def _index(self) -> tuple[list[SourceStatement], dict[str, int]]:
        statements: list[SourceStatement] = []
        last: dict[str, int] = {}
        cells = enumerate(self._sources())
        for statement in (replace(each, cell=n) for n, cell in cells for each in split(*cell)):
            if _SELF_CHECK.match(statement.source):
                continue
            # An untouched stub never replaces an answer. Other names may be set to None at will.
            answered = any(
                name in self.answers and {name, "*"} & last.keys() for name in statement.names
            )
            if not (answered and is_stub(statement)):
                last |= dict.fromkeys(statement.names, len(statements))
                statements.append(statement)
        if len(statements) > MOST_STATEMENTS:
            raise BadFile(f"The code has over {MOST_STATEMENTS:,} top-level statements.")
        return statements, last

    @property
    def statements(self) -> list[SourceStatement]:
        return self._index[0]

    @property
    def names(self) -> KeysView[str]:
        """Every name that is defined, with "*" for an import of unknown names."""
        return self._index[1].keys()

    def definition(self, name: str) -> SourceStatement | None:
        """Return the last statement that defines a name, unless that is a stub."""
        statements, last = self._index
        if name in last and not is_stub(statements[last[name]]):
            return statements[last[name]]
        return statements[last["*"]] if last.get("*", -1) > last.get(name, -1) else None

    def definitions(self, name: str) -> list[int]:
        """Return the positions of all statements that define a name, but for stubs."""
        return [
            n for n, each in enumerate(self.statements) if name in each.names and not is_stub(each)
        ]

    def is_last_word(self, name: str, position: int, may_change: bool) -> bool:
        """Say whether a definition gives a name its final value, whatever else runs or fails."""
        statements, own = self.statements, self.statements[position]
        if self._index[1].get(ANYTHING, -1) > position:
            return False
        if may_change and any(name in later.source for later in statements[position + 1 :]):
            return False
        earlier = [statements[each] for each in self.definitions(name) if each != position]
        neighbours = (each for each in statements if each.cell == own.cell and each is not own)
        return not earlier or not (
            any(name in each.shared_names for each in earlier)
            or any(each.error or each.line <= own.line for each in neighbours)
        )

    def ran_for_the_student(self, statement: SourceStatement) -> bool:
        """Say whether the saved notebook shows that a statement's cell ran without an error."""
        code = [cell for cell in self.cells if cell.is_code]
        return code[statement.cell].printed is not None and any(cell.printed for cell in code)

    def passed_for_the_student(self, name: str) -> bool:
        """Say whether the saved output of the handout's last cell shows a function passing."""
        line = f"\n{name}: passes the public example"
        return any(line in f"\n{cell.printed}" for cell in self.cells if cell.printed)

    def is_defined_in_a_magic(self, name: str) -> bool:
        """Say whether a cell such as `%%timeit` or `%%writefile` holds a definition of a name."""
        definition = re.compile(rf"""(\\n|["'])(def {name}\b|class {name}\b|{name} *=(?! *None))""")
        magics = (each.source for each in self.statements if "_magic(" in each.source)
        return any(map(definition.search, magics))

    @cached_property
    def reuses_names(self) -> bool:
        """Whether there is more here than one definition of each name. This is quick to tell."""
        names = [name for statement in self.statements for name in statement.names]
        return (
            len(names) > len(self.names)
            or not self.names.isdisjoint([ANYTHING, *vars(builtins)])
            or not all(statement.names for statement in self.statements)
        )

    @cached_property
    def dependencies(self) -> Dependencies:
        written = (each for each in self.statements if not is_stub(each))
        return Dependencies(self.statements, {name for each in written for name in each.names})

    @cached_property
    def imports(self) -> set[str]:
        sources = "\n".join(statement.source for statement in self.statements)
        found = re.findall(r"^\s*(?:from\s+([\w.]+)\s+)?import\s+(.+)", sources, re.M)
        return {name for pair in found for name in re.findall(r"\w+", " ".join(pair))}

    @cached_property
    def runnable(self) -> list[Statement]:
        """What the sandbox runs for each statement. One with a syntax error does nothing."""
        statements, last = self._index
        keeps_results = any(
            _RESULT.search(each.source) and _reads_result(each) for each in statements
        )
        found = []
        for position, statement in enumerate(statements):
            source = statement.source if statement.node else "pass"
            ends_cell = all(
                each.cell != statement.cell for each in statements[position + 1 : position + 2]
            )
            if keeps_results and ends_cell and isinstance(statement.node, ast.Expr):
                shown = f"get_ipython().show({ast.unparse(statement.node.value)})"
                source = source if source.rstrip().endswith(";") else shown
            # Only a last definition may run again, or it would replace a later one.
            retry = bool(statement.names) and all(
                last[name] == position for name in statement.names
            )
            found.append(Statement(source, statement.origin, statement.line, retry))
        return found


def _reads_result(statement: SourceStatement) -> bool:
    """Say whether a statement uses `_`, in which a notebook keeps the last cell's result."""
    names = (
        (node for node in ast.walk(statement.node) if isinstance(node, ast.Name))
        if statement.node
        else ()
    )
    return any(not each.id.strip("_") and isinstance(each.ctx, ast.Load) for each in names)


def is_stub(statement: SourceStatement) -> bool:
    match statement.node:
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
