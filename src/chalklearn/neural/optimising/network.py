"""Tank and Hopfield's network for a program: its energy, and the motion that lowers it.

A variable neuron holds vⱼ = xⱼ / unitⱼ. A constraint neuron gives μᵢ = max(0, λᵢ + K gᵢ), with
no max for an equality, where K is the gain and λᵢ its bias. With f and each gᵢ in their units,

    E = f + Σ (μᵢ² − λᵢ²) / 2K        dv/dt = −∇E = −∇f − Σ μᵢ ∇gᵢ
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from chalklearn.neural.optimising.problem import ROUNDING, Array, Point, Problem, is_upward

MOST_STEPS = 80  # at one gain
SLOW_STEPS = 8  # the time step doubles for so many, and then grows faster
MOST_SWITCHES = 60
BALANCE = 1e-11  # what is left of the forces on a neuron at rest, as a share of them
LOWEST_ENERGY = -1e60


class State(NamedTuple):
    """`force` is −∇E, and `noise` the rounding in the energy."""

    point: Point
    energy: float
    noise: float
    outputs: Array
    force: Array


@dataclass(frozen=True)
class Network:
    """`sizes` has the unit of each row. With `aim` 0 there is no objective, only constraints."""

    problem: Problem
    units: Array
    sizes: Array
    gain: float
    biases: Array
    aim: float = 1.0

    def _fired(self, inputs: Array) -> Array:
        return np.where(self.problem.is_equality, inputs, np.maximum(inputs, 0))

    def _inputs(self, values: Array) -> Array:
        return self.biases + self.gain * values[..., 1:] / self.sizes[1:]

    def energy(self, values: Array) -> Array:
        """From the rows' values, at one place or many."""
        outputs = self._fired(self._inputs(values))
        penalty = ((outputs - self.biases) * (outputs + self.biases)).sum(axis=-1) / 2 / self.gain
        return self.aim * values[..., 0] / self.sizes[0] + penalty

    def state(self, point: Point) -> State:
        outputs = self._fired(self._inputs(point.values))
        weights = self._weights(outputs)
        bulk = np.abs(weights) @ point.bulk + self.biases @ self.biases / self.gain
        force = -weights @ point.slopes * self.units
        return State(point, float(self.energy(point.values)), ROUNDING * bulk, outputs, force)

    def _weights(self, outputs: Array) -> Array:
        return np.append(self.aim, outputs) / self.sizes

    def _wiring(self, state: State) -> tuple[Array, Array]:
        """The weights from the variables to the constraint neurons, and the rows' curvature."""
        point, units = state.point, self.units
        curvature = np.tensordot(self._weights(state.outputs), point.curvatures, 1)
        return point.slopes[1:] * units / self.sizes[1:, None], curvature * units * units[:, None]

    def stiffness(self, state: State) -> Array:
        """The second derivatives of the energy."""
        links, curvature = self._wiring(state)
        links = links[self.problem.is_equality | (state.outputs > 0)]
        return curvature + self.gain * links.T @ links

    def is_at_rest(self, state: State) -> bool:
        """Whether the force is no more than rounding.

        A high gain magnifies the rounding of gᵢ, but only along ∇gᵢ. Allowing for it in every
        direction would hide a real force along the constraint.
        """
        point, (links, curvature) = state.point, self._wiring(state)
        weights = np.abs(self._weights(state.outputs))
        own = weights @ (BALANCE * np.abs(point.slopes) + ROUNDING * point.slope_bulk) * self.units
        own += ROUNDING * np.abs(curvature).sum(axis=1)
        blur = self.gain * ROUNDING * (point.bulk[1:] / self.sizes[1:] + np.abs(links).sum(axis=1))
        is_on = self.problem.is_equality | (self._inputs(point.values) > -blur)
        along = links[is_on].T * blur[is_on]
        most = own + np.abs(along).sum(axis=1)
        if (np.abs(state.force) > most).any():
            return False
        own = np.maximum(own, 1e-6 * most) + 1e-300
        spread = np.hstack([np.eye(len(own)), along / own[:, None]])
        shares = np.linalg.lstsq(spread, state.force / own, rcond=None)[0]
        return bool(np.abs(shares).max() <= 1)

    def move(self, state: State, time_step: float) -> Array | None:
        """Δv = −Δt ∇E(v + Δv), the implicit Euler step, with ∇f and each gᵢ linear about v.

        A high gain makes the motion stiff, and an explicit step would have to be shorter than
        1/K. The equation is linear once it is known which constraint neurons fire at v + Δv, so
        it is solved for one such set after another. None means that Δt is too long.
        """
        (links, curvature), n = self._wiring(state), len(self.units)
        soft = curvature + np.eye(n) / time_step
        inputs, push = self._inputs(state.point.values), self.gain * links
        pull = state.force + state.outputs @ links  # the objective's part of the force
        move = np.zeros(n)
        for _ in range(MOST_SWITCHES):
            is_on = self.problem.is_equality | (inputs + push @ move > 0)
            on = links[is_on]
            if curvature.any() and not is_upward(soft + self.gain * on.T @ on):
                return None
            # Keeping the outputs as unknowns avoids adding 1/Δt to K, which would lose it.
            system = np.block([[soft, on.T], [on, -np.eye(len(on)) / self.gain]])
            try:
                goal = np.linalg.solve(system, np.append(pull, -inputs[is_on] / self.gain))[:n]
            except np.linalg.LinAlgError:
                return None
            if (is_on == (self.problem.is_equality | (inputs + push @ goal > 0))).all():
                return goal
            way = goal - move
            slope, bend = float((soft @ move - pull) @ way), float(way @ soft @ way)
            share = self._share(slope, bend, inputs + push @ move, push @ way)
            if not share > 1e-13:
                break
            move = move + share * way
        return move if move.any() else goal

    def _share(self, slope: float, bend: float, inputs: Array, change: Array) -> float:
        """How far along a line the step's equation is best met. Its miss is straight between
        the places where a neuron switches.
        """
        switches = -inputs / change
        shares = np.concatenate([[0], np.sort(switches[(switches > 0) & (switches < 1)]), [1]])
        fired = self._fired(inputs + shares[:, None] * change)
        misses = slope + bend * shares + fired @ change / self.gain
        return float(np.interp(0, np.maximum.accumulate(misses), shares))


class Step(NamedTuple):
    """The state that a step of length `time_step` reached. The start's is 0."""

    time_step: float
    x: Array
    values: Array
    energy: float
    outputs: Array
    force: Array


class Stage(NamedTuple):
    """The descent at one gain. `walls` counts the steps that landed where a row has no value."""

    network: Network
    steps: list[Step]
    last: State
    ending: Literal["rest", "far", "tired"]
    walls: int


def descend(network: Network, point: Point, time_step: float, far: Array) -> Stage:
    """Steps until the network is at rest, or beyond `far`. One that would raise the energy is
    taken again, shorter.
    """
    state, walls = network.state(point), 0
    steps = [_step(0.0, state)]
    for _ in range(MOST_STEPS):
        if (np.abs(state.point.x) > far).any() or state.energy < LOWEST_ENERGY:
            return Stage(network, steps, state, "far", walls)
        if network.is_at_rest(state):
            return Stage(network, steps, state, "rest", walls)
        if (move := network.move(state, time_step)) is not None:
            point = network.problem.at(state.point.x + move * network.units)
            walls += not point.is_defined
            reached = network.state(point)
            if point.is_defined and reached.energy <= state.energy + state.noise:
                state = reached
                steps.append(_step(time_step, state))
                time_step *= 2 if len(steps) <= SLOW_STEPS else 5
                continue
        time_step /= 8
    return Stage(network, steps, state, "tired", walls)


def _step(time_step: float, state: State) -> Step:
    point = state.point
    return Step(time_step, point.x, point.values, state.energy, state.outputs, state.force)
