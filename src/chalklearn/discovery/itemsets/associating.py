"""`association_rules`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from chalklearn.discovery.itemsets.forms import Layout
from chalklearn.discovery.itemsets.intake import as_baskets
from chalklearn.discovery.itemsets.results import Itemsets, Rules
from chalklearn.discovery.itemsets.rules import Demands, derive
from chalklearn.discovery.itemsets.search import Search, search
from chalklearn.discovery.itemsets.settings import MOST_RULES, MOST_SETS, Limits
from chalklearn.language import ChalkError

# Where no support is given, it is lowered until so many minimal rules have such a lift, or there
# are so many sets.
ENOUGH_RULES, TELLING_LIFT, PLENTY_OF_SETS = 20, 1.25, 5_000


def association_rules(
    baskets: Any,
    min_support: float | str | None = None,
    min_confidence: float | str = 0.5,
    *,
    min_lift: float | str = 0.0,
    max_length: int | None = None,
    max_consequent: int | None = None,
    sort_by: str = "lift",
    max_sets: int = MOST_SETS,
    max_rules: int = MOST_RULES,
    form: str = "auto",
    basket: str | Sequence[str] | None = None,
    item: str | None = None,
    item_separator: str | None = None,
    bins: int = 3,
    keep_case: bool = False,
    n_jobs: int | None = None,
) -> Rules:
    """Rules A → B, best first, as a Polars frame whose `explain()` is the working.

    The keywords that are not listed here are those of `frequent_itemsets`.

    Args:
        baskets: What `frequent_itemsets` takes, or what it returned.
        min_support: Of A and B together. With none, it is lowered until twenty minimal rules
            have a lift of 1.25.
        min_confidence: The least share of the baskets with A that have B too.
        min_lift: How many times commoner B must be with A than in all baskets.
        max_consequent: The most items in B.
        sort_by: "lift", "confidence", "leverage" or "support".
        max_rules: The budget. More rules than this raise `ChalkError`.
    """
    demands = Demands.checked(min_confidence, min_lift, max_consequent, sort_by, max_rules)
    limits = Limits(False, max_length, max_sets)
    if isinstance(baskets, Itemsets):
        if min_support is not None or max_length is not None:
            raise ChalkError("discovery.items_mined_already")
        if baskets.search.limits.closed:
            raise ChalkError("discovery.items_rules_of_closed")
        return Rules.of(derive(baskets.search, demands))

    def is_enough(found: Search) -> bool:
        rules = derive(found, replace(demands, sort_by="count")).frame
        telling = rules.filter(pl.col("minimal"), pl.col("lift") >= TELLING_LIFT)
        return len(telling) >= ENOUGH_RULES or len(found) >= PLENTY_OF_SETS

    given = as_baskets(baskets, Layout(form, basket, item, item_separator, bins, keep_case))
    return Rules.of(derive(search(given, min_support, limits, n_jobs, is_enough), demands))
