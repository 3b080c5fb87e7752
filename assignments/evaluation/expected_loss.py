import numpy as np

from etude.problem import Array, Generator, Number, Params, Parts, problem, require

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
    loss = ref.losses(rule, alarm, miss)

    def least_for(*costs: int) -> float:
        return ref.risk(joint, ref.losses(ref.best_rule(joint, *costs), alarm, miss))

    sample = Number(ref.risk(seen, loss), points=1)
    sample.mistake("summed", (seen * loss).sum())

    risk = Number(ref.risk(joint, loss), points=2)
    risk.mistake("costs-ignored", ref.risk(joint, loss > 0))
    risk.mistake("costs-swapped", ref.risk(joint, ref.losses(rule, miss, alarm)))
    risk.mistake("sample-weights", sample.key)

    require((joint[0] != joint[1]).all())
    least = Number(least_for(alarm, miss), points=3).mistake("likeliest-label", least_for(1, 1))
    require(least.key < risk.key - 0.01)

    variance = ref.variance(joint, loss)
    spread = Number(np.sqrt(variance / size), places=3, points=2)
    spread.mistake("one-point", np.sqrt(variance)).mistake("over-m", np.sqrt(variance) / size)
    require(not np.isclose([[sample.key], [risk.key], [least.key]], [0, 1]).any())
    return {"sample": sample, "risk": risk, "least": least, "spread": spread}
