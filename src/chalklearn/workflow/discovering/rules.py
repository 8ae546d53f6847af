"""A mined rule on the held-out rows: its test, its sentence and its picture."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.stats import hypergeom

from chalklearn.language import Value, listing, percent, say
from chalklearn.symbolic.rules.conditions import Test, Tests, condition_of, passing
from chalklearn.workflow.discovering.findings import Finding
from chalklearn.workflow.discovering.ground import Ground
from chalklearn.workflow.discovering.tallies import Bits, Count, Tally
from chalklearn.working import Axis, Bars, Block, Plot, Table

MEDIAN_ROWS = 20_000


def test_rules(ground: Ground, rules: Sequence[Tests]) -> list[Finding]:
    bits = Bits(ground.matrix[ground.held])
    return [_finding(ground, bits, rule) for rule in rules]


def _finding(ground: Ground, bits: Bits, rule: Tests) -> Finding:
    """Fisher's exact test of each condition, among the rows that meet the others: a rule is valid
    only if it needs them all.
    """
    found = bits.tally(rule)
    everyone, own, *parents = (
        Count(int(rows[0]), int(hits[0]))
        for rows, hits in (found.everyone, found.own, *found.parents)
    )
    tally, rest = Tally(everyone, own, parents), _less(everyone, own)
    chances = [hypergeom.sf(own.hits - 1, each.rows, each.hits, own.rows) for each in parents]
    coverage = own.rows / max(everyone.rows, 1)
    sentence = say(
        "workflow.kdd_rule",
        conditions=_words(ground, rule[:-1]),
        outcome=_words(ground, rule[-1:]),
        share=percent(_share(own)),
        others=percent(_share(rest)),
    )
    return Finding(
        "rule",
        list(dict.fromkeys(ground.names[test.column] for test in rule)),
        sentence,
        float(np.nan_to_num(max(chances), nan=1.0)),
        float(tally.strength()),
        coverage,
        partial(_evidence, ground, rule, tally),
        {
            "confidence": _share(own),
            "elsewhere": _share(rest),
            "base": _share(everyone),
            "gain": min(_share(own) - _share(_less(parent, own)) for parent in parents),
        },
        rule,
    )


def _less(whole: Count, part: Count) -> Count:
    return Count(whole.rows - part.rows, whole.hits - part.hits)


def _share(count: Count) -> float:
    return float(count.share)


def _words(ground: Ground, tests: Sequence[Test]) -> Value:
    return listing([condition_of(ground.schema, test).words() for test in tests], "and")


def _evidence(ground: Ground, rule: Tests, tally: Tally, id: str) -> list[Block]:
    *conditions, outcome = rule
    groups: list[tuple[Value, Count]] = [(_words(ground, conditions), tally.own)]
    if len(conditions) > 1:
        groups[0] = say("workflow.kdd_all_conditions"), tally.own
        for test, parent in zip(conditions, tally.parents, strict=True):
            name = say("workflow.kdd_all_but", condition=_words(ground, [test]))
            groups.append((name, _less(parent, tally.own)))
    groups.append((say("workflow.kdd_other_rows"), _less(tally.everyone, tally.own)))
    share = say("workflow.kdd_share_with", outcome=_words(ground, [outcome]))
    axes = (
        Axis(share),
        Axis(None, ticks=[g for g, _ in groups]),
    )
    plot = Plot(f"{id}-picture", None, *axes, [Bars([_share(count) for _, count in groups])])
    header = [
        say("workflow.kdd_held_rows"),
        say("workflow.rows"),
        _words(ground, [outcome]),
        say("workflow.kdd_share"),
    ]
    rows = [[name, count.rows, count.hits, percent(_share(count))] for name, count in groups]
    return [plot, Table(f"{id}-counts", header, rows, _medians(ground, rule))]


def _medians(ground: Ground, rule: Tests) -> Value:
    """Where the outcome is a threshold, the typical values on each side of the conditions."""
    *conditions, outcome = rule
    column = ground.schema.columns[outcome.column]
    if column.categories:
        return None
    cells = ground.matrix[ground.held[:MEDIAN_ROWS]][:, [test.column for test in rule]]
    cells = cells[~np.isnan(cells).any(axis=1)]
    tests = [test._replace(column=j) for j, test in enumerate(conditions)]
    covered = passing(tests, cells.T, np.arange(len(cells)))
    parts = cells[covered, -1], np.delete(cells[:, -1], covered)
    if not all(map(len, parts)):
        return None
    there, others = (column.decode(np.quantile(part, 0.5, method="lower")) for part in parts)
    return say("workflow.kdd_medians", name=column.name, there=there, others=others)
