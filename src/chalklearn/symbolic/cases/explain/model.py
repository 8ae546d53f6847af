"""What a case base holds, and how it compares cases."""

from chalklearn.language import percent, say, score
from chalklearn.symbolic.cases.explain.wording import heaviest, some_columns, span_of
from chalklearn.symbolic.cases.library import Library
from chalklearn.working import Block, Section, Sentence, Table, Working


def describe(library: Library, full: bool) -> Working:
    heading, settings, weights = library.heading, library.settings, library.scales.weights
    shown = heaviest(weights, full)
    header = say("symbolic.cases_column"), say("symbolic.cases_weight"), say("symbolic.cases_span")
    rows = [[heading.schema.names[j], score(weights[j]), span_of(library, j)] for j in shown]
    stored = say("symbolic.cases_stored", count=len(library.answers), target=heading.target)
    limits = say(
        "symbolic.cases_limits",
        count=settings.n_cases,
        similarity=settings.min_similarity,
        reliability=percent(settings.min_reliability),
    )
    steps: list[Block] = [
        Sentence(say("symbolic.cases_likeness_rule")),
        Table("weights", header, rows),
        *some_columns(len(shown), len(weights)),
        Sentence(limits),
    ]
    comparing = Section("steps", say("symbolic.cases_comparing"), steps)
    return Working(say("symbolic.cases_base"), [Sentence(stored, "result"), comparing])
