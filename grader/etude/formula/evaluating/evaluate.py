"""The value of a tree at a point, within a budget of work."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import chain, product
from typing import Any

from ..domains import Domain, Scope
from ..sizes import Size, is_endless, names_in
from ..tree import ONE, REDUCTIONS, Node, call, ends, free_names
from . import matrices
from .arithmetic import Floats, NoCase, NotReal, OutOfReach, Pole, Real, TooMuchWork, Undefined
from .differences import slope, slopes, smooth_slopes
from .drawn import Entries, array_value, function_value, kernel_value, outcomes_of
from .functions import FUNCTIONS, SLOW, divide
from .matrices import Value, entries, entrywise, reshaped, rows_of, value_of
from .points import Point, SeededPoint, free_index, size_at, within_limit
from .unknowns import Outcome, call_value, count_value, joint_probability, support, total_count

FLOATS = Floats()
_COSTS = dict.fromkeys(FUNCTIONS, 8) | dict.fromkeys(("neg", "div", "abs"), 1) | {"pow": 6}
_COSTS |= dict.fromkeys(SLOW, 30) | {"beta": 90, "binomial": 90}
_COSTS |= {"erf": 400, "erfc": 400, "digamma": 300, "trigamma": 1500, "apply": 16}
_COST_OF_LABELS = 60  # Charged ahead for each sequence of them, so that too many fail at once.


class WorkBudget:
    """Work is counted, not timed, so that a busy machine changes no verdict.

    A unit is about one operation on floats.
    """

    def __init__(self, units: int) -> None:
        self.left = units

    def spend(self, units: int) -> None:
        if units > self.left:
            # A task that is plainly too large is refused whole, leaving the rest for others.
            raise TooMuchWork
        self.left -= units


def evaluate(tree: Node, scope: Scope, point: Point, a: Floats, budget: WorkBudget) -> Value:
    """The value of a tree whose shapes fit. Raises `Undefined` where there is none."""
    try:
        value = _Evaluation(scope, point, a, budget).value(tree)
    except (OverflowError, ZeroDivisionError) as error:
        raise OutOfReach from error
    if a is FLOATS and not all(map(math.isfinite, entries(value))):
        raise OutOfReach
    return value


class _NotDrawn(OutOfReach):
    """A member of a sequence with no end lies beyond those that have values."""


class _Evaluation:
    def __init__(self, scope: Scope, point: Point, a: Floats, budget: WorkBudget) -> None:
        self.scope, self.point, self.a, self.budget = scope, point, a, budget
        # The indices of the open sums, and the random variables of the open expectations.
        self.bound: dict[str, Real] = {}
        self.known: dict[str | int, Value] = {}  # Symbols by name, and other nodes by identity.
        self.in_endless_sum = False

    def value(self, node: Node) -> Value:
        if node.op == "symbol":
            name = node.name
            if name in self.bound:
                return self.converted(self.bound[name])
            if name not in self.known:
                self.known[name] = self.drawn(name)
            return self.known[name]
        rule = _SPECIAL.get(node.op, _Evaluation.function)
        if not (self.bound and node.args and self.bound.keys().isdisjoint(free_names(node))):
            return rule(self, node)
        if id(node) not in self.known:  # It is the same in each term of the sums around it.
            self.known[id(node)] = rule(self, node)
        return self.known[id(node)]

    def converted(self, value: Real) -> Value:
        """An index, or the outcome of a random variable, which for a vector is a tuple."""
        if type(value) is tuple:
            return reshaped(list(map(self.a.convert, value)), 1)
        return self.a.convert(value)

    def function(self, node: Node) -> Value:
        op, a = node.op, self.a
        function = _unknown(self.point[node.name], node.value) if op == "apply" else FUNCTIONS[op]
        args = list(map(self.value, node.args))
        cost = 2 if a is FLOATS else a.cost * _COSTS[op]
        for arg in args:
            if isinstance(arg, list):
                self.budget.spend(cost * len(arg) * len(arg[0]))
                return entrywise(partial(function, a), args)
        self.budget.spend(cost)
        return function(a, *args)

    def spend(self, operations: int) -> None:
        self.budget.spend(operations * self.a.cost)

    def whole(self, node: Node) -> int:
        if (whole := self.a.whole(self.value(node))) is None:
            raise NotReal
        return whole

    def number(self, node: Node) -> Value:
        self.budget.spend(self.a.cost)
        return self.a.number(node.value)

    def drawn(self, name: str) -> Value:
        if name not in self.scope:
            return self.a.convert(free_index(name, self.point, self.scope))
        domain = self.scope[name]
        value = self.point[domain.source or name]
        if domain.kind == "random":  # Outside any expectation, it has its first outcome.
            return self.converted(outcomes_of(name, domain, self.point)[0])
        if domain.sizes:
            return self.array(domain.source or name)
        return self.a.convert(within_limit(value, domain.entries, self.point))

    def array(self, name: str) -> Value:
        domain, point = self.scope[name], self.point
        cost = size_at(point, domain.sizes[-1]) if domain.structure else 1
        for size in domain.sizes:
            cost *= size_at(point, size)
        self.spend(cost)
        # Building an array in many digits may note a gap, so only floats are kept.
        kept = point.arrays if self.a is FLOATS and isinstance(point, SeededPoint) else {}
        if name not in kept:
            kept[name] = array_value(self.a, domain, point[name], point)
        return kept[name]

    def entry(self, node: Node) -> Value:
        try:
            return self.picked(node)
        except _NotDrawn:
            if not self.in_endless_sum:
                raise
        # An infinite sum is tried on sequences that are 0 from some place on.
        first = node.with_args(node.args[0], *[ONE] * len(node.args[1:]))
        return self.product(self.picked(first), self.a.convert(0))

    def picked(self, node: Node) -> Value:
        array, position, *others = node.args
        rows = rows_of(self.value(array))
        self.spend(1)
        if node.value == "block":
            height = size_at(self.point, self.scope[array.name].sizes[1])
            start = height * self.offset(position, len(rows) // height)
            return value_of(rows[start : start + height])
        if len(rows) == 1 and not (others or node.value):
            return rows[0][self.offset(position, len(rows[0]))]
        row = rows[self.offset(position, len(rows))]
        if others:
            return row[self.offset(others[0], len(row))]
        return [[entry] for entry in row] if len(row) > 1 else row[0]

    def offset(self, position: Node, length: int) -> int:
        index = self.bound.get(position.name) if position.op == "symbol" else None
        offset = (index if type(index) is int else self.whole(position)) - 1
        if not 0 <= offset < length:
            raise NotReal
        return offset

    def numbered(self, node: Node) -> Value:
        """A position as it is when entries are numbered from 1."""
        position, size = self.whole(node.args[0]) - self.whole(node.args[1]) + 1, node.value
        # Only an infinite sum sees the outermost members, so that no finite one can equal it.
        margin = not self.in_endless_sum
        is_above = is_endless(size) and position + margin > size_at(self.point, size)
        if is_above or (size == ".." and position - margin < 1):
            raise _NotDrawn
        return self.a.convert(position)

    def add(self, node: Node) -> Value:
        return self.total(list(map(self.value, node.args)))

    def total(self, terms: list[Value]) -> Value:
        for term in terms:
            if isinstance(term, list):
                self.spend(2 * len(terms) * len(term) * len(term[0]))
                return entrywise(lambda *values: self.a.total(values), terms)
        self.spend(2 + len(terms))
        return self.a.total(terms)

    def mul(self, node: Node) -> Value:
        return self.product(self.value(node.args[0]), self.value(node.args[1]))

    def product(self, left: Value, right: Value) -> Value:
        if not isinstance(left, list):
            left, right = right, left
        if not isinstance(left, list):
            self.spend(1)
            return left * right
        if not isinstance(right, list):
            self.spend(len(left) * len(left[0]))
            return [[entry * right for entry in row] for row in left]
        self.spend(2 * len(left) * len(right) * len(right[0]))
        return value_of(matrices.multiply(self.a, left, right))

    def reduction(self, node: Node) -> Value:
        was_endless = self.in_endless_sum
        self.in_endless_sum |= "endless" in (node.args[1].op, node.args[2].op)
        terms = self.values(node.args[0], self.indices(node))
        self.in_endless_sum = was_endless
        return self.spread(self.combine(node.op, terms), node.value)

    def indices(self, node: Node) -> list[dict[str, Real]]:
        """Each value of the index of a sum or a run."""
        low, high = map(self.whole, node.args[1:])
        self.spend(3 * max(0, high - low) + 1)
        return [{node.name: index} for index in range(low, high + 1)]

    def listed(self, items: tuple[Node, ...]) -> list[list[Value]]:
        """The value of each argument, or of each piece of an outcome, with runs written out."""
        found: list[list[Value]] = []
        for item in items:
            body = item.args[0] if item.op == "run" else item
            bindings = self.indices(item) if item.op == "run" else [{}]
            pieces = body.args if body.op == "outcome" else (body,)
            found += map(list, zip(*(self.values(each, bindings) for each in pieces), strict=True))
        return found

    def over_values(self, node: Node) -> Value:
        """A sum or an extreme over all the values of some members of an array of labels."""
        body, first, last = node.args
        domain, members = self.scope[node.name], entries(self.drawn(node.name))
        start = self.whole(ends(domain.sizes[0])[0])
        low, high = self.whole(first) - start, self.whole(last) - start + 1
        if low >= high:
            return self.value(body)
        if low < 0 or high > len(members):
            raise NotReal
        values = support(domain, self.point)
        self.spend(_COST_OF_LABELS * len(values) ** (high - low))
        pools = (
            Entries((*members[:low], *labels, *members[high:]))
            for labels in product(values, repeat=high - low)
        )
        terms = [self.at(body, node.name, pool, self.a) for pool in pools]
        return self.combine(node.op.split()[0], terms)

    def values(self, body: Node, bindings: list[dict[str, Real]]) -> list[Value]:
        outer, found = self.bound, []
        for binding in bindings:
            self.bound = outer | binding
            found.append(self.value(body))
        self.bound = outer
        return found

    def spread(self, value: Value, shape: tuple[Size, Size] | None) -> Value:
        """A scalar as each entry of an array of this shape."""
        if shape is None or isinstance(value, list):
            return value
        if not all(name in self.point for size in shape for name in names_in(size)):
            raise OutOfReach  # Its size is an index, as in ones(j).
        rows, columns = (size_at(self.point, size) for size in shape)
        self.spend(rows * columns)
        return reshaped([value] * (rows * columns), columns)

    def outcomes(self, node: Node) -> list[dict[str, Real]]:
        """The values of a formula's random variables, in each of the equally likely outcomes."""
        names = sorted(free_names(node).intersection(self.scope.of_kind("random")))
        groups = [[name] for name in names if self.scope[name].structure == "independent"]
        groups += filter(None, [[name for name in names if [name] not in groups]])
        drawn = {name: outcomes_of(name, self.scope[name], self.point) for name in names}
        each = [list(zip(*map(drawn.__getitem__, group), strict=True)) for group in groups]
        self.spend(3 * math.prod(map(len, each)))
        order = [name for group in groups for name in group]
        return [dict(zip(order, sum(row, ()), strict=True)) for row in product(*each)]

    def given(self, node: Node) -> Value:
        """A value that the variable never takes tells as much as the nearest one that it does."""
        moment, *pairs = node.args
        fixed = {x.name: self.value(v) for x, v in zip(pairs[::2], pairs[1::2], strict=True)}
        outcomes = self.outcomes(call("list", moment, *pairs[::2]))
        gaps = [[abs(each[name] - fixed[name]) for name in sorted(fixed)] for each in outcomes]
        nearest = min(gaps)
        kept = [each | fixed for each, gap in zip(outcomes, gaps, strict=True) if gap == nearest]
        return self.moment(moment, kept)

    def moment(self, node: Node, outcomes: list[dict[str, Real]] | None = None) -> Value:
        """An expectation, variance or covariance, by default over all outcomes."""
        outcomes = outcomes or self.outcomes(node)
        columns = [self.values(arg, outcomes) for arg in node.args]
        if node.op == "E":
            return self.combine("mean", columns[0])
        means = [self.product(self.combine("mean", column), -1) for column in columns]
        terms = [
            self.product(self.total([x, means[0]]), _transposed(self.total([y, means[-1]])))
            for x, y in zip(columns[0], columns[-1], strict=True)
        ]
        return self.combine("mean", terms)

    def kernel(self, node: Node) -> Value:
        one, other = (entries(self.value(arg)) for arg in node.args)
        self.spend(8 + 3 * len(one))
        return kernel_value(self.a, self.point[node.name], one, other)

    def unknown_function(self, node: Node) -> Value:
        values, order = [value for [value] in self.listed(node.args)], node.value or 0
        domain = self.scope[node.name]
        argument, *_, result = domain.signature
        if domain.structure == "counts":
            self.spend(20 * len(values))
            return count_value(self.a, self.point[node.name], values, support(argument, self.point))
        if domain.takes_any_number:  # Otherwise a last argument of 0 would change nothing.
            values.append(self.a.convert(len(values)))
        count = math.prod(size_at(self.point, size) for size in result.sizes)

        def at(numbers: list[Real], a: Floats) -> Value:
            self.budget.spend(self.a.cost * count * (12 + 2 * len(numbers)))
            return call_value(a, self.point[node.name], result, numbers, self.point)

        if isinstance(values[0], list) and not argument.sizes:
            return entrywise(lambda x: smooth_slopes(at, [x], order, self.a)[0], values)
        found = smooth_slopes(at, list(chain(*map(entries, values))), order, self.a)
        if len(found) == 1:
            return found[0]
        if result.sizes:  # A Jacobian.
            return value_of(matrices.flipped(list(map(entries, found))))
        return reshaped(found, len(values[0]) if order > 1 else len(values[0][0]))

    def probability(self, node: Node) -> Value:
        each = [self.outcome(self.scope[node.name], item) for item in node.args]
        of_counts = self.scope[node.name].structure == "counts"
        joint, given = (
            joint_probability(self.a, self.point[node.name], list(chain(*outcomes)), of_counts)
            for outcomes in (each, each[node.value :])
        )
        if of_counts:
            return joint * total_count(self.a, self.point[node.name])
        return divide(self.a, joint, given)

    def outcome(self, law: Domain, item: Node) -> list[Outcome]:
        """What one outcome, or a run of them, says of each number."""
        node = item.args[0] if item.op == "run" else item
        place, variable = (law.variables + law.given).index(node.name), self.scope[node.name]
        values, is_finite = support(variable, self.point), variable.entries.is_finite
        found = []
        for value, *typed in self.listed((item,)):
            positions = list(map(self.a.whole, typed))
            member = positions[0] if node.value else None
            if None in positions or (member is not None and not self.has_member(variable, member)):
                raise NotReal
            numbered = enumerate(
                entries(value), sum(filter(None, positions[bool(node.value) :])) or 1
            )
            found += [Outcome(place, member, at, x, values, is_finite) for at, x in numbered]
        self.spend(len(found) * (20 + len(values) * (2 if is_finite else 20)))
        return found

    def has_member(self, sequence: Domain, member: int) -> bool:
        size = sequence.sizes[0]
        first, last = map(self.whole, ends(size))
        return (first <= member or size == "..") and (member <= last or is_endless(size))

    def integral(self, node: Node) -> Value:
        """Distributions sum to 1 over these points, so the rules of integrals hold here."""
        domain = self.scope[node.name]
        count = math.prod(size_at(self.point, size) for size in domain.sizes)
        self.spend(2**count)
        places = product(support(domain, self.point), repeat=count)
        values = (Entries(place) if domain.sizes else place[0] for place in places)
        return self.total([self.at(node.args[0], node.name, value, self.a) for value in values])

    def of_entries(self, node: Node) -> Value:
        return self.combine(node.op.split()[0], entries(self.value(node.args[0])))

    def combine(self, op: str, terms: list[Value]) -> Value:
        if op == "sum":
            return self.total(terms)
        if not terms and op != "prod":
            raise Pole
        if op == "mean":
            return self.product(self.total(terms), 1 / self.a.convert(len(terms)))
        if terms and isinstance(terms[0], list):
            return entrywise(lambda *values: self.combine(op, list(values)), terms)
        if op == "prod":
            return math.prod(terms, start=self.a.convert(1))
        return max(terms) if op == "largest" else min(terms)

    def where(self, node: Node) -> Value:
        holds, branches = self.value(node.args[0]), node.args[1:]
        if not isinstance(holds, list):
            return self.spread(self.value(branches[not holds]), node.value)
        try:
            values = [self.value(branch) for branch in branches]
        except Undefined as error:  # Perhaps only at entries that take the other branch.
            raise OutOfReach from error
        return entrywise(lambda test, x, y: x if test else y, [holds, *values])

    def undefined(self, _: Node) -> Value:
        raise NoCase

    def table(self, node: Node) -> Value:
        if node.op == "list":
            return value_of([[self.value(entry)] for entry in node.args])
        rows = [[self.value(entry) for entry in row.args] for row in node.args]
        if any(isinstance(block, list) for row in rows for block in row):
            rows = matrices.joined(rows)
            self.spend(len(rows) * len(rows[0]))
        return value_of(rows)

    def kron(self, node: Node) -> Value:
        left, right = (rows_of(self.value(arg)) for arg in node.args)
        self.spend(len(left) * len(left[0]) * len(right) * len(right[0]))
        return value_of([[x * y for x in one for y in other] for one in left for other in right])

    def filled(self, node: Node) -> Value:
        """An identity matrix, or an array of ones."""
        rows, columns = (*(list(map(self.whole, node.args)) or [2]), 1)[:2]
        if min(rows, columns) < 1:
            raise Pole
        self.spend(rows * (rows if node.op == "eye" else columns))
        ones = [self.a.convert(1)] * (rows * columns)
        if node.op == "eye":
            return value_of(matrices.diagonal(self.a, ones))
        return reshaped(ones, columns)

    def matrix_power(self, node: Node) -> Value:
        base, exponent = self.value(node.args[0]), self.value(node.args[1])
        if not isinstance(base, list):
            return FUNCTIONS["pow"](self.a, base, exponent)
        if (quarters := self.a.whole(4 * exponent)) is None:
            raise OutOfReach
        power = Fraction(quarters, 4)
        self.spend(3 * len(base) ** 3 * (abs(power.numerator) + 4 * (power.denominator - 1)))
        return matrices.power(self.a, base, power)

    def of_matrix(self, node: Node) -> Value:
        rows = rows_of(self.value(node.args[0]))
        count = len(rows) * len(rows[0])
        each = {"det": len(rows), "diag": count, "pinv": 8 * len(rows), "softmax": 10}
        self.spend(count * each.get(node.op, 2))
        if node.op == "softmax" and node.value == "rows":
            return value_of([matrices.softmax(self.a, row) for row in rows])
        if node.op == "softmax":
            return reshaped(matrices.softmax(self.a, entries(rows)), 1)
        return value_of(rows_of(matrices.FUNCTIONS[node.op](self.a, rows)))

    def at(self, body: Node, name: str, value: object, a: Floats) -> Value:
        moved = _Evaluation(self.scope, {**self.point, name: value}, a, self.budget)
        moved.bound, moved.in_endless_sum = self.bound, self.in_endless_sum
        return moved.value(body)

    def derivative(self, node: Node) -> Value:
        if self.a is FLOATS or self.a.bits > 2048:
            raise OutOfReach
        value_at = partial(self.at, node.args[0], node.name)
        if not self.scope.is_array(node.name):
            return slope(value_at, self.drawn(node.name), self.a)
        rows = rows_of(self.drawn(node.name))
        found = slopes(value_at, entries(rows), self.a)
        if node.value == "jacobian":
            return value_of(matrices.flipped(list(map(entries, found))))
        return reshaped(found, len(rows[0]))


def _unknown(drawn: Any, primes: int) -> Callable[..., Real]:
    return lambda a, x: function_value(a, drawn, primes, x)


def _transposed(value: Value) -> Value:
    return value_of(matrices.flipped(rows_of(value)))


_SPECIAL: dict[str, Callable[[_Evaluation, Node], Value]] = {
    "number": _Evaluation.number,
    "pi": lambda self, _: +self.a.library.pi,
    "e": lambda self, _: +self.a.library.e,
    "entry": _Evaluation.entry,
    "add": _Evaluation.add,
    "mul": _Evaluation.mul,
    "where": _Evaluation.where,
    "undefined": _Evaluation.undefined,
    "list": _Evaluation.table,
    "table": _Evaluation.table,
    "kron": _Evaluation.kron,
    "eye": _Evaluation.filled,
    "ones": _Evaluation.filled,
    "kernel": _Evaluation.kernel,
    "call": _Evaluation.unknown_function,
    "probability": _Evaluation.probability,
    "outcome": lambda self, node: self.value(node.args[0]),
    "integral": _Evaluation.integral,
    "given": _Evaluation.given,
    "numbered from": _Evaluation.numbered,
    "endless": lambda self, node: (max if node.value > 0 else min)(map(self.value, node.args)),
    **dict.fromkeys(("E", "Var", "Cov"), _Evaluation.moment),
    "matrix power": _Evaluation.matrix_power,
    "derivative": _Evaluation.derivative,
    "pinned": lambda self, node: self.at(node.args[0], node.name, node.value, self.a),
    **dict.fromkeys(REDUCTIONS, _Evaluation.reduction),
    **{f"{op} over values": _Evaluation.over_values for op in ("sum", "largest", "smallest")},
    **{f"{op} of entries": _Evaluation.of_entries for op in REDUCTIONS},
    **dict.fromkeys((*matrices.FUNCTIONS, "softmax"), _Evaluation.of_matrix),
}
