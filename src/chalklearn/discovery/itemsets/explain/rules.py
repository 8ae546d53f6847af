"""The rules that were found, those that were tried, and their arithmetic."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from chalklearn.discovery.itemsets.explain.pictures import rule_points
from chalklearn.discovery.itemsets.explain.wording import left_out, rule
from chalklearn.discovery.itemsets.rules import Demands, Derivation
from chalklearn.language import Value, percent, quantity, say, score
from chalklearn.working import Block, Formula, Section, Sentence, Table
from chalklearn.working.maths import call, frac, group, op, row, var

WORKED = 3
MEASURES = {
    "support": "discovery.items_support",
    "confidence": "discovery.items_confidence",
    "lift": "discovery.items_lift",
    "leverage": "discovery.items_leverage",
}


def _best(derivation: Derivation, most: int | None) -> tuple[pl.DataFrame, bool]:
    """The rules to list. Of too many, the minimal say the most in the fewest lines."""
    rules = derivation.frame
    is_thinned = most is not None and len(rules) > most and rules["minimal"].any()
    return (rules.filter("minimal") if is_thinned else rules)[:most], is_thinned


def found(derivation: Derivation, most: int | None) -> Section:
    demands, count = derivation.demands, len(derivation.frame)
    title = say("discovery.items_rules")
    if not count:
        return Section("rules", title, [Sentence(_why_none(derivation), "notice")])
    best, is_thinned = _best(derivation, most)
    least, order = percent(demands.min_confidence), say(MEASURES[demands.sort_by])
    text = say("discovery.items_rules_found", count=count, confidence=least, order=order)
    blocks: list[Block] = [Sentence(text, "result")]
    if demands.min_lift:
        blocks.append(Sentence(say("discovery.items_lifted", lift=quantity(demands.min_lift))))
    header = [say("discovery.items_a_rule"), say("discovery.items_count")]
    rows: list[list[Value]] = [
        [
            *(rule(each), each["count"], percent(each["support"])),
            *(percent(each["confidence"]), score(each["lift"], [1]), score(each["leverage"])),
        ]
        for each in best.iter_rows(named=True)
    ]
    blocks.append(Table("rule-list", [*header, *map(say, MEASURES.values())], rows))
    if is_thinned:
        minimal = int(derivation.frame["minimal"].sum())
        blocks.append(Sentence(say("discovery.items_minimal", shown=len(best), count=minimal)))
    else:
        blocks += left_out(len(best), count)
    blocks += [Sentence(_reading(best.row(0, named=True), derivation)), rule_points(derivation)]
    return Section("rules", title, blocks)


def _why_none(derivation: Derivation) -> Value:
    demands, best = derivation.demands, derivation.best_confidence
    if not derivation.attempts:
        return say("discovery.items_no_pairs")
    if best < demands.min_confidence:
        least, most = (
            percent(demands.min_confidence, [best]),
            percent(best, [demands.min_confidence]),
        )
        return say("discovery.items_no_rules", confidence=least, best=most)
    return say("discovery.items_no_lift", lift=quantity(demands.min_lift))


def _reading(first: Mapping[str, Any], derivation: Derivation) -> Value:
    return say(
        "discovery.items_reading",
        **rule(first).values,
        given=first["antecedent_count"],
        both=first["count"],
        confidence=percent(first["confidence"]),
        base=percent(first["consequent_count"] / derivation.search.total),
    )


def steps(derivation: Derivation, most: int, listed: int | None) -> list[Block]:
    if not derivation.attempts:
        return []
    tried = derivation.tried.sort("set", maintain_order=True).head(most)
    rows: list[list[Value]] = [
        [
            *(rule(each), each["count"], each["antecedent_count"]),
            percent(each["confidence"], [derivation.demands.min_confidence]),
            _fate(each, derivation.demands),
        ]
        for each in tried.iter_rows(named=True)
    ]
    header: list[Value] = [say("discovery.items_a_rule"), "n(A ∪ B)", "n(A)"]
    header += [say("discovery.items_confidence"), say("discovery.items_fate")]
    blocks: list[Block] = [
        Sentence(say("discovery.items_splitting")),
        Table("rules-tried", header, rows, marked=tried["kept"].arg_true().to_list()),
        *left_out(len(rows), derivation.attempts),
    ]
    best = _best(derivation, listed)[0].head(WORKED if listed else most)
    for number, each in enumerate(best.iter_rows(named=True), 1):
        blocks.append(_arithmetic(f"rule-{number}", each, derivation.search.total))
    return [Section("deriving", say("discovery.items_deriving"), blocks)]


def _fate(tried: Mapping[str, Any], demands: Demands) -> Value:
    if tried["kept"]:
        return say("discovery.items_kept")
    if tried["confidence"] < demands.min_confidence:
        return say("discovery.items_unsure", confidence=percent(demands.min_confidence))
    return say("discovery.items_low_lift", lift=quantity(demands.min_lift))


def _arithmetic(id: str, each: Mapping[str, Any], total: int) -> Section:
    a, b, n = var("A"), var("B"), var("N")
    symbols = call("n", row(a, op("∪"), b)), call("n", a), call("n", b), n
    numbers = each["count"], each["antecedent_count"], each["consequent_count"], total

    def measures(both: Any, given: Any, then: Any, everyone: Any) -> list[Any]:
        chance = row(frac(given, everyone), op("×"), frac(then, everyone))
        return [
            frac(both, everyone),
            frac(both, given),
            row(frac(both, given), op("/"), group(frac(then, everyone))),
            row(frac(both, everyone), op("−"), chance),
        ]

    formulas = [
        Formula(f"{id}-{name}", say(key), general, particular, score(each[name]))
        for (name, key), general, particular in zip(
            MEASURES.items(), measures(*symbols), measures(*numbers), strict=True
        )
    ]
    return Section(id, rule(each), formulas)
