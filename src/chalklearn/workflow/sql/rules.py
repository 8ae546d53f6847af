"""A rule list: the first rule that holds gives the answer, and a gap passes no test."""

from chalklearn.symbolic.rules.conditions import ABOVE, EQUAL, Test
from chalklearn.symbolic.rules.model import RuleList
from chalklearn.table.heading import Heading
from chalklearn.workflow.sql.answers import class_values
from chalklearn.workflow.sql.dialects import chained
from chalklearn.workflow.sql.inputs import Inputs, block, gathered


def first_rule(rules: RuleList, heading: Heading, inputs: Inputs) -> str:
    values = class_values(heading, inputs.dialect)
    lines = gathered(
        f"WHEN {chained([_passes(test, inputs) for test in tests], ' AND ')} THEN {values[answer]}"
        for tests, answer in zip(rules.bodies[:-1], rules.answers, strict=False)
    )
    default = values[rules.answers[-1]]
    return block("CASE", [*lines, f"ELSE {default}"], "END") if lines else default


def _passes(test: Test, inputs: Inputs) -> str:
    if test.sign == EQUAL:
        return inputs.among(test.column, [int(test.value)])
    sign = ">" if test.sign == ABOVE else "<="
    return f"{inputs[test.column]} {sign} {inputs.dialect.threshold(test.value)}"
