"""Linear models, in the standardised terms with which the model itself computes."""

from collections.abc import Iterator

from chalklearn.features.terms import Terms
from chalklearn.regression.logistic.fitted import Fitted
from chalklearn.table.heading import Heading
from chalklearn.table.intake import Array
from chalklearn.workflow.sql.answers import likeliest
from chalklearn.workflow.sql.dialects import case, chained
from chalklearn.workflow.sql.inputs import Inputs, gathered


def weighted_sum(terms: Terms, weights: Array, inputs: Inputs) -> str:
    """Σ weight × term. In the user's units, the powers of a year would cancel out every digit."""
    return chained(gathered(_addends(terms, weights, inputs)), "\n+ ") or inputs.dialect.number(0)


def logistic_class(model: Fitted, heading: Heading, inputs: Inputs) -> str:
    rows = dict(zip(model.recipe.others, model.weights, strict=True))
    scores = (
        weighted_sum(model.terms, rows[k], inputs) if k in rows else inputs.dialect.number(0)
        for k in range(len(heading.labels))
    )
    assert heading.classes
    return likeliest(scores, heading, heading.classes.order, inputs.dialect)


def _addends(terms: Terms, weights: Array, inputs: Inputs) -> Iterator[str]:
    """The terms of numbers; then what each other column adds for a category, and for a gap."""
    number = inputs.dialect.number
    for term, weight in zip(terms.items, weights, strict=True):
        if term.code is None and weight:
            factors = (_standardised(terms, j, inputs) for j in term.columns)
            yield " * ".join([number(weight), *factors])
    if terms.indicators:
        for j, (*added, gap) in terms.indicators.effects_by_column(weights, terms.means):
            branches = [(inputs.category(j, code), number(each)) for code, each in enumerate(added)]
            yield case(inputs[j], branches, number(gap)) if added else number(gap)


def _standardised(terms: Terms, j: int, inputs: Inputs) -> str:
    number = inputs.dialect.number
    value = f"COALESCE({inputs[j]}, {number(terms.fill[j])})"
    if origin := terms.origin[j]:
        value = f"({value} {'-' if origin > 0 else '+'} {number(abs(origin))})"
    return value if terms.unit[j] == 1 else f"({value} / {number(terms.unit[j])})"
