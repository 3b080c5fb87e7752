"""The backward pass.

A node may be used many times, even twice by one operation. One pass must apply each node's rule
at most once, when all of that node's gradient has arrived. A graph may be thousands of nodes deep,
which is too deep for recursion. A pass must not change any node's value, parents or rule, so that
another pass can be run on the same graph.
"""

# BEGIN SOLUTION NO PROMPT
# Each option defines `backward_pass`, and a student's copy keeps one. With a name for each, this
# file would be right for everybody.
# ruff: noqa: F811
# mypy: disable-error-code="no-redef"
# END SOLUTION
# BEGIN IF interface = value_and_gradients
from collections.abc import Callable

# END IF
import numpy as np

from .node import Array, Node


# BEGIN IF interface = gradients
def backward_pass(output: Node, inputs: list[Node]) -> list[Array]:
    """Return the gradient of `output`, which has the shape (), with respect to each of `inputs`.

    These may be any nodes, with or without parents. If the output does not depend on one, its
    gradient is all zeros.
    """
    # BEGIN SOLUTION
    found = _all_gradients(output, np.ones(()))
    return [found.get(node, np.zeros(node.value.shape)) for node in inputs]
    # END SOLUTION


# END IF
# BEGIN IF interface = accumulate
def backward_pass(output: Node) -> None:
    """Add the gradient of `output`, which has the shape (), to `grad` of each input of its graph.

    An input is a node without parents. Its `grad` starts at zero, and a second call adds to it
    again. The `grad` of every other node must stay zero.
    """
    # BEGIN SOLUTION
    for node, gradient in _all_gradients(output, np.ones(())).items():
        if not node.parents:
            node.grad = node.grad + gradient
    # END SOLUTION


# END IF
# BEGIN IF interface = vector_jacobian
def backward_pass(output: Node, vector: Array, inputs: list[Node]) -> list[Array]:
    """Return the gradient of sum(vector * output) with respect to each of `inputs`.

    `output` may have any shape, and `vector` has the same one. Do not change `vector`. If the
    output does not depend on an input, its gradient is all zeros.
    """
    # BEGIN SOLUTION
    found = _all_gradients(output, vector)
    return [found.get(node, np.zeros(node.value.shape)) for node in inputs]
    # END SOLUTION


# END IF
# BEGIN IF interface = directional_derivative
def backward_pass(output: Node, directions: dict[Node, Array]) -> float:
    """Return a directional derivative of `output`, which has the shape ().

    `directions` maps some input nodes to arrays of their own shapes. Add up
    sum(gradient * directions[node]) over these nodes, where `gradient` is that of the output with
    respect to the node. If the output does not depend on a node, its gradient is all zeros.
    """
    # BEGIN SOLUTION
    found = _all_gradients(output, np.ones(()))
    return float(sum(np.sum(found.get(node, 0) * way) for node, way in directions.items()))
    # END SOLUTION


# END IF
# BEGIN IF interface = value_and_gradients
def backward_pass(function: Callable[..., Node], arrays: list[Array]) -> tuple[float, list[Array]]:
    """Return the value of a function at `arrays`, and its gradient with respect to each of them.

    Call `function` once, with a new node for each array as its arguments. It returns a node of
    the shape (). If that does not depend on an argument, its gradient is all zeros.
    """
    # BEGIN SOLUTION
    inputs = [Node(array) for array in arrays]
    output = function(*inputs)
    found = _all_gradients(output, np.ones(()))
    return float(output.value), [found.get(node, np.zeros(node.value.shape)) for node in inputs]
    # END SOLUTION


# END IF
# BEGIN IF interface = descent_step
def backward_pass(loss: Node, parameters: list[Node], rate: float) -> list[Node]:
    """Take one step of gradient descent on `loss`, which has the shape ().

    Return a new node without parents for each parameter: its value minus `rate` times its
    gradient. Do not change the old nodes. The loss need not depend on them all.
    """
    # BEGIN SOLUTION
    found = _all_gradients(loss, np.ones(()))
    return [Node(node.value - rate * found.get(node, 0)) for node in parameters]
    # END SOLUTION


# END IF
# BEGIN SOLUTION NO PROMPT
def _parents_first(output: Node) -> list[Node]:
    """List a graph's nodes, each after all of its parents."""
    order, seen = [], {output}
    path = [(output, iter(output.parents))]
    while path:
        node, parents = path[-1]
        parent = next((each for each in parents if each not in seen), None)
        if parent is None:
            order.append(node)
            path.pop()
        else:
            seen.add(parent)
            path.append((parent, iter(parent.parents)))
    return order


def _all_gradients(output: Node, upstream: Array) -> dict[Node, Array]:
    """Return the gradient with respect to every node of a graph, given that of its output."""
    found = {output: upstream}
    for node in reversed(_parents_first(output)):
        for parent, gradient in zip(node.parents, node.pass_back(found[node]), strict=True):
            # Not `+=`: a rule may return one array for two parents.
            found[parent] = found.get(parent, 0) + gradient
    return found


# END SOLUTION
