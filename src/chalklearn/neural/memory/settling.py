"""Letting a network settle from a probe, with a record of every flip."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, repeat
from typing import Literal, NamedTuple

import numpy as np

from chalklearn.neural.memory.network import Network, cleaned, wanted
from chalklearn.table.intake import Array

LOOK_AHEAD = 64  # pixels whose net inputs are computed at once


class Schedule(NamedTuple):
    """`order` has the pixels' indices. With None, each sweep draws its own order from `seed`."""

    is_synchronous: bool
    order: Array | None
    seed: int
    most_sweeps: int

    def orders(self, size: int) -> Iterator[Array]:
        if self.order is not None:
            return repeat(self.order)
        return map(np.random.default_rng(self.seed).permutation, repeat(size))


class Sweep(NamedTuple):
    """The pixels that changed in one pass, each with its net input and its value before and after.

    `energies` has the energy after each change, or just one if all changed together.
    """

    units: Array
    nets: Array
    before: Array
    after: Array
    energies: Array


@dataclass(frozen=True)
class Run:
    """`sweeps` are those that changed something. In a cycle, the last two repeat for ever."""

    probe: Array
    first_energy: float
    sweeps: list[Sweep]
    end: Literal["rest", "cycle", "unfinished"]

    @property
    def flips(self) -> int:
        return sum(len(sweep.units) for sweep in self.sweeps)

    @property
    def energies(self) -> Array:
        return np.concatenate([[self.first_energy], *(sweep.energies for sweep in self.sweeps)])

    def state(self, sweeps: int | None = None) -> Array:
        """After so many sweeps, or after all."""
        state = self.probe.copy()
        for sweep in self.sweeps[:sweeps]:
            state[sweep.units] = sweep.after
        return state


def settle(network: Network, probe: Array, schedule: Schedule) -> Run:
    """Symmetric weights lead to rest, or under synchronous updates to a cycle of two states."""
    state = probe.astype(np.float64)
    first = energy = network.energy(state)
    sweeps: list[Sweep] = []
    for order in islice(schedule.orders(network.size), schedule.most_sweeps):
        if schedule.is_synchronous:
            sweep = _all_at_once(network, state)
        else:
            sweep = _one_by_one(network, state, order, energy)
        if not len(sweep.units):
            break
        sweeps.append(sweep)
        energy = sweep.energies[-1]
        if schedule.is_synchronous and len(sweeps) > 1 and _undoes(sweep, sweeps[-2]):
            return Run(probe, first, sweeps, "cycle")
    else:
        if len(_all_at_once(network, state).units):
            return Run(probe, first, sweeps, "unfinished")
    return Run(probe, first, sweeps, "rest")


def _undoes(sweep: Sweep, earlier: Sweep) -> bool:
    return np.array_equal(sweep.units, earlier.units) and bool(earlier.before.all())


def _all_at_once(network: Network, state: Array) -> Sweep:
    """Changes `state`."""
    nets = network.nets(state, network.overlaps(state))
    after = wanted(nets, state)
    units = np.flatnonzero(after != state)
    before, state[:] = state[units], after
    return Sweep(units, nets[units], before, after[units], np.array([network.energy(state)]))


def _one_by_one(network: Network, state: Array, order: Array, energy: float) -> Sweep:
    """Changes `state`. A pixel that moves by Δs lowers the energy by Δs × its net input.

    Until some pixel flips, the net inputs of those after it stand. So they are computed a block at
    a time, and a new block starts just after each flip.
    """
    overlaps, place = network.overlaps(state), 0
    flips: list[tuple[float, float, float, float]] = []
    while place < len(order):
        units = order[place : place + LOOK_AHEAD]
        nets, before = network.nets(state, overlaps, units), state[units]
        after = wanted(nets, before)
        first = int((after != before).argmax())
        if after[first] == before[first]:
            place += LOOK_AHEAD
            continue
        unit = units[first]
        state[unit] = after[first]
        overlaps += (after[first] - before[first]) * network.pixels[unit]
        flips.append((unit, nets[first], before[first], after[first]))
        place += first + 1
    units, nets, before, after = np.array(flips).reshape(-1, 4).T
    energies = cleaned(energy - np.cumsum((after - before) * nets))
    return Sweep(units.astype(np.int64), nets, before, after, energies)
