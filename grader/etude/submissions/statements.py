"""Splitting code into top-level statements, so that a broken one costs only itself."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from etude.submissions.cells import BadFile
from etude.submissions.latex import keep_backslashes

MOST_BROKEN = 200
LONGEST_STRETCH = 60
# Cell magics whose body is still the student's Python.
_TRANSPARENT = ("time", "timeit", "capture", "prun", "python", "python3")
_START = re.compile(r"(?!(else|elif|except|finally)\b)([^\W\d]|[@%!?])")
_TIMING = re.compile(r"^([ \t]*(?:[\w, ]+= *)?)%time(?:it)? +(?!-)", re.M)
_RUN = re.compile(r"^([ \t]*)%run +(?:-i +)?(?:\./)?(\w+)(?:\.py)? *$", re.M)
_MAGIC = re.compile(r"^([ \t]*)(?:\w+ *= *)?(?:%[a-zA-Z]|![^=]).*", re.M)
_BROKEN_NAME = re.compile(r"^(?:def|class)\s+(\w+)|^(\w+)\s*(?::[^=\n]*)?=(?!=)", re.M)
_STRAY_NAME = re.compile(r"^\s*(\w+)\s*=(?!=)", re.M)
_PARSER_FAULTS = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Chunk:
    """A top-level statement with its tree, or else with its syntax error."""

    source: str
    origin: str
    line: int
    node: ast.stmt | None = None
    error: str = ""

    @cached_property
    def names(self) -> frozenset[str]:
        """The names that it defines, or tries to."""
        return frozenset(_bound_by(self))


def split(source: str, origin: str) -> list[Chunk]:
    if magic := re.match(r"\s*%%(\w+).*", source):
        if magic[1] not in _TRANSPARENT:
            return []
        source = "\n" * magic[0].count("\n") + source[magic.end() :]
    if re.match(r"\s*>>> ", source):  # pasted from a prompt, which a notebook runs
        source = re.sub(r"(?m)^(?:>>>|\.\.\.)(?: |$)", "", source)
    if source.lstrip("\n")[:1] in (" ", "\t"):  # a notebook lets a whole cell be indented
        source = textwrap.dedent(source)
    try:
        return _parse(source, origin, 1)
    except _PARSER_FAULTS:
        return list(_recover(source.split("\n"), origin))


def _parse(source: str, origin: str, first: int) -> list[Chunk]:
    source = keep_backslashes(source)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of escapes such as `\l` in "\lambda"
        body = ast.parse(source).body
    return list(_chunks(body, source.split("\n"), origin, first))


def _chunks(body: Sequence[ast.stmt], lines: list[str], origin: str, first: int) -> Iterator[Chunk]:
    for position, node in enumerate(body):
        start = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
        neighbours = body[max(0, position - 1) : position + 2]
        shares_a_line = any(a.end_lineno == b.lineno for a, b in pairwise(neighbours))
        if _is_main_guard(node):  # in a notebook its body runs, and it may hold answers
            yield from _chunks(node.body, lines, origin, first)  # type: ignore[attr-defined]
        elif isinstance(node, ast.Import) and len(node.names) > 1:  # one may not be allowed
            for single in (ast.Import([name]) for name in node.names):
                yield Chunk(ast.unparse(single), origin, first + start - 1, single)
        elif wrapped := _exported_cell(node):
            yield from split(wrapped, origin)
        elif shares_a_line or lines[start - 1][: node.col_offset].strip():
            yield Chunk(ast.unparse(node), origin, first + start - 1, node)
        else:
            text = "\n".join(lines[start - 1 : node.end_lineno])
            header = "if True:\n" if node.col_offset else ""
            yield Chunk(header + text, origin, first + start - 1 - bool(header), node)


def _is_main_guard(node: ast.stmt) -> bool:
    match node:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
            return True
    return False


def _exported_cell(node: ast.stmt) -> str | None:
    """Return the code inside a magic that a notebook's export to `.py` wrapped in a call."""
    match node:
        case ast.Expr(
            ast.Call(
                ast.Attribute(attr="run_cell_magic" | "run_line_magic"),
                [ast.Constant(name), *_, ast.Constant(str(code))],
            )
        ) if name in _TRANSPARENT:
            return code
    return None


def _recover(lines: list[str], origin: str) -> Iterator[Chunk]:
    """Cut at each line that could start a statement, and parse the pieces one by one."""
    cuts, decorated = [0], False
    for number, line in enumerate(lines):
        if _START.match(line):
            cuts += [number] if number and not decorated else []
            decorated = line.startswith("@")
    cuts.append(len(lines))
    place, broken = 0, 0
    while place < len(cuts) - 1:
        start = cuts[place]
        first_error = None
        # A bracket or a long string may run on past a cut.
        for end in range(place + 1, min(len(cuts), place + LONGEST_STRETCH)):
            try:
                yield from _parse_leniently("\n".join(lines[start : cuts[end]]), origin, start + 1)
            except _PARSER_FAULTS as error:
                first_error = first_error or error
                if re.search("never closed|triple-quoted|unexpected EOF", str(error)):
                    continue
            else:
                place, first_error = end, None
            break
        if first_error:
            yield _broken(lines[start : cuts[place + 1]], origin, start + 1, first_error)
            place, broken = place + 1, broken + 1
            if broken > MOST_BROKEN:
                raise BadFile(f"{origin} has over {MOST_BROKEN} syntax errors. Is it Python?")


def _parse_leniently(source: str, origin: str, first: int) -> list[Chunk]:
    try:
        return _parse(source, origin, first)
    except IndentationError as error:
        # A stray space before one answer must not cost the answer above it.
        lines, stray = source.split("\n"), (error.lineno or 1) - 1
        if error.msg != "unexpected indent" or re.match(r"(def|class|@)", source):
            raise
        rest = textwrap.dedent("\n".join(lines[stray:]))
        return _parse("\n".join([*lines[:stray], rest]), origin, first)
    except SyntaxError:
        plain = _RUN.sub(r"\1from \2 import *", _TIMING.sub(r"\1", source))
        plain = _MAGIC.sub(r"\1pass", plain)
        if plain == source:
            raise
        return _parse(plain, origin, first)


def _broken(lines: list[str], origin: str, first: int, error: Exception) -> Chunk:
    offset = min(len(lines), getattr(error, "lineno", None) or 1) - 1
    cause = re.sub(r" \(detected at line \d+\)| on line \d+", "", getattr(error, "msg", ""))
    message = (
        f"Syntax error in {origin}, line {first + offset} "
        f"({cause or 'too deeply nested'}): {lines[offset].strip()[:200]}"
    )
    return Chunk("\n".join(lines), origin, first, error=message)


def _bound_by(chunk: Chunk) -> Iterator[str]:
    if chunk.node is None:
        found = _BROKEN_NAME.findall(chunk.source)
        yield from (function or variable for function, variable in found)
        if not any(function for function, _ in found):
            yield from _STRAY_NAME.findall(chunk.source)
        return
    waiting: list[ast.AST] = [chunk.node]
    while waiting:
        match node := waiting.pop():
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield node.name
                if "global" in chunk.source:
                    shared = (each for each in ast.walk(node) if isinstance(each, ast.Global))
                    yield from (name for each in shared for name in each.names)
            case ast.alias(name, alias):
                yield alias or name.partition(".")[0]
            case ast.Name(name, ast.Store() | ast.Del()):
                yield name
            case ast.Assign(targets) if ":=" not in chunk.source:
                waiting += targets  # a data set's thousands of numbers bind nothing
            case ast.AnnAssign(value=None) | ast.Lambda() | ast.comprehension():
                pass
            case _:
                waiting += ast.iter_child_nodes(node)
