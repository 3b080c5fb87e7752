"""What a partly right function earns."""

import numpy as np
import pytest

from etude.problem import Function, edge
from etude.problem.parts.function import Runs
from etude.problem.records import Cases
from etude.sandbox import Outcome


def credit(part, code, cases=None):
    cases = cases or part.draw_cases(np.random.default_rng(0))
    outcomes = (
        list(map(Outcome, part.results(code, each))) for each in (cases.public, cases.scored)
    )
    return part.compare(Runs(cases, *outcomes), part.key).credit


def samples(rng):
    for size in range(2, 8):
        yield (rng.normal(size=size),)


def with_edges(count):
    def inputs(rng):
        yield from samples(rng)
        yield from (edge(rng.normal(size=1)) for _ in range(count))

    return inputs


def mean(x):
    return x.mean()


@pytest.mark.parametrize(("count", "kept"), [(1, 0.9), (2, 0.8), (6, 0.8)])
def test_a_missed_edge_case_costs_a_little_and_the_edge_cases_alone_earn_a_little(count, kept):
    part = Function(mean, inputs=with_edges(count))
    assert credit(part, lambda x: x.mean() if len(x) > 1 else np.nan) == pytest.approx(kept)
    assert credit(part, lambda x: x.sum()) == pytest.approx(1 - kept)


def test_inputs_on_which_a_wrong_unit_does_not_show_count_as_edge_cases():
    def inputs(rng):
        yield from ((x**2,) for (x,) in samples(rng))
        yield from ((np.zeros(size),) for size in range(1, 7))

    part = Function(lambda x: np.log2(x.sum()), inputs=inputs)
    assert credit(part, lambda x: np.log(x.sum())) == pytest.approx(0.2)


def test_results_that_are_all_labels_are_ordinary():
    part = Function(lambda x: (x > 0) * 1.0, inputs=samples)
    assert part.draw_cases(np.random.default_rng(0)).edges == ()


def moments(x):
    return x.mean(), x.var()


def test_a_right_mean_beside_a_wrong_variance_earns_half():
    part = Function(moments, inputs=samples)
    assert credit(part, lambda x: (x.mean(), x.var(ddof=1))) == 0.5
    assert credit(part, lambda x: np.array([x.mean(), x.var(ddof=1)])) == 0.5
    assert credit(part, lambda x: (x.var(), x.mean())) == 0
    assert credit(part, lambda x: (x.mean(),)) == 0


def test_members_that_take_no_work_earn_nothing():
    part = Function(lambda x: (len(x), 0.5, x, x.var()), inputs=samples)
    assert credit(part, lambda x: (len(x), 0.5, x, 0.0)) == 0


def test_inputs_stored_without_weights_count_equally():
    part = Function(moments, inputs=with_edges(2))
    drawn = part.draw_cases(np.random.default_rng(0))
    stored = Cases(drawn.public, drawn.scored)
    assert credit(part, lambda x: (x.mean(), x.var() * 2), stored) == 2 / 8


def test_the_audit_notes_a_usual_bug_that_costs_little():
    part = Function(mean, inputs=with_edges(1))
    part.mistake("short", lambda x: x[:6].mean()).mistake("sum", lambda x: x.sum())
    part.mistake("single", lambda x: x.mean() if len(x) > 1 else 0)
    [note] = part.advice(part.draw_cases(np.random.default_rng(0)))
    assert "`short` keeps 85%" in note


def test_a_mistake_that_changes_no_result_is_not_named():
    part = Function(mean, inputs=samples)
    part.mistakes_that_differ({"same": np.average, "sum": np.sum, "sum-again": lambda x: sum(x)})
    assert list(part.mistakes) == ["sum"]
