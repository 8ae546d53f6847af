"""Weights on standardised numbers, and the same weights on the table's own."""

from typing import NamedTuple

import numpy as np

from chalklearn.features.design import Design
from chalklearn.table.intake import Array


class Scales(NamedTuple):
    """The network learns (y − origin) / unit. Each method changes its layers' matrices in place."""

    design: Design
    origin: float
    unit: float

    def to_table(self, layers: list[Array]) -> None:
        shift, spread, is_used = self._inputs()
        layers[0][1:] *= (is_used / spread)[:, None]
        layers[0][0] -= shift @ layers[0][1:]
        layers[-1] *= self.unit
        layers[-1][0] += self.origin

    def to_network(self, layers: list[Array]) -> None:
        shift, spread, _ = self._inputs()
        layers[-1][0] -= self.origin
        layers[-1] /= self.unit
        layers[0][0] += shift @ layers[0][1:]
        layers[0][1:] *= spread[:, None]

    def _inputs(self) -> tuple[Array, Array, Array]:
        design, scaling = self.design, self.design.scaling
        columns = [term.column for term in design.terms]
        is_scaled = np.array([term.code is None and scaling.on for term in design.terms])
        shift = np.where(is_scaled, design.origin[columns], 0.0)
        spread = np.where(is_scaled, scaling.spread[columns], 1.0)
        return shift, spread, ~is_scaled | scaling.varies[columns]
