from etude.problem import (
    Array,
    Generator,
    Homework,
    Models,
    Number,
    Params,
    Parts,
    Source,
    nontrivial,
    parts_inside_sandbox,
    problem,
    require,
)

from ...solutions.networks import tiny_autodiff as ref

CHOICES = ("activation", "combination", "reduction", "interface")


def draw(rng: Generator) -> Params:
    return {
        "x": rng.integers(5, 25) / 10,
        "a": rng.choice([0.5, 1.5, 2, 2.5, 3, 4], 3, replace=False),
        "b": rng.choice([0.4, 0.8, 1.2, 1.6]),
        "upstream": rng.choice([-3, -2, 2, 3, 4], 3, replace=False),
    }


@problem(
    draw,
    models=Models(**{choice: ref.options(choice) for choice in CHOICES}),
    source=Source("networks/autodiff_package", edit=["autodiff/rules.py", "autodiff/backward.py"]),
    skills=["backpropagation", "autodiff"],
)
def tiny_autodiff(
    homework: Homework,
    activation: str,
    combination: str,
    x: float,
    a: Array,
    b: float,
    upstream: Array,
) -> Parts:
    """A tiny autodiff"""
    h, slope = ref.value_and_slopes(activation, x=x)
    # Several activations have a factor x, which would cancel against a plain x.
    _, by_h, by_second = ref.value_and_slopes(combination, a=h, b=3 - x)
    by_x = -by_second
    require(min(abs(by_h * slope), abs(by_x), abs(by_h * slope + by_x)) > 0.02)
    shared = Number(by_h * slope + by_x, places=3, points=2)
    shared.mistakes_that_differ({"direct-path-lost": by_h * slope, "long-path-lost": by_x})

    by_b = ref.value_and_slopes(combination, a=a, b=b)[2]
    require(abs(upstream @ by_b) > 0.05)
    broadcast = Number(upstream @ by_b, places=3, points=2)
    broadcast.mistake("averaged", upstream @ by_b / 3).mistake("upstream-lost", by_b.sum())
    return nontrivial({"shared": shared, "broadcast": broadcast}) | parts_inside_sandbox(homework)
