"""The working of a told rule: its three checks. And of any rule on a row."""

from collections.abc import Mapping

from chalklearn.language import Message, Value, first_of, listing, percent, quantity, say
from chalklearn.symbolic.instruction.cells import Cell, shown
from chalklearn.symbolic.instruction.checking import Checks, Overlap
from chalklearn.symbolic.instruction.examples import Examples
from chalklearn.symbolic.instruction.regions import OTHER
from chalklearn.symbolic.instruction.rules import Row, Rule
from chalklearn.working import Block, Section, Sentence, Table

MOST_SHOWN = 10
KIND_WORDS = {
    "numeric": say("symbolic.told_numbers"),
    "date": say("symbolic.told_dates"),
    "categorical": say("symbolic.told_words"),
    None: say("symbolic.told_not_seen"),
}
VERDICTS = {
    True: say("symbolic.told_holds"),
    False: say("symbolic.told_fails"),
    None: say("symbolic.told_cannot_tell"),
}


def findings(checks: Checks) -> list[Message]:
    """What whoever told the rule should know."""
    found = list(checks.doubts)
    clashes = [overlap for overlap in checks.overlaps if not overlap.agrees]
    for overlap in clashes[:MOST_SHOWN]:
        key = "symbolic.told_contradicts"
        if overlap.is_within_it or overlap.contains_it:
            key = (
                "symbolic.told_exception" if overlap.is_within_it else "symbolic.told_has_exception"
            )
        found.append(say(key, number=overlap.number, row=row_words(overlap.row)))
    if checks.implied_by and checks.same_as is None:
        found.append(say("symbolic.told_redundant", rules=_numbers(checks.implied_by)))
    if against := checks.trial.against:
        counts = {"wrong": len(against), "covered": checks.trial.covered}
        found.append(say("symbolic.told_counterexamples", cases=_numbers(against), **counts))
    return found


def check_sections(checks: Checks, examples: Examples, prefix: str = "") -> list[Block]:
    steps = {
        "schema": (say("symbolic.told_step_schema"), _schema(checks, examples, prefix)),
        "earlier": (say("symbolic.told_step_earlier"), _earlier(checks, examples, prefix)),
        "examples": (say("symbolic.told_step_examples"), _examples(checks, examples, prefix)),
    }
    return [Section(prefix + id, title, blocks) for id, (title, blocks) in steps.items()]


def on_row(id: str, rule: Rule, row: Row) -> Table:
    """Each condition beside the row's cell."""
    rows: list[list[Value]] = []
    for condition in rule.conditions:
        cell = row.get(condition.column)
        seen = say("missing") if cell is None else shown(cell, *condition.values)
        rows.append([condition.words(cell), seen, VERDICTS[condition.holds(cell)]])
    header = [say("symbolic.told_condition"), say("symbolic.told_in_row"), say("symbolic.told_met")]
    return Table(id, header, rows)


def row_words(row: Mapping[str, Cell | None]) -> Value:
    other = say("symbolic.told_another_word")
    cells = [
        say("symbolic.told_test", name=name, sign="=", value=other if c == OTHER else shown(c))
        for name, c in row.items()
        if c is not None
    ]
    return listing(cells, limit=20)


def _numbers(numbers: list[int]) -> Value:
    return listing([f"#{number}" for number in numbers], limit=MOST_SHOWN)


def _schema(checks: Checks, examples: Examples, prefix: str) -> list[Block]:
    rows = [[c.words(), KIND_WORDS[examples.kind(c.column)]] for c in checks.rule.conditions]
    header = [say("symbolic.told_condition"), say("symbolic.told_column_holds")]
    verdict = "symbolic.told_no_schema" if examples.table.is_empty() else "symbolic.told_fits"
    sentences = [Sentence(doubt) for doubt in checks.doubts] or [Sentence(say(verdict))]
    return [Table(f"{prefix}conditions", header, rows), *sentences]


def _earlier(checks: Checks, examples: Examples, prefix: str) -> list[Block]:
    if not checks.earlier:
        return [Sentence(say("symbolic.told_first"))]
    overlaps = sorted(checks.overlaps, key=lambda overlap: overlap.agrees)
    summary = say("symbolic.told_overlaps", count=len(overlaps), earlier=checks.earlier)
    rows = [
        [f"#{o.number}", o.rule.words(examples.target), row_words(o.row), _relation(o)]
        for o in overlaps[:MOST_SHOWN]
    ]
    header: list[Value] = [
        "#",
        say("symbolic.told_earlier"),
        say("symbolic.told_both"),
        say("symbolic.told_finding"),
    ]
    table = Table(f"{prefix}overlaps", header, rows, first_of(MOST_SHOWN, len(overlaps)))
    return [Sentence(summary), *[table] * bool(rows)]


def _relation(overlap: Overlap) -> Message:
    relations = {
        (True, True, True): "symbolic.told_is_same",
        (True, True, False): "symbolic.told_is_implied",
        (True, False, True): "symbolic.told_implies",
        (True, False, False): "symbolic.told_agrees",
        (False, True, False): "symbolic.told_is_exception",
        (False, False, True): "symbolic.told_it_is_exception",
        (False, False, False): "symbolic.told_is_contradiction",
    }
    return say(relations[overlap.agrees, overlap.is_within_it, overlap.contains_it])


def _examples(checks: Checks, examples: Examples, prefix: str) -> list[Block]:
    covered, against = checks.trial
    if not covered:
        return [Sentence(say("symbolic.told_covers_none", count=len(examples.table)))]
    right = covered - len(against)
    counts = {"covered": covered, "count": len(examples.table), "right": right}
    blocks: list[Block] = [
        Sentence(say("symbolic.told_covers", share=percent(right / covered), **counts))
    ]
    if examples.leeway:
        blocks.append(Sentence(say("symbolic.told_leeway", leeway=quantity(examples.leeway))))
    if against:
        tested = dict.fromkeys(condition.column for condition in checks.rule.conditions)
        names = [*filter(examples.kind, tested), examples.target]
        table = examples.table.filter(examples.numbers.is_in(against[:MOST_SHOWN]))
        cells = zip(against, *(table[name] for name in names), strict=False)
        rows = [[f"#{number}", *map(shown, row)] for number, *row in cells]
        caption = listing(
            [say("symbolic.told_against"), first_of(MOST_SHOWN, len(against))], "space"
        )
        blocks.append(Table(f"{prefix}against", ["#", *names], rows, caption))
    return blocks
