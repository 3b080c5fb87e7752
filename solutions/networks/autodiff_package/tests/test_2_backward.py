"""Tests of autodiff/backward.py. The visible ones use only the operations of basics.py."""

import numpy as np
import pytest
from autodiff import Node, add, backward, linear, multiply, operations, sigmoid, total

from . import checks
from .checks import assert_same, check_graph, normal


def layer(X, W, bias):
    return total(sigmoid(linear(X, W, bias)))


def short_and_long_path(x, y):
    shared = multiply(x, y)
    return total(multiply(add(shared, sigmoid(sigmoid(shared))), shared))


def sum_used_again(x, y):
    return total(multiply(add(add(x, y), multiply(x, x)), add(y, sigmoid(x))))


@pytest.mark.points(2)
@pytest.mark.parametrize(
    ("function", "shapes"),
    [
        (layer, [(3, 2), (2, 4), (4,)]),
        (lambda x: total(multiply(x, x)), [(3,)]),
        (short_and_long_path, [(3,), (3,)]),
        (sum_used_again, [(2, 2), (2, 2)]),
    ],
)
def test_graphs(function, shapes):
    """The backward pass, also where a node is used more than once."""
    check_graph(function, *(normal(*shape, seed=seed) for seed, shape in enumerate(shapes)))


@pytest.mark.points(1)
def test_interface():
    """The backward pass takes and returns what its docstring says."""
    x, y, unused = Node([1, 2]), Node([3, 5]), Node([[7, 7, 7]])
    product = multiply(x, y)
    output = total(multiply(product, product))
    by_x, by_y, zeros = np.array([18, 100]), np.array([6, 40]), np.zeros((1, 3))
    for calls in (1, 2):
        # BEGIN IF interface = gradients
        found = backward.backward_pass(output, [y, unused, product, x])
        assert_same(found, [by_y, zeros, [6, 20], by_x])
        # END IF
        # BEGIN IF interface = accumulate
        backward.backward_pass(output)
        found = [x.grad, y.grad, product.grad, unused.grad]
        assert_same(found, [calls * by_x, calls * by_y, [0, 0], zeros])
        # END IF
        # BEGIN IF interface = vector_jacobian
        vector = np.array([2.0, -1.0])
        found = backward.backward_pass(add(product, x), vector, [y, unused, x])
        assert_same([*found, vector], [[2, -2], zeros, [8, -6], [2, -1]])
        assert_same(backward.backward_pass(output, np.array(3.0), [x, y]), [3 * by_x, 3 * by_y])
        # END IF
        # BEGIN IF interface = directional_derivative
        directions = {x: np.array([2.0, -1.0]), y: np.array([0.5, 3.0]), unused: zeros + 1}
        found = backward.backward_pass(output, directions)
        assert_same([found], [by_x @ directions[x] + by_y @ directions[y]])
        # END IF
        # BEGIN IF interface = value_and_gradients
        value, found = backward.backward_pass(
            lambda a, _, b: total(multiply(multiply(a, b), multiply(a, b))),
            [x.value, unused.value, y.value],
        )
        assert_same([value, *found], [output.value, by_x, zeros, by_y])
        # END IF
        # BEGIN IF interface = descent_step
        moved = backward.backward_pass(output, [y, unused, x], 0.5)
        expected = [y.value - by_y / 2, zeros + 7, x.value - by_x / 2]
        assert_same([node.value for node in moved], expected)
        assert not any(node.parents for node in moved)
        # END IF
        assert x.value.tolist() == [1, 2], f"Call {calls} changed the value of an input."


@pytest.mark.hidden
@pytest.mark.points(2)
@pytest.mark.parametrize(("depth", "uses"), [(10, 2), (6, 3), (3000, 1)])
def test_large_graphs(depth, uses):
    """Hidden: each rule is applied once, and a graph may be thousands of nodes deep."""
    calls = []

    def counted(upstream, *values):
        calls.append(1)
        return tuple(1.001 * upstream / uses for _ in values)

    def chain(node):
        for _ in range(depth):
            node = Node(1.001 * node.value, [node] * uses, counted)
        return node

    assert_same(checks.your_gradients(chain, [np.array(2.0)]), [1.001**depth])
    assert len(calls) == depth


@pytest.mark.hidden
@pytest.mark.points(3)
def test_network():
    """Hidden: your three rules and your backward pass together, in a small network."""

    def loss(X, W, bias, scale):
        hidden = operations.activation(linear(X, W, bias))
        mixed = operations.combination(sigmoid(hidden), scale)
        scores = operations.reduction(sigmoid(add(mixed, hidden)), 1)
        return total(multiply(scores, sigmoid(scores)))

    check_graph(loss, normal(3, 2), normal(2, 4), normal(4), checks.positive(3, 4))
