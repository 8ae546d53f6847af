"""Findings against a knowledge base: is one known already, and adding those that are not."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl

from chalklearn.language import LANGUAGES, Message, say
from chalklearn.symbolic.instruction.cells import key_of, read_cell
from chalklearn.symbolic.instruction.rules import Condition, Rule
from chalklearn.symbolic.rules.conditions import Test, condition_of
from chalklearn.table.names import match_column
from chalklearn.workflow.discovering.findings import Finding
from chalklearn.workflow.discovering.ground import Ground
from chalklearn.workflow.discovering.judging import ADJUSTED_ROWS

if TYPE_CHECKING:
    from chalklearn.workflow.knowledge.system import LearningSystem

COVERED = 0.9  # of a finding's rows, that known rules must give the same answer
SURE = 0.8  # the confidence from which a finding may answer questions


class Known:
    """Called with a finding, it says what in the knowledge base implies it, if anything does."""

    def __init__(self, system: "LearningSystem", ground: Ground) -> None:
        self.ground, self.target = ground, match_column(system.target, ground.names)
        self.findings = [(p.number, json.loads(p.content)) for p in system.knowledge("finding")]
        rows = ground.cleaned.observed[ground.held[:ADJUSTED_ROWS]]
        self.table = pl.DataFrame([_comparable(column) for column in rows])
        self.rules = []
        for kind in ("told", "induced"):
            unanswered = pl.repeat(True, len(rows), eager=True)
            for piece in system.knowledge(kind):
                rule = piece.rule.changed(self._renamed)
                covered = rule.covers(self.table) & unanswered
                if kind == "induced":  # the first that applies answers
                    unanswered &= ~covered
                if piece.status == "active":
                    self.rules.append((piece.number, rule, covered))

    def __call__(self, finding: Finding) -> Message | None:
        for number, stored in self.findings:
            names = {match_column(name, self.ground.names) for name in stored["columns"]}
            if stored["kind"] == finding.kind and names == set(finding.columns):
                return say("workflow.kdd_is_known", number=number)
        if finding.kind != "rule" or self.target not in finding.columns:
            return None
        for number, rule, _ in self.rules:  # the same relation, whichever way round it is put
            if {self.target, *(c.column for c in rule.conditions)} == set(finding.columns):
                return say("workflow.kdd_is_known", number=number)
        if not (own := as_rule(finding, self.ground, self.target)):
            return None
        rows = own.covers(self.table)
        parts = {
            n: rows & c for n, rule, c in self.rules if key_of(rule.answer) == key_of(own.answer)
        }
        if parts and pl.select(
            pl.any_horizontal(parts.values())
        ).to_series().sum() >= COVERED * int(rows.sum()):
            return say("workflow.kdd_is_known", number=max(parts, key=lambda n: parts[n].sum()))
        return None

    def _renamed(self, condition: Condition) -> Condition:
        name = match_column(condition.column, self.table.columns)
        return condition._replace(column=name or condition.column)


def _comparable(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Duration:
        return column.dt.total_microseconds() / 1e6
    if column.dtype.is_numeric():
        return column.cast(pl.Float64)
    return column.cast(pl.Datetime("us") if column.dtype in (pl.Date, pl.Datetime) else pl.String)


def as_rule(finding: Finding, ground: Ground, target: str | None) -> Rule | None:
    """The finding as a knowledge base's rule, if it concludes one value of the target."""
    if finding.kind != "rule" or finding.columns[-1] != target:
        return None
    *conditions, outcome = (_condition(test, ground) for test in finding.tests)
    return Rule((tuple(conditions),), outcome.values[0]) if outcome.sign == "=" else None


def _condition(test: Test, ground: Ground) -> Condition:
    name, sign, value = condition_of(ground.schema, test)
    is_text = isinstance(value, str) and not ground.cleaned.observed[name].dtype.is_numeric()
    cell = read_cell(name, value, "categorical" if is_text else None)
    assert cell is not None
    return Condition(name, sign, (cell,))  # type: ignore[arg-type]


def add_findings(
    system: "LearningSystem", findings: Sequence[Finding], ground: Ground, source: str | None
) -> list[int]:
    """Each is kept as a finding. A rule that is sure enough about the target is told as well."""
    target, entries = match_column(system.target, ground.names), []
    for finding in findings:
        rule = as_rule(finding, ground, target)
        about = {"kind": finding.kind, "columns": finding.columns}
        texts = {lang: finding.to_text(lang) for lang in LANGUAGES}
        entries.append(
            (about | texts, rule if rule and finding.figures["confidence"] >= SURE else None)
        )
    return system._keep_findings(entries, source)
