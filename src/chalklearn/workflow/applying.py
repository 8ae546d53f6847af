"""Using a saved model on a file."""

from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl

from chalklearn.language import ChalkError, listing, say
from chalklearn.progress import notice
from chalklearn.table.intake import as_source
from chalklearn.table.kinds import Kind
from chalklearn.table.reader import LoadedTable, ReadOptions

if TYPE_CHECKING:
    from chalklearn.estimator import Estimator


def remember_reading(model: "Estimator", options: ReadOptions, table: LoadedTable) -> None:
    """`999` or `9.500` must mean in prediction what it meant in training."""
    markers = tuple(options.missing)
    schema = replace(model.heading_.schema, markers=markers, conventions=table.conventions)
    model.heading_ = replace(model.heading_, schema=schema)


def reading_for(
    model: "Estimator", options: ReadOptions
) -> tuple[ReadOptions, dict[str, Kind] | None]:
    """How to read a file so that each column is what it was in training."""
    schema = model.heading_.schema
    options = replace(
        options,
        missing=(*options.missing, *schema.markers),
        keep_case=options.keep_case or model.keep_case,
    )
    kinds: dict[str, Kind] = {
        column.name: "categorical" if column.kind == "ordered" else column.kind
        for column in schema.columns
    }
    return options, kinds if schema.named else None


def features_of(model: "Estimator", table: LoadedTable) -> pl.DataFrame:
    """The typed columns. If any is lacking, the error lists all that the file has."""
    schema = model.heading_.schema
    if schema.named and table.frame.width < len(schema.columns):
        schema.positions(as_source(table.cells))
    return table.frame


def with_predictions(
    model: "Estimator", table: LoadedTable, chances: bool = False, interval: bool = False
) -> pl.DataFrame:
    """The file's columns as they were written, then `predicted_<target>`."""
    heading, X = model.heading_, features_of(model, table)
    if chances and heading.classes and not hasattr(model, "predict_proba"):
        raise ChalkError("workflow.no_probabilities")
    if chances and not heading.classes:
        notice(say("workflow.no_classes"))
    if interval and not hasattr(model, "predict_interval"):
        raise ChalkError("workflow.no_interval")
    answers = model.predict(X)
    if hasattr(model, "outside_range") and len(rows := model.outside_range(X).nonzero()[0]):
        shown = listing((rows + 1).tolist(), limit=5)
        notice(say("workflow.outside", count=len(rows), rows=shown))
    for name, values in heading.schema.unseen(as_source(X)).items():
        notice(say("workflow.unseen", name=name, values=listing(list(values), limit=5)))
    added = {f"predicted_{heading.target}": pl.Series(answers)}
    if chances and heading.classes:
        shares = model.predict_proba(X).T
        added |= {
            f"P({label})": pl.Series(s) for label, s in zip(heading.labels, shares, strict=True)
        }
    if interval:
        low, high = model.predict_interval(X)
        added |= {"lower_95": pl.Series(low), "upper_95": pl.Series(high)}
    result = table.cells
    for name, column in added.items():
        while name in result.columns:  # the user's own column is never replaced
            name += "_new"
        result = result.with_columns(column.alias(name))
    return result
