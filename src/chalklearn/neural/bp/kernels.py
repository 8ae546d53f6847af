"""Backpropagation: the forward pass, the error terms, and the change of the weights.

A block of rows goes through together. Each layer is a matrix of units × rows, so every loop runs
on lanes along the rows. A layer's first line is all ones, which makes a bias one more weight.
"""

import math
from typing import NamedTuple

from chalklearn.compute import Kernel, helper, inlined, view
from chalklearn.compute.lanes import Lanes, larger, load, root, smaller, store, where, width
from chalklearn.compute.powers import exp2
from chalklearn.compute.products import multiply
from chalklearn.table.intake import Array

IDENTITY, LOGISTIC, TANH, RELU, SOFTMAX = range(5)
LOG2_E = math.log2(math.e)
BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8  # Adam's, from Kingma and Ba (2015)


class Net(NamedTuple):
    """Layer 0 is the inputs. The weights into layer k are a matrix of (1 + units below) × units,
    at `starts[k − 1]` of `weights`, and its units follow line `lines[k − 1]` of a Room.
    """

    sizes: Array
    starts: Array
    lines: Array
    weights: Array
    hidden: int
    output: int
    is_squared: bool


class Room(NamedTuple):
    """Each lines × rows. Unless they are to be shown, `errors` may take the place of `nets`."""

    nets: Array
    outputs: Array
    errors: Array


class Rule(NamedTuple):
    """How the weights change. The arrays are laid out like the weights."""

    is_adam: bool
    rate: float
    momentum: float
    tiny: float  # less counts as 0, since subnormal numbers take a hundred times longer
    decay: Array
    downhill: Array  # minus the gradient
    velocity: Array
    squares: Array
    powers: Array  # of Adam's two β


class Stretch(NamedTuple):
    """Blocks of rows. Those that pad a block weigh 0. A row's loss is behind + ln(sums)."""

    inputs: Array  # blocks × rows × (1 + inputs)
    target: Array  # blocks × rows, like the next three
    weight: Array
    behind: Array
    sums: Array
    keeps: Array  # for each block: 0 if a batch begins with it, or else 1
    totals: Array  # the weight of the batch that ends with it, or else 0


@Kernel
def train(stretch: Stretch, net: Net, room: Room, rule: Rule, learns: bool) -> None:
    """Measures each row's loss, and if it `learns`, takes a step at the end of each batch."""
    for b in range(len(stretch.inputs)):
        _forward(stretch.inputs[b], into(net.weights, net, 1), 0.0, net, room)
        _output_errors(stretch, b, net, room)
        if learns:
            _backward(stretch.inputs[b], net, room, rule.downhill, float(stretch.keeps[b]))
            if stretch.totals[b] > 0:
                _update(net.weights, rule, float(stretch.totals[b]))


@Kernel
def answer(
    numbers: Array, first: Array, picked: Array, net: Net, room: Room, answers: Array
) -> None:
    """Writes the output units into `answers`, blocks × units × rows.

    `first` has the weights from the `numbers`. What any categories add to layer 1 is in `picked`,
    which is also blocks × units × rows.
    """
    for b in range(len(numbers)):
        if len(picked):
            _activate(_flat(picked[b]), _flat(_units(room.nets, net, 1)), IDENTITY)
        _forward(numbers[b], first, 1.0 if len(picked) else 0.0, net, room)
        outputs = _flat(_units(room.outputs, net, len(net.lines)))
        _activate(outputs, _flat(answers[b]), IDENTITY)


@view
def _units(lines: Array, net: Net, k: int) -> Array:
    first = net.lines[k - 1] + 1
    return lines[first : first + net.sizes[k]]


@view
def _with_ones(lines: Array, net: Net, k: int) -> Array:
    return lines[net.lines[k - 1] : net.lines[k - 1] + 1 + net.sizes[k]]


@view
def into(weights: Array, net: Net, k: int) -> Array:
    """The weights into layer k. Line 0 has the biases, and line i those from unit i below."""
    shape = (net.sizes[k - 1] + 1, net.sizes[k])
    return weights[net.starts[k - 1] : net.starts[k]].reshape(shape)


@view
def _flat(matrix: Array) -> Array:
    return matrix.reshape(matrix.size)


@helper
def _forward(block: Array, first: Array, keep: float, net: Net, room: Room) -> None:
    """netⱼ = θⱼ + Σ wᵢⱼ·oᵢ and oⱼ = f(netⱼ), layer by layer. `first` has the weights from the
    block's columns. If `keep` is 1, layer 1 adds to the net inputs that it has.
    """
    last = len(net.lines)
    for k in range(1, last + 1):
        nets, outputs = _units(room.nets, net, k), _units(room.outputs, net, k)
        if k == 1:
            multiply(first.T, block.T, nets, keep)
        else:
            multiply(into(net.weights, net, k).T, _with_ones(room.outputs, net, k - 1), nets, 0.0)
        if k == last and net.output == SOFTMAX:
            _softmax(nets, outputs)
        else:
            _activate(_flat(nets), _flat(outputs), net.output if k == last else net.hidden)


@helper
def _activate(nets: Array, outputs: Array, kind: int) -> None:
    count = width(nets, len(nets))
    for at in range(0, len(nets), count):
        x = load(nets, at, count)
        if kind == RELU:
            x = larger(x, 0.0)
        elif kind == LOGISTIC:
            x = 1.0 / (_exp(-x, nets) + 1.0)
        elif kind == TANH:
            x = 2.0 / (_exp(x * -2.0, nets) + 1.0) - 1.0
        store(outputs, at, x)


@inlined
def _exp(x: Lanes, like: Array) -> Lanes:
    return exp2(smaller(x * LOG2_E, 60.0), like.itemsize == 4, False)


@helper
def _softmax(nets: Array, outputs: Array) -> None:
    """oₖ = exp(netₖ − top) / Σ exp(net − top), which cannot overflow."""
    rows, flat = nets.shape[1], _flat(outputs)
    count = width(flat, rows)
    for at in range(0, rows, count):
        top = load(nets[0], at, count)
        for k in range(1, len(nets)):
            top = larger(top, load(nets[k], at, count))
        for k in range(len(nets)):
            store(outputs[k], at, load(nets[k], at, count) - top)
    whole = width(flat, len(flat))
    for at in range(0, len(flat), whole):
        store(flat, at, _exp(load(flat, at, whole), flat))
    for at in range(0, rows, count):
        total = load(outputs[0], at, count)
        for k in range(1, len(nets)):
            total = total + load(outputs[k], at, count)
        for k in range(len(nets)):
            store(outputs[k], at, load(outputs[k], at, count) / total)


@inlined
def _times_slope(error: Lanes, o: Lanes, kind: int) -> Lanes:
    """error × f′(net), where each f′ is written with the output o = f(net)."""
    if kind == RELU:
        return where(o > 0.0, error, 0.0)
    if kind == LOGISTIC:
        return error * o * (1.0 - o)
    if kind == TANH:
        return error * (1.0 - o * o)
    return error


@helper
def _output_errors(stretch: Stretch, b: int, net: Net, room: Room) -> None:
    """δ = (t − o)·f′(net) for the loss ½Σ(t − o)², and δ = t − o for cross-entropy.

    −ln p(own class) is how far its net input is behind the top one, less ln p(top class). That
    stays exact where p itself would round to 0. A single unit stands against a net input of 0.
    """
    last, target = len(net.lines), stretch.target[b]
    nets, outputs = _units(room.nets, net, last), _units(room.outputs, net, last)
    errors, is_single = _units(room.errors, net, last), len(nets) == 1
    count = width(target, len(target))
    for at in range(0, len(target), count):
        y, weight = load(target, at, count), load(stretch.weight[b], at, count)
        zero = weight * 0.0
        own, squares = zero, zero
        top = zero if is_single else load(nets[0], at, count)
        likeliest = 1.0 - load(outputs[0], at, count) if is_single else zero
        for k in range(len(nets)):
            t = y if is_single else where(y == k, zero + 1.0, zero)
            x, o = load(nets[k], at, count), load(outputs[k], at, count)
            error = t - o
            if net.is_squared:
                squares = squares + error * error
                error = _times_slope(error, o, net.output)
            else:
                own, top, likeliest = own + t * x, larger(top, x), larger(likeliest, o)
            store(errors[k], at, error * weight)
        store(stretch.behind[b], at, squares * 0.5 if net.is_squared else top - own)
        store(stretch.sums[b], at, zero + 1.0 if net.is_squared else 1.0 / likeliest)


@helper
def _backward(block: Array, net: Net, room: Room, downhill: Array, keep: float) -> None:
    """δᵢ = f′(netᵢ)·Σ wᵢⱼ·δⱼ, from the top down. Each weight gets Σ δⱼ·oᵢ over the rows."""
    for k in range(len(net.lines), 1, -1):
        above, below = _units(room.errors, net, k), _units(room.errors, net, k - 1)
        multiply(_with_ones(room.outputs, net, k - 1), above.T, into(downhill, net, k), keep)
        multiply(into(net.weights, net, k)[1:], above, below, 0.0)
        errors, outputs = _flat(below), _flat(_units(room.outputs, net, k - 1))
        count = width(errors, len(errors))
        for at in range(0, len(errors), count):
            error, o = load(errors, at, count), load(outputs, at, count)
            store(errors, at, _times_slope(error, o, net.hidden))
    multiply(block.T, _units(room.errors, net, 1).T, into(downhill, net, 1), keep)


@helper
def _update(weights: Array, rule: Rule, total: float) -> None:
    """g = (Σ δⱼ·oᵢ − α·w) / rows. Then Δw = η·g + μ·(the last Δw); or for Adam, η·m / √v, with
    running means m of g and v of g², and η corrected for their having started at 0.
    """
    rate, tiny, share = rule.rate, rule.tiny, 1.0 / total
    if rule.is_adam:
        rule.powers[0] *= BETA_1
        rule.powers[1] *= BETA_2
        rate = corrected_rate(rule)
    keep, take = (BETA_1, 1.0 - BETA_1) if rule.is_adam else (rule.momentum, rate)
    count = width(weights, len(weights))
    for at in range(0, len(weights), count):
        w = load(weights, at, count)
        g = (load(rule.downhill, at, count) - load(rule.decay, at, count) * w) * share
        g = where(abs(g) < tiny, 0.0, g)
        move = load(rule.velocity, at, count) * keep + g * take
        move = where(abs(move) < tiny * tiny, 0.0, move)
        store(rule.downhill, at, g)
        store(rule.velocity, at, move)
        if rule.is_adam:
            v = load(rule.squares, at, count) * BETA_2 + g * g * (1.0 - BETA_2)
            store(rule.squares, at, larger(v, tiny * tiny))
            move = move * rate / (root(v) + EPSILON)
        store(weights, at, w + move)


@helper
def corrected_rate(rule: Rule) -> float:
    return float(rule.rate * math.sqrt(1.0 - rule.powers[1]) / (1.0 - rule.powers[0]))
