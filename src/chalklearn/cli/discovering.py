"""The command `discover`. What it needs is imported inside it, as in commands.py."""

from dataclasses import replace

from chalklearn.cli.options import Output, Reading
from chalklearn.cli.reports import check_reports, save_reports
from chalklearn.cli.terminal import Result
from chalklearn.language import say
from chalklearn.progress import notice


def discover(
    data: str,
    /,
    *,
    target: str | None = None,
    knowledge: str | None = None,
    add_to: str | None = None,
    limit: int = 10,
    seed: int = 0,
    steps: bool = False,
    cleaned: str | None = None,
    report: list[str] | None = None,
    reading: Reading | None = None,
    output: Output | None = None,
) -> Result:
    from chalklearn.cli import tables
    from chalklearn.table.naming import source_name
    from chalklearn.table.writer import check_writable, write_table

    reading, output, reports = reading or Reading(), output or Output(), report or []
    check_reports(reports, [data, *filter(None, {knowledge, add_to})], cleaned)
    if cleaned:
        check_writable(cleaned)
    # Spellings are merged in stage 2, which counts them.
    choices = replace(tables.read_options(reading, target), keep_case=True)
    table = tables.open_table(data, choices, tables.language_of(data, target, output.language))

    from chalklearn.workflow.discovering import stages

    selection = stages.Selection(table.frame, source_name(data), table.notes)
    settings = {"limit": limit, "seed": seed, "keep_case": reading.keep_case}
    result = stages.discover(selection, target, knowledge=knowledge, **settings)
    if reports:
        save_reports(result.working, reports, output)
    if cleaned:
        write_table(result.cleaned, cleaned)
        notice(say("cli.wrote", path=cleaned))
    if add_to:
        notice(say("cli.discover_added", count=len(result.add_to(add_to)), path=add_to))
    shown = result.working if steps else result.summary
    if output.json:
        return result.to_dict(output.language) | {"working": shown.to_dict(output.language)}
    return shown


COMMANDS = (discover,)
