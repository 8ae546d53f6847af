"""Hopfield and Tank's network for a tour, run with a slowly rising gain.

The output V[x, i], between 0 and 1, says how far city x is the i-th to be visited.

    E = A/2 Σₓ (Σᵢ Vₓᵢ − 1)² + A/2 Σᵢ (Σₓ Vₓᵢ − 1)²      each city once, each position once
      + Σ dₓᵧ Vₓᵢ Vᵧ,ᵢ₊₁                                  the length
      + C/2 Σ Vₓᵢ (1 − Vₓᵢ) − B Σ Vₓᵢ                     the self-connection, and the bias

    du/dt = −u − ∂E/∂V        V = 1 / (1 + exp(−gain · u))

At a low gain every output is small and alike. As it rises, the tour's overall shape appears first
and its details later, which is why a slow rise finds short tours. The self-connection C rises with
it, and makes each neuron choose: without it, neighbouring cities share their positions for ever.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from chalklearn.table.intake import Array

PENALTY = 3.0
BIAS = 1.0
LAST_SELF_CONNECTION = 2.0
FEW_CITIES = 28  # more lie closer together, and C must be less or it decides before the distances
FIRST_GAIN, LAST_GAIN = 3.0, 80.0
STAGES = 60
STEPS = 25  # in each stage
FIRST_NOISE, NOISE = 0.1, 0.02  # in gain · u. All tours start alike, and noise makes one lead.


class Weights(NamedTuple):
    """`lengths` is the energy's d, and `penalty` its A."""

    lengths: Array
    penalty: float


class Trace(NamedTuple):
    """Runs side by side, at the start and after each stage: `outputs` is (stages + 1, runs, city,
    position), and `terms` (stages + 1, runs, 4) has the energy's four terms.
    """

    weights: Weights
    gains: Array
    self_connections: Array
    outputs: Array
    terms: Array


def weights_for(distances: Array, penalty: float = PENALTY) -> Weights:
    """Every tour enters and leaves each city once, so taking a city's own amount off all of its
    distances shortens all tours alike. Without that, a remote city is cheaper to leave out.
    """
    n = len(distances)
    is_road = ~np.eye(n, dtype=bool)
    # The amounts that leave every row and every column with a sum of 0.
    out, into = (distances.sum(axis=axis) - distances.sum() / n for axis in (1, 0))
    leaving, entering = ((n - 1) * a + b for a, b in ((out, into), (into, out)))
    lengths = distances - (leaving[:, None] + entering) / (n * (n - 2))
    lengths = (lengths - lengths[is_road].min()) * is_road
    unit = lengths[is_road].mean()
    if not unit > 1e-9 * distances.max():  # all tours are equally long
        return Weights(is_road * 1.0, penalty)
    return Weights(lengths / unit, penalty)


def energy_terms(weights: Weights, self_connection: float, outputs: Array) -> Array:
    """Rows and columns, length, self-connection and bias, on a new last axis."""
    missed = ((outputs.sum(-1) - 1) ** 2).sum(-1) + ((outputs.sum(-2) - 1) ** 2).sum(-1)
    length = (outputs * (weights.lengths @ np.roll(outputs, -1, -1))).sum((-1, -2))
    undecided = (outputs * (1 - outputs)).sum((-1, -2))
    terms = weights.penalty / 2 * missed, length, self_connection / 2 * undecided
    return np.stack([*terms, -BIAS * outputs.sum((-1, -2))], axis=-1)


def energy_slopes(weights: Weights, self_connection: float, outputs: Array) -> Array:
    """∂E/∂V."""
    slopes = weights.lengths @ np.roll(outputs, -1, -1)
    slopes += weights.lengths.T @ np.roll(outputs, 1, -1)
    slopes -= self_connection * outputs
    rows, columns = outputs.sum(-1, keepdims=True), outputs.sum(-2, keepdims=True)
    slopes += weights.penalty * (rows - 2) + (self_connection / 2 - BIAS)
    slopes += weights.penalty * columns
    return slopes


def anneal(
    weights: Weights, runs: int, random: np.random.Generator, report: Callable[[float], None]
) -> Trace:
    """Euler steps, as long as the stiffest motion allows: that of all outputs together."""
    n = len(weights.lengths)
    gains = np.append(FIRST_GAIN, np.geomspace(FIRST_GAIN, LAST_GAIN, STAGES))
    last = LAST_SELF_CONNECTION * min(FEW_CITIES / n, 1) * weights.penalty / PENALTY
    self_connections = np.append(0, np.linspace(0, last, STAGES))
    inputs = (FIRST_NOISE * random.normal(size=(runs, n, n)) - np.log(n - 1)) / FIRST_GAIN
    kept, terms = [], []
    for stage, (gain, self_connection) in enumerate(zip(gains, self_connections, strict=True)):
        report(stage / len(gains))
        if stage:
            inputs += NOISE / gain * random.normal(size=inputs.shape)
            time_step = 1 / (1 + gain * (weights.penalty + 1))
            for _ in range(STEPS):
                slopes = energy_slopes(weights, self_connection, _sigmoid(gain, inputs))
                inputs -= time_step * (inputs + slopes)
        outputs = _sigmoid(gain, inputs)
        kept.append(outputs.astype(np.float32))
        terms.append(energy_terms(weights, self_connection, outputs))
    return Trace(weights, gains, self_connections, np.array(kept), np.array(terms))


def _sigmoid(gain: float, inputs: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(gain / 2 * inputs)


def order_of(outputs: Array) -> Array | None:
    """The city at each position, if just one neuron is on in each row and in each column."""
    is_on = outputs > 0.5
    is_tour = (is_on.sum(axis=0) == 1).all() and (is_on.sum(axis=1) == 1).all()
    return is_on.argmax(axis=0) if is_tour else None
