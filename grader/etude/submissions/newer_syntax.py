"""Rewrite the syntax of Python 3.12 and later for an older grader, without moving any line."""

import ast
import re
from contextlib import suppress

# Syntax that a newer Python may accept, and that is not rewritten here.
NOT_REWRITTEN = re.compile(r"""unpacking cannot be used in comprehension|(?<![\w"'\\])t["']""")
# Annotations are never evaluated, so type parameters and aliases can go.
_REWRITES = [
    (r"^([ \t]*(?:async +)?(?:def|class) +\w+)\[[^\n]*?\](?= *[(:])", r"\1"),
    (r"^([ \t]*)type +(\w+)(?:\[.*?\])? *=.*", r"\1\2 = object"),
    (r"^([ \t]*except +)([\w.]+(?: *, *[\w.]+)+) *:", r"\1(\2):"),
    (r"^([ \t]*)lazy +(?=import |from )", r"\1"),
]
_STRING_START = r"""(?P<prefix>(?<!\w)[bfruBFRU]{1,2})?(?P<quote>"{3}|'{3}|"|')"""
_COMMENT_OR_STRING = re.compile(rf"#.*|{_STRING_START}")
_IN_FIELD = re.compile(rf"#.*|{_STRING_START}|!=|[][(){{}}:!\n]")


def in_older_syntax(source: str) -> str:
    for pattern, replacement in _REWRITES:
        source = re.sub(pattern, replacement, source, flags=re.MULTILINE)
    with suppress(SyntaxError, ValueError, RecursionError):
        return _with_plain_fields(source)
    return source


def _with_plain_fields(source: str) -> str:
    """Take quotes, backslashes and line breaks out of the fields of f-strings."""
    done, position = [], 0
    while found := _COMMENT_OR_STRING.search(source, position):
        done.append(source[position : found.end()])
        position = found.end()
        if found["quote"]:
            pieces, position = _read_string(source, found)
            text = "".join(pieces)
            lost_lines = source.count("\n", found.end(), position) - text.count("\n")
            done += [text, found["quote"], " \\\n" * lost_lines]
    return "".join([*done, source[position:]])


def _read_string(source: str, start: re.Match[str]) -> tuple[list[str], int]:
    """Return a string's text and its fields' expressions in turn, and where it ends."""
    has_fields = "f" in (start["prefix"] or "").lower()
    special = re.compile(r"\\[^{]|" + start["quote"] + (r"|\{\{?" if has_fields else ""))
    pieces, position = [""], start.end()
    while found := special.search(source, position):
        if found[0] == start["quote"]:
            pieces[-1] += source[position : found.start()]
            return pieces, found.end()
        pieces[-1] += source[position : found.end()]
        position = found.end()
        if found[0] == "{":
            expression, position = _read_expression(source, position)
            pieces += [expression, ""]
    raise SyntaxError("the string is never closed")


def _read_expression(source: str, position: int) -> tuple[str, int]:
    text, depth = "", 0
    while found := _IN_FIELD.search(source, position):
        text, position = text + source[position : found.start()], found.end()
        if found["quote"]:
            pieces, position = _read_string(source, found)
            text += _without_quotes(found, pieces)
        elif not depth and found[0] in ("}", ":", "!"):
            return text, found.start()
        else:
            depth += (found[0] in ("(", "[", "{")) - (found[0] in (")", "]", "}"))
            text += " " if found[0][0] in "#\n" else found[0]
    raise SyntaxError("the field is never closed")


def _without_quotes(start: re.Match[str], pieces: list[str]) -> str:
    prefix, quote = (start["prefix"] or "").lower(), start["quote"]
    value = ast.literal_eval(f"{prefix.replace('f', '')}{quote}{''.join(pieces[::2])}{quote}")
    if isinstance(value, bytes):
        return f"bytes({list(value)})"
    fields = f".format({', '.join(pieces[1::2])})" if "f" in prefix else ""
    return f"bytes({list(value.encode())}).decode(){fields}"
