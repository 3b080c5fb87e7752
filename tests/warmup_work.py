"""Right answers to the warm-up, written apart from the reference."""

RIGHT = {
    "poisson_mle": "def poisson_mle(x):\n    return x.sum() / x.size",
    "gamma_poisson_map": "def gamma_poisson_map(x, a, b):\n    return (a - 1 + sum(x)) / (b + len(x))",
    "ridge": "def ridge(X, y, lam):\n    return X.T @ np.linalg.inv(X @ X.T + lam * np.eye(len(y))) @ y",
    "knn_predict": """def knn_predict(Xtr, ytr, Xte, k):
    order = [np.argsort(((Xtr - row) ** 2).sum(1))[:k] for row in Xte]
    return np.array([np.bincount(ytr[rows]).argmax() for rows in order])""",
    "logistic_gradient": """def logistic_gradient(w, X, y):
    return ((0.5 + 0.5 * np.tanh(X @ w / 2) - y)[:, None] * X).mean(0)""",
}
ASSIGNMENT = (
    'title = "Quick"\nproblems = ["five-functions"]\ntime_limit = 0.4\nmemory_limit = 256\n'
)


def cells(*before, **changed):
    return ["import numpy as np", *before, *(RIGHT | changed).values()]


def script(*before, **changed):
    return "\n\n".join(cells(*before, **changed)) + "\n"


def mle(*lines):
    return "def poisson_mle(x):\n" + "".join(f"    {line}\n" for line in lines)
