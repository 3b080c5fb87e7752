"""Whether a formula is plainly whole, or plainly positive. In any doubt, the answer is no."""

from ..domains import Scope
from ..tree import ONE, Node, call
from .shapes import SCALAR, fit


def is_whole(node: Node, scope: Scope) -> bool:
    if node.op == "number":
        return node.value.denominator == 1
    if node.op == "symbol":
        return node.name not in scope or scope[node.name].entries.whole
    keeps_whole = node.op in ("neg", "add", "mul", "entry", "sum")
    return keeps_whole and all(is_whole(arg, scope) for arg in node.args)


def is_positive(node: Node, scope: Scope, strictly: bool = True) -> bool:
    """Whether a quantity is plainly above zero, or at least not below, wherever it has a value."""
    args = node.args
    match node.op:
        case "number":
            return node.value > 0 or not strictly
        case "symbol":
            values = scope[node.name].entries if node.name in scope else None
            return values is None or (values.low >= 0 and not (strictly and 0 in values))
        case "call":
            return scope[node.name].signature[-1].entries.low >= 0 and not (strictly or node.value)
        case "e" | "pi" | "exp" | "cosh" | "sigmoid" | "softmax" | "probability":
            return True
        case "add" if len(args) == 2 and args[0] == ONE and args[1].op == "neg":
            return _is_below_one(args[1].args[0], scope)
        case "add":
            signs = [is_positive(arg, scope, strictly=False) for arg in args]
            return all(signs) and (not strictly or any(is_positive(a, scope) for a in args))
        case "mul" if not strictly and _is_quadratic_form(node, scope):
            return True
        case "mul" | "div" | "gamma" | "beta":
            return all(is_positive(arg, scope, strictly) for arg in args)
        case "pow" if not strictly and args[1].op == "number" and args[1].value % 2 == 0:
            return True
        case "abs" | "sqrt" | "norm" | "Var" if not strictly:
            return True
        case "pow" | "sqrt" | "entry" | "sum" | "prod" | "mean" | "sum of entries" | "E":
            return is_positive(args[0], scope, strictly)
        case "sum over values" | "largest over values" | "smallest over values":
            return is_positive(args[0], scope, strictly)
        case "det" if not strictly and _is_semidefinite(args[0], scope):
            return True
        case "det":
            return _is_definite(args[0], scope, or_product=True)
        case "factorial":
            return is_positive(args[0], scope, strictly=False)
    return False


def _is_below_one(node: Node, scope: Scope) -> bool:
    if node.op == "entry":
        return _is_below_one(node.args[0], scope)
    if node.op not in ("symbol", "call") or node.name not in scope or node.value:
        return node.op == "sigmoid"
    return (*scope[node.name].signature[-1:], scope[node.name])[0].entries.text == "unit"


def _is_quadratic_form(node: Node, scope: Scope) -> bool:
    """Whether a product is `v^T v`, or `v^T A v` with a positive-definite A."""
    left, vector = node.args
    if left.op == "mul" and _is_definite(left.args[1], scope):
        left = left.args[0]
    return left == call("transpose", vector) and fit(vector, scope)[1][1] == 1


def _is_definite(node: Node, scope: Scope, or_product: bool = False) -> bool:
    """Whether a matrix is positive definite, or if that will do, a product of such matrices."""
    args = node.args
    if node.op == "symbol":
        return node.name in scope and scope[node.name].structure == "positive-definite"
    if node.op in ("matrix power", "transpose") or (node.op, node.value) == ("entry", "block"):
        return _is_definite(args[0], scope)
    if node.op == "add":
        return all(_is_definite(arg, scope) for arg in args)
    if node.op != "mul":
        return node.op == "eye"
    if fit(args[0], scope)[1] == SCALAR:
        return is_positive(args[0], scope) and _is_definite(args[1], scope, or_product)
    return or_product and all(_is_definite(arg, scope, or_product) for arg in args)


def _is_semidefinite(node: Node, scope: Scope) -> bool:
    """Whether a matrix is built as a covariance is: from sums, inverses, `B B^T` and `B S B^T`."""
    if node.op == "add":
        return all(_is_semidefinite(arg, scope) for arg in node.args)
    if node.op in ("matrix power", "transpose"):
        return _is_semidefinite(node.args[0], scope)
    if node.op not in ("mul", "div"):
        return _is_definite(node, scope)
    chain = _chain(node, scope)
    scalars = [each for each in chain if fit(each, scope)[1] == SCALAR]
    chain = [each for each in chain if each not in scalars]
    while len(chain) > 1 and _transposed(chain[0]) == _transposed(call("transpose", chain[-1])):
        chain = chain[1:-1]
    return (
        len(chain) <= 1
        and node not in chain
        and all(is_positive(each, scope, strictly=False) for each in scalars)
        and all(_is_semidefinite(each, scope) for each in chain)
    )


def _chain(node: Node, scope: Scope) -> list[Node]:
    """The factors of a matrix product in order, and any scalars that it is divided by."""
    if fit(node, scope)[1] == SCALAR:
        return [node]
    if node.op == "transpose":
        return [call("transpose", each) for each in reversed(_chain(node.args[0], scope))]
    if node.op == "mul" or (node.op == "div" and fit(node.args[1], scope)[1] == SCALAR):
        return [factor for arg in node.args for factor in _chain(arg, scope)]
    return [node]


def _transposed(node: Node) -> tuple[Node, bool]:
    """A matrix without its transposes, and whether there is an odd number of them."""
    if node.op == "transpose":
        plain, is_odd = _transposed(node.args[0])
        return plain, not is_odd
    if node.op == "matrix power":
        plain, is_odd = _transposed(node.args[0])
        return node.map(lambda arg: plain if arg is node.args[0] else arg), is_odd
    return node, False
