from etude.problem import (
    Array,
    Choices,
    Generator,
    Number,
    Params,
    Parts,
    draw_until,
    nontrivial,
    problem,
)

from ...solutions.probability import conditional_independence as ref

OPTIONS = {name: f"{ref.wording(*claim)}." for name, claim in ref.CLAIMS.items()}


def draw(rng: Generator) -> Params:
    structure = rng.choice(ref.STRUCTURES, p=[0.3, 0.2, 0.15, 0.25, 0.1])
    counts = draw_until(ref.is_clear, lambda: ref.population(rng, structure))
    return {"counts": counts, "z": rng.integers(2)}


@problem(draw, skills=["probability", "independence"])
def conditional_independence(counts: Array, z: int) -> Parts:
    """Independent, or only conditionally?"""
    joint = counts / counts.sum()
    pair = Number(joint.sum(2), places=3, within=(0, 1), points=2)
    pair.mistake("not-probabilities", counts.sum(2)).mistake("averaged", joint.mean(2))

    given = Number(joint[..., z] / joint[..., z].sum(), places=3, within=(0, 1), points=2)
    given.mistake("not-normalised", joint[..., z])
    given.mistake("turned-round", joint[..., z] / joint.sum(2))

    true = {name for name, claim in ref.CLAIMS.items() if ref.holds(counts, *claim)}
    claims = Choices(OPTIONS, true, points=4, shuffle=False)
    tempting = {
        "carried-over": {n for n, (two, _) in ref.CLAIMS.items() if ref.holds(counts, two, "")},
        "one-value": {n for n, claim in ref.CLAIMS.items() if ref.holds_somewhere(counts, *claim)},
    }
    claims.mistakes_that_differ(tempting)
    return nontrivial({"pair": pair, "given": given, "claims": claims})
