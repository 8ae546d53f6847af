"""A network's shape and weights, and the numbers by which its units are known."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from chalklearn.compute.lanes import padded
from chalklearn.language import ChalkError
from chalklearn.neural.bp.kernels import IDENTITY, LOGISTIC, RELU, SOFTMAX, TANH, Net, Room, into
from chalklearn.table.intake import Array

MOST_WEIGHTS, MOST_LAYERS, MOST_UNITS = 10_000_000, 100, 50_000
FUNCTIONS = {"identity": IDENTITY, "logistic": LOGISTIC, "sigmoid": LOGISTIC}
FUNCTIONS |= {"tanh": TANH, "relu": RELU}


def empty_net(sizes: Sequence[int], hidden: int, output: int, is_squared: bool) -> Net:
    counts = [(below + 1) * units for below, units in zip(sizes, sizes[1:], strict=False)]  # noqa: RUF007
    if sum(counts) > MOST_WEIGHTS:
        shape = "-".join(map(str, sizes))
        raise ChalkError("neural.bp_too_large", shape=shape, count=sum(counts), limit=MOST_WEIGHTS)
    starts = np.cumsum([0, *counts], dtype=np.int64)
    lines = np.cumsum([0, *(units + 1 for units in sizes[1:-1])], dtype=np.int64)
    weights = np.zeros(padded(sum(counts), np.float32))
    return Net(np.array(sizes, np.int64), starts, lines, weights, hidden, output, is_squared)


def output_function(classes: int, is_squared: bool) -> int:
    return SOFTMAX if classes > 2 and not is_squared else LOGISTIC


def with_weights(net: Net, weights: Array, dtype: Any = np.float64) -> Net:
    return net._replace(weights=weights.astype(dtype))


def matrices(net: Net, flat: Array | None = None) -> list[Array]:
    """For each layer above the inputs, a view of its weights, or of an array laid out like them."""
    flat = net.weights if flat is None else flat
    return [into(flat, net, k) for k in range(1, len(net.sizes))]


def randomised(net: Net, seed: int) -> Net:
    """Uniform within ±√(6 / (units below + units)), after Glorot and Bengio (2010)."""
    net, random = with_weights(net, net.weights), np.random.default_rng(seed)
    for matrix in matrices(net):
        bound = np.sqrt(6 / (sum(matrix.shape) - 1))
        matrix[:] = random.uniform(-bound, bound, matrix.shape)
    return net


def room_for(net: Net, height: int, is_shown: bool = False) -> Room:
    shape = (net.lines[-1] + 1 + net.sizes[-1], height)
    nets, outputs = np.zeros(shape, net.weights.dtype), np.ones(shape, net.weights.dtype)
    return Room(nets, outputs, nets.copy() if is_shown else nets)


def by_layer(net: Net, lines: Array) -> list[Array]:
    """Part of a Room as units × rows, for each layer above the inputs."""
    places = zip(net.lines, net.sizes[1:], strict=True)
    return [lines[line + 1 : line + 1 + units].astype(float) for line, units in places]


def unit_number(net: Net, layer: int, place: int) -> int:
    """Units are numbered from 1, through the inputs and on to the outputs."""
    return int(net.sizes[:layer].sum()) + place + 1
