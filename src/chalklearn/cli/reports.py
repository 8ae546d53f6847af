"""The files that `--report` names: checked before the work, and written after it."""

from chalklearn.cli.options import Output
from chalklearn.files import check_outputs
from chalklearn.language import say
from chalklearn.progress import notice
from chalklearn.working import Working
from chalklearn.working.document import check_format


def check_reports(reports: list[str], inputs: list[str], *others: str | None) -> None:
    check_outputs([*reports, *others], inputs)
    for path in reports:
        check_format(path)


def save_reports(working: Working, reports: list[str], output: Output) -> None:
    for path in reports:
        working.save(path, output.language)
        notice(say("cli.wrote", path=path))
