"""Python values as Typst code. Text enters a document only as a string, and so stays text."""

import re
from typing import Any


class Code(str):
    """Typst code that we wrote ourselves."""


def string(text: str) -> str:
    return '"' + re.sub(r'["\\\x00-\x1f\x7f]', lambda found: escape(found[0]), text) + '"'


def escape(character: str) -> str:
    return rf"\u{{{ord(character):x}}}"


def literal(value: Any) -> str:
    match value:
        case Code():
            return value
        case str():
            return string(value)
        case None:
            return "none"
        case bool():
            return str(value).lower()
        case dict():
            return f"(:{', '.join(f'{string(k)}: {literal(v)}' for k, v in value.items())})"
        case list() | tuple():
            return f"({''.join(f'{literal(item)}, ' for item in value)})"
        case _:
            return f"{value:.12g}"
