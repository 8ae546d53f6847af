"""What learning is told, and the evidence that it leaves for the working."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from chalklearn.symbolic.rules.conditions import Tests
from chalklearn.symbolic.rules.examples import Sample, Tally
from chalklearn.symbolic.rules.growing import Growth, Pruning
from chalklearn.symbolic.rules.lengths import Length

Stop = Literal["covered", "no_rule", "wrong", "long", "enough"]


class Recipe(NamedTuple):
    """The first `detailed` rules that are tried keep their candidates and their rows."""

    pruning: str | None
    rounds: int
    least: float
    max_conditions: int | None
    max_rules: int | None
    seed: int
    detailed: int = 0


class Attempt(NamedTuple):
    """A new rule. `covered` counts the rows that no other rule covers, growing and pruning alike.

    `length` is that of the class's rules with it. `held` has the pruning rows, if it is detailed.
    """

    growing: Tally
    judging: Tally
    held: Sample | None
    growth: Growth
    pruning: Pruning | None
    tests: Tests
    covered: Tally
    length: Length
    is_detailed: bool


class Covering(NamedTuple):
    """Rules were added one by one. If it stopped as "wrong", the last attempt was not added."""

    start: Length
    attempts: list[Attempt]
    stop: Stop


class Version(NamedTuple):
    kind: Literal["original", "replacement", "revision"]
    tests: Tests
    covered: Tally
    length: Length


class Contest(NamedTuple):
    """A rule against its other versions."""

    versions: list[Version]
    winner: Version


class Deletion(NamedTuple):
    """`is_wrong` says that the rule went for its mistakes, whatever its bits."""

    tests: Tests
    covered: Tally
    with_it: float
    without_it: float
    is_wrong: bool


class Round(NamedTuple):
    """The first round has no contests."""

    contests: list[Contest]
    covering: Covering
    deletions: list[Deletion]


@dataclass
class Stage:
    """The learning of one class, on the rows that the rules of earlier classes leave."""

    label: int
    rows: Tally
    rounds: list[Round] = field(default_factory=list)
    rules: list[Tests] = field(default_factory=list)
