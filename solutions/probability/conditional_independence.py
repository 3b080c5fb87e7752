import numpy as np

from etude.problem import Array, Generator

from .tables import NAMES, conditional, dependence

# Each a pair of variables, and what is given.
CLAIMS = {"xy": ("XY", ""), "xy-given-z": ("XY", "Z"), "xz": ("XZ", ""), "xz-given-y": ("XZ", "Y")}
STRUCTURES = ["common-cause", "common-effect", "parity", "one-apart", "one-slice"]


def population(rng: Generator, structure: str) -> Array:
    """Return counts of three binary variables, which take their roles in a random order."""
    left, right = rng.integers(1, 6, (2, 1, 2)), rng.integers(1, 6, (1, 2, 2))
    counts = left * right
    if structure == "common-effect":
        pair = 2 * counts[..., 0]
        share = rng.integers(1, pair)
        counts = np.stack([share, pair - share], axis=2)
    elif structure == "parity":
        base = 2 * left[..., :1] * right[..., :1] * rng.integers(1, 3, 2)
        counts = base + rng.integers(1, base.min()) * (-1) ** np.indices((2, 2, 2)).sum(0)
    elif structure == "one-apart":
        counts = left[..., :1] * right
    elif structure == "one-slice":
        counts[..., 0] = rng.integers(1, 16, (2, 2))
    return counts.transpose(rng.permutation(3))


def holds(counts: Array, pair: str, given: str) -> bool:
    return bool(dependence(counts, pair, given).max() < 1e-12)


def holds_somewhere(counts: Array, pair: str, given: str) -> bool:
    """Say whether the pair is independent for at least one value of what is given."""
    return bool(dependence(counts, pair, given).min() < 1e-12)


def is_clear(counts: Array) -> bool:
    """Keep the totals alike, and every dependence large enough to survive rounding."""
    gaps = np.concatenate([dependence(counts, *claim).ravel() for claim in CLAIMS.values()])
    return bool(60 <= counts.sum() <= 150 and ((gaps < 1e-12) | (gaps > 0.01)).all())


def comparisons(counts: Array, pair: str, given: str) -> list[tuple[str, list[float]]]:
    """For each value of what is given: P(both are 1), and each one's probability of being 1."""
    tables = [np.broadcast_to(conditional(counts, of, given), counts.shape) for of in (pair, *pair)]
    found = []
    for value in (0, 1) if given else (1,):
        cell = tuple(value if name == given else 1 for name in NAMES)
        found.append((f"{given} = {value}" if given else "", [table[cell] for table in tables]))
    return found


def wording(pair: str, given: str) -> str:
    return f"${pair[0]}$ and ${pair[1]}$ are independent" + (f" given ${given}$" if given else "")
