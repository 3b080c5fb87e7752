"""Parsing `p(x | z)` for a declared distribution, and the conditions and subscripts of moments."""

from dataclasses import replace
from functools import partial, reduce

from ..errors import Unevaluated, Unreadable
from ..tree import ONE, Node, call, difference, free_names, symbol
from . import brackets, runs
from .choices import Usage
from .grammar import Grammar
from .reductions import dimensions, is_weighted, reduction
from .tokens import Token


def probability(parser: Grammar, token: Token) -> Node:
    """The brackets after the name of a distribution."""
    opener = parser.accept("(", "[", "{")
    if opener is None:
        raise _misused(parser, token)
    with parser.within(opener, bar="|"):
        outcomes = _outcomes(parser, token)
        given = []
        while parser.accept("|", ";"):
            given += _outcomes(parser, token, are_given=True)
    return conditional(parser, token, outcomes, given)


def conditional(parser: Grammar, token: Token, outcomes: list[Node], given: list[Node]) -> Node:
    """What the distribution is always conditioned on may have been left out."""
    always = parser.scope[token.text].given
    left_out = [name for name in always if all(each.name != name for each in given)]
    if any(each.name in always for each in outcomes):
        raise _misused(parser, token)
    if any(parser.scope.kind(name) == "sample" for name in left_out):
        raise _misused(parser, token)
    given += [Node("outcome", (symbol(name),), name) for name in left_out if name in parser.scope]
    return Node("probability", (*outcomes, *given), token.text, len(outcomes))


def _outcomes(parser: Grammar, token: Token, are_given: bool = False) -> list[Node]:
    def item() -> list[Node]:
        if are_given and _sees_parameter(parser):
            parser.advance()
            while parser.accept("_", "^"):
                parser.skip_group()
            return []
        if opener := parser.accept("{"):
            with parser.within(opener, bar="|"), parser.nested():
                return _outcomes(parser, token, are_given)
        _lower_capital(parser, token)
        if parser.scope.kind(parser.token.text) == "sample" and parser.ahead(1).text in ",|;)]":
            parser.choices.guess("a sample with no subscript was taken for all its members")
        if found := runs.sliced(parser):
            return [r.with_args(_outcome_of(parser, token, r.args[0]), *r.args[1:]) for r in found]
        return [_outcome(parser, token)]

    return runs.listed(parser, item)


def _variables(parser: Grammar, law: Token) -> list[str]:
    domain = parser.scope[law.text]
    return [name for name in (*domain.variables, *domain.given) if name in parser.scope]


def _lower_capital(parser: Grammar, law: Token) -> None:
    """Many write a variable with a capital, and its value with the small letter."""
    head, variables = parser.token, _variables(parser, law)
    is_named = head.text not in parser.scope or parser.ahead(1).text == "="
    if head.text.lower() in variables and head.text not in variables and is_named:
        parser.tokens[parser.at] = replace(head, kind="name", text=head.text.lower())


def _sees_parameter(parser: Grammar) -> bool:
    """Whether the `theta` of `p(x; theta)` comes next, where the question has no such symbol."""
    token = parser.token
    return (
        token.kind == "unknown"
        and token.text.lower().partition("_")[0] == "theta"
        and not token.primed
    )


def _outcome(parser: Grammar, token: Token) -> Node:
    """`x`, `x_i`, `z = k` or `Z = k`, as the variable's name with its value."""
    if opposite := _complement(parser, _variables(parser, token)):
        return opposite
    head = parser.token
    is_label = (
        parser.scope.kind(head.text) == "scalar" and parser.scope[head.text].entries.is_finite
    )
    if is_label and parser.accept_texts(head.text, "_"):  # As in p(C_k), for the class k.
        return _outcome_of(parser, token, symbol(head.text), runs.one_position(parser))
    named = parser.power()
    return _outcome_of(parser, token, named, parser.formula() if parser.accept("=", "==") else None)


def _outcome_of(parser: Grammar, token: Token, named: Node, value: Node | None = None) -> Node:
    scope, variables = parser.scope, _variables(parser, token)
    positions: list[Node] = []
    array = named
    while array.op == "entry":
        array, positions = array.args[0], [*array.args[1:], *positions]
    name = parser.unprimed(array.name)
    if name not in variables and not positions and not value:
        name = name.partition("_")[0]  # As in p(x_new).
    if array.op != "symbol" or name not in variables:
        raise _misused(parser, token)
    is_sample, is_ordered = scope.kind(name) == "sample", scope[name].is_ordered
    if is_sample and not (positions or (value and not is_ordered)):
        raise _misused(parser, token)
    # The members of a sample are alike, but each entry of a vector is a variable of its own.
    entry = positions[is_sample:]
    if entry[1:] or (entry and dimensions(named, scope)):
        raise _misused(parser, token)
    is_event = name[0].isupper() and scope[name].entries.text == "binary" and not value
    if is_event and not dimensions(named, scope) and parser.choices.second(Usage.IMPROPER, "event"):
        value = ONE
    member = positions[:is_ordered]
    return Node("outcome", (value or named, *member, *entry), name, is_ordered or None)


def _complement(parser: Grammar, variables: list[str]) -> Node | None:
    """`¬A`, `\\bar A` or `A^c`, if that comes next for a variable that is 0 or 1."""
    for name in variables:
        if (parser.scope.kind(name), parser.scope[name].entries.text) != ("scalar", "binary"):
            continue
        forms = [("¬", name), ("not", name), (r"\bar", name), (r"\bar", "{", name, "}")]
        forms += [(name, "^", "c"), (name, "^", "{", "c", "}")]
        if any(parser.accept_texts(*form) for form in forms):
            return Node("outcome", (difference(ONE, symbol(name)),), name)
    return None


def _misused(parser: Grammar, token: Token) -> Unreadable:
    domain = parser.scope[token.text]

    def listed(names: tuple[str, ...]) -> str:
        return ", ".join(name + "_i" * (parser.scope.kind(name) == "sample") for name in names)

    usage = (
        f"{token.text}({' | '.join(map(listed, filter(None, (domain.variables, domain.given))))})"
    )
    cause = f"`{token.text}` is a distribution; name its variables, as in {usage}."
    return Unreadable(cause, token.position)


def named_distribution(parser: Grammar) -> Node | None:
    """The probability in the subscript of `E_q`, `E_{q(z | x)}` or `E_{z ~ q}`, if one is next."""
    is_braced = parser.ahead(1).text == "{"
    inside = [each for each, _ in parser.contents(1)] if is_braced else [parser.ahead(1)]
    names = [each for each in inside if parser.scope.kind(each.text) == "distribution"]
    if not (parser.sees("_") and names):
        return None
    token, start = names[0], parser.at + 1 + is_braced
    drawn = [each.text for each in inside[: inside.index(token)] if each.kind != "mark"]
    parser.at = start + inside.index(token) + 1
    if is_braced and parser.sees("("):
        weight = probability(parser, token)
    else:
        variables = parser.scope[token.text].variables
        if not {*map(parser.unprimed, drawn)} <= {*variables} or (variables[1:] and not drawn):
            raise _misused(parser, token)
        outcomes = [Node("outcome", (symbol(n),), parser.unprimed(n)) for n in drawn or variables]
        weight = conditional(parser, token, outcomes, [])
    if is_braced:
        parser.expect("}")
    return weight


def mean_under(parser: Grammar, weight: Node, body: Node, position: int) -> Node:
    """An expectation as a sum or an integral over the variables that `weight` is a law of."""

    def over(term: Node, outcome: Node) -> Node:
        if members := _labels_in(parser, outcome):
            return Node("sum over values", (term, *members.args), members.name)
        if outcome.op == "run":
            raise Unreadable("only a number or a plain vector can be integrated over.", position)
        value, domain = outcome.args[0], parser.scope[outcome.name]
        if value.op == "symbol" and domain.kind == "scalar" and domain.entries.is_finite:
            return reduction("sum", term, parser.scope, position, value.name)
        return integral_over(parser, value, term, position)

    return reduce(over, weight.args[: weight.value], call("mul", weight, body))


def _labels_in(parser: Grammar, item: Node) -> Node | None:
    """The span of an outcome such as `z_t`, or of a run of them, if these are labels."""
    outcome = item.args[0] if item.op == "run" else item
    value = outcome.args[0]
    if value.op != "entry" or not parser.scope.holds_labels(value.args[0].name):
        return None
    members = item.with_args(value, *item.args[1:]) if item.op == "run" else value
    return runs.as_span(members, parser, parser.token.position)


def integral_over(parser: Grammar, variable: Node, body: Node, position: int) -> Node:
    """Only an integral against an unknown distribution is read. Any other can be worked out."""
    domain = parser.scope.get(variable.name) if variable.op == "symbol" else None
    if domain is None or domain.kind not in ("scalar", "vector") or domain.structure:
        raise Unreadable("only a number or a plain vector can be integrated over.", position)
    if not is_weighted(body, variable.name):
        raise Unevaluated("this restates the question; work it out.", position)
    return Node("integral", (body,), variable.name)


def event(parser: Grammar) -> Node | None:
    """`P(X > 0, Y < 1)` for random variables, as the mean of an indicator, if that comes next."""
    token = parser.token
    is_name = token.text in ("P", "Pr", "Prob") and token.kind == "unknown"
    if not (is_name and parser.ahead(1).text in ("(", "[") and parser.scope.of_kind("random")):
        return None
    parser.advance()
    # A variable is drawn with so few values that an event which is given would seldom happen.
    conditions = [] if is_conditional(parser) else brackets.arguments(parser)
    if not conditions or any(each.op not in ("<", "<=", ">", ">=", "and") for each in conditions):
        raise Unreadable("write an event as inequalities, as in P(X > 0, Y < 1).", token.position)
    return call("E", reduce(partial(call, "and"), conditions))


def is_conditional(parser: Grammar) -> bool:
    """Whether the bracket that comes next has a bar that is not one of a pair."""
    bars = [each for each, nesting in parser.contents() if each.text == "|" and nesting == 1]
    return parser.sees("(", "[", "{") and len(bars) % 2 == 1


def conditional_arguments(parser: Grammar) -> tuple[list[Node], list[Node]]:
    """The arguments of `E[Y | X]` or `Var(Y | X = x)`, and each random variable with its value."""
    opener, given = parser.advance(), list[Node]()
    with parser.within(opener, bar="|"):
        args = [parser.formula()]
        while parser.accept(","):
            args.append(parser.formula())
        parser.expect("|")
        while not given or parser.accept(","):
            position, variable = parser.token.position, parser.formula()
            is_number = variable.op == "symbol" and not parser.scope.is_array(variable.name)
            if not is_number or parser.scope.kind(variable.name) != "random":
                raise Unreadable("only a random variable can be given, as in E[Y | X].", position)
            given += variable, parser.formula() if parser.accept("=", "==") else variable
    return args, given


def check_averages_all(parser: Grammar, over: set[str], args: list[Node], position: int) -> None:
    if over and not over >= free_names(call("list", *args)) & set(parser.scope.of_kind("random")):
        raise Unreadable("say what is held fixed, as in E[Y | X].", position)
