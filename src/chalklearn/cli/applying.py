"""The commands that use a saved model. What they need is imported inside them."""

from dataclasses import replace

from chalklearn.cli.options import Output, Reading
from chalklearn.cli.reports import check_reports, save_reports
from chalklearn.cli.terminal import Result
from chalklearn.files import check_outputs
from chalklearn.language import ChalkError, say
from chalklearn.progress import notice


def predict(
    model_file: str,
    data: str,
    /,
    *,
    out: str | None = None,
    proba: bool = False,
    interval: bool = False,
    cluster: str | None = None,
    reading: Reading | None = None,
    output: Output | None = None,
) -> Result:
    from chalklearn.cli import partitioned, tables
    from chalklearn.table.parts.finding import is_large
    from chalklearn.table.writer import check_writable, csv_text, write_table
    from chalklearn.workflow.applying import with_predictions
    from chalklearn.workflow.model_file import load

    reading, output = reading or Reading(), output or Output()
    check_outputs([out], [model_file, data])
    if out:
        check_writable(out)
    model = load(model_file)
    _check_takes_tables(model, model_file)
    if partitioned.is_partitioned(data, cluster) or is_large(data):
        asked = out, cluster, proba, interval
        return partitioned.predict_parts(model, data, *asked, reading, output)
    table = tables.open_for(model, data, reading, output.language)
    result = with_predictions(model, table, proba, interval)
    if out:
        write_table(result, out)
        notice(say("cli.wrote", path=out))
    if output.json:
        return partitioned.as_json(model, result, table.cells.width)
    return None if out else csv_text(result)


def explain(
    model_file: str,
    data: str | None = None,
    /,
    *,
    row: int | None = None,
    full: bool = False,
    report: list[str] | None = None,
    reading: Reading | None = None,
    output: Output | None = None,
) -> Result:
    from chalklearn.cli import tables
    from chalklearn.workflow.applying import features_of
    from chalklearn.workflow.model_file import load

    output = output or Output()
    check_reports(report or [], [model_file, *filter(None, [data])])
    model = load(model_file)
    if data is None:
        if row is not None:
            raise ChalkError("cli.missing", name="DATA")
        working = model.describe(full=full)
    else:
        _check_takes_tables(model, model_file)
        table = tables.open_for(model, data, reading or Reading(), output.language)
        frame = features_of(model, table)
        if row is None and frame.height > 1:
            raise ChalkError("cli.which_row", count=frame.height)
        if row is not None and not 1 <= row <= frame.height:
            raise ChalkError("workflow.no_such_row", row=row, count=frame.height)
        working = model.explain_prediction(frame[(row or 1) - 1], full=full)
        working = replace(working, title=say("cli.why_row", row=row or 1))
    save_reports(working, report or [], output)
    return working.to_dict(output.language) if output.json else working


def _check_takes_tables(model: object, path: str) -> None:
    if hasattr(model, "recall"):
        raise ChalkError("cli.recall_is_a_memory", path=path)


COMMANDS = (predict, explain)
