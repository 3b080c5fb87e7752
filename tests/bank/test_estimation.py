"""The keys of the estimation problems, by SciPy's densities, optimisers and quadrature."""

from collections import Counter
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from scipy import integrate, optimize, stats

from bank.laplace_spreads import LAPLACE_SPREADS
from bank_support import (
    BANK,
    checks_keys,
    key,
    mark_code,
    marks,
    mostly_slow,
    reference,
    variant,
    variants,
    with_every_option,
    with_model,
    with_params,
)
from etude.derive import value_at


def peak(function, low=1e-9, high=1 - 1e-9):
    options = {"bounds": (low, high), "method": "bounded", "options": {"xatol": 1e-10}}
    return optimize.minimize_scalar(lambda at: -function(at), **options).x


def near(value, tolerance=1e-5):
    return pytest.approx(value, abs=tolerance)


def at(formula, **values):
    """Work a formula out, given its symbols by name."""
    names = {each.name: each for each in formula.atoms() | formula.free_symbols if each.is_Symbol}
    names |= {each.base.name: each for each in formula.find(lambda node: node.is_Indexed)}
    return value_at({names[name]: values[name] for name in names.keys() & values.keys()})(formula)


def simplex_peak(function):
    def softmax(logits):
        return np.exp([*logits, 0]) / np.exp([*logits, 0]).sum()

    return softmax(optimize.minimize(lambda z: -function(softmax(z)), [0, 0]).x)


def each_of(name, count=4):
    """Run a test on some variants, with their params and options as its other arguments."""

    def decorate(check):
        @checks_keys(name)
        def test():
            for each in (
                with_every_option(name) if BANK.problem(name).models else variants(name, count)
            ):
                check(partial(key, each), **each.params)

        return test

    return decorate


@each_of("coin-mle")
def test_coin(key, tosses, sizes, reported, side, parameter):
    def heads(theta):
        chance = theta if parameter == "probability" else theta / (theta + int(parameter[-1]))
        return chance if side == "heads" else 1 - chance

    ones = np.array(list(tosses)) == "H"
    coin, p = {"h": ones.sum(), "t": (~ones).sum(), "theta": 0.3}, heads(0.3)
    assert at(key("ordered"), **coin) == pytest.approx(stats.bernoulli.pmf(ones, p).prod())
    assert at(key("counted"), **coin) == pytest.approx(stats.binom.pmf(ones.sum(), len(ones), p))

    def own(theta):
        return stats.bernoulli.logpmf(ones, heads(theta)).sum()

    def pooled(theta):
        return own(theta) + stats.binom.logpmf(reported, sizes, heads(theta)).sum()

    high = 1 if parameter == "probability" else 100
    assert key("estimate") == near(peak(own, high=high)) == at(key("solve")[-1].rhs, **coin)
    assert key("pooled") == near(peak(pooled, high=high))


def test_four_heads_in_ten_and_another_way_to_the_estimator():
    plain = with_model("coin-mle", side="heads", parameter="probability")
    coin = with_params("coin-mle", **plain.params | {"tosses": "HTTHTHTTHT"})
    assert key(coin, "estimate") == 0.4
    lines = ["h/theta = t/(1 - theta)", "1/theta - 1 = t/h", "theta = 1/(1 + t/h)"]
    assert marks(coin, solve=lines)["solve"].verdict == "correct"
    assert marks(coin, solve=lines[:2])["solve"].verdict != "correct"


@pytest.mark.parametrize(
    ("name", "options", "answers"),
    [
        (
            "coin-mle",
            {"side": "tails", "parameter": "odds to 3"},
            {
                "ordered": "3^h theta^t/(3 + theta)^(h + t)",
                "solve": ["t(theta + 3) = (h + t) theta", "3t = h theta", "theta = 3t/h"],
            },
        ),
        (
            "categorical-mle",
            {"graded": "4/5", "constraint": "sum minus total"},
            {"multiplier": "-(c_1 + c_2 + c_3)/0.8"},
        ),
        (
            "gaussian-mle",
            {"spread": "precision", "gain": 2, "offset": 3},
            {
                "log_likelihood": "n/2 ln(tau/(2 pi)) - tau/2 sum((x - 2mu - 3)^2)",
                "mean": "(mean(x) - 3)/2",
                "variance": "1/mean((x - (2mu + 3))^2)",
            },
        ),
        (
            "laplace-location",
            {"spread": "rate"},
            {"log_likelihood": "n ln(lambda/2) - lambda sum(|x - mu|)"},
        ),
        (
            "gaussian-posterior",
            {"noise_as": "precision", "prior_as": "variance", "parcels": 2},
            {"mean": "(2 beta sum(x) + m/v_0)/(4n beta + 1/v_0)", "variance": "v0/(4nv0 beta + 1)"},
        ),
        (
            "beta-bernoulli",
            {"side": "heads", "report": "tails and tosses"},
            {"posterior": "theta^(n - t) (1 - theta)^t theta^(a - 1) (1 - theta)^(b - 1)"},
        ),
        (
            "beta-bernoulli",
            {"side": "heads", "report": "heads and tosses"},
            {"posterior": "binomial(n, h) theta^(h + a - 1) (1 - theta)^(n - h + b - 1)"},
        ),
        (
            "fading-prior",
            {"prior_as": "mean and strength", "summary": "mean"},
            {"estimator": "(f n + m s)/(n + s)", "weight": "1 - n/(n + s)"},
        ),
    ],
)
def test_answers_to_a_drawn_model_as_a_student_types_them(name, options, answers):
    for part, answer in answers.items():  # one at a time, so that nothing is followed through
        assert marks(with_model(name, **options), **{part: answer})[part].credit == 1


def test_a_miscounted_head_is_carried_into_the_pooled_estimate():
    coin = with_params(
        "coin-mle", tosses="HTTHTHTTHT", sizes=np.array([5, 25]), reported=np.array([1, 9])
    )
    assert marks(coin, estimate=0.3, pooled=13 / 40)["pooled"].credit == 0.5


@each_of("categorical-mle")
def test_categorical(key, grades, tie, order, graded, constraint):
    counts = [Counter(grades)[grade] for grade in "ABC"]
    best = float(Fraction(graded)) * simplex_peak(lambda p: np.log(p) @ counts)
    named = dict(zip(("c_1", "c_2", "c_3"), counts, strict=True))
    named["lambda"] = at(key("multiplier"), **named)
    assert key("estimate") == near(best, 1e-4) == at(key("point"), **named)
    assert (named["lambda"] > 0) == (constraint == "total minus sum")

    def tied(phi):
        return [at(p, phi=phi) for p in reference("categorical-mle").tied_model(tie, order)]

    assert sum(tied(0.3)) == near(1)
    assert key("tied") == near(peak(lambda phi: np.log(tied(phi)) @ counts))


# For each way to state a spread: its symbol, and its value for a given standard deviation.
SPREADS = {
    "variance": ("v", np.square),
    "standard deviation": ("sigma", np.abs),
    "precision": ("tau", lambda sd: sd**-2.0),
    "log-variance": ("s", lambda sd: 2 * np.log(sd)),
}


@pytest.mark.slow
@each_of("gaussian-mle")
def test_gaussian(key, readings, true_mean, spread, gain, offset):
    symbol, stated = SPREADS[spread]
    logged = stats.norm.logpdf(readings, 7 * gain + offset, 3).sum()
    assert at(key("log_likelihood"), x=readings, mu=7, **{symbol: stated(3)}) == near(logged)
    centre, deviation = stats.norm.fit(readings)
    mu = at(key("mean"), x=readings)
    assert gain * mu + offset == near(centre)
    assert key("estimate") == near(stated(deviation)) == at(key("variance"), x=readings, mu=mu)
    assert key("known") == near(stated(stats.norm.fit(readings, floc=gain * true_mean + offset)[1]))
    columns = np.column_stack([readings, readings**2])
    centres, deviations = np.transpose([stats.norm.fit(column) for column in columns.T])
    assert np.array(key("code")(columns)) == near(
        np.array([(centres - offset) / gain, stated(deviations)])
    )


def test_a_right_mean_with_the_wrong_ddof_keeps_half():
    each = with_model("gaussian-mle", spread="variance", gain=1, offset=0)
    assert mark_code(each, "code", lambda X: (X.mean(0), X.var(0, ddof=1))).credit == 0.5
    assert (
        mark_code(each, "code", lambda X: [X.mean(0), (X**2).mean(0) - X.mean(0) ** 2]).credit == 1
    )


def test_a_variance_without_mu_does_not_earn_the_known_mean_part():
    each = with_model("gaussian-mle", spread="variance", gain=1, offset=0)
    both = float(key(each, "estimate"))
    marked = marks(each, variance="sum((x_i - mean(x))^2)/n", estimate=both, known=both)
    assert (marked["estimate"].credit, marked["known"].credit) == (1, 0)


@each_of("laplace-location")
def test_laplace(key, readings, extra, slide, spread):
    symbol, stated = LAPLACE_SPREADS[spread]
    area = integrate.quad(lambda x: np.exp(-abs(x) / slide[0]) / slide[1], -200, 200, points=[0])
    assert key("area") == near(area[0])
    logged = stats.laplace.logpdf(readings, 20, 3).sum()
    assert at(key("log_likelihood"), x=readings, mu=20, **{symbol: stated(3)}) == near(logged)
    location, scale = stats.laplace.fit(readings)
    assert (key("location"), key("scale")) == near((location, stated(scale)))
    grid = np.arange(0, 100, 0.25)
    heights = stats.laplace.logpdf([*readings, extra], grid[:, None]).sum(axis=1)
    assert list(key("interval")) == list(grid[heights > heights.max() - 1e-9][[0, -1]])


def test_the_misprinted_laplace_density_integrates_to_two():
    slide = with_params(
        "laplace-location",
        **variant("laplace-location").params | {"slide": (2, 2), "spread": "scale"},
    )
    assert key(slide, "area") == 2
    mark = marks(slide, log_likelihood="-n log(2b) - sum(abs(x_i - mu))/(2b)")["log_likelihood"]
    assert (mark.credit, mark.mistake) == (0, "two-b-twice")


@each_of("beta-bernoulli")
def test_beta_bernoulli(key, prior, heads, tails, side, report, asked):
    seen = {"heads": heads, "tails": tails}

    def data(p):
        return stats.binom.pmf(seen[side], heads + tails, p)

    def joint(p):
        return data(p) * stats.beta.pdf(p, *prior)

    grid = np.array([0.2, 0.5, 0.7])
    counts = {"h": heads, "t": tails, "n": heads + tails}
    numbers = {"a": prior[0], "b": prior[1]} | counts
    kernel = [at(key("posterior"), theta=p, **numbers) for p in grid]
    for other in (kernel, stats.beta.pdf(grid, *key("shape"))):
        assert np.ptp(np.log(joint(grid) / other)) < 1e-9
    mass, first = (integrate.fixed_quad(f, 0, 1, n=30)[0] for f in (joint, lambda p: p * joint(p)))
    for part, theta in {"mle": peak(data), "mode": peak(joint), "predictive": first / mass}.items():
        assert key(part) == near(theta if asked == side else 1 - theta)


def test_one_head_under_a_beta_prior():
    coin = with_params("beta-bernoulli", prior=np.array([2, 2]), heads=1, tails=0)
    assert list(key(coin, "shape")) == [3, 2]
    assert (key(coin, "mode"), key(coin, "mle")) == near((2 / 3, 1))


@each_of("dirichlet-categorical")
def test_dirichlet(key, alpha, counts, point, labels_as, result):
    def joint(p):
        return np.log(p) @ counts + stats.dirichlet.logpdf(p, alpha)

    assert key("density") == near(stats.dirichlet.pdf(point, alpha))
    posterior = stats.dirichlet(key("shape"))
    assert np.ptp([joint(p) - posterior.logpdf(p) for p in posterior.rvs(4, 0)]) < 1e-9
    assert key("mode") == near(simplex_peak(joint), 1e-4)
    labels = np.repeat(range(3), counts)
    written = {"from 0": labels, "from 1": labels + 1, "one-hot": np.eye(3)[labels]}[labels_as]
    back = {"probabilities": np.array, "natural logarithms": np.exp, "odds": lambda r: r / (1 + r)}
    assert back[result](key("code")(written, alpha)) == near(key("mode"))
    assert key("predictive") == near(posterior.mean()[counts.argmin()])


def test_multiplying_by_the_dirichlet_normaliser_is_wrong():
    drawn = {"alpha": np.array([2, 2, 2]), "point": np.array([0.2, 0.3, 0.5])}
    prior = with_params("dirichlet-categorical", counts=np.array([0, 2, 5]), **drawn)
    mark = marks(prior, density=0.03 / 120)["density"]
    assert (mark.credit, mark.mistake) == (0, "times-normaliser")


def dirichlet_by_loop(labels, alpha):
    total = len(labels) + sum(alpha) - len(alpha)
    return [(list(labels).count(k) + each - 1) / total for k, each in enumerate(alpha)]


def test_a_loop_earns_full_marks_and_unseen_categories_are_an_edge_case():
    def without_minlength(labels, alpha):
        seen = np.bincount(labels)
        return dirichlet_by_loop(labels, alpha[: len(seen)])

    each = with_model("dirichlet-categorical", labels_as="from 0", result="probabilities")
    for seed in range(3):
        assert mark_code(each, "code", dirichlet_by_loop, seed).verdict == "correct"
        assert 0.7 <= mark_code(each, "code", without_minlength, seed).credit < 1


@each_of("gaussian-posterior")
def test_gaussian_posterior(
    key, readings, guess, noise, spread, target, noise_as, prior_as, parcels
):
    grid = np.linspace(-20, 100, 4801)

    def logged(data):
        prior = stats.norm.logpdf(grid, guess, spread)
        return prior + stats.norm.logpdf(data, parcels * grid[:, None], noise).sum(axis=1)

    def moments(data):
        weights = np.exp(logged(data) - logged(data).max())
        mean = np.average(grid, weights=weights)
        return mean, np.average((grid - mean) ** 2, weights=weights)

    numbers = {"x": readings, "m": guess}
    numbers |= dict.fromkeys(["sigma", "v", "beta"], SPREADS[noise_as][1](noise))
    numbers |= dict.fromkeys(["tau", "v_0", "alpha"], SPREADS[prior_as][1](spread))
    assert at(key("log_posterior"), mu=grid[0], **numbers) == near(logged(readings)[0])
    assert key("values") == near(moments(readings))
    assert at(key("mean"), **numbers) == near(moments(readings)[0])
    assert at(key("variance"), n=len(readings), **numbers) == near(moments(readings)[1])
    fewer, enough = (moments(np.full(int(key("size")) - k, parcels * guess))[1] for k in (1, 0))
    assert enough < target**2 < fewer


@each_of("fading-prior")
def test_fading_prior(key, priors, share, asked, percent, truths, rivals, prior_as, summary):
    def mode(prior, n):
        heads = round(share * n)
        return peak(lambda p: stats.binom.logpmf(heads, n, p) + stats.beta.logpdf(p, *prior))

    for (name,), prior in zip(key("curves"), priors, strict=True):
        assert reference("fading-prior").curve(prior, share)[0] == near(
            mode([int(each) for each in name.split("-")], 10)
        )

    def estimate(n):
        heads = share * n
        if summary == "mean":
            return stats.beta.mean(asked[0] + heads, asked[1] + n - heads)
        return peak(
            lambda p: np.log([p, 1 - p]) @ [heads, n - heads] + stats.beta.logpdf(p, *asked)
        )

    a, b = asked
    numbers = {"a": a, "b": b, "u": a - 1, "v": b - 1, "f": share, "n": key("size")}
    numbers |= {"m": stats.beta.mean(a, b), "s": a + b, "p": mode(asked, 0), "k": a + b - 2}
    w, best = percent / 100, estimate(float(key("size")))
    assert at(key("weight"), **numbers) == near(w)
    assert at(key("estimator"), **numbers) == near(best) == w * estimate(0) + (1 - w) * share
    assert ("above" in key("claims")) == (mode(rivals[0], 10) > share)
    assert ("below" in key("claims")) == (mode(rivals[1], 10) < share)
    assert mode((1, 1), 10) == near(share) != stats.beta.mean(1 + 10 * share, 11 - 10 * share)


@checks_keys("fading-prior")
def test_the_log_posterior_differs_by_a_constant_and_is_not_proportional():
    grid = np.array([0.2, 0.5, 0.7])
    kernel = stats.binom.logpmf(4, 10, grid) + stats.beta.logpdf(grid, 3, 2)
    posterior = stats.beta.logpdf(grid, 7, 8)
    assert np.ptp(posterior - kernel) < 1e-9 < np.ptp(posterior / kernel)
    for each in variants("fading-prior", 6):
        claims = each.parts["claims"]
        assert ("logarithm" in claims.key) == (r"c + \log" in claims.options["logarithm"])
        assert ("flat" in claims.key) == ("MAP" in claims.options["flat"])


EVENTS = {
    "both of its 2 pumps fail": partial(stats.binom.sf, 1, 2),
    "at least one of its 2 pumps fails": partial(stats.binom.sf, 0, 2),
    "all 3 of its pumps fail": partial(stats.binom.sf, 2, 3),
    "at least two of its 3 pumps fail": partial(stats.binom.sf, 1, 3),
    "at least one of its 3 pumps fails": partial(stats.binom.sf, 0, 3),
    "at least three of its 4 pumps fail": partial(stats.binom.sf, 2, 4),
    "at least four of its 5 pumps fail": partial(stats.binom.sf, 3, 5),
}


@each_of("posterior-expected-loss", 16)
def test_expected_loss(key, event, shape, cost, fee):
    chance, density = EVENTS[event], stats.beta(*shape).pdf
    plug_in = cost * chance(peak(density))
    expected = cost * integrate.fixed_quad(lambda p: chance(p) * density(p), 0, 1, n=20)[0]
    assert at(key("risk"), theta=0.3) == near(cost * chance(0.3))
    assert (key("plug_in"), key("expected")) == near((plug_in, expected), 1e-3)
    assert bool(key("decision") & {"both", "plug-in"}) == (plug_in > fee)
    assert bool(key("decision") & {"both", "bayes"}) == (expected > fee)


def test_leaving_out_the_cost_does_not_let_the_plug_in_pass_for_the_average():
    for each in variants("posterior-expected-loss"):
        chance, cost = str(key(each, "risk") / each.params["cost"]), each.params["cost"]
        for part, credit in (("expected", 1), ("plug_in", 0)):
            answer = round(float(key(each, part)) / cost, 2)
            assert marks(each, risk=chance, expected=answer)["expected"].credit == credit


# Each family as SciPy has it, given its usual parameter, with k = 3.
TS = np.array([1, 4, 2, 5])
FAMILIES = {
    "exponential": lambda x, r: stats.expon.logpdf(x, scale=1 / r),
    "gamma": lambda x, r: stats.gamma.logpdf(x, 3, scale=1 / r),
    "inverse-gamma": lambda x, r: stats.invgamma.logpdf(x, 3, scale=r),
    "weibull": lambda x, r: stats.weibull_min.logpdf(x, 3, scale=r ** (-1 / 3)),
    "rayleigh": lambda x, r: stats.rayleigh.logpdf(x, scale=r**-0.5),
    "half-normal": lambda x, r: stats.halfnorm.logpdf(x, scale=r**-0.5),
    "maxwell": lambda x, r: stats.maxwell.logpdf(x, scale=r**-0.5),
    "laplace": lambda x, r: stats.laplace.logpdf(x, scale=1 / r),
    "pareto": stats.pareto.logpdf,
    "lomax": stats.lomax.logpdf,
    "power": stats.powerlaw.logpdf,
    "log-normal": lambda x, m: stats.lognorm.logpdf(x, 3**0.5, scale=np.exp(m)),
    "unequal-noise": lambda x, m: stats.norm.logpdf(x, m, TS**0.5),
    "exposures": lambda x, r: stats.poisson.logpmf(x, r * TS),
    "geometric": stats.geom.logpmf,
    "negative-binomial": lambda x, p: stats.nbinom.logpmf(x, 3, p),
}
# Each form's usual parameter, its range, and its log-prior with alpha = 4 and beta = 2.
FORMS = {
    "rate": (lambda v: v, (1e-3, 50), stats.gamma(4, scale=1 / 2).logpdf),
    "scale": (lambda v: 1 / v, (1e-3, 50), stats.invgamma(4, scale=2).logpdf),
    "width": (lambda v: v**-2, (1e-1, 50), stats.gengamma(2, -2, scale=2**0.5).logpdf),
    "log-rate": (np.exp, (-5, 5), stats.loggamma(4, -np.log(2)).logpdf),
    "success": (lambda v: v, (1e-3, 0.999), stats.beta(4, 2).logpdf),
    "failure": (lambda v: 1 - v, (1e-3, 0.999), stats.beta(4, 2).logpdf),
    "odds": (lambda v: v / (1 + v), (1e-3, 50), stats.betaprime(4, 2).logpdf),
    "centre": (lambda v: v, (-9, 9), stats.norm(4, 2**-0.5).logpdf),
    "half-centre": (lambda v: 2 * v, (-9, 9), stats.norm(4, 2**-0.5).logpdf),
}
SAMPLES = {"unit": [0.2, 0.7, 0.9, 0.5], "real": [-3, 1, 6, 2], "positive": [0.5, 3, 1.5, 2]}


def test_every_family_has_a_peer():
    assert reference("mle-derivation").FAMILIES.keys() == FAMILIES.keys()


@pytest.mark.parametrize("family", mostly_slow(FAMILIES, every=5))
def test_every_drawn_model_against_an_optimiser(family):
    ref = reference("mle-derivation")
    xs = np.array(SAMPLES.get(ref.FAMILIES[family].support, [2, 7, 3, 3]))

    def check(form):
        usual, bounds, prior = FORMS[form]
        model = BANK.problem("mle-derivation").models.model(
            {"family": family, "form": form, "k": 3}
        )
        on_data = model.on(xs, TS, 4, 2)

        def data(theta):
            return FAMILIES[family](xs, usual(theta)).sum()

        first = at(model.density.xreplace({model.x: on_data(model.x.base[1]), ref.t: 1}), theta=0.4)
        assert np.log(first) == near(FAMILIES[family](xs, usual(0.4))[0])
        for logged, peer in (
            (model.log_likelihood, data),
            (model.log_posterior, lambda theta: data(theta) + prior(theta)),
        ):
            gaps = [on_data(logged.xreplace({model.theta: v})) - peer(v) for v in (0.3, 0.8)]
            assert np.ptp(gaps) < 1e-9
            assert on_data(model.peak(logged)) == near(peak(peer, *bounds))

    for form in ref.FAMILIES[family].forms:
        check(form)


RAYLEIGH = {"family": "rayleigh", "form": "width", "k": 3, "xs": np.array([1, 2, 3, 2]), "ts": TS}


@checks_keys("mle-derivation")
def test_the_rayleigh_estimator_as_it_is_worked_out_on_paper():
    answers = {
        "log_likelihood": "sum(ln x) - 2n ln(theta) - sum(x^2)/(2 theta^2)",
        "condition": "2n/theta = sum(x^2)/theta^3",
        "estimator": "sqrt(sum(x^2)/(2n))",
        "estimate": 1.5,
    }
    for part, answer in answers.items():  # one at a time, so that nothing is followed through
        assert marks(with_params("mle-derivation", **RAYLEIGH), **{part: answer})[part].credit == 1


@checks_keys("map-derivation")
def test_a_right_derivation_as_a_student_types_it():
    answers = {
        "log_posterior": "-(2n + alpha + 1) ln(theta) - (sum(x^2)/2 + beta)/theta^2",
        "condition": "(2n + alpha + 1)/theta = (sum(x^2) + 2 beta)/theta^3",
        "estimator": "sqrt((sum(x^2) + 2 beta)/(2n + alpha + 1))",
        "estimate": round((22 / 13) ** 0.5, 3),
    }
    marked = marks(with_params("map-derivation", alpha=4, beta=2, **RAYLEIGH), **answers)
    assert [mark.credit for mark in marked.values()] == [1] * 4


@pytest.mark.parametrize(("power", "factor", "credit"), [("2", 2, 1), ("3n", 12, 0.5)])
def test_a_slip_in_the_log_likelihood_is_followed_through(power, factor, credit):
    answers = {
        "log_likelihood": f"-{power} log(theta) - sum(x^2)/(2 theta^2)",
        "condition": f"{power}/theta = sum(x^2)/theta^3",
        "estimator": f"sqrt(sum(x^2)/({power}))",
        "estimate": round((18 / factor) ** 0.5, 3),
    }
    marked = marks(with_params("mle-derivation", **RAYLEIGH), **answers)
    assert [mark.credit for mark in marked.values()] == [0, credit, credit, credit]
