from etude.problem import (
    Array,
    Choices,
    Generator,
    Number,
    Params,
    Parts,
    nontrivial,
    problem,
    require,
)

from ...solutions.probability import joint_table as ref


def draw(rng: Generator) -> Params:
    products = [
        form.translate(str.maketrans("ABC", "".join(rng.permutation(list("XYZ")))))
        for form in rng.choice(ref.FORMS, 4, replace=False)
    ]
    require(len({frozenset(ref.typeset(each).split(r"\,")) for each in products}) == 4)
    joint = (2 + rng.multinomial(38, rng.dirichlet([3] * 6))).reshape(2, 3) / 50
    returns = rng.integers(1, 10, (2, 3)) / 10
    require(all(len(set(row)) == 3 for row in [*joint, *returns]), "a row repeats an entry")
    return {
        "joint": joint,
        "returns": returns,
        "x": rng.integers(2),
        "y": rng.integers(3),
        "products": products,
    }


@problem(draw, skills=["probability", "chain-rule"])
def joint_table(joint: Array, returns: Array, x: int, y: int, products: list[str]) -> Parts:
    """Marginals, conditionals and the chain rule"""
    marginal = Number(joint.sum(0), within=(0, 1), points=2)
    marginal.mistake("averaged", joint.mean(0))

    conditional = Number(
        lambda totals: joint[x, y] / totals[y], follows=marginal, places=3, within=(0, 1), points=2
    )
    conditional.mistake("turned-round", joint[x, y] / joint[x].sum())
    conditional.mistake("not-normalised", joint[x, y])

    chain = Number(joint[x] @ returns[x], places=3, within=(0, 1), points=2)
    chain.mistake("left-conditional", chain.key / joint[x].sum())
    chain.mistake("marginals-multiplied", joint[x].sum() * joint.sum(0) @ returns[x])

    true = set(filter(ref.always_holds, products))
    options = {each: f"${ref.typeset(each)}$" for each in products}
    identities = Choices(options, true, points=3)
    tempting = true | ref.assumes_independence(products)
    identities.mistakes_that_differ({"condition-dropped": tempting})
    return nontrivial(
        {"marginal": marginal, "conditional": conditional, "chain": chain, "identities": identities}
    )
