"""The keys of the probability problems, each checked by an independent method."""

from collections import Counter
from fractions import Fraction
from itertools import permutations, product

import numpy as np
import pytest
import sympy
from scipy import integrate, special, stats

from bank_support import (
    checks_keys,
    key,
    mark_code,
    marks,
    variant,
    variants,
    with_every_option,
    with_model,
    with_params,
)


def chance(outcomes, event, given=lambda *_: True):
    """Return a conditional probability, from the weights of all outcomes."""
    kept = {each: weight for each, weight in outcomes.items() if given(*each)}
    return sum(weight for each, weight in kept.items() if event(*each)) / sum(kept.values())


def boards(prior, camera, scan, flagged):
    mass = stats.bernoulli.pmf
    outcomes = {
        (bad, one, two): mass(bad, prior) * mass(one, camera[1 - bad]) * mass(two, scan[1 - bad])
        for bad, one, two in product((0, 1), repeat=3)
    }

    def faulty(given):
        return chance(outcomes, lambda bad, *_: bad, given)

    return {
        "flag": chance(outcomes, lambda _, one, two: one),
        "faulty": faulty(lambda _, one, two: one),
        "missed": faulty(lambda _, one, two: not one),
        "second": faulty(lambda _, one, two: one and two == flagged),
    }


@checks_keys("bayes-rule")
def test_bayes_rule_agrees_with_enumeration():
    for each in variants("bayes-rule"):
        for part, value in boards(**each.params).items():
            assert key(each, part) == pytest.approx(value)


def is_chain(text):
    """Say whether, in some order, each factor is conditioned on exactly what came before."""
    for order in permutations(factor.split("|") for factor in text.split()):
        before = ["".join(of for of, _ in order[:k]) for k in range(len(order))]
        if all(set(given) == set(seen) for (_, given), seen in zip(order, before, strict=True)):
            return True
    return False


@checks_keys("joint-table")
def test_joint_table_agrees_with_simulation_and_the_chain_rule():
    rng = np.random.default_rng(0)
    for each in variants("joint-table", 12):
        joint, returns, x, y, products = each.params.values()
        X, Y = np.divmod(rng.choice(6, 100_000, p=joint.ravel()), 3)
        Z = rng.random(len(X)) < returns[X, Y]
        assert key(each, "marginal") == pytest.approx(np.bincount(Y) / len(Y), abs=0.006)
        assert key(each, "conditional") == pytest.approx(np.mean(X[y == Y] == x), abs=0.015)
        assert key(each, "chain") == pytest.approx(np.mean((x == X) & Z), abs=0.006)
        assert key(each, "identities") == set(filter(is_chain, products))


@checks_keys("conditional-independence")
def test_independence_is_a_table_of_rank_one():
    seen = Counter()
    for each in variants("conditional-independence", 60):
        counts, z = each.params["counts"], each.params["z"]
        tables = {
            "xy": [counts.sum(2)],
            "xy-given-z": [counts[:, :, 0], counts[:, :, 1]],
            "xz": [counts.sum(1)],
            "xz-given-y": [counts[:, 0], counts[:, 1]],
        }
        true = {name for name, own in tables.items() if max(map(np.linalg.matrix_rank, own)) == 1}
        assert key(each, "claims") == true
        emails = dict(np.ndenumerate(counts))
        for cell in product((0, 1), repeat=2):

            def is_cell(x, y, _, cell=cell):
                return (x, y) == cell

            assert key(each, "pair")[cell] == pytest.approx(chance(emails, is_cell))
            given = chance(emails, is_cell, lambda x, y, own, z=z: own == z)
            assert key(each, "given")[cell] == pytest.approx(given)
        seen.update(true)
    assert len(seen) == 4 and all(12 <= count <= 42 for count in seen.values())


@checks_keys("expectation-variance")
def test_expectation_variance_agrees_with_scipy_and_convolution():
    for each in variants("expectation-variance"):
        values, chances, a, b, c, n = each.params.values()
        reward = stats.rv_discrete(values=(values, chances))
        assert key(each, "mean") == pytest.approx(reward.mean())
        assert key(each, "variance") == pytest.approx(reward.var())
        S, weights = (a * values[:, None] - b * values + c).ravel(), np.outer(chances, chances)
        assert key(each, "shifted") == pytest.approx(np.average(S, weights=weights.ravel()))
        assert key(each, "spread") == pytest.approx(np.cov(S, aweights=weights.ravel(), ddof=0))
        total = np.polynomial.polynomial.polypow(np.bincount(values - values[0], chances), n)
        averages = np.arange(len(total)) / n
        assert key(each, "average") == pytest.approx(np.cov(averages, aweights=total, ddof=0))


@checks_keys("entropy-and-kl")
def test_entropy_and_kl_agree_with_scipy():
    seen = set()
    for each in variants("entropy-and-kl", 20):
        p, q, length = (each.params[name] for name in ("p", "q", "length"))
        forward, back = stats.entropy(p, q, base=2), stats.entropy(q, p, base=2)
        assert key(each, "entropy") == pytest.approx(stats.entropy(p, base=2))
        assert key(each, "kl") == pytest.approx(forward)
        assert key(each, "cross") == pytest.approx(-length * p @ np.log2(q))
        finite = "equal" if np.isclose(back, forward) else "larger" if back > forward else "smaller"
        assert key(each, "reverse") == {"infinite" if np.isinf(back) else finite}
        seen |= key(each, "reverse")
    assert seen == {"larger", "smaller", "infinite"}


WEIGHTS = {
    "probabilities": np.array,
    "counts": np.array,
    "cumulative": lambda totals: totals - np.r_[0, totals[:-1]],
    "logarithms": special.softmax,
    "code lengths": lambda lengths: 0.5**lengths,
    "logits": special.softmax,
}


@checks_keys("entropy-and-kl")
def test_the_functions_agree_with_scipy_however_the_distributions_are_given():
    for each in with_every_option("entropy-and-kl"):
        readers = [WEIGHTS[each.params[choice]] for choice in ("source", "fitted")]

        def peer(*given, readers=readers):
            return stats.entropy(
                *(read(one) for read, one in zip(readers, given, strict=False)), base=2
            )

        for part in ("h_code", "kl_code"):
            assert mark_code(each, part, peer).verdict == "correct"


def with_probabilities():
    return with_model("entropy-and-kl", source="probabilities", fitted="probabilities")


@pytest.mark.parametrize(
    ("part", "peer"),
    [
        ("h_code", lambda p: stats.entropy(p, base=2)),
        ("h_code", lambda p: -p @ np.log2(p + 1e-12)),
        ("kl_code", lambda p, q: special.rel_entr(p, q).sum() / np.log(2)),
        ("kl_code", lambda p, q: np.where(p > 0, p * (np.log2(p) - np.log2(q)), 0).sum()),
    ],
)
def test_other_entropies_and_divergences_earn_full_marks(part, peer):
    for seed in range(5):
        assert mark_code(with_probabilities(), part, peer, seed).verdict == "correct"


def numeric(formula):
    return sympy.lambdify(sorted(formula.free_symbols, key=str), formula)


@checks_keys("common-densities")
def test_common_densities_agree_with_scipy():
    for each in variants("common-densities", 6):
        mean, theta, labels, shapes, alpha, normal, peak = each.params.values()
        peers = {
            "bernoulli": (stats.bernoulli(mean).pmf, [0, 1]),
            "beta": (stats.beta(*shapes).pdf, [0.2, 0.7]),
            "gaussian": (stats.norm(normal[0], np.sqrt(normal[1])).pdf, [-2.5, 0.3, 5]),
            "laplace": (stats.laplace(*peak).pdf, [-6, 0.3, 5]),
        }
        for part, (peer, points) in peers.items():
            assert list(map(numeric(key(each, part)), points)) == pytest.approx(peer(points))
        point = {"u": 0.2, "v": 0.35}
        density = key(each, "dirichlet")
        at = density.subs({symbol: point[symbol.name] for symbol in density.free_symbols})
        assert float(at) == pytest.approx(stats.dirichlet(alpha).pdf([0.2, 0.35, 0.45]))
        one_by_one = stats.multinomial(1, theta).pmf(np.eye(3)[labels - 1])
        assert key(each, "categorical") == pytest.approx(one_by_one.prod())


def test_the_misprinted_laplace_and_dirichlet_densities_are_marked_wrong():
    params = variant("common-densities").params | {"peak": [1, 3], "alpha": [2, 3, 2]}
    each = with_params("common-densities", **params)
    right = marks(
        each,
        laplace="exp(-|x - 1|/3)/6",
        dirichlet="Gamma(7)/(Gamma(2) Gamma(3) Gamma(2)) u v^2 (1 - u - v)",
        bernoulli=f"where(k > 0, {params['chance']}, {1 - Fraction(str(params['chance']))})",
    )
    assert {right[part].verdict for part in ("laplace", "dirichlet", "bernoulli")} == {"correct"}
    wrong = marks(each, laplace="exp(-|x - 1|/6)/6", dirichlet="u v^2 (1 - u - v)/360")
    assert (wrong["laplace"].credit, wrong["laplace"].mistake) == (0, "two-in-exponent")
    assert (wrong["dirichlet"].credit, wrong["dirichlet"].mistake) == (0, "times-normaliser")
    misprint = numeric(each.parts["laplace"].mistakes["two-in-exponent"])
    assert integrate.quad(misprint, -200, 200, points=[1])[0] == pytest.approx(2)


def test_a_mistake_that_leaves_nothing_to_work_out_earns_no_follow_through():
    each = with_params("bayes-rule", prior=0.15, camera=[0.9, 0.2], scan=[0.8, 0.3], flagged=True)
    certain = marks(each, flag=0.135, faulty=1, missed=0.015 / 0.865, second=1)
    assert [mark.credit for mark in certain.values()] == [0, 0, 1, 0]
    assert marks(each, flag=1.1, missed=-0.15)["missed"].credit == 0


@pytest.mark.parametrize("part", ["h_code", "kl_code"])
def test_a_usual_bug_costs_most_of_the_marks_and_a_missed_zero_a_little(part):
    each = with_probabilities()
    for name, bug in each.parts[part].mistakes.items():
        low, high = (0.8, 0.95) if name in ("log-of-zero", "never-infinite") else (0, 0.1)
        assert low <= mark_code(each, part, bug).credit <= high, name
