"""Taking solutions and hidden tests out of an instructor's text."""

import ast
import re
from collections.abc import Iterator

from etude.errors import EtudeError, suggestion

CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
_BEGINNING = re.compile(r"^[ \t]*(?:#+|=+|<!--) *BEGIN +([A-Z][A-Z_ ]*[A-Z])\b[^\w\n]*$", re.M)
_LINE_SOLUTION = re.compile(r"""(\s*)([\w.,:\[\]'" ]+?=(?!=))?.*# ?SOLUTION\b""")
_OTTER_LINES = ("# SOLUTION NO PROMPT", "# BEGIN PROMPT", "# END PROMPT", "# SEED")


def require_known_markers(text: str, known: tuple[str, ...]) -> None:
    """Refuse a misspelt marker, since what it encloses would go to students."""
    for name in _BEGINNING.findall(text):
        if name not in known:
            hint = suggestion(f"BEGIN {name}", [f"BEGIN {each}" for each in known])
            raise EtudeError(f"unknown marker `BEGIN {name}`. {hint}")


def _is_marker(line: str, word: str, name: str) -> bool:
    words = rf"{word} +{name}\b"
    return bool(re.search(words, line) or re.fullmatch(rf"\W*{words}\W*", line, re.IGNORECASE))


def without_regions(text: str, name: str, stub: str = "") -> str:
    """Replace all from each `BEGIN name` to its `END name` by the stub, indented alike."""
    kept, is_inside = [], False
    for line in text.split("\n"):
        if _is_marker(line, "BEGIN", name):
            if is_inside:
                raise EtudeError(f"`BEGIN {name}` comes twice, with no `END {name}` between.")
            is_inside, indent = True, line[: len(line) - len(line.lstrip())]
            kept += [indent + each for each in stub.splitlines() if "NO PROMPT" not in line]
        elif _is_marker(line, "END", name):
            if not is_inside:
                raise EtudeError(f"`END {name}` has no `BEGIN {name}` before it.")
            is_inside = False
        elif not is_inside:
            kept.append(line)
    if is_inside:
        raise EtudeError(f"`BEGIN {name}` has no `END {name}` after it.")
    return "\n".join(kept)


def without_marker_lines(text: str, name: str) -> str:
    return "\n".join(line for line in text.split("\n") if not _is_marker(line, "(BEGIN|END)", name))


def without_solutions(code: str, stub: str) -> str:
    """Remove solution regions, and what Otter's markers at the ends of lines ask for."""
    kept = []
    for line in without_regions(code, "SOLUTION", stub).split("\n"):
        if line.rstrip().endswith(_OTTER_LINES):
            continue
        found = None if line.lstrip().startswith("#") else _LINE_SOLUTION.match(line)
        kept.append(f"{found[1]}{f'{found[2]} ' if found[2] else ''}..." if found else line)
    return "\n".join(kept)


def functions_in(body: list[ast.stmt]) -> Iterator[ast.FunctionDef | ast.AsyncFunctionDef]:
    """Yield the functions and methods, but not those inside other functions."""
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield node
        elif isinstance(node, ast.ClassDef | ast.If | ast.Try):
            yield from functions_in([*node.body, *getattr(node, "orelse", ())])


def without_bodies(code: str) -> str:
    """Leave each function its signature and docstring. All else in the file stays as it is."""
    lines = code.split("\n")
    for function in reversed(list(functions_in(ast.parse(code).body))):
        body = function.body[ast.get_docstring(function) is not None :]
        if not body:
            continue
        start = body[0].lineno - 1
        before = lines[start].encode()[: body[0].col_offset].decode()
        if not before.strip():  # a comment or a decorator above the first statement goes with it
            start = min(e.lineno for e in [body[0], *getattr(body[0], "decorator_list", ())]) - 1
            docstring_end = function.body[0].end_lineno if body is not function.body else None
            while lines[start - 1].strip()[:1] in ("", "#") and start != docstring_end:
                start -= 1
        lines[start : _last_line(function, lines)] = [f"{before}raise NotImplementedError"]
    return "\n".join(lines)


def _last_line(function: ast.stmt, lines: list[str]) -> int:
    """Return where a function ends, with the comments after its last statement."""
    end = function.end_lineno or function.lineno
    for number, line in enumerate(lines[end:], end + 1):
        if not line.strip():
            continue
        # Some editors comment out a line by putting `# ` before its indentation.
        comment = re.match(r"([ \t]*)# ?([ \t]*)", line)
        if not comment or len(comment[1] + comment[2]) <= function.col_offset:
            break
        end = number
    return end
