from collections.abc import Iterator

import numpy as np

from etude.problem import (
    Array,
    Choice,
    Function,
    Generator,
    Number,
    Params,
    Parts,
    draw_until,
    nontrivial,
    problem,
)

from ...solutions.probability import entropy_and_kl as ref

POSITIVE = (0, np.inf)
# In sixteenths, so that every logarithm is a whole number.
FULL = [(8, 4, 2, 1, 1), (8, 2, 2, 2, 2), (4, 4, 4, 2, 2)]
WITH_ZERO = [(8, 4, 2, 2, 0), (8, 4, 4, 0, 0)]
REVERSE = {
    "equal": r"It equals $\mathrm{KL}(p \parallel q)$.",
    "larger": r"It is finite, and larger than $\mathrm{KL}(p \parallel q)$.",
    "smaller": r"It is positive, and smaller than $\mathrm{KL}(p \parallel q)$.",
    "infinite": "It is infinite.",
    "negative": "It is negative.",
}


def draw(rng: Generator) -> Params:
    wanted = rng.choice(["equal", "larger", "smaller", "infinite"])
    p, q = draw_until(
        lambda pair: ref.reverse_is(*pair) == wanted and ref.kl_in_bits(*pair) % 1,
        lambda: [rng.permutation(rng.choice(shapes)) / 16 for shapes in (FULL + WITH_ZERO, FULL)],
    )
    return {"p": p, "q": q}


def _distribution(rng: Generator, size: int, zeros: int = 0) -> Array:
    counts = 1 + rng.multinomial(1000 - size + zeros, rng.dirichlet(np.ones(size - zeros)))
    return np.append(np.zeros(zeros), counts / 1000)


def singles(rng: Generator) -> Iterator[tuple[Array]]:
    for size, zeros in ((3, 0), (4, 0), (5, 0), (40, 0), (3, 1), (6, 2), (9, 1), (30, 20), (4, 3)):
        yield (rng.permutation(_distribution(rng, size, zeros)),)


def pairs(rng: Generator) -> Iterator[tuple[Array, Array]]:
    # How many zeros p and q have. Those of the one with fewer are also the other's.
    zeros = [(0, 0), (0, 0), (2, 2), (3, 1), (1, 1), (0, 1), (1, 2), (2, 3), (1, 4), (0, 4)]
    for size, counts in enumerate(zeros, 3):
        order = rng.permutation(size)
        p, q = (_distribution(rng, size, count)[order] for count in counts)
        yield p, q


@problem(draw, skills=["entropy", "kl-divergence"], given=["p", "q"])
def entropy_and_kl(p: Array, q: Array) -> Parts:
    """Entropy and KL divergence"""
    entropy = Number(ref.entropy_in_bits(p), places=4, within=POSITIVE, points=2)
    entropy.mistake("nats", ref.entropy_in_nats(p)).mistake("no-minus", -entropy.key)

    kl = Number(ref.kl_in_bits(p, q), places=4, within=POSITIVE, points=2)
    kl.mistake("nats", ref.kl_in_nats(p, q)).mistake("ratio-inverted", -kl.key)
    cross = Number(np.add, follows=[entropy, kl], places=4, within=POSITIVE)

    reverse = Choice(REVERSE, ref.reverse_is(p, q), points=2).mistake("sign-flips", "negative")
    reverse.mistakes_that_differ({"symmetric": "equal"})
    if reverse.key <= {"larger", "smaller"} and ref.kl_reversed(p, q) % 1:
        kl.mistake("reversed", ref.kl_reversed(p, q))

    one = Function(ref.entropy_in_bits, inputs=singles, points=2)
    one.mistake("nats", ref.entropy_in_nats).mistake("log-of-zero", ref.entropy_with_log_zero)
    two = Function(ref.kl_in_bits, inputs=pairs, points=3)
    two.mistake("nats", ref.kl_in_nats).mistake("log-of-zero", ref.kl_with_log_zero)
    two.mistake("reversed", ref.kl_reversed).mistake("never-infinite", ref.kl_never_infinite)
    return nontrivial(
        {
            "entropy": entropy,
            "kl": kl,
            "cross": cross,
            "reverse": reverse,
            "h_code": one,
            "kl_code": two,
        }
    )
