"""From what is typed into a page to what a student would have written in a handout."""

import ast
import json
import re
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from etude.formula import Unreadable
from etude.problem import (
    Derivation,
    Formula,
    Function,
    Matching,
    Number,
    Part,
    Predictions,
    Variant,
    Witness,
    code_text,
)
from etude.problem.latex_strings import keep_backslashes
from etude.problem.part import Answer
from etude.problem.parts import Lettered
from etude.problem.parts.missing import MissingPart
from etude.submissions.cells import BadFile
from etude.submissions.intake import Submission
from etude.submissions.statements import split

YOUR_CODE = "your code"


def is_code(part: Part) -> bool:
    if isinstance(part, MissingPart):
        return part.former_kind in (Function.kind, Predictions.kind)
    return isinstance(part, Function | Predictions)


def read_draft(part: Part, draft: str) -> Answer | None:
    """Say how a draft is read, with no look at the key, or raise `Unreadable`."""
    if is_code(part):
        _require_syntax(draft)
        return None
    value = _value(part, draft)
    if isinstance(part, Matching) and value and len(value) < len(part.rows):
        raise Unreadable("Choose a letter for every item.")
    return None if value is None else part.read(value, part.form)


def submission_of(variant: Variant, drafts: Mapping[str, str]) -> Submission:
    """Make a notebook of one problem's drafts, by part name."""
    return submission_of_all((variant, name, draft) for name, draft in drafts.items())


def submission_of_all(drafts: Iterable[tuple[Variant, str, str]]) -> Submission:
    """Make a notebook of drafts. A cell each keeps the editor's line numbers."""
    code, typed = [], []
    for variant, name, draft in drafts:
        part, variable = variant.parts[name], variant.variable(name)
        if isinstance(part, Predictions) and variable not in draft and _is_numbers(draft):
            typed.append(f"{variable} = [{', '.join(re.findall(r'[-+.0-9eE]+', draft))}]")
        elif is_code(part):
            code.append(draft)
        else:
            typed.append(f"{variable} = {code_text.literal(_value(part, draft))}")
    # Typed answers come last, where they are read as they stand and nothing runs.
    cells = [{"cell_type": "code", "source": source} for source in (*code, *typed)]
    return Submission({"answers.ipynb": json.dumps({"cells": cells}).encode()})


def _is_numbers(draft: str) -> bool:
    return bool(re.fullmatch(r"[-+.0-9eE,;\s\[\]]+", draft) and re.search(r"\d", draft))


def _require_syntax(source: str) -> None:
    try:
        errors = [statement.error for statement in split(source, YOUR_CODE) if statement.error]
    except BadFile as error:
        errors = [str(error)]
    if errors and not _is_numbers(source):
        raise Unreadable(errors[0])


def _value(part: Part, draft: str) -> Any:
    text = " ".join(draft.split())
    if not text:
        return None
    if isinstance(part, Lettered):
        return text.replace(",", " ").split() or None
    if isinstance(part, Derivation):
        return [_unquoted(" ".join(line.split())) for line in draft.splitlines() if line.strip()]
    if isinstance(part, Number) and part.key.ndim == 1 and text[0] not in "[(\\\"'":
        return f"[{text}]" if "," in text and "[" not in text else text
    if isinstance(part, Formula | Number):
        return _unquoted(text)
    return _structure(text) if isinstance(part, Witness) else draft


def _unquoted(text: str) -> str:
    """Forgive the quotes that a handout asks for."""
    quoted = re.fullmatch(r"""(["'])([^"']+)\1""", text)
    return quoted[2] if quoted else text


def _structure(text: str) -> Any:
    """Read lists, dicts and numbers as Python would, and leave each formula in them as text."""
    source = keep_backslashes(text)

    def plain(node: ast.expr | None) -> Any:
        match node:
            case ast.List(entries) | ast.Tuple(entries):
                return [plain(entry) for entry in entries]
            case ast.Dict(keys, values):
                return {str(plain(k)): plain(v) for k, v in zip(keys, values, strict=True)}
            case ast.Constant(str() | int() | float() as value):
                return value
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
                return -value
        return node and ast.get_source_segment(source, node)

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of escapes such as `\l` in "\lambda"
            return plain(ast.parse(source, mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return text
