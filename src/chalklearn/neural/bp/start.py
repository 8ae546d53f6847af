"""Starting weights that the user gives."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from chalklearn.language import ChalkError
from chalklearn.neural.bp.kernels import Net
from chalklearn.neural.bp.network import matrices, unit_number, with_weights
from chalklearn.neural.bp.scales import Scales

BIAS = re.compile(r"(?:θ|theta|b)_?([0-9]{1,9})")
WEIGHT = re.compile(r"w_?([0-9]{1,9})[-_.,]([0-9]{1,9})|w_?([0-9])([0-9])")


def started(net: Net, start: Any, scales: Scales) -> Net:
    """`start` is a dict such as {"w14": 0.2, "θ4": −0.4}, which may leave some weights as they are;
    or every weight and then every bias; or (coefs_, intercepts_), in the table's units as they are.
    """
    net = with_weights(net, net.weights)
    if isinstance(start, Mapping):
        for name, value in start.items():
            layer, below, place = _find(net, str(name))
            matrices(net)[layer - 1][below, place] = _number(value)
    elif start is not None:
        _fill(net, start, scales)
    return net


def _fill(net: Net, start: Any, scales: Scales) -> None:
    parts = [matrix[1:] for matrix in matrices(net)] + [matrix[0] for matrix in matrices(net)]
    leaves = _leaves(start)
    values = np.array([_number(value) for leaf in leaves for value in np.ravel(leaf)])
    count, shapes = int(net.starts[-1]), [np.shape(leaf) for leaf in leaves if np.ndim(leaf) == 2]
    if len(values) != count:
        raise ChalkError("neural.bp_start_count", has=len(values), needs=count, shape=_shape(net))
    if shapes and shapes != [part.shape for part in parts[: len(net.lines)]]:
        raise ChalkError("neural.bp_start_shape", shape=_shape(net))
    ends = np.cumsum([part.size for part in parts])
    for part, given in zip(parts, np.split(values, ends[:-1]), strict=True):
        part[:] = given.reshape(part.shape)
    if shapes:
        scales.to_network(matrices(net))


def _leaves(start: Any) -> list[Any]:
    """Numbers, and the matrices of a pair (coefs, intercepts), whose shape has to be right."""
    match start.tolist() if isinstance(start, np.ndarray) else start:
        case [[*coefs], [*intercepts]]:
            flat = [value for line in intercepts for value in np.ravel(np.array(line, object))]
            return [*(np.array(matrix, object) for matrix in coefs), *flat]
        case [*values]:
            return [np.array(values, object).ravel()]
    return [start]


def _find(net: Net, name: str) -> tuple[int, int, int]:
    """The layer that it leads into, and its line and column in that layer's matrix."""
    plain, ends = name.strip().lower(), np.cumsum(net.sizes)
    found = BIAS.fullmatch(plain) or WEIGHT.fullmatch(plain)
    units = [int(digits) for digits in found.groups() if digits] if found else [0]
    layers = np.searchsorted(ends, units).tolist()
    is_link = len(units) == 1 or layers[0] + 1 == layers[1]
    if not (min(units) > 0 and 0 < layers[-1] < len(ends) and is_link):
        first = unit_number(net, 1, 0)
        raise ChalkError("neural.bp_start_name", name=name, shape=_shape(net), unit=first)
    places = [unit - unit_number(net, layer, 0) for unit, layer in zip(units, layers, strict=True)]
    return layers[-1], places[0] + 1 if len(units) == 2 else 0, places[-1]


def _number(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float | np.number):
        raise ChalkError("neural.bp_start_value", value=str(value))
    if not -1e30 < value < 1e30:
        raise ChalkError("neural.bp_start_value", value=str(value))
    return float(value)


def _shape(net: Net) -> str:
    return "-".join(map(str, net.sizes))
