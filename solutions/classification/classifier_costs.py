from math import comb

from sympy import Expr

from etude.derive import count

n, d, s, T = count("n d s T")
# For each model: its name, the numbers it keeps, and the cost of training it, where that is asked.
MODELS = {
    "neighbour": ("nearest neighbour", n * d, None),
    "bayes": ("Gaussian naive Bayes", d, n * d),
    "logistic": ("logistic regression", d, T * n * d),
    "quadratic": ("quadratic logistic regression", d**2, T * n * d**2),
    "svm": ("the kernel SVM", s * d, None),
}
WORDS = {
    "train": "Time to train",
    "predict": "Time for one prediction by",
    "memory": "Memory kept after training by",
}
TASKS = [
    (task, model)
    for model, (_, _, training) in MODELS.items()
    for task in WORDS
    if task != "train" or training is not None
]


def describe(task: str, model: str) -> str:
    return f"{WORDS[task]} {MODELS[model][0]}"


def cost(task: str, model: str) -> Expr:
    """A prediction reads each number that the model keeps, so the two have the same order."""
    return MODELS[model][2 if task == "train" else 1]


def growth(order: Expr, rows: int, columns: int) -> Expr:
    return order.xreplace({n: rows * n, d: columns * d}) / order


def stored(rows: int, columns: int) -> list[int]:
    """Count the numbers in nearest neighbour, naive Bayes and quadratic logistic regression."""
    return [rows * (columns + 1), 2 * 2 * columns + 1, comb(columns + 2, 2)]
