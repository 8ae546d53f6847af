"""The command `export`. What it needs is imported inside it, as in commands.py."""

from typing import Literal

from chalklearn.cli.options import Output
from chalklearn.cli.terminal import Result
from chalklearn.files import check_outputs, refuse_address, replacing
from chalklearn.language import ChalkError, say
from chalklearn.progress import notice


def export(
    model_file: str,
    /,
    *,
    sql: bool = False,
    dialect: Literal["sqlite", "postgresql", "mysql"] = "sqlite",
    table: str = "data",
    out: str | None = None,
    output: Output | None = None,
) -> Result:
    refuse_address(model_file)
    if not sql:
        raise ChalkError("cli.export_which_format")
    check_outputs([out], [model_file])

    from chalklearn.workflow.model_file import load
    from chalklearn.workflow.sql.exporting import to_sql

    query = to_sql(load(model_file), dialect, table)
    if out:
        with replacing(out) as file:
            file.write(f"{query};\n".encode())
        notice(say("cli.wrote", path=out))
    if output and output.json:
        return {"dialect": dialect, "table": table, "sql": query}
    return None if out else f"{query};\n"


COMMANDS = (export,)
