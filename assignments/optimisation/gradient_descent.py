from functools import partial

import numpy as np

from etude.problem import (
    Arguments,
    Array,
    Formula,
    Function,
    Generator,
    Models,
    Number,
    Params,
    Parts,
    edge,
    nontrivial,
    problem,
    require,
)

from ...solutions.optimisation import gradient_descent as ref

# The descent starts above the bottom and the ascent below the top, so each moves as its name says.
EXAMPLES = [
    (np.array([[1.0, 0.5], [0.5, 2.0]]), np.array(start), 0.1, 2, ascend)
    for start, ascend in (([3.0, 2.0], False), ([-3.0, -2.0], True))
]


def draw(rng: Generator) -> Params:
    a, c = rng.integers(1, 4, 2)
    b, d, *start = rng.choice([-3, -2, -1, 1, 2, 3], 4)
    require(b**2 < 4 * a * c, "the loss is not strictly convex")
    return {
        "coefficients": [a, b, c, d],
        "start": np.array(start),
        "rate": rng.choice([0.1, 0.2]) if max(a, c) < 3 else 0.1,
        "tosses": rng.choice(range(2, 10), 2, replace=False).tolist(),
        "guess": rng.choice([0.2, 0.25, 0.4, 0.5, 0.6, 0.75, 0.8]),
    }


def cases(rng: Generator) -> Arguments:
    plans = [(2, 2), (2, 3), (3, 2), (3, 5), (1, 4), (5, 12), (8, 7), (4, 25), (3, 4), (2, 9)]
    for case, (size, steps) in enumerate([*plans, (4, 3), (2, 6), (2, 0)]):
        root, rate = rng.integers(-2, 3, (size, size)), rng.integers(2, 10) / 200
        arguments = root @ root.T / 4, rng.integers(20, 60, size) / 10, rate, steps, case % 2 == 0
        yield arguments if steps else edge(*arguments)


@problem(
    draw,
    models=Models(ref.Model, schedule=ref.SCHEDULES),
    skills=["gradient-descent", "gradients"],
)
def gradient_descent(
    model: ref.Model,
    coefficients: list[int],
    start: Array,
    rate: float,
    tosses: tuple[int, int],
    guess: float,
) -> Parts:
    """Gradient descent and ascent"""
    f = ref.loss(coefficients)
    gradient = Formula(ref.gradient_of(f), points=2)
    gradient.mistake("no-mixed-term", ref.gradient_of(f - coefficients[1] * ref.u * ref.v))

    first = Number(lambda slope: ref.step(slope, start, rate), follows=gradient, points=2)
    for name, wrong in ref.WRONG_STEPS.items():
        first.mistake(name, wrong(gradient.key, start, rate))

    second = Number(partial(model.second_step, rate=rate), follows=[gradient, first], points=2)
    second.also_follows([gradient, first], partial(model.step_as_before, start=start, rate=rate))
    second.mistake(
        "stale-gradient", model.code(lambda _: (start - first.key) / rate, start, rate, 2, False)
    )
    second.mistakes_that_differ({"plain-step": ref.step(gradient.key, first.key, rate)})

    move = 0.01 * ref.coin_slope(*tosses, guess)
    ascent = Number(guess + move, places=3, within=(0, 1), points=2)
    ascent.mistake("wrong-way", guess - move)
    ascent.mistake("inner-sign", guess + 0.01 * ref.coin_slope(tosses[0], -tosses[1], guess))

    code = Function(
        model.code, inputs=cases, examples=EXAMPLES, use=ref.on_a_curved_surface, points=3
    )
    code.mistakes |= model.bugs
    return nontrivial(
        {"gradient": gradient, "first": first, "second": second, "ascent": ascent, "code": code}
    )
