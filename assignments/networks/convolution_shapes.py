import numpy as np

from etude.derive import value_at
from etude.problem import Formula, Generator, Manual, Models, Number, Params, Parts, problem

from ...solutions.networks import convolution_shapes as ref

FIRST_LAYER = {"k": [3, 5, 7], "s": [2, 3], "p": [1, 2, 3], "r": [2, 3], "c": [8, 12, 16, 24]}
SIZES = FIRST_LAYER | {"m": [28, 32, 40, 48], "q": [3, 5], "b": [3, 4, 6]}


def draw(rng: Generator) -> Params:
    return {
        "image": np.r_[rng.choice([2, 3, 4]), rng.choice(np.arange(96, 200), 2, replace=False)],
        "sizes": {name: int(rng.choice(values)) for name, values in SIZES.items()},
        "pool": rng.choice([2, 3]),
        "classes": rng.choice([5, 7, 10, 12]),
    }


@problem(
    draw,
    models=Models(ref.Model, padding=ref.PADDINGS, block=ref.BLOCKS),
    skills=["convolutions", "parameter-counts"],
)
def convolution_shapes(
    model: ref.Model, block: str, image: list[int], sizes: dict[str, int], pool: int, classes: int
) -> Parts:
    """Shapes and parameters of a convolutional network"""
    data = {getattr(ref, name): value for name, value in sizes.items()}
    k, s, c, m, q = (sizes[name] for name in "kscmq")
    size = Formula(model.size, points=2)
    for name, wrong in model.wrong_sizes.items():
        size.mistake(name, wrong)
    shape = Number(
        lambda size: [c, *(value_at(data | {ref.n: side})(size) for side in image[1:])],
        follows=size,
        points=2,
    )
    first = Number((image[0] * k**2 + 1) * c).mistake("no-biases", image[0] * k**2 * c)
    first.mistake("channels-lost", (k**2 + 1) * c)

    in_block = Formula(model.parameters, points=2).mistake("no-biases", model.weights)
    in_block.mistake("ordinary", (ref.q**2 * ref.c + 1) * ref.m)
    last = Number(lambda shape: (m * np.prod(ref.pooled(shape, pool)) + 1) * classes, follows=shape)
    last.mistake("no-biases", last.key - classes)
    total = Number(
        lambda first, in_block, last: first + value_at(data)(in_block) + last,
        follows=[first, in_block, last],
    )

    span = value_at(data)(ref.SPAN)
    field = Number(span + (pool - 1) * s + (q - 1) * 2 * s, points=2)
    field.mistake("strides-lost", span + (pool - 1) + (q - 1))
    why = Manual(ref.REASONS[block], rubric={"A real advantage": 0.5, "A real drawback": 0.5})
    counts = {"first": first, "in_block": in_block, "last": last, "total": total}
    return {"size": size, "shape": shape, **counts, "field": field, "why": why}
