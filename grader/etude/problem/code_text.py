"""Python source for values, stubs and solved answers."""

import ast
import builtins
import inspect
import sys
import textwrap
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np

Code = Callable[..., Any]
Definition = ast.FunctionDef | ast.ClassDef
LONGEST_SHOWN = 600


def literal(value: Any, digits: int | None = None) -> str:
    """Return source that rebuilds a plain value, given `np`; rounded, if `digits` are given."""
    write = partial(literal, digits=digits)
    if isinstance(value, np.ndarray):
        if not value.size:
            return f"np.zeros({value.shape}, dtype={'float' if value.dtype.kind == 'f' else 'int'})"
        plain = value.dtype.kind in "biu" or (value.dtype.kind == "f" and np.isfinite(value).all())
        return (
            f"np.array({repr(value.tolist()) if plain and not digits else write(value.tolist())})"
        )
    if isinstance(value, np.generic):
        return write(value.item())
    if isinstance(value, float):
        text = repr(float(f"{value:.{digits}g}") if digits else value)
        return text.replace("inf", "np.inf").replace("nan", "np.nan")
    if isinstance(value, list):
        return f"[{', '.join(map(write, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(write, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{write(k)}: {write(v)}' for k, v in value.items())}}}"
    if isinstance(value, str) and not set(value) & set("\"'"):
        return f'"{repr(value)[1:-1]}"'
    return repr(value)


def abridged(value: Any) -> str:
    """Return a value as `literal` does, but cut to what a person will read."""
    if isinstance(value, np.ndarray) and value.size > LONGEST_SHOWN // 6:
        return " ".join(f"np.{np.array_repr(value[...], precision=6)}".split())[:LONGEST_SHOWN]
    if isinstance(value, list | tuple | str):
        value = value[:LONGEST_SHOWN]
    try:
        text = literal(value, digits=10)
    except ValueError:  # an integer with more digits than Python will print
        return "a huge number"
    return text if len(text) <= LONGEST_SHOWN else f"{text[:LONGEST_SHOWN]} ..."


@lru_cache(maxsize=512)
def stub(code: Code) -> str:
    """Return the signature and docstring of a function, or of a class and its public methods."""
    return _stub_of(_parse(code))


def _stub_of(node: Definition) -> str:
    doc = ast.get_docstring(node)
    body = [_docstring(doc)] if doc else []
    if isinstance(node, ast.ClassDef):
        header = f"class {node.name}:"
        methods = [member for member in node.body if isinstance(member, ast.FunctionDef)]
        body += [_stub_of(m) for m in methods if m.name == "__init__" or m.name[0] != "_"]
        return f"{header}\n{textwrap.indent((chr(10) * 2).join(body), '    ')}"
    returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
    decorators = "".join(f"@{ast.unparse(each)}\n" for each in node.decorator_list)
    header = f"{decorators}def {node.name}({ast.unparse(node.args)}){returns}:"
    body.append("raise NotImplementedError")
    return f"{header}\n{textwrap.indent(chr(10).join(body), '    ')}"


def _docstring(text: str) -> str:
    text = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    return f'"""{text}\n"""' if "\n" in text or text.endswith('"') else f'"""{text}"""'


@lru_cache(maxsize=512)
def definition(code: Code) -> str:
    """Return the source of a function that needs nothing but `np`, without annotations."""
    node = _parse(code)
    for each in ast.walk(node):
        if isinstance(each, ast.arg):
            each.annotation = None
        elif isinstance(each, ast.FunctionDef):
            each.returns = None
    if needed := _outer_names(node) & _scope(code).keys() - {"np"}:
        raise ValueError(f"{code.__name__} may use only `np` from outside, not {sorted(needed)}")
    return ast.unparse(node)


@lru_cache(maxsize=512)
def standalone(code: Code, name: str | None = None) -> str:
    """Return a function or class under `name`, with the helpers and constants that it uses."""
    name = name or code.__name__
    chunks: dict[str, str] = {}

    def include(current: Code, as_name: str) -> None:
        chunks[as_name] = ""  # a recursive call finds itself here
        node, scope = _parse(current), _scope(current)
        renamed = {}
        for used in sorted(_outer_names(node) & scope.keys()):
            value = scope[used]
            if imported := _import_of(used, value, current):
                chunks.setdefault(used, imported)
                continue
            # Prefixed, because two problems of one handout may each have a `sigmoid`.
            label = f"_{name}_{value.__name__ if callable(value) else used}".replace("__", "_")
            renamed[used] = as_name if value is current else label
            if renamed[used] in chunks:
                continue
            if callable(value):
                include(value, label)
            else:
                chunks[label] = f"{label} = {literal(value)}"
        for each in ast.walk(node):
            if isinstance(each, ast.Name):
                each.id = renamed.get(each.id, each.id)
        node.name = as_name
        del chunks[as_name]  # it must come after what it uses
        chunks[as_name] = ast.unparse(node)

    include(code, name)
    chunks.pop("np", None)
    return "\n\n\n".join(chunks.values())


def _import_of(name: str, value: Any, user: Code) -> str | None:
    """Return the import that gives a name, unless it is the course's own."""
    if inspect.ismodule(value):
        return f"import {value.__name__}" + (f" as {name}" if name != value.__name__ else "")
    module = getattr(value, "__module__", None) if callable(value) else None
    if module is None or module.partition(".")[0] == user.__module__.partition(".")[0]:
        return None
    alias = f" as {name}" if name != value.__name__ else ""
    return f"from {module} import {value.__name__}{alias}"


def _scope(code: Code) -> dict[str, Any]:
    code = inspect.unwrap(code)
    enclosed = inspect.getclosurevars(code).nonlocals if inspect.isfunction(code) else {}
    return {**vars(sys.modules[code.__module__]), **enclosed}


def _outer_names(node: Definition) -> set[str]:
    nodes = list(ast.walk(node))
    names = [each for each in nodes if isinstance(each, ast.Name)]
    local = {each.arg for each in nodes if isinstance(each, ast.arg)}
    local |= {each.id for each in names if not isinstance(each.ctx, ast.Load)}
    local |= {each.name for each in nodes[1:] if isinstance(each, ast.FunctionDef)} - {
        each.name for each in node.body if isinstance(node, ast.ClassDef) and hasattr(each, "name")
    }
    return {each.id for each in names} - local


def _parse(code: Code) -> Definition:
    """Parse a definition, and make its annotations and defaults stand without its module."""
    node = ast.parse(textwrap.dedent(inspect.getsource(code))).body[0]
    if not isinstance(node, Definition):
        raise ValueError(f"{code!r} must be written with `def` or `class`")
    scope = _scope(code)
    for each in ast.walk(node):
        if isinstance(each, ast.arg | ast.AnnAssign) and each.annotation:
            each.annotation = _portable(each.annotation)
        elif isinstance(each, ast.FunctionDef) and each.returns:
            each.returns = _portable(each.returns)
    for each in [node, *(node.body if isinstance(node, ast.ClassDef) else ())]:
        if isinstance(each, ast.FunctionDef):
            each.args.defaults = [_value_of(default, scope) for default in each.args.defaults]
    return node


def _value_of(default: ast.expr, scope: dict[str, Any]) -> ast.expr:
    if isinstance(default, ast.Name) and default.id in scope:
        return ast.parse(literal(scope[default.id]), mode="eval").body
    return default


def _portable(annotation: ast.expr) -> ast.expr:
    """Spell `Array` as NumPy does, and quote an annotation that would need an import."""
    names = [each for each in ast.walk(annotation) if isinstance(each, ast.Name)]
    known = all(each.id in ("np", "Array") or hasattr(builtins, each.id) for each in names)
    for each in names:
        each.id = "np.ndarray" if each.id == "Array" else each.id
    text = ast.unparse(annotation)
    return ast.parse(text, mode="eval").body if known else ast.Constant(text)
