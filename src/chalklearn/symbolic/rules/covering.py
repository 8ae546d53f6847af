"""The rules of one class, by RIPPER (Cohen, 1995): cover, optimise, delete what does not pay."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from chalklearn.symbolic.rules.conditions import Tests, passing, tightest
from chalklearn.symbolic.rules.examples import Examples, Sample, Tally
from chalklearn.symbolic.rules.growing import Grower, Pruning, worth
from chalklearn.symbolic.rules.lengths import Length, rule_bits
from chalklearn.symbolic.rules.records import (
    Attempt,
    Contest,
    Covering,
    Deletion,
    Recipe,
    Round,
    Stage,
    Stop,
    Version,
)
from chalklearn.table.intake import Array

SLACK = 64  # bits by which the rules may outgrow the shortest description before covering stops
SAME_BITS = 1e-6


class Member(NamedTuple):
    """A rule, and the open rows that pass it."""

    tests: Tests
    rows: Array


class Coverer:
    """Learns one class after another. Each takes the rows that its rules cover out of `open`."""

    def __init__(self, examples: Examples, recipe: Recipe) -> None:
        self.open = np.arange(len(examples.target))
        self._examples, self._recipe = examples, recipe
        self._grower = Grower(examples, recipe.least, recipe.max_conditions)
        self._random = np.random.RandomState(recipe.seed)
        self._possible, self._details_left = examples.n_conditions, recipe.detailed
        self._times = np.zeros(len(self.open), np.int32)  # how many rules cover each row

    def learn(self, label: int, report: Callable[[float], None]) -> Stage:
        """`report` is told what share of this class's work is done."""
        self._is_positive = self._examples.target == label
        self._members: list[Member] = []
        stage = Stage(label, self._sample(self.open).tally())
        self._length = Length(0.0, Tally(0.0, 0.0), stage.rows)
        count = 1 + (self._recipe.rounds if self._recipe.pruning else 0)
        for done in range(count):
            contests = []
            for place in range(len(self._members)):
                report((done + place / len(self._members)) / count)
                contests.append(self._optimise(place))
            covering = self._cover(report, (done + (done > 0)) / count, (done + 1) / count)
            stage.rounds.append(Round(contests, covering, self._delete()))
            before, stage.rules = stage.rules, [member.tests for member in self._members]
            if stage.rules == before and self._recipe.pruning == "length":
                break  # nothing is drawn at random, so another round would be the same
        self.open = self._free().rows
        return stage

    def _cover(self, report: Callable[[float], None], begun: float, ended: float) -> Covering:
        """Adds rules for the positives that no rule covers yet, as progress runs up to `ended`."""
        start, attempts = self._length, list[Attempt]()
        shortest = start.bits
        stop: Stop
        while True:
            free = self._free()
            if not free.is_positive.any():
                stop = "covered"
                break
            if len(self._members) == self._recipe.max_rules:
                stop = "enough"
                break
            report(begun + (ended - begun) * (1 - self._length.left.p / (start.left.p or 1)))
            if (attempt := self._attempt(free)) is None:
                stop = "no_rule"
                break
            attempts.append(attempt)
            if not attempt.covered.is_mostly_right:
                stop = "wrong"
                break
            self._insert(len(self._members), self._member(attempt.tests))
            shortest = min(shortest, self._length.bits)
            if self._recipe.pruning and self._length.bits > shortest + SLACK:
                stop = "long"
                break
        return Covering(start, attempts, stop)

    def _attempt(self, free: Sample) -> Attempt | None:
        growing, judging = self._split(free)
        is_detailed = self._details_left > 0
        growth = self._grower.grow(growing, with_leaders=is_detailed)
        if not growth.tests:
            return None
        self._details_left -= 1
        tests, pruning = growth.tests, None
        if self._recipe.pruning:
            pruning = self._prune(judging, tests, worth)
            tests = tests[: pruning.kept]
        tests = tightest(tests)
        covered, length = self._tried(tests, free)
        held = judging if is_detailed and judging is not growing else None
        parts = growing.tally(), judging.tally(), held
        return Attempt(*parts, growth, pruning, tests, covered, length, is_detailed)

    def _optimise(self, place: int) -> Contest:
        """Grows the rule anew, and grows it further, on the rows that the other rules leave. Both
        are pruned to the fewest errors of all the rules, and the shortest description wins.
        """
        member = self._remove(place)
        free = self._free()
        growing, judging = self._split(free)
        versions = [Version("original", member.tests, *self._tried(member.tests, free))]
        for start in ((), member.tests):
            if tests := self._grower.grow(growing, start).tests:
                kept = self._prune(judging, tests, lambda covered: covered.p - covered.n).kept
                tests = tightest(tests[:kept])
                if set(tests) != set(member.tests):
                    tried = self._tried(tests, free)
                    versions.append(Version("revision" if start else "replacement", tests, *tried))
        winner = versions[0]
        for version in versions[1:]:
            is_shorter = version.length.bits < winner.length.bits - SAME_BITS
            if is_shorter and version.covered.is_mostly_right:
                winner = version
        self._insert(place, member if winner is versions[0] else self._member(winner.tests))
        return Contest(versions, winner)

    def _delete(self) -> list[Deletion]:
        """From the last rule to the first, those without which the description is shorter. Then any
        that is not right for most of the rows that would reach it.
        """
        deletions = []
        for place in reversed(range(len(self._members) if self._recipe.pruning else 0)):
            with_it, member = self._length.bits, self._remove(place)
            covered, without_it = self._alone(member), self._length.bits
            if without_it > with_it + SAME_BITS and covered.is_mostly_right:
                self._insert(place, member)
            else:
                is_wrong = without_it > with_it + SAME_BITS
                deletions.append(Deletion(member.tests, covered, with_it, without_it, is_wrong))
        taken, place = np.zeros(len(self._times), bool), 0
        for tests, rows in list(self._members):
            covered = self._sample(rows[~taken[rows]]).tally()
            if covered.is_mostly_right:
                taken[rows], place = True, place + 1
            else:
                with_it = self._length.bits
                self._remove(place)
                deletions.append(Deletion(tests, covered, with_it, self._length.bits, True))
        return deletions

    def _split(self, free: Sample) -> tuple[Sample, Sample]:
        return free.split(self._random) if self._recipe.pruning == "holdout" else (free, free)

    def _prune(self, judging: Sample, tests: Tests, score: Callable[[Tally], float]) -> Pruning:
        """By `score` on held-out rows; or, where there are none, to the fewest bits."""

        def brevity(count: int, covered: Tally) -> float:
            bits = self._length.with_rule(self._bits(tightest(tests[:count])), covered).bits
            return -bits if covered.is_mostly_right or count == len(tests) else -math.inf

        if self._recipe.pruning == "holdout":
            return self._grower.prune(judging, tests, lambda _, covered: score(covered))
        return self._grower.prune(judging, tests, brevity)

    def _tried(self, tests: Tests, free: Sample) -> tuple[Tally, Length]:
        covered = self._sample(passing(tests, self._examples.cells, free.rows)).tally()
        return covered, self._length.with_rule(self._bits(tests), covered)

    def _insert(self, place: int, member: Member) -> None:
        self._length = self._length.with_rule(self._bits(member.tests), self._alone(member))
        self._times[member.rows] += 1
        self._members.insert(place, member)

    def _remove(self, place: int) -> Member:
        member = self._members.pop(place)
        self._times[member.rows] -= 1
        self._length = self._length.without_rule(self._bits(member.tests), self._alone(member))
        return member

    def _member(self, tests: Tests) -> Member:
        return Member(tests, passing(tests, self._examples.cells, self.open))

    def _alone(self, member: Member) -> Tally:
        """What a rule that is not among the others covers, and they do not."""
        return self._sample(member.rows[self._times[member.rows] == 0]).tally()

    def _free(self) -> Sample:
        return self._sample((self._times == 0).nonzero()[0])

    def _sample(self, rows: Array) -> Sample:
        return Sample(rows, self._examples.weight[rows], self._is_positive[rows])

    def _bits(self, tests: Tests) -> float:
        return rule_bits(len(tests), self._possible)
