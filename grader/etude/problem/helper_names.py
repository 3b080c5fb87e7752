"""Plain names for the helpers in code that a person will read.

`code_text` puts its user's name before a helper's, as in `_predict_sigmoid`, so that any pieces of
code can share a file. Where all the pieces are known, most helpers can have their own names back.
"""

import ast
import builtins
import keyword
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import count


def with_plain_names(
    sources: Sequence[str], users: Collection[str], taken: Iterable[str] = ()
) -> list[str]:
    """Rename the helpers in the sources of one file, without changing what the code does.

    `users` are the functions and classes that were asked for, and `taken` the file's other names.
    """
    statements = [each for source in sources for each in ast.parse(source).body]
    defined = {name: each for each in statements for name in _defined(each)}
    used = {*taken, *defined, *dir(builtins), *keyword.kwlist, "np"}
    new: dict[str, str] = {}
    functions: dict[str, str] = {}  # the text of each renamed function
    for label, statement in defined.items():
        if not (own := _own_name(label, users)):
            continue
        # A variable of the same name would hide the helper from the code that calls it.
        hidden = {name for each in statements if label in _read(each) for name in _variables(each)}
        for name in (f"{own}_{k}" if k > 1 else own for k in count(1)):
            text = _renamed(ast.unparse(statement), {**new, label: name})
            if name not in hidden and (name not in used or functions.get(name) == text):
                break
        new[label] = name
        used.add(name)
        if isinstance(statement, ast.FunctionDef):
            functions[name] = text
    return [_renamed(source, new) for source in sources]


def _own_name(label: str, users: Collection[str]) -> str:
    """Return what follows the prefix, or "" if this is no helper."""
    for user in sorted(users, key=len, reverse=True):
        own = label.removeprefix(f"_{user}_".replace("__", "_"))
        if own != label and own.isidentifier() and label not in users:
            return f"correct_{own}" if own == user else own  # wrong code may call the right code
    return ""


def _defined(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        yield statement.name
    else:
        yield from sorted(_variables(statement))


def _read(statement: ast.stmt) -> set[str]:
    return {each.id for each in ast.walk(statement) if isinstance(each, ast.Name)}


def _variables(statement: ast.stmt) -> set[str]:
    """Return each name that a statement binds, at any depth, but for a class's methods."""
    found = set()
    methods = statement.body if isinstance(statement, ast.ClassDef) else []
    for node in ast.walk(statement):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                found.add(name)
            case ast.alias(name, alias):
                found.add(alias or name.partition(".")[0])
            case _ if node not in methods and isinstance(bound := getattr(node, "name", None), str):
                found.add(bound)  # as by `def`, `class` or `except ... as`
    return found


def _renamed(source: str, names: Mapping[str, str]) -> str:
    return re.sub(r"(?<![\w.])\w+", lambda word: names.get(word[0], word[0]), source)
