"""A fitted model as one SELECT."""

from typing import Any

from chalklearn.bayes.linear.estimator import BayesianRegressor
from chalklearn.language import ChalkError, suggestion
from chalklearn.language.passwords import is_url, without_password
from chalklearn.regression.linear.estimators import LinearRegression
from chalklearn.regression.logistic.estimators import LogisticRegression
from chalklearn.symbolic.rules.estimators import RuleClassifier
from chalklearn.table.database.quoting import SYSTEMS, name_parts
from chalklearn.trees.base import TreeEstimator
from chalklearn.workflow.sql.answers import likeliest
from chalklearn.workflow.sql.dialects import DIALECTS, LINE_IN_NAME
from chalklearn.workflow.sql.inputs import Inputs, block, check_length, select
from chalklearn.workflow.sql.linear import logistic_class, weighted_sum
from chalklearn.workflow.sql.rules import first_rule
from chalklearn.workflow.sql.trees import TreeWriter

# Any other learner can write its own `_sql_scores`: see docs/contributing.md.
_WRITTEN_HERE = (
    TreeEstimator,
    RuleClassifier,
    LinearRegression,
    LogisticRegression,
    BayesianRegressor,
)


def to_sql(model: Any, dialect: str = "sqlite", table: str = "data") -> str:
    """A SELECT that gives a table's columns, and then `predicted_<target>`.

    Args:
        model: A fitted decision tree, rule list, or linear, logistic or Bayesian regression.
        dialect: "sqlite", "postgresql" or "mysql".
        table: The table or view to predict for, such as `orders` or `sales.orders`.
    """
    if not (isinstance(model, _WRITTEN_HERE) or hasattr(model, "_sql_scores")):
        raise ChalkError("workflow.sql_other_model", kind=type(model).__name__)
    typed = str(dialect).strip().lower()
    if typed not in SYSTEMS or typed == "mariadb":  # which lacks correlated derived tables
        hint = suggestion(typed, list(DIALECTS))
        raise ChalkError("bad_choice", name="dialect", value=without_password(typed), hint=hint)
    if is_url(table) or not (parts := name_parts(table)):
        raise ChalkError("workflow.sql_bad_table")
    heading = model._fitted()
    inputs = Inputs(heading.schema, DIALECTS[SYSTEMS[typed]])
    answer = inputs.dialect.interpreted(_answer(model, inputs))
    if source := inputs.source():
        answer = block("(", [select([answer], source)], ")")
    name = f"predicted_{heading.target}"
    while name in heading.schema.names:
        name += "_new"
    quoted = inputs.dialect.name
    sql = select(["t.*", f"{answer} AS {quoted(name)}"], f"FROM {quoted(*parts)} AS t")
    check_length(len(sql))
    return sql.replace(LINE_IN_NAME, "\n")


def _answer(model: Any, inputs: Inputs) -> str:
    heading = model.heading_
    if not isinstance(model, _WRITTEN_HERE):
        scores, classes = model._sql_scores(inputs), heading.classes
        return likeliest(scores, heading, classes.order, inputs.dialect) if classes else scores[0]
    if isinstance(model, TreeEstimator):
        return TreeWriter(model.tree_, heading, inputs).prediction()
    if isinstance(model, RuleClassifier):
        return first_rule(model.list_, heading, inputs)
    if isinstance(model, LogisticRegression):
        return logistic_class(model.fitted_, heading, inputs)
    line = model.line_ if isinstance(model, LinearRegression) else model.model_
    return weighted_sum(line.terms, line.weights, inputs)
