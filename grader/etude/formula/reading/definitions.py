"""A student's own names for pieces of a formula, as in `sigmoid(z), where z = w^T x`."""

from dataclasses import replace
from itertools import pairwise

from ..errors import MAX_LENGTH, Unreadable
from ..vocabulary import ACCENTS
from .cursor import nested_tokens
from .equations import split_tokens
from .remarks import WHERE
from .tokens import Token


def with_definitions(tokens: list[Token], of_symbols: bool = False) -> list[Token]:
    """The tokens before `where`, with each new name replaced by its definition in brackets.

    A definition of one of the question's own symbols is only a remark, unless `of_symbols`.
    """
    if all(token.text != WHERE for token in tokens):
        return tokens
    formula, *clauses = split_tokens(tokens, {WHERE})
    parts = [part for clause in clauses for part in split_tokens(clause, {",", ";", "and"})]
    # A definition may use one that comes before it, or one that comes after.
    for part in [*parts, *reversed(parts)]:
        name, *values = (side[:-1] for side in split_tokens(part, {"="}))
        if values and values[-1] and _is_name(name) and (of_symbols or name[0].kind != "name"):
            formula = _replaced(formula, name, values[-1])
    return formula


def with_where_implied(tokens: list[Token]) -> list[Token]:
    """`2 s, s = a + b` with `where` for its comma, if a new name that was used is then defined."""
    outside = [at for at, (_, nesting) in enumerate(nested_tokens(tokens)) if nesting == 0]
    for at in outside[1:]:
        is_bracket = tokens[at].text == "(" and tokens[at].spaced and at == outside[-3]
        if tokens[at].text not in (",", ";") and not is_bracket:
            continue
        rest = [*tokens[at + 1 : -2], tokens[-1]] if is_bracket else tokens[at + 1 :]
        [*name, _], *values = split_tokens(rest, {"="})
        formula = split_tokens(tokens[:at], {"="})[-1]
        is_new = _is_name(name) and (name[0].kind == "unknown" or name[0].text == "Sigma")
        is_used = is_new and any(
            b.text == name[0].text and a.text not in ("_", "{")
            for a, b in pairwise([name[0], *formula])
        )
        if values and is_used and all(token.text != "..." for token in rest):
            return [*tokens[:at], replace(tokens[at], text=WHERE), *rest]
    return tokens


def _is_name(tokens: list[Token]) -> bool:
    if tokens and tokens[0].text.lstrip("\\") in ACCENTS:
        return True
    is_letter = bool(tokens) and (
        tokens[0].kind in ("unknown", "rows", "name") or tokens[0].text == "Sigma"
    )
    return is_letter and (len(tokens) == 1 or tokens[1].text in ("_", "("))


def _replaced(tokens: list[Token], name: list[Token], value: list[Token]) -> list[Token]:
    texts, wanted = [token.text for token in tokens], [token.text for token in name]
    result: list[Token] = []
    at = 0
    while at < len(tokens):
        token, after = tokens[at], at + len(name)
        if texts[at:after] == wanted and texts[at - 1] != "_" and texts[after] not in ("_", "="):
            opener = replace(token, kind="mark", text="(")
            result += opener, *value, Token("mark", ")", token.position)
            at = after
        else:
            result.append(token)
            at += 1
        if len(result) > MAX_LENGTH:
            raise Unreadable("with its definitions written out, this is too long; simplify it.")
    return result
