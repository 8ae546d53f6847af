"""Stage 4, a promising rule made better: its thresholds, its direction, and one more condition."""

from typing import Any

import numpy as np

from chalklearn.symbolic.rules.conditions import ABOVE, AT_MOST, EQUAL, Test, Tests
from chalklearn.workflow.discovering.ground import FINE, Ground
from chalklearn.workflow.discovering.tallies import BETTER, Bits, least_z, news

SURER = 0.25  # the confidence that a rule of one condition must gain, to be turned round


def refined(ground: Ground, bits: Bits, rule: Tests) -> Tests:
    rule = _tuned(ground, bits, rule)
    if len(rule) > 2:
        return _strongest(ground, bits, rule)
    ways = _ways(ground, rule)
    for way in (*ways, *(tuple(_opposite(ground, test) for test in way) for way in ways)):
        if band := _banded(ground, bits, way):
            return band
    ours, theirs = (bits.tally(way) for way in (rule, ways[-1]))
    gain = theirs.own.share - ours.own.share
    is_better = gain >= SURER and theirs.everyone.share <= 0.5
    return ways[-1] if is_better else rule


def lengthened(ground: Ground, bits: Bits, rule: Tests, every: list[Test]) -> Tests | None:
    """With a third condition, if one makes it much stronger."""
    used = {test.column for test in rule} | {ground.target}
    options = [test for test in every if test.column not in used]
    longer = _with_one_of(bits, _tuned(ground, bits, rule), options)
    return _tuned(ground, bits, _strongest(ground, bits, longer)) if longer else None


def _ways(ground: Ground, rule: Tests) -> list[Tests]:
    """The rule, and then with each of its conditions as the outcome. The target stays one."""
    if rule[-1].column == ground.target:
        return [rule]
    return [rule, *((*rule[:j], *rule[j + 1 :], rule[j]) for j in range(len(rule) - 1))]


def _opposite(ground: Ground, test: Test) -> Test:
    """Or itself, if it is one word of many."""
    if test.sign != EQUAL:
        return test._replace(sign=AT_MOST if test.sign == ABOVE else ABOVE)
    is_either = len(ground.schema.columns[test.column].categories) == 2
    return test._replace(value=1 - test.value) if is_either else test


def _strongest(ground: Ground, bits: Bits, rule: Tests) -> Tests:
    def worth(way: Tests) -> Any:
        tally = bits.tally(way)
        return (tally.strength() * news(tally.everyone.share))[0]

    return max(_ways(ground, rule), key=worth)


def _banded(ground: Ground, bits: Bits, rule: Tests) -> Tests | None:
    """With its one threshold closed to a range, if that makes it much stronger."""
    other = _opposite(ground, rule[0])
    if other.sign == EQUAL or bits.tally(rule).strength()[0] <= 0:
        return None
    ends = [other._replace(value=cut) for cut in ground.cuts(other.column, FINE)]
    if not (band := _with_one_of(bits, rule, ends)):
        return None
    return _tuned(ground, bits, (*sorted(band[:2], key=lambda test: test.value), band[2]))


def _with_one_of(bits: Bits, rule: Tests, options: list[Test]) -> Tests | None:
    if not options:
        return None
    tally = bits.tally([options, *rule])
    strength = tally.strength() * (tally.z() > least_z(len(options) ** 2 + 1))
    best = int(strength.argmax())
    is_better = strength[best] > BETTER * bits.tally(rule).strength()[0]
    return (options[best], *rule) if is_better else None


def _tuned(ground: Ground, bits: Bits, rule: Tests) -> Tests:
    """Each threshold in turn moves to the fine cut that makes the rule strongest."""
    for place, test in enumerate(rule):
        if test.sign != EQUAL:
            options = [test, *(test._replace(value=cut) for cut in ground.cuts(test.column, FINE))]
            tally = bits.tally([*rule[:place], options, *rule[place + 1 :]])
            best = options[int(np.argmax(tally.strength() * (tally.z() >= 0.9 * tally.z()[0])))]
            rule = (*rule[:place], best, *rule[place + 1 :])
    return rule
