"""Make randomness repeat from run to run, also where the code asks for a fresh seed."""

import random
from itertools import count
from typing import Any

import numpy as np

_fresh_seeds = count()


def take_over_entropy() -> None:
    """Serve unseeded generators, such as `np.random.default_rng()`, from a counter."""
    seed_python = random.Random.seed

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed_python(self, next(_fresh_seeds) if a is None else a, version)

    random.Random.seed = seed  # type: ignore[method-assign]
    random.seed = seed.__get__(random.seed.__self__)  # type: ignore[attr-defined]
    vars(np.random.bit_generator)["randbits"] = lambda bits: next(_fresh_seeds)


def reseed(seed: int, *, python: Any = random.seed, numpy: Any = np.random.seed) -> None:
    """The defaults hold the true functions, since students do write `np.random.seed = 42`."""
    global _fresh_seeds
    _fresh_seeds = count((seed + 1) << 64)
    python(seed)
    numpy(seed)
