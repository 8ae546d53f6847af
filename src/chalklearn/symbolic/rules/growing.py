"""One rule: grown a condition at a time, and then pruned from its end."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from chalklearn.symbolic.rules.conditions import Test, Tests
from chalklearn.symbolic.rules.examples import Examples, Sample, Tally
from chalklearn.symbolic.rules.screening import Screen
from chalklearn.symbolic.rules.search import Candidates, Choice

MOST_LEADERS = 8


class Step(NamedTuple):
    """A condition is added. `leaders` are the best candidates, if they were asked for."""

    before: Tally
    choice: Choice
    leaders: list[Choice]


class Growth(NamedTuple):
    tests: Tests
    steps: list[Step]
    stop: Literal["pure", "no_gain", "long"]


class Pruning(NamedTuple):
    """What the first 1, 2, … conditions cover, their scores, and how many are kept."""

    covered: list[Tally]
    scores: list[float]
    kept: int


class Grower:
    """A condition must cover the positive weight `least`, and a rule has at most `longest`."""

    def __init__(self, examples: Examples, least: float, longest: int | None) -> None:
        self._examples, self._least, self._longest = examples, least, longest
        self._screen = Screen(examples)

    def grow(self, sample: Sample, tests: Tests = (), with_leaders: bool = False) -> Growth:
        """Adds the condition of the greatest gain, until the rule covers no negative."""
        steps: list[Step] = []
        for test in tests:
            sample = self._narrowed(sample, test)
        while (before := sample.tally()).n:
            if len(tests) == self._longest:
                return Growth(tests, steps, "long")
            if not before.p:
                return Growth(tests, steps, "no_gain")
            scope = self._screen.everything
            if not with_leaders:
                scope = self._screen.scope(sample, before, self._least)
            candidates = Candidates(self._examples, sample, before, self._least, scope)
            if (choice := candidates.winner()) is None:
                return Growth(tests, steps, "no_gain")
            leaders = candidates.leaders(MOST_LEADERS) if with_leaders else []
            steps.append(Step(before, choice, leaders))
            tests, sample = (*tests, choice.test), self._narrowed(sample, choice.test)
        return Growth(tests, steps, "pure")

    def prune(self, sample: Sample, tests: Tests, score: Callable[[int, Tally], float]) -> Pruning:
        """Keeps the first conditions that score highest on the sample; of equals, the fewest."""
        covered = []
        for test in tests:
            sample = self._narrowed(sample, test)
            covered.append(sample.tally())
        scores = [score(count, tally) for count, tally in enumerate(covered, 1)]
        enough = max(scores) - 1e-12 * (1 + abs(max(scores)))
        return Pruning(covered, scores, next(k for k, s in enumerate(scores, 1) if s >= enough))

    def _narrowed(self, sample: Sample, test: Test) -> Sample:
        return sample.where(test.passes(self._examples.cells[test.column][sample.rows]))


def worth(covered: Tally) -> float:
    """Cohen's (p − n)/(p + n), with one more row of each kind so that few rows count for little."""
    return (covered.p - covered.n) / (covered.p + covered.n + 2)
