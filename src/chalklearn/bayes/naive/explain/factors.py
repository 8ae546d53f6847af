"""One row's factors: what each of its cells says for each class."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from chalklearn.bayes.naive.explain import wording as w
from chalklearn.bayes.naive.explain.model import densities, telling
from chalklearn.bayes.naive.model import Model
from chalklearn.bayes.showing import MINUS, TIMES, line_limit, paragraph
from chalklearn.language import Value, listing, quantity, say
from chalklearn.table.intake import Array
from chalklearn.working import Block, Formula, Table, maths
from chalklearn.working.maths import Expr, call, frac, group, row, sqrt, sup, var

MOST_WORKED, MOST_WORKED_IN_FULL = 2, 24  # columns whose densities are written out


@dataclass(frozen=True)
class Factors:
    """`logs` is columns × classes, from the kernel that predicts."""

    model: Model
    cells: Array
    logs: Array
    classes: list[int]
    full: bool

    @cached_property
    def used(self) -> list[int]:
        """The columns that give a factor."""
        is_used = ~np.isnan(self.cells)
        is_used[self.model.layout.numeric] &= self.model.normals.used
        return [int(j) for j in np.flatnonzero(is_used)]

    def column_of_logs(self, k: int) -> list[float]:
        """The prior's logarithm, and then each factor's."""
        return [self.model.factors.prior[k], *self.logs[self.used, k]]

    def shares(self, k: int) -> list[w.Share | None]:
        """The same as fractions, where they are."""
        return [w.prior_share(self.model, k), *(self._share(j, k) for j in self.used)]

    def blocks(self, in_logs: bool) -> list[Block]:
        model, columns = self.model, self.model.heading.schema.columns
        numeric = np.flatnonzero(np.isin(model.layout.numeric, self.used)).tolist()
        said: list[Value] = [say("bayes.each_factor"), *[say("bayes.is_density")] * bool(numeric)]
        if skipped := [columns[j].name for j in np.flatnonzero(np.isnan(self.cells))]:
            said.append(say("bayes.skipped", names=listing(skipped, limit=10)))
        if idle := [columns[j].name for j in model.layout.numeric[~model.normals.used]]:
            said.append(say("features.idle", names=listing(idle, limit=10)))
        blocks = [*paragraph(said), self._table(in_logs)]
        drawn = telling(model, numeric, MOST_WORKED_IN_FULL if self.full else MOST_WORKED)
        for c in drawn:
            blocks += [self._density(c, k, in_logs) for k in self.classes]
            blocks.append(densities(model, c, self.classes, self.cells[model.layout.numeric[c]]))
        return blocks

    def _share(self, j: int, k: int) -> w.Share | None:
        if not self.model.heading.schema.columns[j].categories:
            return None
        ratio = self.model.ratios[int(np.searchsorted(self.model.layout.categorical, j))]
        return w.Share.of(ratio, k, int(self.cells[j]))

    def _table(self, in_logs: bool) -> Table:
        """Of too many columns, those that tell the classes furthest apart."""
        model, classes, used = self.model, self.classes, np.array(self.used, int)
        apart = np.ptp(self.logs[used][:, classes].clip(-1e305), axis=1)
        shown = np.sort(used[np.argsort(-apart, kind="stable")[: line_limit(self.full)]])

        def cell(log: float, share: w.Share | None = None) -> Value:
            if in_logs:
                return quantity(log) if log > -np.inf else "−∞"
            return share.cell if share else quantity(math.exp(log))

        priors = [cell(model.factors.prior[k], w.prior_share(model, k)) for k in classes]
        rows: list[list[Value]] = [[say("bayes.prior"), None, *priors]]
        for j in shown.tolist():
            column = model.heading.schema.columns[j]
            factors = [cell(self.logs[j, k], self._share(j, k)) for k in classes]
            rows.append([column.name, column.decode(self.cells[j]), *factors])
        if len(others := np.setdiff1d(used, shown)):
            rest = map(cell, self.logs[others][:, classes].sum(axis=0))
            rows.append([say("features.more_terms", count=len(others)), None, *rest])
        header: list[Value] = [say("features.column"), say("features.value")]
        header += [model.heading.labels[k] for k in classes]
        return Table("factors.table", header, rows, say("bayes.logs") if in_logs else None)

    def _density(self, c: int, k: int, in_logs: bool) -> Formula:
        def curve(x: Expr, mean: Expr, deviation: Expr, root: Expr, *times: Expr) -> Expr:
            power = frac(sup(group(x, MINUS, mean), 2), row(2, *times, sup(deviation, 2)))
            width = row(root, *times, deviation)
            if in_logs:
                return row(MINUS, call("ln", width), MINUS, power)
            return row(frac(1, width), *times, call("exp", row(MINUS, power)))

        j, heading = self.model.layout.numeric[c], self.model.heading
        mean, deviation = (part[k, c] for part in self.model.normals[:2])
        values = w.number(self.cells[j], deviation), w.number(mean, deviation), quantity(deviation)
        name, log = w.given(heading.schema.names[j], heading.labels[k], "p"), self.logs[j, k]
        return Formula(
            f"density{j + 1}.{k + 1}",
            row(maths.name("ln"), name) if in_logs else name,
            curve(var("x"), var("μ"), var("σ"), sqrt(2, var("π")))
            if k == self.classes[0]
            else None,
            curve(*values, quantity(math.sqrt(2 * math.pi)), TIMES),
            quantity(log if in_logs else math.exp(log)),
        )
