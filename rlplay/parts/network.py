"""A multilayer perceptron with ReLUs, and its gradient by backpropagation."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from rlplay.arrays import Floats32, Ints, constant
from rlplay.compilable import compilable
from rlplay.parts.linear import apply, matmul, matrix
from rlplay.randomness import Stream

ZERO = np.float32(0)


@compilable
def add(total: Any, bias: Any) -> Any:
    return total + bias


@compilable
def add_then_relu(total: Any, bias: Any) -> Any:
    return np.maximum(total + bias, ZERO)


@compilable
def back_through_relu(slope: Any, output: Any) -> Any:
    return slope * (output > ZERO)


class Layer(NamedTuple):
    inputs: Floats32  # [row, from]
    weights: Floats32  # [from, to]
    bias: Floats32  # [1, to]
    outputs: Floats32  # [row, to]


@compilable
class Network(NamedTuple):
    """To use it: fill rows of `first(n).inputs`, call `forward(n)`, read `last(n).outputs`."""

    sizes: Ints  # of the input, each hidden layer, and the output
    weight_offsets: Ints
    activation_offsets: Ints
    parameters: Floats32  # one row: every weight and bias
    activations: Floats32  # what each layer holds for the batch in hand
    ones: Floats32

    def depth(self) -> int:
        return len(self.sizes) - 1

    def layer(self, index: int, rows: int) -> Layer:
        n_in, n_out, offset = self.sizes[index], self.sizes[index + 1], self.weight_offsets[index]
        return Layer(
            matrix(self.activations, self.activation_offsets[index], rows, n_in),
            matrix(self.parameters[0], offset, n_in, n_out),
            matrix(self.parameters[0], offset + n_in * n_out, 1, n_out),
            matrix(self.activations, self.activation_offsets[index + 1], rows, n_out),
        )

    def first(self, rows: int) -> Layer:
        return self.layer(0, rows)

    def last(self, rows: int) -> Layer:
        return self.layer(self.depth() - 1, rows)

    def forward(self, rows: int) -> None:
        for index in range(self.depth()):
            layer = self.layer(index, rows)
            matmul(layer.outputs, layer.inputs, layer.weights, False, False)
            if index < self.depth() - 1:
                apply(add_then_relu, layer.outputs, layer.bias)
            else:
                apply(add, layer.outputs, layer.bias)

    def backward(self, gradient: "Network", rows: int) -> None:
        """After `forward`: from the loss's slope by each output, find its slope by each parameter.

        `gradient` has this network's shape, and holds in each place the slope by what is there in this one.
        """
        for index in range(self.depth() - 1, -1, -1):
            layer, slope = self.layer(index, rows), gradient.layer(index, rows)
            matmul(slope.weights, layer.inputs, slope.outputs, True, False)
            matmul(slope.bias, matrix(self.ones, 0, 1, rows), slope.outputs, False, False)
            if index > 0:
                matmul(slope.inputs, slope.outputs, layer.weights, False, True)
                apply(back_through_relu, slope.inputs, layer.inputs)

    def copy_from(self, other: "Network") -> None:
        for index in range(self.parameters.shape[1]):
            self.parameters[0, index] = other.parameters[0, index]

    def lasting(self) -> dict[str, Any]:
        return {"parameters": self.parameters}

    def with_room_for(self, rows: int) -> "Network":
        """The same parameters with a workspace of its own, so that looking disturbs nothing."""
        return network(tuple(self.sizes), rows)._replace(parameters=self.parameters)


def parameter_offsets(sizes: tuple[int, ...]) -> Ints:
    return np.cumsum([0, *((n_in + 1) * n_out for n_in, n_out in pairwise(sizes))])


def network(sizes: tuple[int, ...], rows: int, chance: Stream | None = None) -> Network:
    """For batches of up to `rows`. Without `chance`, every parameter is 0."""
    offsets = parameter_offsets(sizes)
    made = Network(
        sizes=constant(sizes, np.int64),
        weight_offsets=constant(offsets, np.int64),
        activation_offsets=constant(rows * np.cumsum([0, *sizes]), np.int64),
        parameters=np.zeros((1, offsets[-1]), np.float32),
        activations=np.zeros(rows * sum(sizes), np.float32),
        ones=constant(np.ones(rows), np.float32),
    )
    if chance is not None:
        randomise(made, np.random.default_rng(chance.bits()))
    return made


def randomise(net: Network, generator: np.random.Generator) -> None:
    """Hidden layers within ±√(6/inputs) (He et al., 2015); the last within ±1/√inputs, so values start small.

    Hidden biases are random too. Otherwise every ReLU would bend at the origin, and few inputs could be told
    apart at first.
    """
    for index in range(net.depth()):
        layer, hidden = net.layer(index, 1), index < net.depth() - 1
        reach = np.sqrt((6 if hidden else 1) / len(layer.weights))
        for array in (layer.weights, layer.bias) if hidden else (layer.weights,):
            array[...] = reach * (2 * generator.random(array.shape) - 1)
