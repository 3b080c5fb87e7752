from functools import partial

from etude.derive import value_at
from etude.problem import (
    Choices,
    Formula,
    Generator,
    Models,
    Number,
    Params,
    Parts,
    problem,
    require,
)

from ...solutions.theory import hoeffding_bound as ref

MODELS = Models(ref.Model, loss=ref.LOSSES, family=ref.FAMILIES, sides=ref.SIDES, risk=ref.RISKS)


def draw(rng: Generator, model: ref.Model) -> Params:
    sizes = {name: rng.integers(3, 13) for name in sorted(map(str, model.size.free_symbols))}
    (level,) = model.risk.free_symbols
    values = sizes | {"c": rng.choice([1.5, 2, 3]), level.name: rng.choice(model.levels)}
    true = rng.integers(2, 4)
    groups = (ref.TRUE, true), (ref.FALSE, 6 - true)
    listed = [str(name) for group, size in groups for name in rng.choice(list(group), size, False)]
    return {"values": values, "target": rng.choice([0.2, 0.25, 0.4, 0.5]), "listed": listed}


@problem(draw, models=MODELS, skills=["generalisation", "concentration"])
def hoeffding_bound(
    model: ref.Model, values: dict[str, float], target: float, listed: list[str]
) -> Parts:
    """Hoeffding's inequality and the union bound"""
    single = Formula(model.single, points=2, bound="<=")
    single.mistake("range-ignored", model.single.subs(ref.epsilon, ref.epsilon * model.width))
    single.mistake("other-sides", model.other_sides)
    union = Formula(lambda one: model.size * one, follows=single, points=2, bound="<=")
    union.mistake("no-union", model.single)
    gap = Formula(model.solved, follows=union, points=3, bound=">=")
    gap.mistake("no-square-root", model.gap**2).mistake("no-union", model.gap_of_one)

    data = ref.by_symbol(values)
    size = Number(
        partial(ref.sample_size, data=data, target=target), follows=gap, points=2, bound=">="
    )
    size.mistake("rounded-down", size.key - 1)
    unrounded = (value_at(data | {ref.n: 1})(model.gap) / target) ** 2
    require(0.2 < unrounded % 1 < 0.8, "rounding on the way could change the answer")

    options = {name: ref.CLAIMS[name][0] for name in listed}
    claims = Choices(options, ref.TRUE.keys() & listed, points=2)
    return {"single": single, "union": union, "gap": gap, "size": size, "claims": claims}
