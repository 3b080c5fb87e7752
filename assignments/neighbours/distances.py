import numpy as np

from etude.problem import (
    Arguments,
    Array,
    Function,
    Generator,
    Matching,
    Number,
    Params,
    Parts,
    nontrivial,
    problem,
    require,
)

from ...solutions.neighbours import distances as ref
from .._inputs import normal

ROWS = [
    "In Euclidean distance, before the change",
    "In Euclidean distance, after the change",
    "In Mahalanobis distance, after the change",
]


def draw(rng: Generator) -> Params:
    query, gaps = rng.integers(0, 6, 2), rng.choice([-4, -3, -2, -1, 1, 2, 3, 4], (3, 2))
    (first, second), shared = rng.integers(2, 7, 2), rng.choice([-3, -2, -1, 1, 2, 3])
    require(0 < first * second - shared**2 <= 12)
    cov = np.array([[first, shared], [shared, second]])
    return {"X": query + gaps, "query": query, "cov": cov, "factor": rng.choice([3, 5, 10])}


def cases(rng: Generator) -> Arguments:
    for rows, columns in ((3, 2), (5, 2), (4, 3), (20, 5), (3, 3), (2, 6), (1, 2), (4, 1)):
        root = rng.integers(-2, 3, (columns, columns))
        yield normal(rng, rows, columns), normal(rng, columns), root @ root.T + 2 * np.eye(columns)


@problem(draw, skills=["distances", "knn"], given=["X", "query", "cov"])
def distances(X: Array, query: Array, cov: Array, factor: int) -> Parts:
    """Three ways to measure distance"""
    gaps = X - query
    l1 = Number(np.linalg.norm(gaps, 1, axis=1)).mistake("signs-kept", gaps.sum(axis=1))
    l2 = Number(np.linalg.norm(gaps, axis=1), places=2).mistake("no-root", (gaps**2).sum(axis=1))

    mahalanobis = Number(ref.mahalanobis_to(X, query, cov), places=2, points=3)
    code = Function(ref.mahalanobis_to, inputs=cases, points=2)
    slips = {
        "not-inverted": ref.not_inverted,
        "diagonal-only": ref.diagonal_only,
        "no-root": ref.no_root,
    }
    for name, slip in slips.items():
        mahalanobis.mistake(name, slip(X, query, cov))
        code.mistake(name, slip)

    table = ref.after_rescaling(gaps, cov, factor)
    ranked = np.sort(table)
    require((ranked[:, 1] - ranked[:, 0] > 0.05).all() and len(set(table.argmin(axis=1))) > 1)

    def winners(euclidean: Array, whitened: Array) -> list[set[str]]:
        return [ref.nearest_names(row) for row in (euclidean, table[1], whitened)]

    options = {name: f"Point {name}" for name in ref.NAMES}
    units = Matching(ROWS, options, winners, follows=[l2, mahalanobis], points=2, shuffle=False)
    return nontrivial(
        {"l1": l1, "l2": l2, "mahalanobis": mahalanobis, "units": units, "code": code}
    )
