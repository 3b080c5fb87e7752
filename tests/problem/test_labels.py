"""A function's Series and DataFrames are compared by label."""

import pandas as pd
import pytest

from etude.problem import Function
from etude.problem.parts.function import Runs
from etude.problem.records import Cases
from etude.sandbox import Outcome, pack

CASES = Cases((), tuple(pack((["c", "a", "b", "a"], [k, 9, 1, 2 * k])) for k in (2, 3, 4)))


def means(groups, values, sort=True):
    return pd.Series(values).groupby(groups, sort=sort).mean()


def ranking(groups, values):
    return means(groups, values).sort_values()


def table(groups, values):
    return pd.DataFrame({"mean": means(groups, values), "name": list("xyz")}), 1


def by_class(groups, values):
    return means([ord(each) - ord("a") for each in groups], values)


@pytest.mark.parametrize(
    ("reference", "code", "verdict"),
    [
        (means, lambda *a: means(*a, sort=False), "correct"),
        (means, lambda *a: means(*a).set_axis(list("cab")), "incorrect"),
        (means, lambda *a: means(*a).set_axis(list("ABC")), "incorrect"),
        (means, lambda *a: means(*a).to_numpy(), "review"),
        (means, lambda *a: means(*a, sort=False).to_numpy(), "incorrect"),
        (by_class, lambda *a: by_class(*a).to_numpy(), "correct"),
        (by_class, lambda *a: by_class(*a)[::-1], "correct"),
        (by_class, lambda *a: by_class(*a).set_axis([2, 0, 1]), "incorrect"),
        (ranking, ranking, "correct"),
        (ranking, means, "review"),
        (table, lambda *a: (table(*a)[0].iloc[::-1, ::-1], 1), "correct"),
        (table, lambda *a: (table(*a)[0].set_axis(["name", "mean"], axis=1), 1), "incorrect"),
        (lambda *a: means(*a).to_numpy(), means, "correct"),
    ],
)
def test_verdicts(reference, code, verdict):
    part = Function(reference, inputs=None)
    outcomes = [Outcome(value) for value in part.results(code, CASES.scored)]
    assert part.compare(Runs(CASES, [], outcomes), reference).verdict == verdict
