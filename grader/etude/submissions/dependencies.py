"""Which top-level statements an answer depends on, as far as their text shows.

Where the text leaves it open, a statement is taken to matter.
"""

import ast
import builtins
import dis
import re
import sys
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from types import CodeType

from etude.submissions.statements import ANYTHING, SourceStatement

_PREDEFINED = {*vars(builtins), "np"}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# Their functions leave arguments as they were, but for those of `_IN_PLACE`.
_LIBRARIES = {"numpy", "scipy", "pandas", "sklearn", "matplotlib", "seaborn", "tqdm", "IPython"}
_IN_PLACE = re.compile(r"shuffle|copyto|put\w*|place|fill_diagonal|at|heap\w+|insort|setattr|next")
_FILE_NAME = re.compile(r"[\w-]+\.[A-Za-z]\w{0,7}\b")
_WRITES = re.compile(r"save|dump|write|\.to_|open\(|get_ipython|system\(|subprocess|retrieve")


class Dependencies:
    """Statements are known by their position. A file counts as a variable, under its name."""

    def __init__(self, statements: Sequence[SourceStatement], defined: set[str]) -> None:
        self._defined = defined | _PREDEFINED
        self._statements = statements

    def behind(self, name: str, failed: Collection[int] = ()) -> list[int]:
        """Return the statements that may have shaped a variable, or what a function computes."""
        found: set[int] = set()
        needed = self.used_by(name)
        for _ in range(2):  # the second time, for names that are defined below their use
            for position, statement in reversed(list(enumerate(self._statements))):
                if self.changes[position] & needed or self._may_define(statement, needed):
                    found.add(position)
                    if position not in failed and _always_binds(statement):
                        needed -= statement.names
                    needed |= self._reads[position]
            needed -= {each for position in found for each in self.changes[position]}
        return sorted(found)

    def _may_define(self, statement: SourceStatement, names: set[str]) -> bool:
        """`%run` may change anything. `import *` matters for names that nothing else defines."""
        if ANYTHING not in statement.names:
            return False
        unknown = (name for name in names - self._defined if name.isidentifier())
        return not isinstance(statement.node, ast.ImportFrom) or any(unknown)

    def used_by(self, *names: str) -> set[str]:
        """Return these names, and all that the functions among them use when they are called."""
        found = list(names)
        for name in found:  # grows
            for position in self._functions.get(name, ()):
                found += self._own_reads[position].difference(found)
        return set(found)

    def packages_behind(self, name: str) -> set[str]:
        statements = (self._statements[position] for position in self.behind(name))
        return {package for each in statements for package, _ in _imports(each)}

    def is_too_early(self, position: int) -> bool:
        """Say whether a statement uses a name that only a later one defines."""
        earlier = {name for statement in self._statements[:position] for name in statement.names}
        later = {name for statement in self._statements[position + 1 :] for name in statement.names}
        missing = self._reads[position] & later - earlier - _PREDEFINED
        return bool(missing) and not is_function(self._statements[position])

    @cached_property
    def changes(self) -> list[set[str]]:
        """For each statement, what it may assign or change in place, also through its calls."""
        found = []
        for position, statement in enumerate(self._statements):
            own = {*statement.names, *(["_"] if isinstance(statement.node, ast.Expr) else [])}
            if not is_function(statement) or getattr(statement.node, "decorator_list", None):
                reads = self._reads[position]
                called = [each for name in reads for each in self._functions.get(name, ())]
                own |= {name for each in called for name in self._statements[each].shared_names}
                changed = {name for each in (position, *called) for name in self._in_place[each]}
                own |= changed.union(*(group for group in self._aliases if group & changed))
            found.append(own)
        return found

    @cached_property
    def _reads(self) -> list[set[str]]:
        return [self.used_by(*names) for names in self._own_reads]

    @cached_property
    def _own_reads(self) -> list[set[str]]:
        return [{*_globals_read(each), *_files_named(each)} for each in self._statements]

    @cached_property
    def _functions(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for position, statement in enumerate(self._statements):
            for name in statement.names - statement.shared_names if is_function(statement) else ():
                found.setdefault(name, []).append(position)
        return found

    @cached_property
    def _in_place(self) -> list[set[str]]:
        libraries = _PREDEFINED | {
            name
            for statement in self._statements
            for package, name in _imports(statement)
            if package in _LIBRARIES or package in sys.stdlib_module_names
        }
        libraries -= self._functions.keys()
        found = []
        for statement, reads in zip(self._statements, self._own_reads, strict=True):
            changed = {*_changed_in_place(statement, libraries)}
            if isinstance(statement.node, ast.For):  # its variable may be changed in place too
                reads = reads | ({_root(statement.node.target)} - {""})
            files = _files_named(statement) if _WRITES.search(statement.source) else ()
            found.append((changed & reads) - self._functions.keys() | {*files})
        return found

    @cached_property
    def _aliases(self) -> list[set[str]]:
        """Names that may share an array, as after `best = w` or `for t in (train, test)`."""
        groups = []
        for statement in self._statements:
            match statement.node:
                case ast.Assign(value=value) if _root(value):
                    groups.append({*statement.names, _root(value)})
                case ast.For(ast.Name(name), ast.Tuple(members) | ast.List(members)):
                    groups.append({name, *map(_root, members)} - {""})
        return groups


def is_function(statement: SourceStatement) -> bool:
    """Say whether a statement only defines a function or a class."""
    node = statement.node
    is_lambda = isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda)
    return is_lambda or isinstance(node, _DEFINITIONS)


def _always_binds(statement: SourceStatement) -> bool:
    simple = (*_DEFINITIONS, ast.Assign, ast.AnnAssign, ast.Import, ast.ImportFrom)
    return isinstance(statement.node, simple) and not statement.shared_names


def _globals_read(statement: SourceStatement) -> Iterator[str]:
    """Yield the names that a statement takes from earlier ones. The compiler knows their scopes."""
    if statement.node is None:
        return
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        codes = [compile(statement.source, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)]
        assigned = set()
        for code in codes:  # grows
            codes += [each for each in code.co_consts if isinstance(each, CodeType)]
            for step in dis.get_instructions(code):
                if step.opname == "STORE_NAME" and code is codes[0]:
                    assigned.add(step.argval)
                elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL") and step.argval not in assigned:
                    yield step.argval
    yield from (f"{package}.py" for package, _ in _imports(statement))


def _files_named(statement: SourceStatement) -> Iterator[str]:
    for node in statement.walk() if re.search("[\"']", statement.source) else ():
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from _FILE_NAME.findall(node.value[:1000])


def _imports(statement: SourceStatement) -> Iterator[tuple[str, str]]:
    """Yield the package and the name of everything that is imported."""
    for node in statement.walk():
        if isinstance(node, ast.Import | ast.ImportFrom):
            for each in node.names:
                package = (getattr(node, "module", None) or each.name).partition(".")[0]
                yield package, each.asname or each.name.partition(".")[0]


def _changed_in_place(statement: SourceStatement, libraries: Collection[str]) -> Iterator[str]:
    for node in statement.walk():
        match node:
            case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store()):
                yield _root(node)
            case ast.AugAssign(target):
                yield _root(target)
            case ast.Call(function, arguments, keywords):
                root = _root(function)
                name = function.attr if isinstance(function, ast.Attribute) else root
                if name == "seterr" or (name != root and root not in libraries):
                    yield root
                if root not in libraries or _IN_PLACE.fullmatch(name):
                    yield from map(_root, [*arguments, *(each.value for each in keywords)])
                yield from (_root(each.value) for each in keywords if each.arg == "out")


def _root(node: ast.expr) -> str:
    """Return `a` for `a.b[0]`, and "" for anything that is not reached through a name."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Starred):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
