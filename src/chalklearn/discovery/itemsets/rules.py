"""Rules A → B from frequent sets. Every count that a rule needs is in a level already.

    confidence = n(A ∪ B) / n(A)      lift = confidence / (n(B) / N)
    leverage = n(A ∪ B) / N − n(A) / N × n(B) / N

Moving an item from A to B can only lower the confidence, so only rules that pass are grown.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from chalklearn.discovery.itemsets.levels import Level, OverBudget, key
from chalklearn.discovery.itemsets.search import Search
from chalklearn.discovery.itemsets.settings import MOST_RULES, SLACK, check_whole, number
from chalklearn.language import ChalkError, say, suggestion
from chalklearn.progress import progress
from chalklearn.table.intake import Array

ORDERS = ("lift", "confidence", "leverage", "support")
RECORDED_SETS = 200  # of each size, whose rules are kept for the working even if they fail
SETS_AT_ONCE = 2**12


@dataclass(frozen=True)
class Demands:
    min_confidence: float
    min_lift: float
    max_consequent: int | None
    sort_by: str
    max_rules: int

    @classmethod
    def checked(
        cls,
        min_confidence: Any,
        min_lift: Any = 0,
        max_consequent: int | None = None,
        sort_by: str = "lift",
        max_rules: int = MOST_RULES,
    ) -> "Demands":
        if not 0 <= number(min_confidence) <= 1:
            raise ChalkError("discovery.items_bad_confidence", value=str(min_confidence))
        if not 0 <= number(min_lift) < np.inf:
            kind, value = say("number"), str(min_lift)
            raise ChalkError("below_range", name="min_lift", kind=kind, least=0, value=value)
        if sort_by not in ORDERS:
            hint = suggestion(str(sort_by), ORDERS)
            raise ChalkError("bad_choice", name="sort_by", value=str(sort_by), hint=hint)
        check_whole("max_rules", max_rules)
        if max_consequent is not None:
            check_whole("max_consequent", max_consequent)
        return cls(number(min_confidence), number(min_lift), max_consequent, sort_by, max_rules)


class Splits(NamedTuple):
    """Rules with the same sizes of A and B. The first three are rows in the levels."""

    whole: Array
    left: Array
    right: Array
    confidence: Array
    lift: Array
    is_kept: Array
    is_minimal: Array

    def where(self, mask: Array) -> "Splits":
        return Splits(*(column[mask] for column in self))


@dataclass(frozen=True)
class Derivation:
    """`tried` has the rules of the first sets, kept or not. `attempts` counts all that were."""

    search: Search
    demands: Demands
    frame: pl.DataFrame
    tried: pl.DataFrame
    attempts: int
    best_confidence: float


def derive(search: Search, demands: Demands) -> Derivation:
    kept, tried, attempts, found, best = [], [], 0, 0, 0.0
    for sizes, splits in _splits(search, demands):
        attempts, found = attempts + len(splits.whole), found + int(splits.is_kept.sum())
        best = splits.confidence.max(initial=best)
        if found > demands.max_rules:
            raise OverBudget("discovery.items_rule_budget", limit=demands.max_rules)
        kept.append((sizes, splits.where(splits.is_kept)))
        if (is_first := splits.whole < RECORDED_SETS).any():
            tried.append((sizes, splits.where(is_first)))
    order = list(dict.fromkeys([demands.sort_by, "confidence", "count", "lift"]))
    frame = _frame(search, kept).sort(order, descending=True, maintain_order=True)
    return Derivation(search, demands, frame, _frame(search, tried), attempts, float(best))


def _splits(search: Search, demands: Demands) -> Iterator[tuple[tuple[int, int], Splits]]:
    levels, done = search.levels, 0
    keys = [np.empty(0), *(level.keys() for level in levels[1:])]
    best = (levels[1].counts / search.total)[:, None]
    for level in levels[2:]:
        rivals = _rivals(level, best)
        best = np.maximum(rivals, level.counts[:, None] / _below(levels, level))
        for first in range(0, len(level), SETS_AT_ONCE):
            whole = left = np.arange(first, min(first + SETS_AT_ONCE, len(level)))
            right, last, done = np.zeros_like(whole), np.full_like(whole, -1), done + len(whole)
            for moved in range(min(level.size - 1, demands.max_consequent or level.size)):
                # B takes its items in order, so that each rule is reached once.
                rows, last = np.nonzero(np.arange(level.size) > last[:, None])
                whole, sizes = whole[rows], (level.size - moved - 1, moved + 1)
                left = levels[sizes[0] + 1].subsets[left[rows], last - moved]
                right = keys[sizes[1]].searchsorted(key(right[rows], level.items[whole, last]))
                both, given = level.counts[whole], levels[sizes[0]].counts[left]
                confidence = both / given
                lift = both * search.total / (given * levels[sizes[1]].counts[right])
                passes = confidence >= demands.min_confidence * SLACK
                is_kept = passes & (lift >= demands.min_lift * SLACK)
                is_minimal = (confidence > rivals[whole, last]) & (moved == 0)
                yield sizes, Splits(whole, left, right, confidence, lift, is_kept, is_minimal)
                whole, left, right, last = (each[passes] for each in (whole, left, right, last))
            progress(say("discovery.items_deriving"), done / sum(map(len, levels[2:])))


def _below(levels: Sequence[Level], level: Level) -> Array:
    return levels[level.size - 1].counts[level.subsets]


def _rivals(level: Level, best: Array) -> Array:
    """For each set and item, the best confidence in that item from only some of the other items.

    `best` is the same for the level below, but from some or all of the others.
    """
    rivals = np.zeros(level.items.shape)
    for place in range(level.size):
        others = np.arange(level.size) != place
        rivals[:, others] = np.maximum(rivals[:, others], best[level.subsets[:, place]])
    return rivals


def _frame(search: Search, parts: Sequence[tuple[tuple[int, int], Splits]]) -> pl.DataFrame:
    levels, total, frames = search.levels, search.total, []
    none = Splits(*(np.empty(0, kind) for kind in (int, int, int, float, float, bool, bool)))
    for (before, after), splits in parts or [((0, 0), none)]:
        both = levels[before + after].counts[splits.whole]
        given, then = levels[before].counts[splits.left], levels[after].counts[splits.right]
        columns = {
            "antecedent": search.lists(levels[before].items[splits.left]),
            "consequent": search.lists(levels[after].items[splits.right]),
            "count": both,
            "support": both / total,
            "confidence": splits.confidence,
            "lift": splits.lift,
            "leverage": (both * total - given * then) / total**2,
            "minimal": splits.is_minimal,
            "antecedent_count": given,
            "consequent_count": then,
            "kept": splits.is_kept,
            "set": splits.whole + sum(map(len, levels[: before + after])),
        }
        frames.append(pl.DataFrame(columns))
    return pl.concat(frames)
