"""Description length: the bits that it takes to send some rules, and then their mistakes."""

import math
from typing import NamedTuple

from chalklearn.symbolic.rules.examples import Tally

# Many conditions say nearly the same, so a rule is charged half its bits (Quinlan, 1993).
REDUNDANCY = 0.5


class Length(NamedTuple):
    """The bits for one class's rules, and what those rules cover and leave."""

    rules: float
    covered: Tally
    left: Tally

    @property
    def exceptions(self) -> float:
        """To point out the negatives that are covered, and the positives that are not."""
        return subset_bits(*self.covered) + subset_bits(*self.left)

    @property
    def bits(self) -> float:
        return self.rules + self.exceptions

    def with_rule(self, bits: float, covered: Tally) -> "Length":
        """`covered` is what the rule alone covers."""
        return Length(self.rules + bits, self.covered.plus(covered), self.left.without(covered))

    def without_rule(self, bits: float, covered: Tally) -> "Length":
        rules = max(self.rules - bits, 0.0)
        return Length(rules, self.covered.without(covered), self.left.plus(covered))


def subset_bits(chosen: float, others: float) -> float:
    """S = k log₂(m/k) + (m − k) log₂(m/(m − k)), to say which k of m things are chosen."""
    total = chosen + others
    return sum(part * math.log2(total / part) for part in (chosen, others) if part > 1e-12 * total)


def rule_bits(conditions: int, possible: int) -> float:
    """To say how many conditions a rule has, and which of those possible they are."""
    which = subset_bits(conditions, max(possible - conditions, 0))
    return REDUNDANCY * (math.log2(conditions) + which)
