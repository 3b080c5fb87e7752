"""The keys of the problems on evaluation, each checked by an independent method."""

from collections import Counter
from functools import partial
from itertools import product

import numpy as np
import pytest
from scipy import optimize, special, stats
from sklearn import metrics
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, LeaveOneOut, PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from bank_support import (
    BANK,
    checks_keys,
    key,
    mark_code,
    marks,
    reference,
    variant,
    variants,
    with_every_option,
    with_model,
    with_params,
)
from etude.derive import value_at


def params(each, names):
    return [each.params[name] for name in names.split()]


@checks_keys("expected-loss")
def test_expected_loss_agrees_with_listing_every_rule():
    for each in variants("expected-loss"):
        joint, seen, rule, alarm, miss = params(each, "joint seen rule alarm miss")
        cost = {(0, 0): 0, (1, 1): 0, (0, 1): alarm, (1, 0): miss}

        def outcomes(counts, rule, cost=cost):
            cells = [cell for cell in np.ndindex(2, 3) for _ in range(round(counts[cell]))]
            return np.array([cost[y, rule[x]] for y, x in cells])

        assert key(each, "sample") == pytest.approx(outcomes(seen, rule).mean())
        population = outcomes(20 * joint, rule)
        assert key(each, "risk") == pytest.approx(population.mean())
        risks = [outcomes(20 * joint, other).mean() for other in product((0, 1), repeat=3)]
        assert key(each, "least") == pytest.approx(min(risks))
        means = np.random.default_rng(0).choice(population, (3000, each.params["size"])).mean(1)
        assert key(each, "spread") == pytest.approx(means.std(), rel=0.05)


def test_swapped_losses_are_charged_once():
    joint = np.array([[0.1, 0.15, 0.35], [0.25, 0.05, 0.1]])
    table = {"joint": joint, "seen": np.array([[2, 0, 6], [1, 1, 0]]), "rule": np.array([1, 0, 0])}
    each = with_params("expected-loss", alarm=8, miss=3, size=100, **table)
    marked = marks(each, risk=1.5, least=1.5, spread=0.287)
    assert [marked[part].credit for part in ("risk", "least", "spread")] == [0, 1, 1]


@checks_keys("error-sources")
def test_error_sources_follow_their_definitions():
    for each in variants("error-sources"):
        bayes, risks, training, returned = params(each, "bayes risks training returned")
        for part, size, shown in (("split", 4, slice(4)), ("enlarged", 6, slice(1, 3))):
            best = min(risks[:size])
            _, fitted = min(zip(training[:size], risks[:size], strict=True))
            errors = [bayes, best - bayes, fitted - best, risks[returned] - fitted]
            assert key(each, part).tolist() == errors[shown]


@checks_keys("error-sources")
def test_each_ingredient_first_alters_the_error_that_the_key_names():
    def errors(distribution, rules, sample, optimiser):
        chance = np.random.default_rng(distribution).random(8)
        rules = np.random.default_rng(rules).integers(0, 2, (12, 8))
        labels = np.random.default_rng(sample).random(8) < chance
        true, training = abs(rules - chance).mean(1), (rules != labels).mean(1)
        risks = [np.minimum(chance, 1 - chance).mean(), true.min(), true[training.argmin()]]
        return np.diff([0, *risks, true[optimiser]])

    ref = reference("error-sources")
    for place, ingredient in enumerate(["distribution", "class", "sample", "optimiser"]):
        moved = [errors(*(seed * np.eye(4, dtype=int)[place])) for seed in range(12)]
        first = np.flatnonzero(np.ptp(moved, axis=0) > 1e-12)[0]
        assert ref.first_affected(ingredient) == list(ref.DEPENDS_ON)[first]
    changes = BANK.module(BANK.problem_files["error-sources"]).CHANGES
    for each in variants("error-sources", 2):
        ingredients = [changes[change][0] for change in each.params["changes"]]
        assert key(each, "causes") == [{ref.first_affected(name)} for name in ingredients]


@checks_keys("bias-variance")
def test_bias_and_variance_agree_with_an_exact_enumeration():
    def enumerated(share, weight, guess, size, mean, sd):
        """Each value is mean ± sd, so the number of high ones is binomial."""
        high = np.arange(size + 1)
        chance = stats.binom.pmf(high, size, 0.5)
        odds = {  # the weights of the training mean and of the guess
            "extra values": [size, weight],
            "inverse size": [size - weight, weight],
            "root of size": [size**0.5, weight],
            "squared size": [size**2, weight**2],
        }[share]
        f = np.array(
            [np.average([mean + sd * (2 * k / size - 1), guess], weights=odds) for k in high]
        )
        error = np.mean([chance @ (y - f) ** 2 for y in (mean - sd, mean + sd)])
        return chance @ f - mean, chance @ (f - chance @ f) ** 2, error

    ref = reference("bias-variance")
    for each in with_every_option("bias-variance"):
        share, now, then = params(each, "share now then")
        at = value_at({ref.n: now["size"], ref.mu: now["mean"], ref.sigma: now["sd"]})
        keys = at(key(each, "bias")), at(key(each, "variance")), key(each, "error")
        assert keys == pytest.approx(enumerated(share, **now))
        before, after = (np.abs([*enumerated(share, **s), s["sd"]]) for s in (now, then))
        names = np.array(["bias", "variance", "error", "noise"])
        assert key(each, "rises") == set(names[after > before + 1e-9])


def test_the_decomposition_may_be_proved_in_any_sound_order():
    each = variant("bias-variance")
    sound = ["fresh", "constant", "means", "vanish", "expand", "end"]
    assert marks(each, proof=sound)["proof"].verdict == "correct"
    assert marks(each, proof=["unbiased", *sound])["proof"].mistake == "unbiased"


def drawn_lines(name, *arguments):
    """Return, for each panel, the heights of its lines."""
    from matplotlib.figure import Figure

    reference(name).plot(figure := Figure(), *arguments)
    return [[line.get_ydata() for line in axes.lines] for axes in figure.axes]


@checks_keys("learning-curves")
def test_learning_curve_keys_can_be_read_from_the_figure():
    for each in variants("learning-curves", 3):
        budget = each.params["budget"]
        panels = drawn_lines("learning-curves", *params(each, "training validation target"))
        lowest = min(validation[budget] for _, validation, _ in panels)
        for k, (training, validation, (target, _)) in enumerate(panels):
            assert (np.diff(training) >= 0).all() and (np.diff(validation) <= 0).all()
            assert key(each, "gaps")[k] == validation[budget] - training[budget]
            assert ("PQR"[k] in key(each, "best")) == (validation[budget] == lowest)
            (found,) = key(each, "diagnosis")[k]
            assert (found in ("bias", "both")) == (training[-1] > target)
            assert (found in ("variance", "both")) == (validation[-1] - training[-1] > 5)
            assert ("PQR"[k] in key(each, "hopeless")) == (training[-1] > target)


@checks_keys("training-curves")
def test_each_simulated_run_is_diagnosed_as_what_it_was_made_to_be():
    ref, rng = reference("training-curves"), np.random.default_rng(0)
    for kind in ref.KINDS * 200:
        assert ref.diagnose(*ref.simulate(rng, kind)) == kind
    kinds = ["overfits", "underfits", "unfinished", "diverges"]
    curves = np.array([ref.simulate(rng, kind) for kind in kinds])
    runs = {"training": curves[:, 0], "validation": curves[:, 1], "run": 0}
    each = with_params("training-curves", **variant("training-curves").params | runs)
    assert key(each, "diagnosis") == [{kind} for kind in kinds]


@checks_keys("training-curves")
def test_early_stopping_agrees_with_a_sliding_window():
    for each in variants("training-curves"):
        errors, patience, run = params(each, "errors patience run")
        last = next(
            end
            for end in range(patience + 1, 13)
            if errors[end - patience : end].min() >= errors[: end - patience].min()
        )
        assert key(each, "stop").tolist() == [last, errors[:last].argmin() + 1]
        loosens = ("Weaken", "Use more", "Add", "Lower")
        underfits = each.params["training"][run, -1] > 0.5
        for name, text in each.parts["remedies"].options.items():
            assert (name in key(each, "remedies")) == (text.startswith(loosens) == underfits)


@checks_keys("holdout-leakage")
def test_holdout_keys_agree_with_the_wording_and_with_scipy():
    telltales = ("all the stays", "on its own", "total bill", "best on the test set")
    for each in variants("holdout-leakage", 12):
        for name, text in each.parts["leaks"].options.items():
            assert (name in key(each, "leaks")) == any(words in text for words in telltales)
        errors, size, models = params(each, "errors size models")
        assert key(each, "report") == min(errors.T.tolist(), key=lambda column: column[1])[2]
        assert key(each, "luck") == pytest.approx(
            stats.binom.sf(0, models, stats.binom.sf(size - 2, size, 0.5))
        )


FOLD_LOSSES = {
    "squared": metrics.mean_squared_error,
    "absolute": metrics.mean_absolute_error,
    "Huber": lambda y, predicted: special.huber(1, y - predicted).mean(),
    "asymmetric": lambda y, predicted: 4 * metrics.mean_pinball_loss(y, predicted, alpha=0.75),
}


@checks_keys("cross-validation")
def test_cross_validation_agrees_with_scikit_learn():
    for each in with_every_option("cross-validation"):
        x, y, folds, k, penalties, size = params(each, "x y folds k penalties size")
        scoring = metrics.make_scorer(FOLD_LOSSES[each.params["loss"]])
        scores = partial(cross_val_score, X=x[:, None], y=y, scoring=scoring)
        by_fold = scores(DummyRegressor(), cv=PredefinedSplit(folds))
        one_out = scores(KNeighborsRegressor(1), cv=LeaveOneOut())
        assert key(each, "by_fold") == pytest.approx(by_fold)
        assert key(each, "estimate") == pytest.approx(by_fold.mean())
        assert key(each, "one_out") == pytest.approx(one_out.mean())
        fits = [len(rows) for rows, _ in KFold(k).split(range(size))] * penalties
        assert key(each, "fits").tolist() == [len(fits), *set(fits)]


@checks_keys("loss-functions")
def test_losses_agree_with_scikit_learn():
    for each in variants("loss-functions", 4):
        y, predicted, labels, scores = params(each, "y predicted labels scores")
        sizes = metrics.mean_absolute_error, metrics.root_mean_squared_error
        assert key(each, "sizes") == pytest.approx([size(y, predicted) for size in sizes])
        best = [
            optimize.minimize_scalar(lambda c, y=y, p=p: np.linalg.norm(y - c, p), (0, 60)).x
            for p in (2, 1)
        ]
        assert key(each, "constants") == pytest.approx(best, abs=1e-4)
        losses = [
            metrics.zero_one_loss(labels, np.sign(scores)),
            metrics.hinge_loss(labels, scores),
            metrics.log_loss(labels, special.expit(scores)),
        ]
        assert key(each, "margin") == pytest.approx(losses)


def confusion_counts(options, truth, predicted, classes):
    pair = (truth, predicted) if options["rows"] == "true" else (predicted, truth)
    labels = sorted(range(classes), reverse=options["order"] == "decreasing")
    return metrics.confusion_matrix(*pair, labels=labels)


@checks_keys("confusion-matrix")
def test_confusion_matrix_keys_agree_with_scikit_learn():
    measures = {
        "accuracy": metrics.accuracy_score,
        "specificity": partial(metrics.recall_score, pos_label=0),
        "false positive rate": lambda truth, predicted: predicted[truth == 0].mean(),
        "negative predictive value": partial(metrics.precision_score, pos_label=0),
    }
    for each in with_every_option("confusion-matrix"):
        truth, predicted, percent = params(each, "truth predicted percent")
        matrix = confusion_counts(each.params, truth, predicted, 2)
        assert (key(each, "counts") == matrix).all()
        scores = measures[each.params["measure"]], metrics.precision_score, metrics.recall_score
        assert key(each, "rates") == pytest.approx([score(truth, predicted) for score in scores])
        assert key(each, "f1") == pytest.approx(metrics.f1_score(truth, predicted))
        weights = (np.array([100 - percent, percent]) / np.bincount(truth))[truth]
        assert key(each, "rare") == pytest.approx(
            metrics.precision_score(truth, predicted, sample_weight=weights)
        )


@pytest.mark.parametrize("rows", ["true", "predicted"])
def test_a_transposed_confusion_matrix_is_charged_once(rows):
    each = with_model("confusion-matrix", rows=rows, measure="accuracy")
    swapped = key(each, "rates")[[0, 2, 1]].round(3).tolist()
    marked = marks(each, counts=key(each, "counts").T.tolist(), rates=swapped)
    assert (marked["counts"].mistake, marked["rates"].credit) == ("transposed", 1)


def sign_of(options):
    return 1 if options["flagged"] == "at least" else -1


def is_positive(options, labels):
    return labels == int(options["coding"].split(" and ")[1])


@checks_keys("roc-auc")
def test_roc_keys_agree_with_scikit_learn():
    for each in with_every_option("roc-auc"):
        labels, scores, threshold, curve = params(each, "labels scores threshold curve")
        labels = is_positive(each.params, labels)
        scores, threshold = sign_of(each.params) * scores, sign_of(each.params) * threshold
        *rates, thresholds = metrics.roc_curve(labels, scores, drop_intermediate=False)
        assert key(each, "point") == pytest.approx(
            np.array(rates)[:, thresholds == threshold][:, 0]
        )
        assert key(each, "auc") == pytest.approx(metrics.roc_auc_score(labels, scores))
        across, up = np.array([(0, 0), *curve, (1, 1)]).T
        assert key(each, "area") == pytest.approx(metrics.auc(across, up))
        positives = round(100 * each.params["prevalence"])
        bills = [
            round(fpr * (100 - positives)) + each.params["miss"] * round((1 - tpr) * positives)
            for fpr, tpr in curve
        ]
        cheapest = {name for name, bill in zip("PQRS", bills, strict=True) if bill == min(bills)}
        assert key(each, "cheapest") == cheapest


def shifted_kappa(options, first, second):
    return metrics.cohen_kappa_score(first + options["shift"], second)


@checks_keys("cohens-kappa")
def test_kappa_agrees_with_scikit_learn():
    for each in with_every_option("cohens-kappa"):
        first, second = np.divmod(np.repeat(range(9), each.params["counts"].ravel()), 3)
        assert key(each, "observed") == pytest.approx(metrics.accuracy_score(first, second))
        assert key(each, "chance") == pytest.approx(np.mean(first[:, None] == second))
        assert key(each, "kappa") == pytest.approx(metrics.cohen_kappa_score(first, second))


LOSSES = {
    "squared": lambda f, y: (f - y) ** 2,
    "absolute": lambda f, y: abs(f - y),
    "hinge": lambda f, y: np.maximum(0, 1 - y * f),
    "logistic": lambda f, y: -special.log_expit(y * f),
    "exponential": lambda f, y: np.exp(-y * f),
}
PENALTIES = {"none": lambda w: 0, "l2": lambda w: 0.1 * w @ w, "l1": lambda w: 0.1 * abs(w).sum()}
MODELS = {2: "origin", 3: "affine", 5: "additive", 6: "quadratic"}
# Rows seen in a step, and whether it moves every weight.
OPTIMISERS = {
    (200, True): "batch",
    (1, True): "stochastic",
    (16, True): "minibatch",
    (200, False): "coordinate",
}
# Fits, and rows in each.
EVALUATIONS = {(5, 200): "training", (1, 160): "holdout", (5, 160): "folds", (200, 199): "one-out"}


@checks_keys("method-anatomy")
@pytest.mark.parametrize("seed", range(20))
def test_the_program_does_what_the_key_says(seed):
    each, rng = variant("method-anatomy", seed), np.random.default_rng(seed)
    source = reference("method-anatomy").script(**each.params["method"])
    script = {"np": np, "rng": rng}
    exec(source.replace("5000", "1"), script)
    X, y = rng.normal(size=(200, 2)), rng.choice([-1, 1], 200)
    F = script["features"](X)
    assert key(each, "model") == {MODELS[np.linalg.matrix_rank(F)]}

    (loss,), (penalty,) = key(each, "loss"), key(each, "penalty")
    w = rng.normal(0, 0.4, F.shape[1])
    slope = optimize.approx_fprime(
        w, lambda w: LOSSES[loss](F @ w, y).mean() + PENALTIES[penalty](w)
    )
    assert script["direction"](w, F, y) == pytest.approx(slope, abs=1e-4)

    seen = []
    script["direction"] = lambda w, F, y: seen.append(len(y)) or np.ones_like(w)
    moves_all = script["fit"](F, y).all()
    assert key(each, "optimiser") == {OPTIMISERS[seen.pop(), moves_all]}
    script["fit"] = lambda F, y: seen.append(len(y)) or w
    script["evaluate"](X, y)
    assert key(each, "evaluation") == {EVALUATIONS[len(seen), seen[0]]}


def test_each_marked_point_is_the_cheapest_about_equally_often():
    counts = Counter(min(key(each, "cheapest")) for each in variants("roc-auc", 40))
    assert len(counts) == 4 and max(counts.values()) <= 18


class DeviationScaler(StandardScaler):
    def fit(self, X, y=None):
        self.scale_ = abs(X - super().fit(X).mean_).mean(axis=0)
        return self


SCALERS = {
    "standard deviation": StandardScaler,
    "range": MinMaxScaler,
    "mean absolute deviation": DeviationScaler,
}


def ridge_pipeline(options, X, y, folds, lam):
    scores = []
    for fit, test in PredefinedSplit(folds).split():
        penalty = lam * len(fit) if options["objective"] == "mean" else lam
        model = make_pipeline(SCALERS[options["spread"]](), Ridge(penalty)).fit(X[fit], y[fit])
        scores.append(FOLD_LOSSES[options["loss"]](y[test], model.predict(X[test])))
    return np.mean(scores)


def root_mean_square(options, y, predicted):
    middle = (y + predicted) / 2
    pair = {
        "plain": (y, predicted),
        "relative": (y / y, predicted / y),
        "symmetric": (y / middle, predicted / middle),
        "logarithmic": (np.log(y), np.log(predicted)),
        "normalised": (y / y.mean(), predicted / y.mean()),
    }[options["errors"]]
    return metrics.root_mean_squared_error(*pair)


def stable_log_loss(options, labels, scores):
    return -special.log_expit(options["scale"] * labels * scores - options["shift"]).mean()


def roc_area(options, labels, scores):
    return metrics.roc_auc_score(is_positive(options, labels), sign_of(options) * scores)


@checks_keys()
@pytest.mark.parametrize(
    ("name", "part", "peer"),
    [
        ("cross-validation", "code", ridge_pipeline),
        ("loss-functions", "rmse", root_mean_square),
        ("loss-functions", "logistic", stable_log_loss),
        ("confusion-matrix", "code", confusion_counts),
        ("roc-auc", "code", roc_area),
        ("cohens-kappa", "code", shifted_kappa),
    ],
)
def test_other_implementations_earn_full_marks(name, part, peer):
    for each in with_every_option(name):
        assert mark_code(each, part, partial(peer, each.params)).verdict == "correct", each.params


USUAL_ROC, SAME_NUMBERS = {"flagged": "at least", "coding": "0 and 1"}, {"shift": 0}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "peer"), [("roc-auc", roc_area), ("cohens-kappa", shifted_kappa)])
@pytest.mark.filterwarnings("ignore:Only one class")
def test_code_for_the_first_model_is_wrong_for_the_others(name, peer):
    first = BANK.problem(name).models.names({})
    for each in with_every_option(name):
        if not first.items() <= each.params.items():
            assert mark_code(each, "code", partial(peer, first)).credit <= 0.2, each.params


def kappa_over_consecutive_labels(first, second):
    chance = sum(np.mean(first == k) * np.mean(second == k) for k in range(len(set(first))))
    return (np.mean(first == second) - chance) / (1 - chance)


def area_without_the_origin(labels, scores):
    across, up, _ = metrics.roc_curve(labels, scores, drop_intermediate=False)
    return np.trapezoid(up[1:], across[1:])


@pytest.mark.parametrize(
    ("name", "options", "bug"),
    [
        ("cohens-kappa", SAME_NUMBERS, kappa_over_consecutive_labels),
        ("roc-auc", USUAL_ROC, area_without_the_origin),
    ],
)
def test_a_usual_bug_fails_at_least_half_of_the_inputs(name, options, bug):
    for seed in range(3):
        assert mark_code(with_model(name, **options), "code", bug, seed).credit <= 0.5


def test_a_scaler_fitted_before_the_split_is_named_and_earns_nothing():
    def leaking(X, y, folds, lam):
        Z = StandardScaler().fit_transform(X)
        scoring = metrics.make_scorer(metrics.mean_squared_error)
        return cross_val_score(Ridge(lam), Z, y, cv=PredefinedSplit(folds), scoring=scoring).mean()

    each = with_model(
        "cross-validation", loss="squared", spread="standard deviation", objective="sum"
    )
    mark = mark_code(each, "code", leaking)
    assert (mark.mistake, mark.credit) == ("scaled-on-all", 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["cross-validation", "loss-functions", "confusion-matrix", "roc-auc", "cohens-kappa"]
)
def test_each_named_bug_fails_at_least_half_of_the_inputs(name):
    for each, seed in product(with_every_option(name), range(3)):
        for label, part in each.parts.items():
            for mistake, code in part.mistakes.items() if part.kind == "function" else ():
                assert mark_code(each, label, code, seed).credit <= 0.5, (mistake, each.params)
