"""Drawn numbers must show the point of a question, and ask the same work of every student."""

from itertools import product

import numpy as np

from bank_support import BANK, key, reference, variant, variants, with_every_option
from etude.sandbox import unpack


def params(name, count=20):
    return [each.params for each in variants(name, count)]


def test_no_row_of_a_joint_table_repeats_an_entry():
    for each in params("joint-table"):
        assert np.diff(np.sort([*each["joint"], *each["returns"]])).all()


def test_the_scales_of_a_feature_map_differ_unless_symmetry_makes_them_equal():
    for each in variants("kernel-features", 20):
        assert np.diff(np.sort(key(each, "scales")[[0, 1, 3, 5]])).all()


def test_two_decimals_show_every_least_squares_coefficient():
    for each in variants("normal-equations", 20):
        assert abs(np.r_[key(each, "line"), key(each, "shared")]).min() > 0.1


def test_the_score_of_a_split_counts_against_the_feature_with_more_values():
    for each in with_every_option("information-gain"):
        of_a, of_b = key(each, "gains") / key(each, "scores")
        assert of_b > 1.05 * of_a


def test_no_remedy_is_the_odd_one_out():
    assert {len(key(each, "remedies")) for each in variants("training-curves", 20)} == {2, 3}


def test_insurance_costs_clearly_less_than_the_loss():
    assert max(each["fee"] / each["cost"] for each in params("posterior-expected-loss")) <= 0.6


def test_every_family_of_regions_has_as_many_conditions():
    assert {len(each.params["normals"]) for each in with_every_option("vc-dimension")} == {5}


def test_a_logistic_example_predicts_both_labels():
    for seed, each in enumerate(with_every_option("logistic-fit")):
        part = each.parts["code"]
        cases = part.draw_cases(np.random.default_rng(seed))
        for lam, *data in map(unpack, cases.public + cases.scored):
            assert 0.02 <= lam <= 0.3  # as the question promises
            assert set(part.use(part.key, lam, *data)["predict"]) == {0, 1}


def test_every_pair_of_operations_has_numbers_for_the_parts_by_hand():
    ref, problem = reference("tiny-autodiff"), BANK.problem("tiny-autodiff")
    wanted = set(product(ref.options("activation"), ref.options("combination")))
    for seed in range(1000):
        chosen = problem.models.draw(np.random.default_rng(seed))
        if (pair := (chosen["activation"], chosen["combination"])) in wanted:
            wanted.remove(pair)
            assert abs(key(variant("tiny-autodiff", seed), "shared")) > 0.02
    assert not wanted
