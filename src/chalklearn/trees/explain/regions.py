"""A tree drawn over its rows: decision regions for two features, and steps for one."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from chalklearn.estimator import Heading, Rows
from chalklearn.language import say
from chalklearn.table.schema import Column
from chalklearn.trees.conditions import Condition
from chalklearn.trees.kernels.layout import Array
from chalklearn.trees.rules import rules
from chalklearn.trees.tree import Tree
from chalklearn.working import Axis, Line, Plot, Points, Regions
from chalklearn.working.plots import Layer, evenly, sampled

MOST_LEAVES = 2_000
MOST_TICKS = 20


@dataclass(frozen=True)
class Span:
    """A column as an axis, with a margin around its values."""

    column: Column
    low: float
    high: float

    @classmethod
    def of(cls, column: Column, values: Array) -> "Span":
        if column.categories:
            return cls(column, -0.5, len(column.categories) - 0.5)
        low, high = float(values.min()), float(values.max())
        margin = (high - low) / 20 or 0.5
        return cls(column, low - margin, high + margin)

    @property
    def axis(self) -> Axis:
        scale = "date" if self.column.kind == "date" else "linear"
        return Axis(self.column.name, scale, self.column.categories or None)  # type: ignore[arg-type]

    def stretches(self, conditions: tuple[Condition, ...]) -> list[tuple[float, float]]:
        """The parts of the axis that meet a rule's conditions."""
        own = next((c for c in conditions if c.column is self.column), Condition(self.column))
        if own.codes is not None:
            return [(code - 0.5, code + 0.5) for code in sorted(own.codes) if own.known]
        low = max(self.low, own.above.value) if own.above else self.low
        high = min(self.high, own.at_most.value) if own.at_most else self.high
        return [(low, high)] if own.known and low < high else []


def region_plot(heading: Heading, tree: Tree, rows: Rows) -> Plot | None:
    """None unless the tree depends on few enough columns to be drawn exactly."""
    columns = heading.schema.columns
    used = np.unique(tree.nodes.column[~tree.is_leaf]).tolist()
    used = list(range(len(columns))) if len(columns) <= 2 else used
    drawable = len(used) == 2 or (len(used) == 1 and tree.is_regression)
    if not drawable or tree.is_leaf.sum() > MOST_LEAVES:
        return None
    known = np.flatnonzero(~np.isnan(rows.matrix[:, used]).any(axis=1))
    if not len(known) or any(len(columns[j].categories) > MOST_TICKS for j in used):
        return None
    spans = [Span.of(columns[j], rows.matrix[known, j]) for j in used]
    sample = known[evenly(len(known))]
    points, target = rows.matrix[np.ix_(sample, used)].T, rows.target[sample]
    leaves = [node for node in tree.depth_first() if tree.is_leaf[node]]
    pieces = [
        (box, tree.answers[leaf].item())
        for leaf, rule in zip(leaves, rules(heading, tree), strict=True)
        for box in product(*(span.stretches(rule.conditions) for span in spans))
    ]
    layers: list[Layer]
    if len(used) == 1:
        x = [end for (stretch,), _ in sorted(pieces) for end in stretch]
        y = [answer for _, answer in sorted(pieces) for _ in range(2)]
        layers = [
            Points(points[0].tolist(), target.tolist(), 0, say("trees.training_rows")),
            Line(x, y, 1, say("trees.prediction")),
        ]
        caption = sampled(say("trees.step_plot"), len(sample), len(rows.target))
        return Plot("steps.plot", caption, spans[0].axis, Axis(heading.target), layers)

    boxes, answers = [(*box[0], *box[1]) for box, _ in pieces], [answer for _, answer in pieces]
    if tree.is_regression:
        scatter = Points(points[0].tolist(), points[1].tolist(), values=target.tolist())
        layers = [Regions(boxes, values=answers), scatter]
    else:
        layers = [Regions(boxes, colours=answers)]
        for code in np.unique(target).tolist():
            x, y = points[:, target == code].tolist()
            layers.append(Points(x, y, code, heading.labels[code]))
    shade = heading.target if tree.is_regression else None
    caption = sampled(say("trees.regions"), len(sample), len(rows.target))
    return Plot("regions.plot", caption, spans[0].axis, spans[1].axis, layers, shade)
