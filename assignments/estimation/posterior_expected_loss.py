from functools import partial

from etude.problem import (
    Array,
    Choice,
    Formula,
    Generator,
    Number,
    Params,
    Parts,
    draw_until,
    problem,
)

from ...solutions.estimation import posterior_expected_loss as ref
from ...solutions.estimation.coins import beta_mean, beta_mode

OPTIONS = {
    "both": "Both insure.",
    "neither": "Neither insures.",
    "plug-in": "Only the plug-in analyst insures.",
    "bayes": "Only the Bayesian analyst insures.",
}


def draw(rng: Generator) -> Params:
    def scenario() -> Params:
        event, shape = str(rng.choice(ref.DRAWN_EVENTS)), rng.integers(2, 8, 2)
        cost = 50 * int(rng.integers(4, 20))
        fee = 5 * max(1, round(rng.uniform(0.75, 1.25) * sum(ref.losses(event, shape, cost)) / 10))
        return {"event": event, "shape": shape, "cost": cost, "fee": fee}

    def is_wanted(drawn: Params) -> bool:
        plug_in, expected = ref.losses(drawn["event"], drawn["shape"], drawn["cost"])
        fee = drawn["fee"]
        clear = (
            min(abs(plug_in - fee), abs(expected - fee), plug_in - 2) > 1
            and fee <= 0.6 * drawn["cost"]
        )
        apart = abs(plug_in - expected) > drawn["cost"] / 100
        return clear and apart and ref.who_insures(plug_in, expected, fee) == wanted

    wanted = list(OPTIONS)[rng.integers(len(OPTIONS))]
    return draw_until(is_wanted, scenario)


@problem(draw, skills=["decision-theory", "map", "conjugate-priors"])
def posterior_expected_loss(event: str, shape: Array, cost: int, fee: int) -> Parts:
    """Expected loss versus a plug-in estimate"""
    risk = Formula(cost * ref.chance(event), points=2).mistake("cost-left-out", ref.chance(event))
    at_mean = ref.plugged_in(risk.key, beta_mean(shape))
    bounds = (0, cost)
    # Two places tell the analysts apart even for a student who left out the cost.

    plugged = partial(ref.plugged_in, estimate=beta_mode(shape))
    plug_in = Number(plugged, follows=risk, places=2, within=bounds, points=2)
    plug_in.mistake("mean-for-mode", at_mean)

    expected = Number(partial(beta_mean, shape), follows=risk, places=2, within=bounds, points=3)
    expected.mistake("mean-plugged-in", at_mean).mistake("mode-plugged-in", plug_in.key)

    decision = Choice(OPTIONS, partial(ref.who_insures, fee=fee), follows=[plug_in, expected])
    return {"risk": risk, "plug_in": plug_in, "expected": expected, "decision": decision}
