"""What SymPy lacks for the formulas of a lecture. Make these with the functions in `algebra`.

SymPy's own ways to say these things either multiply out into sums over entries, or lose track
of what is a scalar and what is a matrix. Positions count from 1 here, as students count them.
"""

from functools import lru_cache
from typing import Any

import sympy
from sympy import Expr, MatrixExpr
from sympy.core.function import ArgumentIndexError
from sympy.core.symbol import Str
from sympy.utilities.iterables import NotIterable

from ..sizes import Size, size_product, size_sum
from ..vocabulary import ELEMENTWISE

# What SymPy's assumptions cannot say of a symbol is kept as one more, with this prefix.
DOMAIN = "domain: "


def exact_domain(value: Any) -> str:
    """The domain that a symbol, or the sample that it is from, was declared with, if it is kept."""
    while value.args and isinstance(value, _NAMED):
        value = value.args[0]
    return _domain_of(value) if isinstance(value, sympy.Symbol) else ""


@lru_cache(maxsize=1024)
def _domain_of(symbol: Any) -> str:
    facts = symbol.assumptions0
    return next((fact.removeprefix(DOMAIN) for fact in facts if fact.startswith(DOMAIN)), "")


class Scalar(Expr):  # type: ignore[misc]
    """A real number that is made from arrays or random variables."""

    is_real = True
    is_commutative = True
    is_number = False

    def doit(self, **hints: Any) -> Any:
        return self


class Dot(Scalar):
    """`Dot(w.T*x)`: a product of matrices that is 1 by 1."""


class Entry(Scalar):
    """`Entry(v, j)` or `Entry(A, i, j)`."""


class Each(Scalar):
    """`Each(v)`: in the body of an `Entrywise`, whichever entry of v is being worked on."""


class Kernel(Scalar):
    """`Kernel(k, a, b)`: an unknown kernel k, of two vectors."""


class Called(Scalar):
    """`Called(f, *arguments)`: an unknown function with a signature, whose result is a number."""


class Probability(Scalar):
    """`Probability(p, outcomes, given)`, under an unknown distribution p.

    An outcome is a tuple of a variable's name and domain, its value, and any entry's position.
    """


class Integrated(Scalar):
    """`Integrated(body, z)`: the integral over z of a body that holds its unknown density."""


class Given(Scalar):
    """`Given(moment, variable, value, ...)`: a conditional moment."""


class Moment(Scalar):
    op: str  # Its name in a tree.


class Expectation(Moment):
    op = "E"


class Variance(Moment):
    op = "Var"


class Covariance(Moment):
    op = "Cov"


class Array(MatrixExpr):  # type: ignore[misc]
    """A vector or matrix, by default with the shape of its first argument."""

    @property
    def shape(self) -> Any:
        return self.args[0].shape

    def doit(self, **hints: Any) -> Any:
        return self

    def _entry(self, i: Any, j: Any, **hints: Any) -> Any:
        return Entry(self, i + 1) if self.cols == 1 else Entry(self, i + 1, j + 1)


class CalledArray(Array):
    """`CalledArray(f, rows, columns, *arguments)`: as `Called`, with a vector or matrix result."""

    @property
    def shape(self) -> Any:
        return self.args[1:3]


class Softmax(Array):
    """`Softmax(z)`, of a vector or of each row of a matrix."""


class Diag(Array):
    """`Diag(v)`: the diagonal matrix of a vector."""

    @property
    def shape(self) -> Any:
        return self.args[0].rows, self.args[0].rows


def _sizes(value: Any) -> list[Size]:
    return [int(s) if s.is_Integer else s.name for s in value.shape] if value.is_Matrix else [1, 1]


def _shape(*sizes: Size) -> tuple[Any, ...]:
    """To SymPy, a size such as "d+m" is just a symbol with that name."""
    return tuple(
        sympy.Integer(s) if isinstance(s, int) else sympy.Symbol(s, integer=True, positive=True)
        for s in sizes
    )


class Blocks(Array):
    """`Blocks(row, ...)`: a matrix whose rows are tuples of numbers, vectors and matrices."""

    @property
    def shape(self) -> Any:
        heights = (_sizes(row[0])[0] for row in self.args)
        return _shape(size_sum(heights), size_sum(_sizes(block)[1] for block in self.args[0]))


class Kron(Array):
    """`Kron(A, B)`: the Kronecker product."""

    @property
    def shape(self) -> Any:
        return _shape(*map(size_product, *map(_sizes, self.args)))


class Vec(Array):
    """`Vec(A)`: the columns of a matrix, one below another."""

    @property
    def shape(self) -> Any:
        return _shape(size_product(*_sizes(self.args[0])), 1)


class ArrayMoment(Array):
    """`ArrayMoment(op, *arguments)`: as a `Moment`, of vectors or matrices."""

    @property
    def shape(self) -> Any:
        first, last = _sizes(self.args[1]), _sizes(self.args[-1])
        return _shape(*first) if self.args[0].name == "E" else _shape(first[0], last[0])


MOMENTS = {kind.op: kind for kind in Moment.__subclasses__()}


def moment(op: str, *arguments: Any) -> Any:
    if any(each.is_Matrix for each in arguments):
        return ArrayMoment(Str(op), *arguments)
    return MOMENTS[op](*arguments)


class Entrywise(Array):
    """`Entrywise(body, rows, columns)`: the array of a scalar formula in `Each` of other arrays."""

    @property
    def shape(self) -> Any:
        return self.args[1:]


class MatrixSum(Array):
    """`MatrixSum(body, (index, first, last))`: a `Sum` whose terms are vectors or matrices."""

    @property
    def variables(self) -> list[Any]:
        return [self.args[1][0]]

    @property
    def free_symbols(self) -> set[Any]:
        body, (index, first, last) = self.args
        return (body.free_symbols - {index}) | first.free_symbols | last.free_symbols


class ArraySample(Expr, NotIterable):  # type: ignore[misc]
    """`ArraySample(name, length, rows, columns)`. A fifth argument is a matrix with these rows."""

    is_commutative = True

    @property
    def name(self) -> str:
        return str(self.args[0].name)

    @property
    def shape(self) -> Any:
        return self.args[1:2]

    def __getitem__(self, position: Any) -> "Member":
        return Member(self, position)


class Stacked(Array):
    """`Stacked(x)`: a whole sample as one array, with a member in each row."""

    @property
    def shape(self) -> Any:
        sample = self.args[0]
        return sample.shape[0], sample.args[2] if isinstance(sample, ArraySample) else sympy.S.One


class Member(Array):
    """`Member(x, i)`: one vector or matrix of a sample, or one row of a matrix as a column."""

    @property
    def base(self) -> Any:
        return self.args[0]

    @property
    def name(self) -> str:
        return str(getattr(self.base, "name", self.base))

    @property
    def shape(self) -> Any:
        return (self.base.cols, sympy.S.One) if self.base.is_Matrix else self.base.args[2:4]

    def _sympystr(self, printer: Any) -> str:
        return f"{self.name}[{self.args[1]}]"


_NAMED = (sympy.MatrixSymbol, sympy.Indexed, sympy.IndexedBase, ArraySample, Member)


class sigmoid(sympy.Function):  # type: ignore[misc]
    is_positive = True

    @classmethod
    def eval(cls, z: Any) -> Any:
        return sympy.S.Half if z == 0 else None

    def fdiff(self, argindex: int = 1) -> Any:
        return self * (1 - self)

    def _eval_evalf(self, prec: int) -> Any:
        return (1 / (1 + sympy.exp(-self.args[0])))._eval_evalf(prec)


# The functions of one number, by their names in a tree.
FUNCTIONS = {name: getattr(sympy, name) for name in ELEMENTWISE if hasattr(sympy, name)}
FUNCTIONS |= {"abs": sympy.Abs, "ceil": sympy.ceiling, "sigmoid": sigmoid}
FUNCTIONS["logit"] = lambda p: sympy.log(p / (1 - p))


class Applied(sympy.Function):  # type: ignore[misc]
    """`Applied(g, order, z)`: a declared function g, or a derivative of it, at z."""

    is_real = True

    @property
    def known(self) -> str:
        """The function that g is another name for, if any."""
        return exact_domain(self.args[0]).removeprefix("function").strip()

    def fdiff(self, argindex: int = 3) -> Any:
        name, order, z = self.args
        if argindex != 3:
            raise ArgumentIndexError(self, argindex)
        if not self.known:
            return Applied(name, order + 1, z)
        t = sympy.Dummy(real=True)
        known = FUNCTIONS[self.known](t)
        return known.diff(t).xreplace({known: self, t: z})


def without_sigmoids(expr: Any) -> Any:
    """The same in exponentials, which SymPy can solve and compare."""
    return expr.replace(sigmoid, lambda z: 1 / (1 + sympy.exp(-z)))
