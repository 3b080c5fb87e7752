"""What the tests share: gradients by your code, and the same by finite differences."""

import numpy as np
from autodiff import Node, backward


def normal(*shape, seed=0):
    return np.array(np.random.default_rng([seed, *shape]).normal(size=shape))


def positive(*shape, seed=0):
    return np.array(np.random.default_rng([seed, *shape]).uniform(0.5, 2, size=shape))


def estimated_gradients(function, arrays, weights=1.0):
    """Estimate the gradients of sum(weights * function), by nudging one entry at a time."""
    arrays, step = [np.array(array, dtype=float) for array in arrays], 1e-5
    estimates = [np.zeros(array.shape) for array in arrays]
    for array, estimate in zip(arrays, estimates, strict=True):
        for at in np.ndindex(array.shape):
            middle = array[at]
            for sign in (1, -1):
                array[at] = middle + sign * step
                estimate[at] += sign * np.sum(weights * function(*map(Node, arrays)).value)
            array[at] = middle
    return [estimate / (2 * step) for estimate in estimates]


def your_gradients(function, arrays):
    """Return what your backward pass gives for a function whose value has the shape ()."""
    inputs = [Node(array) for array in arrays]
    # BEGIN IF interface = gradients
    found = backward.backward_pass(function(*inputs), inputs)
    # END IF
    # BEGIN IF interface = accumulate
    backward.backward_pass(function(*inputs))
    found = [node.grad for node in inputs]
    # END IF
    # BEGIN IF interface = vector_jacobian
    found = backward.backward_pass(function(*inputs), np.array(1.0), inputs)
    # END IF
    # BEGIN IF interface = directional_derivative
    found = [np.zeros(node.value.shape) for node in inputs]
    for node, gradient in zip(inputs, found, strict=True):
        for at in np.ndindex(gradient.shape):
            direction = np.zeros(gradient.shape)
            direction[at] = 1
            gradient[at] = backward.backward_pass(function(*inputs), {node: direction})
    # END IF
    # BEGIN IF interface = value_and_gradients
    _, found = backward.backward_pass(function, [node.value for node in inputs])
    # END IF
    # BEGIN IF interface = descent_step
    moved = backward.backward_pass(function(*inputs), inputs, 1.0)
    found = [np.subtract(old, new.value) for old, new in zip(arrays, moved, strict=True)]
    # END IF
    return found


def assert_same(found, expected):
    """Compare two lists of arrays."""
    assert isinstance(found, tuple | list), "Return a tuple or a list of arrays, even of one."
    assert [np.shape(each) for each in found] == [np.shape(each) for each in expected]
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_allclose(one, other, rtol=1e-5, atol=1e-7)


def check_rule(operation, *arrays):
    """Test one operation's rule. This does not use your backward pass."""
    node = operation(*map(Node, arrays))
    upstream = normal(*node.value.shape, seed=9)
    expected = estimated_gradients(operation, arrays, upstream)
    given = [upstream.copy(), *arrays]
    assert_same(node.pass_back(upstream), expected)
    assert_same([upstream, *(parent.value for parent in node.parents)], given)


def check_graph(function, *arrays):
    """Test your backward pass on a function from nodes to a node of the shape ()."""
    assert_same(your_gradients(function, arrays), estimated_gradients(function, arrays))
