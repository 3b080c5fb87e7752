"""The keys of the problems on generalised linear models, each checked by an independent method."""

import numpy as np
import pytest
from scipy import optimize, special, stats

from bank_support import (
    checks_keys,
    key,
    mark_code,
    marks,
    model_of,
    reference,
    slope,
    verdicts,
    with_every_option,
    with_model,
)
from etude.derive import value_at

DISTRIBUTIONS = {
    ("binomial", "chance"): lambda k, t: stats.binom(k, t),
    ("binomial", "odds"): lambda k, t: stats.binom(k, special.expit(np.log(t))),
    ("negative binomial", "chance"): lambda k, t: stats.nbinom(k, t),
    ("negative binomial", "mean"): lambda k, t: stats.nbinom(k, 1 / (1 + t / k)),
    ("Poisson", "rate"): lambda k, t: stats.poisson(k * t),
    ("Poisson", "gap"): lambda k, t: stats.poisson(k / t),
    ("gamma", "rate"): lambda k, t: stats.gamma(k, scale=1 / t),
    ("gamma", "scale"): lambda k, t: stats.gamma(k, scale=t),
    ("gamma", "mean"): lambda k, t: stats.gamma(k, scale=t / k),
    ("Weibull", "scale"): lambda k, t: stats.weibull_min(k, scale=t),
    ("Weibull", "rate"): lambda k, t: stats.weibull_min(k, scale=1 / t),
    ("Pareto", "shape"): lambda k, t: stats.pareto(t, scale=k),
    ("Pareto", "tail"): lambda k, t: stats.pareto(1 / t, scale=k),
    ("inverse Gaussian", "mean"): lambda k, t: stats.invgauss(t / k, scale=k),
    ("inverse Gaussian", "drift"): lambda k, t: stats.invgauss(1 / t / k, scale=k),
    ("Gaussian", "variance"): lambda k, t: stats.norm(k, t**0.5),
    ("Gaussian", "deviation"): lambda k, t: stats.norm(k, t),
    ("Gaussian", "precision"): lambda k, t: stats.norm(k, t**-0.5),
    ("log-normal", "median"): lambda k, t: stats.lognorm(k**0.5, scale=t),
    ("log-normal", "location"): lambda k, t: stats.lognorm(k**0.5, scale=np.exp(t)),
}


def log_density(distribution, y):
    return (distribution.logpmf if hasattr(distribution, "pmf") else distribution.logpdf)(y)


def moments(distribution, statistic):
    """Return a statistic's mean and variance, by summing, or by integrating over the quantiles."""
    if hasattr(distribution, "pmf"):
        ys = np.arange(2000)
        chances = distribution.pmf(ys)
    else:
        scores = np.linspace(-7, 7, 401)
        ys, chances = distribution.ppf(stats.norm.cdf(scores)), special.softmax(-(scores**2) / 2)
    mean = chances @ statistic(ys)
    return [mean, chances @ (statistic(ys) - mean) ** 2]


def check_family(each, distribution):
    model, (k, theta, ys) = model_of(each), (each.params[name] for name in ("k", "theta", "ys"))
    right, y = distribution(k, theta), reference("exponential-family").y
    statistic = {
        "Weibull": lambda y: y**k,
        "Pareto": np.log,
        "Gaussian": lambda y: (y - k) ** 2,
        "log-normal": np.log,
    }.get(each.params["family"], lambda y: y)

    def natural(theta):
        return value_at({model.k: k, model.theta: theta})(key(each, "natural"))

    for seen in ys:
        at = value_at({model.k: k, model.theta: theta, model.eta: natural(theta), y: seen})
        exponent = natural(theta) * statistic(seen) - at(key(each, "partition"))
        assert at(model.family.statistic) == pytest.approx(statistic(seen))
        assert at(model.family.base) * np.exp(exponent) == pytest.approx(at(model.density))
        assert np.log(at(model.density)) == pytest.approx(log_density(right, seen))
    assert key(each, "moments") == pytest.approx(moments(right, statistic), rel=1e-4)
    assert at(key(each, "mean")) == pytest.approx(key(each, "moments")[0])

    bounds = {"chance": (0, 1), "location": (-9, 9)}.get(each.params["parameter"], (0.01, 30))
    best = optimize.minimize_scalar(
        lambda t: -log_density(distribution(k, t), ys).sum(), bounds=bounds
    )
    assert key(each, "estimate") == pytest.approx(natural(best.x), abs=1e-3)


@pytest.mark.slow
@checks_keys("exponential-family")
def test_every_exponential_family_agrees_with_scipy():
    families = reference("exponential-family").FAMILIES.items()
    for family, parameter in ((name, way) for name, each in families for way in each.parameters):
        each = with_model("exponential-family", family=family, parameter=parameter)
        check_family(each, DISTRIBUTIONS[family, parameter])


@pytest.mark.slow
def test_an_exponential_family_may_be_written_in_the_usual_ways():
    each = with_model("exponential-family", family="binomial", parameter="chance")
    answers = {"natural": "logit(θ)", "partition": r"k\ln(1+e^\eta)", "mean": "k sigmoid(eta)"}
    assert verdicts(each, **answers) == {"correct"}
    each = with_model("exponential-family", family="inverse Gaussian", parameter="mean")
    answers = {"partition": "-sqrt(-2 k eta)", "mean": "sqrt(-k/(2 eta))"}
    assert verdicts(each, **answers) == {"correct"}


def reduced(each, losses):
    return {
        "sum": losses.sum(),
        "mean": losses.mean(),
        "half sum": losses.sum() / 2,
        "half mean": losses.mean() / 2,
    }[each.params["reduction"]]


def objective(each, loss):
    """Return J as a function of w, for a loss of the scores and the responses."""
    numbers = each.params["numbers"]
    X, y, lam, v, Q = (numbers[name] for name in ("X", "y", "lam", "v", "Q"))
    penalty = {
        "half square": lambda w: lam / 2 * w @ w,
        "square": lambda w: lam * w @ w,
        "centred": lambda w: lam / 2 * (w - v) @ (w - v),
        "matrix": lambda w: w @ Q @ w / 2,
    }[each.params["penalty"]]
    return lambda w: reduced(each, loss(X @ w, y)) + penalty(w)


RESPONSES = {
    "Bernoulli": stats.bernoulli,
    "Poisson": stats.poisson,
    "geometric": lambda mu: stats.geom(1 / (1 + mu), loc=-1),
    "exponential": lambda mu: stats.expon(scale=mu),
    "inverse Gaussian": stats.invgauss,
}
LINKS = {
    "complementary log-log": stats.gumbel_l.cdf,
    "log-log": stats.gumbel_r.cdf,
    "Cauchy": stats.cauchy.cdf,
    "softplus": lambda z: np.logaddexp(0, z),
    "hyperbola": lambda z: np.exp(np.arcsinh(z)),
    "root": lambda z: np.hypot(1, np.exp(z / 2)),
}


def check_link(each):
    model, numbers, ref = model_of(each), each.params["numbers"], reference("link-gradient")
    response, link = RESPONSES[each.params["response"]], LINKS[each.params["link"]]
    assert response(0.3).mean() == pytest.approx(0.3)

    def loss(z, y):
        return -log_density(response(link(z)), y)

    def near(value):
        return pytest.approx(value, rel=1e-5, abs=1e-6)

    y, mu = numbers["y"], np.array([0.3])
    at = value_at({model.y: y[0], model.mu: 0.3})
    assert at(model.response.density) == near(np.exp(log_density(response(0.3), y[0])))
    by_mean = slope(lambda mu: -log_density(response(mu[0]), y[0]), mu)[0]
    assert at(key(each, "by_mean")) == near(by_mean)
    stretch = slope(lambda mu: value_at({model.mu: mu[0]})(key(each, "canonical")), mu)[0]
    assert by_mean / stretch == near(0.3 - y[0])

    slopes = slope(lambda z: loss(z, y).sum(), numbers["X"] @ numbers["w"])
    assert model.slopes(key(each, "by_score"), numbers) == near(slopes)
    gradient = near(slope(objective(each, loss), numbers["w"]))
    data = {symbol: numbers[name] for name, symbol in model.symbols.items()}
    assert value_at(data | {ref.r: slopes})(key(each, "gradient")) == gradient
    assert key(each, "value") == gradient
    assert key(each, "code")(*model.symbols.arguments(numbers)) == gradient


@pytest.mark.slow
@checks_keys("link-gradient")
def test_the_gradient_for_each_link_agrees_with_finite_differences():
    for each in with_every_option("link-gradient"):
        check_link(each)


@pytest.mark.slow
def test_a_glm_gradient_may_be_written_in_the_usual_ways():
    options = {"link": "complementary log-log", "reduction": "half mean", "penalty": "centred"}
    each = with_model("link-gradient", **options)
    answers = {
        "by_mean": "-y/mu + (1-y)/(1-mu)",
        "by_score": "(1-y) e^z - y e^z/(exp(e^z) - 1)",
        "gradient": "X.T @ r / (2*n) + lam*(w - v)",
        "canonical": "log(mu/(1-mu)) + C",
    }
    assert verdicts(each, **answers) == {"correct"}
    each = with_model("link-gradient", link="softplus", reduction="mean", penalty="square")
    assert verdicts(each, gradient="X^T r/n + 2 lambda w") == {"correct"}


def cross_entropy(each, numbers, z, t):
    K, epsilon, params = len(t), numbers["epsilon"], each.params
    powers = {
        "temperature": np.exp(z / numbers["tau"]),
        "sharpness": np.exp(z * numbers["beta"]),
        "base": numbers["c"] ** z,
    }[params["scale"]]
    shares = {"all": np.ones(K), "others": 1 - t, "prior": numbers["b"]}[params["smoothing"]]
    q = t - epsilon * t + epsilon * shares / shares.sum()
    return stats.entropy(q) + stats.entropy(q, powers)


def check_softmax(each):
    model, numbers = model_of(each), each.params["numbers"]
    z, t = numbers["z"].astype(float), numbers["t"]

    def loss(z):
        return cross_entropy(each, numbers, z, t)

    assert key(each, "loss") == pytest.approx(loss(z))
    by_scores = model.example.on(numbers)(key(each, "by_scores"))
    assert by_scores == pytest.approx(slope(loss, z), abs=1e-6)
    best = optimize.minimize(loss, np.zeros(3), tol=1e-8).x
    assert key(each, "gap") == pytest.approx(best[0] - best[1], abs=1e-3)

    rng, by_rows = np.random.default_rng(0), each.params["layout"] == "rows"
    W, X = rng.normal(size=(3, 2) if by_rows else (2, 3)).round(1), rng.integers(-2, 3, (4, 2))
    data = numbers | {"W": W, "X": X, "Y": np.eye(3)[[0, 2, 1, 2]], "lam": 3}

    def whole(flat):
        scores = X @ (flat.reshape(W.shape).T if by_rows else flat.reshape(W.shape))
        losses = [cross_entropy(each, data, *pair) for pair in zip(scores, data["Y"], strict=True)]
        return reduced(each, np.array(losses)) + 1.5 * flat @ flat

    gradient = pytest.approx(slope(whole, W.ravel()).reshape(W.shape), abs=1e-5)
    assert model.symbols.on(data)(key(each, "gradient")) == gradient
    assert key(each, "code")(*model.symbols.arguments(data)) == gradient


@pytest.mark.slow
@checks_keys("softmax-regression")
def test_softmax_regression_agrees_with_finite_differences():
    for each in with_every_option("softmax-regression"):
        check_softmax(each)


PLAIN_SOFTMAX = {
    "scale": "temperature",
    "smoothing": "all",
    "layout": "columns",
    "reduction": "mean",
}


@pytest.mark.slow
def test_a_softmax_gradient_may_be_written_with_matrices():
    each = with_model("softmax-regression", **PLAIN_SOFTMAX)
    answers = {
        "by_scores": "(exp(z/tau)/sum(exp(z/tau)) - (1 - eps) t - eps/K)/tau",
        "gradient": "X^T (softmax(XW/tau) - (1-epsilon) Y - epsilon/K)/(n tau) + lambda W",
    }
    assert verdicts(each, **answers) == {"correct"}
    each = with_model("softmax-regression", scale="base", smoothing="others")
    by_scores = r"\ln(c) (c^z/sum(c^z) - (1-\epsilon) t - \epsilon (1 - t)/(K-1))"
    assert verdicts(each, by_scores=by_scores) == {"correct"}


@pytest.mark.slow
def test_a_softmax_that_overflows_costs_a_little_and_the_wrong_axis_costs_most():
    def credit(softmax):
        def code(W, X, Y, tau, epsilon, lam):
            errors = softmax(X @ W / tau) - (1 - epsilon) * Y - epsilon / Y.shape[1]
            return X.T @ errors / (len(X) * tau) + lam * W

        return mark_code(with_model("softmax-regression", **PLAIN_SOFTMAX), "code", code).credit

    assert credit(lambda Z: special.softmax(Z, axis=1)) == 1
    assert 0.7 < credit(lambda Z: np.exp(Z) / np.exp(Z).sum(axis=1, keepdims=True)) < 1
    assert credit(lambda Z: special.softmax(Z, axis=0)) < 0.2


LOSSES = {
    "logistic": lambda z, y: -special.log_expit(y * z),
    "margin": lambda z, y: -special.log_expit(y * z - 1),
    "Bernoulli": lambda z, y: -stats.bernoulli.logpmf(y, special.expit(z)),
    "geometric": lambda z, y: -stats.nbinom.logpmf(y, 1, special.expit(-z)),
    "negative binomial": lambda z, y: -stats.nbinom.logpmf(y, 3, special.expit(-z)),
    "log-logistic": lambda z, y: -stats.fisk.logpdf(y, 1, scale=np.exp(z)),
}


def check_newton(each):
    numbers, symbols = each.params["numbers"], model_of(each).symbols
    J, w, at = objective(each, LOSSES[each.params["loss"]]), numbers["w"], symbols.on(numbers)
    g, H = slope(J, w), slope(lambda w: slope(J, w), w)
    assert at(key(each, "gradient")) == pytest.approx(g, abs=1e-4)
    assert at(key(each, "hessian")) == pytest.approx(H, abs=1e-4)
    best = optimize.minimize(lambda s: g @ s + s @ H @ s / 2, np.zeros(2))
    assert key(each, "step") == pytest.approx(w + best.x, abs=1e-4)
    assert key(each, "fall") == pytest.approx(-best.fun, abs=1e-4)
    assert key(each, "code")(*symbols.arguments(numbers)) == pytest.approx(w + best.x, abs=1e-4)


@pytest.mark.slow
@checks_keys("newton-method")
def test_a_newton_step_agrees_with_finite_differences():
    for each in with_every_option("newton-method"):
        check_newton(each)


@pytest.mark.slow
def test_a_hessian_may_be_written_with_matrices_and_follows_a_wrong_gradient():
    each = with_model("newton-method", loss="logistic", reduction="sum", penalty="half square")
    fit = "X^T diag(sigmoid(Xw) * (1 - sigmoid(Xw))) X"
    gradient = r"-\sum_i y_i \sigma(-y_i w^T x_i) x_i + \lambda w"
    assert verdicts(each, gradient=gradient, hessian=f"{fit} + lambda I") == {"correct"}
    doubled = marks(each, gradient=f"{gradient} + lambda w", hessian=f"{fit} + 2 lambda I")
    assert (doubled["gradient"].credit, doubled["hessian"].credit) == (0, 0.5)
