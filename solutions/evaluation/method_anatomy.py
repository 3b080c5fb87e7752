"""The pieces of a training script. Any one of each kind makes a working method."""

FEATURES = {
    "origin": "a, b",
    "affine": "np.ones(len(X)), a, b",
    "additive": "np.ones(len(X)), a, b, a * a, b * b",
    "quadratic": "np.ones(len(X)), a, b, a * a, b * b, a * b",
}
SLOPES = {
    "squared": "2 * (f - y)",
    "absolute": "np.sign(f - y)",
    "hinge": "np.where(y * f < 1, -y, 0)",
    "logistic": "-y / (1 + np.exp(y * f))",
    "exponential": "-y / np.exp(y * f)",
}
PULLS = {"none": "", "l2": " + 0.2 * w", "l1": " + 0.1 * np.sign(w)"}
STEPS = {
    "batch": ["w -= 0.01 * direction(w, F, y)"],
    "stochastic": [
        "i = rng.integers(len(y), size=1)",
        "w -= 0.01 * direction(w, F[i], y[i])",
    ],
    "minibatch": [
        "i = rng.integers(len(y), size=16)",
        "w -= 0.01 * direction(w, F[i], y[i])",
    ],
    "coordinate": [
        "i = rng.integers(len(w), size=1)",
        "w[i] -= 0.01 * direction(w, F, y)[i]",
    ],
}
SPLITS = {
    "training": "[(rows >= 0, rows % 5 == j) for j in range(5)]",
    "holdout": "[(rows % 5 != j, rows % 5 == j) for j in range(1)]",
    "folds": "[(rows % 5 != j, rows % 5 == j) for j in range(5)]",
    "one-out": "[(rows != j, rows == j) for j in range(len(y))]",
}


def is_regression(loss: str) -> bool:
    return loss in ("squared", "absolute")


def script(model: str, loss: str, penalty: str, optimiser: str, evaluation: str) -> str:
    step = "\n        ".join(STEPS[optimiser])
    errors = "(f - y[v]) ** 2" if is_regression(loss) else "y[v] * f <= 0"
    return f"""\
def features(X):
    a, b = X.T
    return np.column_stack([{FEATURES[model]}])

def direction(w, F, y):
    f = F @ w
    g = {SLOPES[loss]}
    return F.T @ g / len(y){PULLS[penalty]}

def fit(F, y):
    w = np.zeros(F.shape[1])
    for _ in range(5000):
        {step}
    return w

def evaluate(X, y):
    F, rows, scores = features(X), np.arange(len(y)), []
    for u, v in {SPLITS[evaluation]}:
        f = F[v] @ fit(F[u], y[u])
        scores.append(np.mean({errors}))
    return np.mean(scores)"""
