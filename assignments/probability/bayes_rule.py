from etude.problem import Generator, Number, Params, Parts, nontrivial, problem

from ...solutions.probability import bayes_rule as ref


def draw(rng: Generator) -> Params:
    return {
        "prior": rng.choice([2, 4, 5, 8, 10, 15, 20]) / 100,
        "camera": [rng.choice([70, 75, 80, 85, 90]) / 100, rng.choice([4, 5, 10, 15, 20]) / 100],
        "scan": [rng.choice([6, 7, 8, 9]) / 10, rng.choice([1, 2, 3]) / 10],
        "flagged": bool(rng.integers(2)),
    }


@problem(draw, skills=["bayes-rule", "probability"])
def bayes_rule(prior: float, camera: ref.Pair, scan: ref.Pair, flagged: bool) -> Parts:
    """What does an alarm mean?"""
    both, chances = prior * camera[0], ref.likelihood(scan, flagged)

    flag = Number(ref.evidence(prior, camera), within=(0, 1), points=2)
    flag.mistake("faulty-only", both).mistake("unweighted", sum(camera))

    faulty = Number(
        lambda total: ref.share(both, total), follows=flag, places=3, within=(0, 1), points=2
    )
    faulty.mistake("turned-round", camera[0]).mistake("no-prior", ref.update(0.5, camera))
    faulty.mistake("not-normalised", both)

    missed = Number(
        lambda total: ref.share(prior - both, 1 - total),
        follows=flag,
        places=4,
        within=(0, 1),
        points=2,
    )
    missed.mistake("turned-round", 1 - camera[0]).mistake("not-normalised", prior - both)

    second = Number(
        lambda belief: ref.update(belief, chances),
        follows=faulty,
        places=3,
        within=(0, 1),
        points=3,
    )
    second.mistake("camera-forgotten", ref.update(prior, chances))
    second.mistake("tests-independent", faulty.key * chances[0] / ref.evidence(prior, chances))
    return nontrivial({"flag": flag, "faulty": faulty, "missed": missed, "second": second})
