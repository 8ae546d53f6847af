"""A fitted memory, and what it makes of a probe."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from chalklearn.language import Message, Value, listing, say
from chalklearn.neural.memory.network import Network
from chalklearn.neural.memory.patterns import Patterns
from chalklearn.neural.memory.settling import Run
from chalklearn.table.intake import Array

Ending: TypeAlias = Literal["stored", "inverted", "spurious", "cycle", "unfinished"]
MOST_NAMED = 10


class Match(NamedTuple):
    """How a recall ended. `distance` counts the pixels that differ from the `nearest` pattern, or
    for an "inverted" ending from its negative. `sweeps` counts those that changed something.
    """

    state: Array
    ending: Ending
    nearest: str
    distance: int
    flips: int
    sweeps: int
    energy: float


@dataclass(frozen=True)
class Memory:
    """`rejected` is `wrong_pixels` under Hebb's rule, if that was tried and given up."""

    patterns: Patterns
    network: Network
    rejected: Array | None = None

    @classmethod
    def learn(cls, patterns: Patterns, rule: str) -> "Memory":
        network = Network.learn(patterns.rows, "hebb" if rule == "auto" else rule)
        if rule == "auto" and network.wrong_pixels.any():
            return cls(patterns, Network.learn(patterns.rows, "projection"), network.wrong_pixels)
        return cls(patterns, network)

    def distances(self, state: Array) -> Array:
        """How many of the state's known pixels differ from each pattern."""
        return (np.count_nonzero(state) - self.network.overlaps(state)).astype(np.int64) // 2

    def match(self, run: Run) -> Match:
        state = run.state()
        distances = self.distances(state)
        ending: Ending = "spurious" if run.end == "rest" else run.end
        if ending == "spurious" and distances.min() == 0:
            ending = "stored"
        elif ending == "spurious" and distances.max() == len(state):
            ending, distances = "inverted", len(state) - distances
        nearest = self.patterns.names[distances.argmin()]
        counts = int(distances.min()), run.flips, len(run.sweeps)
        state = state.reshape(self.patterns.shape).astype(np.int64)
        return Match(state, ending, nearest, *counts, float(run.energies[-1]))

    def mixture(self, state: Array) -> list[tuple[str, bool]]:
        """The three patterns whose majority vote is this state, and whether each is inverted."""
        overlaps = self.network.overlaps(state)
        three = np.sort(np.argsort(-np.abs(overlaps), kind="stable")[:3])
        votes = self.network.pixels[:, three] @ np.sign(overlaps[three])
        if len(three) < 3 or not np.array_equal(np.sign(votes), state):
            return []
        return [(self.patterns.names[k], bool(overlaps[k] < 0)) for k in three]

    @cached_property
    def remarks(self) -> list[Message]:
        """What a user should know before trusting this memory."""
        network, remarks = self.network, []
        if self.rejected is not None:
            remarks.append(say("neural.memory_moved", **self._unstable(self.rejected)))
        if network.wrong_pixels.any():
            unstable = self._unstable(network.wrong_pixels)
            remarks.append(say("neural.memory_unstable", capacity=network.capacity, **unstable))
        first: dict[bytes, int] = {}
        for k, row in enumerate(self.patterns.rows):
            if (earlier := first.setdefault(row.tobytes(), k)) != k:
                names = self.patterns.names
                remarks.append(say("neural.memory_twice", name=names[k], first=names[earlier]))
                break
        if len(network.loose) == network.size:
            remarks.append(say("neural.memory_full", pixels=network.size))
        elif len(network.loose):
            loose = listing((network.loose + 1).tolist(), limit=MOST_NAMED)
            remarks.append(say("neural.memory_loose", count=len(network.loose), pixels=loose))
        return remarks

    def _unstable(self, wrong_pixels: Array) -> dict[str, Value]:
        names = [self.patterns.names[k] for k in np.flatnonzero(wrong_pixels)]
        shown = listing(names, limit=MOST_NAMED)
        return {"count": len(names), "total": len(wrong_pixels), "names": shown}
