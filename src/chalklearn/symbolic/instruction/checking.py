"""Checking a new rule against the earlier ones and the known examples."""

from collections.abc import Mapping
from dataclasses import dataclass

from chalklearn.language import ChalkError, Message
from chalklearn.symbolic.instruction.binding import doubts
from chalklearn.symbolic.instruction.cells import Cell
from chalklearn.symbolic.instruction.examples import Examples, Trial, agrees
from chalklearn.symbolic.instruction.regions import lies_within, shared_row
from chalklearn.symbolic.instruction.rules import Rule


@dataclass(frozen=True)
class Overlap:
    """An earlier rule that covers some of the same rows, such as `row`."""

    number: int
    rule: Rule
    row: Mapping[str, Cell | None]
    agrees: bool
    is_within_it: bool
    contains_it: bool


@dataclass(frozen=True)
class Checks:
    """`implied_by` are earlier rules that between them already give this answer for every row."""

    rule: Rule
    doubts: list[Message]
    earlier: int
    overlaps: list[Overlap]
    implied_by: list[int]
    trial: Trial

    @property
    def same_as(self) -> int | None:
        return next((o.number for o in self.overlaps if o.is_within_it and o.contains_it), None)


def check(rule: Rule, earlier: Mapping[int, Rule], examples: Examples) -> Checks:
    """Refuses a rule that gives the very rows of an earlier one another answer."""
    overlaps = []
    for number, other in earlier.items():
        if (row := shared_row(rule, other)) is not None:
            within, contains = lies_within(rule, [other]), lies_within(other, [rule])
            is_same = agrees(rule.answer, other.answer)
            if within and contains and not is_same:
                words = other.words(examples.target)
                raise ChalkError("symbolic.told_opposite", number=number, rule=words)
            overlaps.append(Overlap(number, other, row, is_same, within, contains))
    implied_by = _implying(rule, [overlap for overlap in overlaps if overlap.agrees])
    return Checks(
        rule, doubts(rule, examples), len(earlier), overlaps, implied_by, examples.trial(rule)
    )


def _implying(rule: Rule, agreeing: list[Overlap]) -> list[int]:
    """One rule if one is enough; or else a set from which none can be spared."""
    for overlap in agreeing:
        if overlap.is_within_it:
            return [overlap.number]
    needed = {overlap.number: overlap.rule for overlap in agreeing}
    if not lies_within(rule, list(needed.values())):
        return []
    for number in list(needed):
        if lies_within(rule, [other for n, other in needed.items() if n != number]):
            del needed[number]
    return list(needed)
