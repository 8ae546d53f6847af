"""The commands for a rote memory. What they need is imported inside them, as in commands.py."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from chalklearn.cli.options import Output
from chalklearn.cli.reports import check_reports, save_reports
from chalklearn.cli.terminal import Result
from chalklearn.language import ChalkError, say
from chalklearn.working import Block, Sentence, Working

if TYPE_CHECKING:
    from chalklearn.symbolic.rote.memory import RoteMemory


def store(
    file: str,
    key: str,
    value: str,
    /,
    *,
    typed: bool = False,
    max_age: str | None = None,
    environment: str | None = None,
    cost: str | None = None,
    max_bytes: str | None = None,
    max_entries: int | None = None,
    report: list[str] | None = None,
    output: Output | None = None,
) -> Result:
    from chalklearn.symbolic.rote.amounts import seconds
    from chalklearn.symbolic.rote.memory import RoteMemory

    check_reports(report or [], [file])
    asked, answer, version = (_read(text, typed) for text in (key, value, environment))
    took, age = seconds("--cost", cost), seconds("--max-age", max_age)
    with RoteMemory(file, version=version, max_bytes=max_bytes, max_entries=max_entries) as memory:
        is_kept = memory.store(asked, answer, cost=took, max_age=age)
        return _result(list(memory.explain_last().blocks), {"stored": is_kept}, report, output)


def recall(
    file: str,
    key: str,
    /,
    *,
    typed: bool = False,
    max_age: str | None = None,
    environment: str | None = None,
    report: list[str] | None = None,
    output: Output | None = None,
) -> Result:
    from chalklearn.symbolic.rote.questions import label, spelled

    check_reports(report or [], [file])
    asked, nothing = _read(key, typed), object()
    with _open(file, max_age, _read(environment, typed)) as memory:
        value = memory.recall(asked, nothing)
        if value is nothing:
            opening = Sentence(say("cli.rote_unknown", key=label(asked)), "notice")
        else:
            opening = Sentence(say("cli.rote_known", key=key, value=spelled(value)), "result")
        facts = {
            "found": value is not nothing,
            "value": None if value is nothing else _plain(value),
        }
        return _result([opening, *memory.explain_last().blocks], facts, report, output)


def show(
    file: str,
    /,
    *,
    function: str | None = None,
    full: bool = False,
    report: list[str] | None = None,
    output: Output | None = None,
) -> Result:
    check_reports(report or [], [file])
    with _open(file) as memory:
        facts = {"answers": len(memory), **memory.statistics(function)}
        return _result(list(memory.explain(function, full=full).blocks), facts, report, output)


def forget(
    file: str,
    key: str | None = None,
    /,
    *,
    stale: bool = False,
    function: str | None = None,
    everything: Annotated[bool, Parameter(name="--all")] = False,
    typed: bool = False,
    max_age: str | None = None,
    environment: str | None = None,
    report: list[str] | None = None,
    output: Output | None = None,
) -> Result:
    check_reports(report or [], [file])
    if sum([key is not None, stale, function is not None, everything]) != 1:
        raise ChalkError("cli.rote_forget_what")
    with _open(file, max_age, _read(environment, typed)) as memory:
        if key is not None:
            count = int(memory.forget(_read(key, typed)))
        else:
            count = memory.prune() if stale else memory.clear(function)
    blocks: list[Block] = [Sentence(say("cli.rote_forgot", count=count), "result")]
    return _result(blocks, {"forgotten": count}, report, output)


def _open(file: str, max_age: str | None = None, version: Any = None) -> "RoteMemory":
    from chalklearn.symbolic.rote.amounts import seconds
    from chalklearn.symbolic.rote.memory import RoteMemory

    if not Path(file).exists():
        raise ChalkError("table.no_file", path=file)
    return RoteMemory(file, max_age=seconds("--max-age", max_age), version=version)


def _read(text: str | None, is_json: bool) -> Any:
    try:
        return json.loads(text) if is_json and text is not None else text
    except (ValueError, RecursionError):
        raise ChalkError("cli.rote_not_json", text=str(text)[:60]) from None


def _plain(value: Any) -> Any:
    """What JSON cannot hold is given as Python spells it."""
    from chalklearn.symbolic.rote.questions import spelled

    try:
        return json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError):
        return spelled(value)


def _result(
    blocks: list[Block], facts: dict[str, Any], reports: list[str] | None, output: Output | None
) -> Result:
    working, output = Working(say("symbolic.rote_title"), blocks), output or Output()
    save_reports(working, reports or [], output)
    return facts | {"working": working.to_dict(output.language)} if output.json else working


COMMANDS = (store, recall, show, forget)
