"""`frequent_itemsets`."""

from collections.abc import Sequence
from typing import Any

from chalklearn.discovery.itemsets.forms import Layout
from chalklearn.discovery.itemsets.intake import as_baskets
from chalklearn.discovery.itemsets.results import Itemsets
from chalklearn.discovery.itemsets.search import Search, search
from chalklearn.discovery.itemsets.settings import MOST_SETS, Limits

ENOUGH_SETS = 50  # of two items or more, where no support is given


def frequent_itemsets(
    baskets: Any,
    min_support: float | str | None = None,
    *,
    closed: bool = False,
    max_length: int | None = None,
    max_sets: int = MOST_SETS,
    form: str = "auto",
    basket: str | Sequence[str] | None = None,
    item: str | None = None,
    item_separator: str | None = None,
    bins: int = 3,
    keep_case: bool = False,
    n_jobs: int | None = None,
) -> Itemsets:
    """The sets of items that many baskets hold, as a Polars frame whose `explain()` is the working.

    Args:
        baskets: Lists of items, a table, or the path of a file.
        min_support: An integer is a count of baskets; 0.05 or "5%" is a share. With none, it is
            lowered until fifty sets have two items or more.
        closed: Only the sets that no item can be added to without losing a basket.
        max_length: The most items in a set.
        max_sets: The budget. A search that would keep more sets raises `ChalkError`.
        form: How a table holds its baskets: "rows", "joined", "long", "onehot" or "table".
        basket: In a long table, the column or columns that name the basket.
        item: The column of items, in a long or a joined table.
        item_separator: What stands between the items of one cell or line.
        bins: Into how many ranges an ordinary table's numbers are cut.
        keep_case: Keep `Milk` and `milk` apart.
        n_jobs: Threads; all cores by default. It never changes the answer.
    """
    limits = Limits(closed, max_length, max_sets)
    given = as_baskets(baskets, Layout(form, basket, item, item_separator, bins, keep_case))
    return Itemsets.of(search(given, min_support, limits, n_jobs, _is_enough))


def _is_enough(found: Search) -> bool:
    return len(found) - len(found.sets[0].counts) >= ENOUGH_SETS
