import numpy as np

from etude.problem import Array, Generator, Number, Params, Parts, nontrivial, problem, require

from ...solutions.evaluation import expected_loss as ref


def draw(rng: Generator) -> Params:
    joint = (1 + rng.multinomial(14, rng.dirichlet(np.ones(6)))) / 20
    alarm, miss = rng.choice([1, 2, 3, 4, 5, 8], 2, replace=False)
    return {
        "joint": joint.reshape(2, 3),
        "seen": rng.multinomial(10, joint).reshape(2, 3),
        "rule": rng.permutation([0, 1, int(rng.integers(2))]),
        "alarm": alarm,
        "miss": miss,
        "size": rng.choice([25, 100, 400]),
    }


@problem(draw, skills=["generalisation", "loss-functions"])
def expected_loss(
    joint: Array, seen: Array, rule: Array, alarm: int, miss: int, size: int
) -> Parts:
    """Generalisation error as expected loss"""
    loss, swapped = ref.losses(rule, alarm, miss), ref.losses(rule, miss, alarm)
    sample = Number(ref.risk(seen, loss)).mistake("summed", (seen * loss).sum())
    risk = Number(ref.risk(joint, loss), within=(0, np.inf), points=2)
    risk.mistake("costs-ignored", ref.risk(joint, loss > 0))
    risk.mistake("costs-swapped", ref.risk(joint, swapped))
    risk.mistake("sample-weights", sample.key)

    def costs_behind(own: float) -> tuple[int, int]:
        """A student who swapped the two losses is charged for it once."""
        return (miss, alarm) if np.isclose(own, risk.mistakes["costs-swapped"]) else (alarm, miss)

    def deviation(own: float) -> float:
        return np.sqrt(ref.variance(joint, ref.losses(rule, *costs_behind(own)), own) / size)

    require((joint[0] != joint[1]).all())
    least = Number(lambda own: ref.least_risk(joint, *costs_behind(own)), follows=risk, points=3)
    likeliest = ref.best_rule(joint, 1, 1)
    least.mistake("likeliest-label", ref.risk(joint, ref.losses(likeliest, alarm, miss)))
    require(least.key < risk.key - 0.01)
    spread = Number(deviation, follows=risk, places=3, points=2)
    spread.mistake("one-point", spread.key * size**0.5).mistake("over-m", spread.key / size**0.5)
    return nontrivial({"sample": sample, "risk": risk, "least": least, "spread": spread})
