"""Random formulas and hostile input, made without any of the code that they test.

An expression is a nested tuple, such as ("+", "x", 2).
"""

import math
import operator
import random
from itertools import pairwise

import mpmath
import sympy

from etude.formula import INDEX, declare
from formula import labelled

SYMBOLS = {
    "t": "real",
    "mu": "real",
    "lambda": "positive",
    "b": "positive",
    "theta": "unit",
    "n": "count",
    "x": "sample[n] positive",
}
NOTATIONS = ("calculator", "numpy", "latex", "unicode")
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
OPERATORS["^"] = operator.pow


def positive(rng, depth, in_sum=False):
    if depth <= 0:
        return rng.choice(["lambda", "b", "theta", "n", rng.randint(2, 9), *["x_i"] * 3 * in_sum])
    one, other = (positive(rng, depth - rng.randint(1, 2), in_sum) for _ in range(2))
    real = expression(rng, depth - 2, in_sum)
    choices = [(op, one, other) for op in "+*/"]
    choices += [("sqrt", one), ("exp", real), ("^", one, rng.choice([2, 3, "theta"]))]
    choices += [("+", ("^", real, 2), other), ("+", ("abs", real), other)]
    if not in_sum:
        choices.append(("sum", ("*", "x_i", positive(rng, depth - 2, in_sum=True))))
    return rng.choice(choices)


def expression(rng, depth, in_sum=False):
    """An expression that has a real value on the whole domain."""
    if depth <= 0:
        return rng.choice(["t", "mu", positive(rng, 0, in_sum)])
    one, other = (expression(rng, depth - rng.randint(1, 2), in_sum) for _ in range(2))
    above_zero = positive(rng, depth - 1, in_sum)
    choices = [(op, one, other) for op in "+-*"] * 2
    choices += [("/", one, above_zero), ("log", above_zero), ("^", one, 2), ("neg", one)]
    return rng.choice([*choices, above_zero, (rng.choice(["sin", "cos", "tanh"]), one)])


def identities(node):
    match node:
        case ("+", a, b):
            return [("+", b, a), ("-", a, ("neg", b))]
        case ("-", a, b):
            return [("neg", ("-", b, a)), ("+", ("neg", b), a)]
        case ("*", a, ("+" | "-" as op, b, c)):
            return [(op, ("*", a, b), ("*", a, c))]
        case ("*", a, b):
            return [("*", b, a), ("/", ("-", ("^", ("+", a, b), 2), ("^", ("-", a, b), 2)), 4)]
        case ("/", a, b):
            return [("*", a, ("^", b, ("neg", 1))), ("/", ("*", 3, a), ("*", b, 3))]
        case ("log", ("*" | "/" as op, a, b)):
            return [("+" if op == "*" else "-", ("log", a), ("log", b))]
        case ("log", a):
            return [("neg", ("log", ("/", 1, a))), ("*", 2, ("log", ("sqrt", a)))]
        case ("exp", a):
            return [("/", 1, ("exp", ("neg", a))), ("^", ("exp", ("/", a, 2)), 2)]
        case ("sqrt", a):
            return [("^", a, ("/", 1, 2)), ("exp", ("/", ("log", a), 2))]
        case ("^", a, 2):
            return [("*", a, a), ("^", ("abs", a), 2)]
        case ("abs", a):
            return [("sqrt", ("^", a, 2)), ("abs", ("neg", a))]
        case ("sin", a):
            return [("*", ("*", 2, ("sin", ("/", a, 2))), ("cos", ("/", a, 2)))]
        case ("cos", a):
            return [("-", 1, ("*", 2, ("^", ("sin", ("/", a, 2)), 2)))]
        case ("tanh", a):
            return [("-", 1, ("/", 2, ("+", ("exp", ("*", 2, a)), 1)))]
        case ("sum", a):
            return [("-", ("sum", ("+", a, 1)), "n")]
    return [node]


def rewritten(rng, node):
    if isinstance(node, tuple):
        node = (node[0], *(rewritten(rng, arg) for arg in node[1:]))
    return rng.choice(identities(node)) if rng.random() < 0.4 else node


def perturbed(rng, node):
    """The expression with one slip in it, which may happen to change nothing."""
    if isinstance(node, tuple) and rng.random() < 0.7:
        at = rng.randrange(1, len(node))
        return (*node[:at], perturbed(rng, node[at]), *node[at + 1 :])
    tiny = ("^", 10, ("neg", rng.choice([6, 12, 25])))
    clipped = ("-", 1000, ("abs", ("-", 1000, node)))
    slips = [("neg", node), ("+", node, 1), ("*", 2, node), ("abs", node), ("+", node, tiny)]
    return rng.choice([*slips, clipped])


def built(node, names, functions):
    """The expression in SymPy, or its value, according to what the names and functions are."""
    if not isinstance(node, tuple):
        return names[node] if isinstance(node, str) else functions["number"](node)
    if node[0] == "sum":
        return functions["sum"](lambda entry: built(node[1], names | {"x_i": entry}, functions))
    return (OPERATORS | functions)[node[0]](*(built(arg, names, functions) for arg in node[1:]))


def _functions(library):
    named = ("sqrt", "exp", "log", "sin", "cos", "tanh")
    return {name: getattr(library, name) for name in named} | {"abs": abs, "neg": operator.neg}


def as_sympy(node):
    names = {name: declare(name, domain) for name, domain in SYMBOLS.items()}
    functions = _functions(sympy) | {
        "number": sympy.Integer,
        "sum": lambda term: sympy.Sum(term(names["x"][INDEX]), (INDEX, 1, names["n"])),
    }
    return built(node, names, functions)


def surely_differ(rng, one, other):
    """Whether plain evaluation, at 80 digits, finds a point at which two expressions differ."""
    context = mpmath.MPContext()
    context.dps = 80
    for spread in (0.3, 0.3, 0.3, 1, 2, 3.5, 3.5, 3.5):
        sizes = [context.mpf(10 ** rng.uniform(-spread, spread)) for _ in range(8)]
        names = {"t": sizes[0] * rng.choice([1, -1]), "mu": sizes[1] * rng.choice([1, -1])}
        names |= {"lambda": sizes[2], "b": sizes[3], "theta": sizes[4] / (1 + sizes[4])}
        names["n"] = context.mpf(3)

        def bounded_exp(value):
            if abs(value) > 40:
                raise OverflowError
            return context.exp(value)

        functions = _functions(context) | {"number": context.mpf, "exp": bounded_exp}
        functions["sum"] = lambda term, data=sizes[5:]: sum(map(term, data))
        try:
            a, b = built(one, names, functions), built(other, names, functions)
        except (OverflowError, ZeroDivisionError):
            continue
        if abs(a - b) > 1e-40 * (1 + abs(a)) and math.isfinite(abs(a - b)):
            return True
    return False


_BINDING = {"+": 1, "-": 1, "neg": 1, "*": 2, "/": 2, "sum": 1, "^": 3, "exp": 3}
_LETTERS = {"lambda": "λ", "mu": "μ", "theta": "θ", "x_i": "xᵢ"}
_CALLS = {
    "calculator": {"log": "ln({})", "exp": "e^({})", "sum": "sum({})"},
    "numpy": {"sum": "np.sum({})"},
    "latex": {
        "sqrt": r"\sqrt{{{}}}",
        "exp": "e^{{{}}}",
        "abs": r"\left|{}\right|",
        "sum": r"\sum_{{i=1}}^{{n}} \left[{}\right]",
    },
    "unicode": {"sqrt": "√({})", "sum": "Σᵢ({})"},
}
_ANY_CALL = {"numpy": "np.@({})", "latex": r"\@\left({}\right)"}


def printed(node, notation, least=0):
    if not isinstance(node, tuple):
        if notation == "numpy" and node == "x_i":
            return "x"
        if notation == "latex" and node in ("lambda", "mu", "theta"):
            return f"\\{node}"
        return _LETTERS.get(node, str(node)) if notation == "unicode" else str(node)
    text = _operation(node, notation)
    if _BINDING.get(node[0], 4) >= least:
        return text
    return rf"\left({text}\right)" if notation == "latex" else f"({text})"


def _operation(node, notation):
    op, first, second = (*node, None)[:3]
    minus = "−" if notation == "unicode" else "-"
    if op == "neg":
        return minus + printed(first, notation, 2)
    if second is None:
        template = _ANY_CALL.get(notation, "@({})").replace("@", op)
        return _CALLS[notation].get(op, template).format(printed(first, notation))
    if op == "^":
        base = printed(first, notation, 4)
        if notation == "latex":
            return f"{base}^{{{printed(second, notation)}}}"
        if notation == "unicode" and second in (2, 3):
            return base + "²³"[second - 2]
        return base + ("**" if notation == "numpy" else "^") + printed(second, notation, 4)
    if op == "/" and notation == "latex":
        return rf"\frac{{{printed(first, notation)}}}{{{printed(second, notation)}}}"
    left, right = (
        printed(first, notation, _BINDING[op]),
        printed(second, notation, _BINDING[op] + 1),
    )
    if op == "*" and notation != "numpy" and not right[0].isdigit() and "/" not in left:
        return f"{left} {right}"
    times = {"latex": r" \cdot ", "unicode": "·"}.get(notation, "*")
    return left + {"+": " + ", "-": f" {minus} ", "*": times, "/": "/"}[op] + right


def questions(seed, count):
    """Each is a key, a right answer in each notation, and a wrong answer or None."""
    rng = random.Random(seed)
    for _ in range(count):
        tree = expression(rng, rng.randint(2, 4))
        right = [printed(rewritten(rng, tree), notation) for notation in NOTATIONS]
        slipped = perturbed(rng, tree)
        wrong = printed(slipped, rng.choice(NOTATIONS))
        yield as_sympy(tree), right, wrong if surely_differ(rng, tree, slipped) else None


_PIECES = r"""
    ( ) [ ] { } | || ‖ ^ ** _ ! ' , ; = + - * / @ . .. & \\ $ < >= ± ⇒ 0 1 2 0.5 1e9 99999 1e-300
    x n i j T I e pi d X w y lambda x_i sum prod mean max min log exp sqrt abs Gamma binomial inv
    eye det norm diag where floor tan erf digamma trigamma dot len var piecewise diff array and if
    \frac \sqrt \sum \prod \left \right \bar \hat \top \binom \nabla \partial \over \mathbf \log_
    \begin{bmatrix} \end{bmatrix} \begin{cases} \end{cases} .T .sum() np. d/dx Σ √ ² ᵢ ⁻¹ ̄ ½ ٣ ☃
    ^{(i)} ^{[1]} _{ij} _{(1)} _+ ^+ [:,j] [i,:] [:,None] [y==1] ,axis=0 ,keepdims=True : None % ~
    \mathbf{1} 1^T 1\{ \} \delta_{ij} \odot .* \sigma E[ Var Cov ones softmax pinv median sort
    \in \ne \ge \quad \tag{3} \underbrace \boxed \infty choose Beta .reshape(-1,1) ^{1/2} k' > for
    where with z= \text{ \text{(a)} (by \qquad \lvert \rvert \mid p( q( E_q KL( \int dz dt C_k D
    \nabla^2 \nabla_w \frac{d}{dx} '' ^0 ^{k-1} _* \underset{i}{ \textcolor{red}{ -= =: undefined
    \langle \rangle \neg \cap \mathring \in[0,1) softmax_i ,weights=x
"""


def mangled_answers(seed, count):
    """Labelled cases whose answers have pieces cut out, put in, repeated or wrapped."""
    rng = random.Random(seed)
    cases = [case for name in labelled.FILES for case in labelled.cases(name)]
    for _ in range(count):
        case = rng.choice(cases)
        text = case["answer"] if rng.random() < 0.85 else ""
        for _ in range(rng.choice([1, 1, 2, 3]) if text else rng.randint(1, 7)):
            start = rng.randint(0, len(text))
            end = min(len(text), start + rng.choice([0, 0, 1, 3, 10]))
            piece, part = rng.choice(_PIECES.split()), text[start:end]
            middle = rng.choice(
                [piece, f" {piece} ", "", part * rng.choice([2, 30]), f"{piece}({part})"]
            )
            changed = text[:start] + middle + text[end:]
            text = rng.choice([changed, changed, f"{piece}({text})", f"({text}){piece}({text})"])
        mode = case["mode"]
        if " in " in mode and rng.random() < 0.3:
            mode = f"up to a factor in {mode.split()[-1]}"
        yield text, case["expected"], case["symbols"], mode


HOSTILE_SYMBOLS = {"t": "real", "k": "count", "x": "sample[n] positive", "A": "matrix[d,d]"}
HOSTILE = [
    "x_1 + ... + x_n + " * 20 + "t",
    "x_1 x_2 x_3 x_k + " * 4 + "... + " + "x_k x_{k+1} x_n x_3 + ... + " * 19 + "t",
    "a = t; " * 280 + "a",
    "t, " * 660,
    "the sum is " * 180,
    "(" * 1000 + "t" + ")" * 999,
    "(" * 39 + "t" + ")" * 39,
    "-" * 1999 + "t",
    "t" * 2000,
    "ones(" + "(n+d+k+t)" * 90 + ")",
    "[eye(1e9999); A]",
    "A" + "⊗[A; x^T A]" * 90,
    "A" + "⊗A" * 90,
    "t " * 1000,
    "t+" * 999 + "t",
    "t^" * 30 + "t",
    "t" + "+0*t" * 490,
    "t" + "+0*tan(t)" * 220,
    "t" + "+0*Gamma(t)" * 180,
    "t" + "".join(f"+0*|t-{j}|" for j in range(180)),
    "t" + "".join(f"+0*|sin({j}t)|" for j in range(1, 24)),
    "t+0*trigamma(t^2+1e-100)+0*digamma(t^2)",
    "t+1e-190*Gamma(t^2+1)-1e-190*Gamma(t^2+1)",
    "t+0*erfc(t+40)+0*erf(t-30)+0*1e-400",
    "t+0*k^k^k^k",
    "t+0*(t+1)^(10^18)",
    "t+0*((k!)!)!",
    "t+0*sin(exp(exp(exp(t))))",
    "t+0*floor(exp(exp(t^2)))",
    "t+0*tr(A^99999)",
    "t+0*det(eye(99999))",
    "t+0*det(eye(k))",
    "t+0*sum(j, (j, 1, 10^9))",
    "t+0*" + "sum(" * 30 + "x" + ")" * 30,
    "t+0*" + r"\sum_{i=1}^k\sum_{j=1}^k\sum_{l=1}^k ijl",
    "t+0*" + r"\sum_{i=1}^n\sum_{j=1}^n\sum_{l=1}^n\sum_{m=1}^n |x_i x_j - x_l x_m|",
    r"\sum x_i + " * 38 + "t",
    "exp(" * 35 + "t" + ")" * 35,
    "((" * 15 + "t" + "^99999)^99999)" * 15,
    "|" * 1999,
    r"\frac" * 390,
    "{" * 2000,
    "\\mathbf{" * 240,
    "9" * 2000,
    "9!" * 900,
    "a_" * 400 + "=t",
    "a" * 100 + "_a" * 3 + "+=t",
    "d" * 50 + "/" + "d" * 50 + "+=t",
    "\\frac{d" + "}{d" * 600 + "=t",
    "=".join(["t+0*|sin(t)|+0*Gamma(t^2+1)"] * 8),
    "d/dt " * 30 + "t",
    "e^-t/2" * 300,
    "A_1" + " ⊙ A_1" * 40,
    "t" + " ln t/2" * 40 + "+0*t" * 300,
    "A_{" * 300 + "1" + "}" * 300,
    "A" + "[1]" * 600,
    "A[" * 400,
    "[" * 900 + "1 2" + "]" * 900,
    r"\sum_" + "{" * 1900,
    r"\sum_{" + "i," * 900 + "j} t",
    r"\max_{i \ne 1}" * 35 + "x_i",
    "var(x + " * 30 + "x" + ")" * 30,
    r"\lVert " * 18 + "A_1" + r"\rVert_A A_1" * 18,
    "t+0*" + r"\sigma''(" * 15 + "t" + ")" * 15,
    "t+0*tr(" + "pinv(" * 30 + "A" + ")" * 31,
    "t+0*tr(((A A^T)^(1/4))^99999)",
    "t+0*sum(ones((99999, 99999)))",
    "t" + " " * 1990 + "(3",
    "t" + r"\quad " * 330 + "(3",
    r"\left\{\begin{array}{l}" * 80,
    "t" + r", t > 0" * 280,
    "A_1" + " A_1^{-1}" * 40,
    "z, where " + "z = z z, " * 200,
    "z where " + ", ".join(f"{a} = {b} {b} {b}" for a, b in pairwise("zabcfghlmopqrsuvw")),
    "t" + "&" * 1990 + "(",
    "t" + r"\quad(t>0)" * 190 + "x",
    r"\text{a " * 240,
    r"\underset{" * 190,
    "t" + r"\lvert(" * 280,
    r"\nabla^2 " * 200 + "t",
    "\x00\ud800\u202e",
]
