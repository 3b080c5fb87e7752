from etude.problem import Choice, Generator, Params, Parts, problem

OPTIONS = {
    "model": {
        "origin": "Linear functions of $a$ and $b$ that are 0 at the origin",
        "affine": "Linear functions of $a$ and $b$ with any intercept",
        "additive": "Sums $p(a) + q(b)$ of two polynomials, each of degree at most 2",
        "quadratic": "All polynomials in $a$ and $b$ of degree at most 2",
    },
    "loss": {
        "squared": "The squared loss, as in least squares",
        "absolute": "The absolute loss, as in robust regression",
        "hinge": "The hinge loss, as in a support vector machine",
        "logistic": "The log-loss, as in logistic regression",
        "exponential": "The exponential loss, as in boosting",
    },
    "penalty": {
        "none": "No penalty",
        "l2": r"A positive multiple of $\sum_j w_j^2$",
        "l1": r"A positive multiple of $\sum_j \lvert w_j \rvert$",
    },
    "optimiser": {
        "batch": "Full-batch gradient descent on all the weights at once",
        "stochastic": "Stochastic gradient descent, on one example at a time",
        "minibatch": "Mini-batch gradient descent, on several examples at a time",
        "coordinate": "Coordinate descent, on one weight at a time",
    },
    "evaluation": {
        "training": "The error on examples that the model was fitted to",
        "holdout": "The error on a single held-out set",
        "folds": "Five-fold cross-validation",
        "one-out": "Leave-one-out cross-validation",
    },
}
POINTS = {"loss": 2, "evaluation": 2}
# For each part, the mistakes that it can show: a right option, and what it is taken for.
CONFUSIONS = {
    "model": {
        "intercept-misread": {"origin": "affine", "affine": "origin"},
        "interaction-misread": {"additive": "quadratic", "quadratic": "additive"},
    },
    "loss": {
        "metric-for-loss": {"absolute": "squared"},
        "slope-for-loss": {"squared": "absolute"},
        "tail-misread": {"hinge": "logistic", "logistic": "exponential", "exponential": "logistic"},
    },
    "penalty": {"slope-for-loss": {"l2": "l1"}},
    "optimiser": {"index-misread": {"coordinate": "stochastic", "minibatch": "stochastic"}},
    "evaluation": {"masks-misread": dict.fromkeys(["training", "holdout", "one-out"], "folds")},
}


def draw(rng: Generator) -> Params:
    return {"method": {piece: str(rng.choice(list(names))) for piece, names in OPTIONS.items()}}


@problem(draw, skills=["loss-functions", "gradient-descent", "cross-validation"])
def method_anatomy(method: dict[str, str]) -> Parts:
    """The anatomy of a learning method"""
    parts: Parts = {}
    for piece, options in OPTIONS.items():
        parts[piece] = Choice(options, method[piece], points=POINTS.get(piece, 1))
        for name, taken_for in CONFUSIONS[piece].items():
            if method[piece] in taken_for:
                parts[piece].mistake(name, taken_for[method[piece]])
    return parts
