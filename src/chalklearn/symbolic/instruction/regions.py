"""The rows that rules cover, compared exactly: do two overlap, and does one lie within others?

A column's conditions cut its values into a few stretches, on each of which every condition has one
verdict. So it is enough to try one value from each. Any cell may be a gap, or a word not yet seen.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import TypeAlias

from chalklearn.symbolic.instruction.cells import Cell
from chalklearn.symbolic.instruction.rules import Condition, Conjunction, Rule

OTHER = "\0"  # stands for a word that no condition names
MOST_STEPS = 20_000  # in showing that several rules together imply another

Demand: TypeAlias = tuple[Condition, bool]  # that the condition holds, or that it does not


def example(conditions: Conjunction) -> dict[str, Cell | None] | None:
    """A row that meets the conditions, if any can."""
    return _row([(condition, True) for condition in conditions])


def shared_row(first: Rule, second: Rule) -> dict[str, Cell | None] | None:
    """A row that both rules cover, if there is one."""
    rows = (example(a + b) for a in first.alternatives for b in second.alternatives)
    return next((row for row in rows if row is not None), None)


def lies_within(rule: Rule, others: Sequence[Rule]) -> bool:
    """Whether every row that the rule covers is covered by one of the others.

    It searches for a row that escapes them all, by failing one condition of each in turn.
    A search that grows too long answers no.
    """
    fences = [conditions for other in others for conditions in other.alternatives]
    stack = [([(c, True) for c in conditions], 0) for conditions in rule.alternatives]
    for _ in range(MOST_STEPS):
        if not stack:
            return True
        demands, passed = stack.pop()
        if _row(demands) is None:
            continue
        while passed < len(fences) and _row(demands + [(c, True) for c in fences[passed]]) is None:
            passed += 1
        if passed == len(fences):
            return False
        fence = fences[passed]
        for j, failed in enumerate(fence):
            stack.append(([*demands, *((c, True) for c in fence[:j]), (failed, False)], passed + 1))
    return False


def _row(demands: Sequence[Demand]) -> dict[str, Cell | None] | None:
    columns: dict[str, list[Demand]] = {}
    for demand in demands:
        columns.setdefault(demand[0].column, []).append(demand)
    row = {}
    for name, asked in columns.items():
        if not (found := _cell(tuple(asked))):
            return None
        row[name] = found[0]
    return row


@lru_cache(maxsize=2**14)
def _cell(demands: tuple[Demand, ...]) -> tuple[Cell | None, ...]:
    """One cell that meets the demands on its column, or none."""
    for cell in _candidates([value for condition, _ in demands for value in condition.values]):
        if all(bool(condition.holds(cell)) == wanted for condition, wanted in demands):
            return (cell,)
    return ()


def _candidates(named: list[Cell]) -> Iterator[Cell | None]:
    yield from named
    if numbers := sorted({value for value in named if isinstance(value, float)}):
        yield from (low / 2 + high / 2 for low, high in pairwise(numbers))
        yield numbers[-1] + max(1.0, abs(numbers[-1]) / 2**20)
        yield numbers[0] - max(1.0, abs(numbers[0]) / 2**20)
    if moments := sorted({value for value in named if isinstance(value, datetime)}):
        yield from (low + (high - low) / 2 for low, high in pairwise(moments))
        yield moments[-1] + min(timedelta(1), datetime.max - moments[-1])
        yield moments[0] - min(timedelta(1), moments[0] - datetime.min)
    if not numbers and not moments:
        yield OTHER
    yield None
