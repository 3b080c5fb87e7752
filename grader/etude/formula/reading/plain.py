"""A tree as a student would type it, with the brackets that leave no doubt."""

from collections.abc import Sequence

from ..domains import Scope
from ..tree import COMPARISONS, MINUS_ONE, REDUCTIONS, Node, call, ends, free_names, symbol, walk
from ..vocabulary import ELEMENTWISE
from .positions import at_index
from .reductions import subscripts

CONDITION, SUM, PRODUCT, POWER, ATOM = range(5)

_NAMES = {"gamma": "Gamma", "beta": "Beta", "logbase": "log", "bars": "abs"}
_NAMES |= {"largest": "max", "smallest": "min", "derivative": "diff", "sorted": "sort"}
_NAMES |= {"hadamard power": "power", "diagonal": "diag"}


def binding(node: Node) -> int:
    """How tightly a node holds together when it is written on one line."""
    if node.op in COMPARISONS or node.op in ("and", "or"):
        return CONDITION
    if node.op in ("add", "neg"):
        return SUM
    if node.op in ("mul", "div", "dot") or (node.op == "number" and "/" in number_text(node)):
        return PRODUCT
    return POWER if node.op in ("pow", "matrix power", "inv", "transpose", "factorial") else ATOM


def number_text(node: Node) -> str:
    return node.name or str(node.value)


def is_named_function(node: Node) -> bool:
    """Whether a function is shown by the name that the question declares for it."""
    return node.op in ("apply", "kernel", "call") or (node.op in ELEMENTWISE and bool(node.name))


def conditional(node: Node) -> tuple[list[Node], list[Node]]:
    """What stands before the bar of a probability or a conditional moment, and what after it."""

    def equation(variable: Node, value: Node) -> Node:
        return value if value == variable else call("==", variable, value)

    def outcome(each: Node) -> Node:
        if each.op == "run":
            return each.with_args(outcome(each.args[0]), *each.args[1:])
        value, *position = each.args
        array = value
        while array.op == "entry":
            array = array.args[0]
        variable = call("entry", symbol(each.name), *position) if position else symbol(each.name)
        members = tuple(e.args[0] if e.op == "numbered from" else e for e in value.args[1:2])
        is_own = array == symbol(each.name) and (not each.value or members == each.args[1:2])
        return value if is_own else equation(variable, value)

    if node.op == "given":
        return list(node.args[0].args), list(map(equation, node.args[1::2], node.args[2::2]))
    outcomes = list(map(outcome, node.args))
    return outcomes[: node.value], outcomes[node.value :]


def run_parts(node: Node) -> tuple[Node | None, Node, Node]:
    """The array and the ends of `x_{1:t}`, or for any other run no array and its two ends."""
    body, first, last = node.args
    if node.op != "run":
        return symbol(node.name), first, last
    if body.op == "entry" and body.args[1:] == (symbol(node.name),) and body.args[0].op == "symbol":
        return body.args[0], first, last
    return None, at_index(body, node.name, first), at_index(body, node.name, last)


def leads_with_minus(node: Node) -> bool:
    while node.op in ("mul", "div", "dot"):
        node = node.args[0]
    return node.op == "neg"


def plain(node: Node, scope: Scope) -> str:
    def show(child: Node, least: int = CONDITION) -> str:
        text = plain(child, scope)
        is_call = child.op == "inv" or (child.op == "matrix power" and child.args[1] == MINUS_ONE)
        return f"({text})" if binding(child) < least and not is_call else text

    def listed(children: Sequence[Node]) -> str:
        return ", ".join(map(show, children))

    args = node.args
    match node.op:
        case "number":
            return number_text(node)
        case "symbol":
            return node.name
        case "e" | "pi":
            return f"math.{node.op}" if node.op in scope else node.op
        case "numbered from":
            return show(args[0])
        case "endless":
            return "-infty" if node.value < 0 else "infty"
        case op if op == "run" or op.endswith(" over values"):
            whole, first, last = run_parts(node)
            if whole is None:
                return f"{show(first)}, ..., {show(last)}"
            span = show(first) if first == last and op != "run" else f"{show(first)}:{show(last)}"
            members, sign = f"{show(whole)}_{{{span}}}", op.split()[0]
            if op == "run":
                return members
            return f"({_NAMES.get(sign, sign)}_{{{members}}} {show(args[0], PRODUCT)})"
        case "probability" | "given":
            inside = " | ".join(map(listed, filter(None, conditional(node))))
            return f"{node.name or args[0].op}({inside})"
        case "undefined":
            return "undefined"
        case "add":
            text = show(args[0], SUM)
            for term in args[1:]:
                minus = term.op == "neg"
                text += f" - {show(term.args[0], PRODUCT)}" if minus else f" + {show(term, SUM)}"
            return text
        case "neg":
            return "-" + show(args[0], PRODUCT)
        case "mul" | "dot" | "div":
            left = show(args[0], SUM if args[0].op == "neg" else PRODUCT)
            if node.op == "mul" and args[0].op == "div":
                left = f"({left})"
            return left + {"mul": "*", "dot": "@", "div": "/"}[node.op] + show(args[1], POWER)
        case "matrix power" if args[1] == MINUS_ONE:
            return f"inv({show(args[0])})"
        case "pow" | "matrix power":
            base = f"({show(args[0])})" if args[0].op in REDUCTIONS else show(args[0], ATOM)
            return f"{base}^{show(args[1], ATOM)}"
        case "transpose":
            return show(args[0], ATOM) + "^T"
        case "factorial":
            return show(args[0], ATOM) + "!"
        case "entry":
            rows = node.name if len(args) == 2 else ""
            array, position = rows or show(args[0], ATOM), listed(args[1:])
            if args[0].op == "list":
                return f"{array}_{{{position}}}"
            short = len(position) == 1 and f"{array}_{position}" not in scope
            return array + (f"_{position}" if short and "_" not in array else f"[{position}]")
        case "table" if node.value and args[1:]:  # Blocks, which may be columns themselves.
            return f"[{'; '.join(listed(row.args) for row in args)}]"
        case "list" | "row" | "table":
            return f"[{listed(args)}]"
        case "eye" if not args:
            return "I"
        case "ones" if not args:
            return "ones"
        case _ if is_named_function(node):
            return node.name + "'" * (node.value or 0) + f"({listed(args)})"
        case "E" if "E" not in scope:
            return f"E[{show(args[0])}]"
        case "norm1":
            return f"norm({show(args[0])}, 1)"
        case "integral":
            return f"(int {show(args[0])} d{node.name})"
        case "derivative":
            return f"diff({show(args[0])}, {node.name})"
        case op if binding(node) == CONDITION:
            return f"{show(args[0], SUM)} {op} {show(args[1], SUM)}"
        case op if op in REDUCTIONS:
            name = _NAMES.get(op, op)
            if _runs_over_data(node, scope):
                is_mean = op == "mean" and args[0].op == "entry" and not args[0].value
                return f"{name}({show(args[0].args[0] if is_mean else args[0])})"
            return f"{name}({show(args[0])}, ({node.name}, {listed(args[1:])}))"
    name = node.op.removesuffix(" of entries")
    name = _NAMES.get(name, name)
    return f"{'math.' * (name in scope)}{name}({listed(args)})"


def _runs_over_data(node: Node, scope: Scope) -> bool:
    """Whether a sum's index and limits are those that a reader would assume."""
    body, first, last = node.args
    sizes = subscripts(body, scope)
    size = sizes.get(node.name)
    if any(inner.op in REDUCTIONS and node.name in free_names(inner) for inner in walk(body)):
        return False  # Two indices stand together, so a reader could not tell which this is.
    return len(sizes) == 1 and size is not None and (first, last) == ends(size)
