"""Statements about convex functions, each with a proof from the definition and a false step."""

from dataclasses import dataclass
from functools import cache

from sympy import Add, Expr, Mul, expand, factor

from etude.derive import real, unit
from etude.problem import Step

x, y = real("x y")
t = unit("t")

FIX = Step(r"Take any $x, y \in \mathbb{R}^d$ and any $t \in [0, 1]$, and put $z = tx + (1 - t)y$.")
END = r"So $h(z) \le t\,h(x) + (1 - t)\,h(y)$. This is the definition, so $h$ is convex."


@dataclass(frozen=True)
class Theorem:
    claim: str
    steps: dict[str, Step]
    false_step: str
    why_false: str


def chord(name: str) -> str:
    return rf"t\,{name}(x) + (1 - t)\,{name}(y)"


def _convex(name: str) -> Step:
    return Step(rf"Since ${name}$ is convex, ${name}(z) \le {chord(name)}$.", ["fix"])


def _sum(a: int, b: int) -> Theorem:
    added = (
        rf"Multiply the bounds on $f(z)$ and $g(z)$ by the positive weights, and add: "
        rf"${a}f(z) + {b}g(z) \le t\,({a}f(x) + {b}g(x)) + (1 - t)({a}f(y) + {b}g(y))$."
    )
    return Theorem(
        f"If $f$ and $g$ are convex, then so is $h(x) = {a}f(x) + {b}g(x)$.",
        {"fix": FIX, "f": _convex("f"), "g": _convex("g"), "add": Step(added, ["f", "g"])}
        | {"end": Step(END, ["add"])},
        rf"Since $z$ is a linear combination of $x$ and $y$, $g(z) = {chord('g')}$.",
        "Equality holds for an affine function. A convex one may lie strictly below its chord.",
    )


def _maximum() -> Theorem:
    steps = {"fix": FIX}
    for name in "fg":
        steps[name] = _convex(name)
        text = rf"Since ${name} \le h$ everywhere, that bound gives ${name}(z) \le {chord('h')}$."
        steps[f"{name}-raised"] = Step(text, [name])
    end = f"$h(z)$ is one of $f(z)$ and $g(z)$, and both obey the same bound. {END}"
    return Theorem(
        r"If $f$ and $g$ are convex, then so is $h(x) = \max(f(x), g(x))$.",
        steps | {"end": Step(end, ["f-raised", "g-raised"])},
        "Whichever of $f$ and $g$ is the larger at $z$ is also the larger at $x$ and at $y$.",
        "The graphs of the two functions may cross between the points.",
    )


def _affine() -> Theorem:
    mixed = r"Since $t + (1 - t) = 1$, $Az + c = t\,(Ax + c) + (1 - t)(Ay + c)$."
    bound = (
        r"Apply the convexity of $f$ to the points $Ax + c$ and $Ay + c$: "
        r"$f(Az + c) \le t\,f(Ax + c) + (1 - t)\,f(Ay + c)$."
    )
    return Theorem(
        r"If $f$ is convex, $A$ is a $d \times d$ matrix and $c \in \mathbb{R}^d$, "
        "then $h(x) = f(Ax + c)$ is convex.",
        {"fix": FIX, "mix": Step(mixed, ["fix"]), "f": Step(bound, ["mix"])}
        | {"end": Step(END, ["f"])},
        "Since $A$ is linear, $f(Az + c) = f(Az) + f(c)$.",
        "The inner map is affine, but the function around it need not split over a sum.",
    )


def _increasing() -> Theorem:
    outer = rf"Since $\phi$ never decreases, that bound gives $\phi(f(z)) \le \phi({chord('f')})$."
    bend = rf"Since $\phi$ is convex, $\phi({chord('f')}) \le t\,\phi(f(x)) + (1 - t)\,\phi(f(y))$."
    return Theorem(
        r"If $f$ is convex, and $\phi: \mathbb{R} \to \mathbb{R}$ is convex and never decreases, "
        r"then $h(x) = \phi(f(x))$ is convex.",
        {"fix": FIX, "f": _convex("f"), "outer": Step(outer, ["f"]), "bend": Step(bend, ["fix"])}
        | {"end": Step(END, ["outer", "bend"])},
        "A convex function of a convex function is always convex.",
        "That fails when the outer function may decrease, and it would assume what is to be shown.",
    )


def _sublevel(a: int) -> Theorem:
    fix = r"Take any $x, y \in S$ and any $t \in [0, 1]$, and put $z = tx + (1 - t)y$."
    ends = rf"Since $x, y \in S$ and neither weight is negative, ${chord('f')} \le {a}$."
    end = rf"So $f(z) \le {a}$, which puts $z$ in $S$."
    return Theorem(
        rf"If $f$ is convex, then the set $S$ of all $x$ with $f(x) \le {a}$ contains the whole "
        "segment between any two of its points.",
        {"fix": Step(fix), "f": _convex("f"), "ends": Step(ends, ["fix"])}
        | {"end": Step(end, ["f", "ends"])},
        r"Since $z$ lies between $x$ and $y$, $f(z) \le \min(f(x), f(y))$.",
        "Near the higher end of the segment, the function may well exceed the lower end's value.",
    )


@cache
def theorems(a: int, b: int) -> dict[str, Theorem]:
    return {
        "sum": _sum(a, b),
        "maximum": _maximum(),
        "affine": _affine(),
        "increasing": _increasing(),
        "sublevel": _sublevel(a),
    }


def quadratic(coefficients: tuple[int, ...], at: Expr) -> Expr:
    return coefficients[0] * at**2 + coefficients[1] * at


@cache
def gap(coefficients: tuple[int, ...]) -> Expr:
    """Return the height of the chord above the graph."""
    z = t * x + (1 - t) * y
    ends = t * quadratic(coefficients, x), (1 - t) * quadratic(coefficients, y)
    # Left unevaluated, or SymPy would multiply out the linear term and scatter its pieces.
    graph = Mul(-coefficients[0], z**2), Mul(-coefficients[1], z, evaluate=False)
    return Add(*ends, *graph, evaluate=False)


@cache
def _gap_of_square() -> Expr:
    return factor(gap((1, 0)))


@cache
def gap_steps(coefficients: tuple[int, ...]) -> list[Expr]:
    """The linear term has no gap, so that of the square is all that needs factoring."""
    return [expand(gap(coefficients)), Mul(coefficients[0], _gap_of_square())]


def gap_without_cross_term(coefficients: tuple[int, ...]) -> Expr:
    return gap(coefficients) + 2 * coefficients[0] * t * (1 - t) * x * y
