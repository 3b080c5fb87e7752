from functools import partial
from types import SimpleNamespace

import numpy as np

from etude.problem import (
    Arguments,
    Array,
    Choice,
    Function,
    Generator,
    Models,
    Number,
    Params,
    Parts,
    draw_until,
    edge,
    nontrivial,
    problem,
)

from ...solutions.probability import entropy_and_kl as ref
from ...solutions.probability.encodings import ENCODINGS, Encoding

# How the functions are given p and q, and the number of symbols whose loss is asked for.
MODELS = Models(source=ENCODINGS, fitted=ENCODINGS, length=[1, 2, 4, 8, 12, 16, 20, 40])
POSITIVE = (0, np.inf)
REVERSE = {
    "equal": r"It equals $\mathrm{KL}(p \parallel q)$.",
    "larger": r"It is finite, and larger than $\mathrm{KL}(p \parallel q)$.",
    "smaller": r"It is positive, and smaller than $\mathrm{KL}(p \parallel q)$.",
    "infinite": "It is infinite.",
    "negative": "It is negative.",
}


def _halves(rng: Generator, size: int, zeros: int) -> Array:
    """Return probabilities in sixteenths, whose logarithms are whole numbers."""
    shares = [16]
    while len(shares) < size - zeros:
        split = rng.choice([each for each in shares if each > 1])
        shares.remove(split)
        shares += [split // 2] * 2
    return rng.permutation(shares + [0] * zeros) / 16


def draw(rng: Generator) -> Params:
    # Never "equal": a student who swaps p and q would then get the right divergence.
    wanted, size = rng.choice(["larger", "smaller", "infinite"]), int(rng.integers(5, 8))
    p, q = draw_until(
        lambda pair: ref.reverse_is(*pair) == wanted and ref.kl(*pair) % 1,
        lambda: [_halves(rng, size, zeros) for zeros in (int(wanted == "infinite"), 0)],
    )
    return {"p": p, "q": q}


def _distribution(rng: Generator, size: int, zeros: int = 0) -> Array:
    counts = 1 + rng.multinomial(1000 - size + zeros, rng.dirichlet(np.ones(size - zeros)))
    return np.append(np.zeros(zeros), counts / 1000)


def singles(source: Encoding, rng: Generator) -> Arguments:
    for size in (3, 4, 5, 6, 9, 17, 40):
        yield (source.encode(_distribution(rng, size)),)
    for size, zeros in (3, 1), (30, 20), (4, 3):
        yield edge(source.encode(rng.permutation(_distribution(rng, size, zeros))))


def pairs(source: Encoding, fitted: Encoding, rng: Generator) -> Arguments:
    # How many zeros p and q have. The zeros are at the same symbols as far as possible.
    for size, zeros in enumerate([(0, 0)] * 7 + [(2, 2), (3, 1), (1, 0), (0, 1), (1, 3)], 3):
        order = rng.permutation(size)
        p, q = (_distribution(rng, size, count)[order] for count in zeros)
        arguments = source.encode(p), fitted.encode(q)
        yield edge(*arguments) if any(zeros) else arguments


@problem(draw, models=MODELS, skills=["entropy", "kl-divergence"], given=["p", "q"])
def entropy_and_kl(model: SimpleNamespace, p: Array, q: Array, length: int) -> Parts:
    """Entropy and KL divergence"""
    entropy = Number(ref.entropy(p), places=4, within=POSITIVE, points=2)
    entropy.mistake("nats", ref.entropy_in_nats(p)).mistake("no-minus", -entropy.key)

    kl = Number(ref.kl(p, q), places=4, within=POSITIVE, points=2)
    kl.mistake("nats", ref.kl_in_nats(p, q)).mistake("ratio-inverted", -kl.key)
    cross = Number(
        lambda h, kl: length * (h + kl), follows=[entropy, kl], places=4, within=POSITIVE
    )

    reverse = Choice(REVERSE, ref.reverse_is(p, q), points=2).mistake("sign-flips", "negative")
    reverse.mistakes_that_differ({"symmetric": "equal"})
    if reverse.key <= {"larger", "smaller"} and ref.kl_reversed(p, q) % 1:
        kl.mistake("reversed", ref.kl_reversed(p, q))

    code = partial(ref.entropy_code, source=model.source)
    one = Function(code(ref.entropy), inputs=partial(singles, model.source), points=2)
    one.mistake("nats", code(ref.entropy_in_nats))
    one.mistake("log-of-zero", code(ref.entropy_with_log_zero))

    code = partial(ref.kl_code, source=model.source, fitted=model.fitted)
    two = Function(code(ref.kl), inputs=partial(pairs, model.source, model.fitted), points=3)
    two.mistake("nats", code(ref.kl_in_nats)).mistake("reversed", code(ref.kl_reversed))
    two.mistake("log-of-zero", code(ref.kl_with_log_zero))
    two.mistake("never-infinite", code(ref.kl_never_infinite))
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
