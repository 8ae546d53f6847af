"""The weights of a Hopfield memory, kept as two thin matrices.

With the P patterns as the rows of X, both rules give W = Vᵀ X with a zero diagonal. Under Hebb's
rule V is X itself, and under the projection rule it is (X Xᵀ)⁺ X. The net inputs are then Vᵀ (X s),
less the diagonal's part. That takes N × P numbers and steps, where W itself would take N².
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from chalklearn.table.intake import Array

# Hebb's sums are whole numbers, which floats hold exactly. The projection rule's are fractions of
# about 1, and their rounding grows with N × P: up to 2e-16 times it, for patterns that are nearly
# the same. A net input within fifty times that counts as zero.
ZERO = 1e-9
ZERO_FOR_EACH_CELL = 1e-14
DEPENDENT = 1e-10  # a singular value below this share of the largest is a zero
HEBB_LOAD = 0.138  # random patterns for each pixel


@dataclass(frozen=True)
class Network:
    """`pixels` is Xᵀ and `duals` is Vᵀ, both (N, P), so that a pixel's numbers lie together."""

    rule: str
    pixels: Array
    duals: Array

    @classmethod
    def learn(cls, patterns: Array, rule: str) -> "Network":
        pixels = np.ascontiguousarray(patterns.T, np.float64)
        if rule == "hebb":
            return cls(rule, pixels, pixels)
        return cls(rule, pixels, np.ascontiguousarray(np.linalg.pinv(pixels, DEPENDENT).T))

    @property
    def size(self) -> int:
        return len(self.pixels)

    @property
    def capacity(self) -> int:
        return max(int(HEBB_LOAD * self.size), 1) if self.rule == "hebb" else self.size - 1

    @cached_property
    def tolerance(self) -> float:
        return max(ZERO, ZERO_FOR_EACH_CELL * self.pixels.size)

    @cached_property
    def diagonal(self) -> Array:
        """What each pixel's weight to itself would be, were it not set to zero."""
        return np.einsum("ik,ik->i", self.duals, self.pixels)

    @cached_property
    def loose(self) -> Array:
        """The pixels that the projection rule joins to no other.

        A row of a projection has the squared length w_ii, so w_ii = 1 leaves nothing for the rest.
        """
        return np.flatnonzero((self.diagonal > 1 - self.tolerance) & (self.rule == "projection"))

    @cached_property
    def wrong_pixels(self) -> Array:
        """For each stored pattern, how many of its pixels would flip. A stable one has none."""
        nets = self.duals @ (self.pixels.T @ self.pixels) - self.diagonal[:, None] * self.pixels
        return (wanted(cleaned(nets, self.tolerance), self.pixels) != self.pixels).sum(axis=0)

    def weights(self, rows: Array, columns: Array) -> Array:
        """A part of W."""
        part = self.duals[rows] @ self.pixels[columns].T
        part[rows[:, None] == columns] = 0
        return cleaned(part)

    def overlaps(self, state: Array) -> Array:
        """X s, in whole numbers."""
        return state @ self.pixels

    def nets(self, state: Array, overlaps: Array, units: Array | slice = slice(None)) -> Array:
        """h_i = Σ w_ij s_j for these pixels."""
        nets = self.duals[units] @ overlaps - self.diagonal[units] * state[units]
        return cleaned(nets, self.tolerance)

    def energy(self, state: Array) -> float:
        """E = −½ Σ Σ w_ij s_i s_j."""
        return float(cleaned(-0.5 * (state @ self.nets(state, self.overlaps(state)))))


def cleaned(values: Array, tolerance: float = ZERO) -> Array:
    """With an exact zero wherever rounding alone hides one."""
    return np.where(np.abs(values) < tolerance, 0.0, values)


def wanted(nets: Array, state: Array) -> Array:
    """The sign of the net input. At zero a pixel stays, and an unknown one (0) goes off."""
    return np.where(np.where(nets == 0, state, nets) > 0, 1.0, -1.0)
