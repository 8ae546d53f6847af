"""The help of each command and option, in the user's language."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from cyclopts import App
from cyclopts.help import (
    AsteriskRenderer,
    ColumnSpec,
    DefaultFormatter,
    DescriptionRenderer,
    HelpEntry,
    HelpPanel,
    NameRenderer,
)
from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

from chalklearn.cli.options import Output, Reading
from chalklearn.language import listing, say, to_words
from chalklearn.language.catalogue import catalogue
from chalklearn.workflow.labels import model_name
from chalklearn.workflow.registry import LEARNERS
from chalklearn.working.render.stand_ins import encodable

# The placeholders that any help text may use.
VALUES = {
    "models": listing(list(LEARNERS)),
    "named_models": listing([say("cli.named", typed=m, name=model_name(m)) for m in LEARNERS]),
}
# What Cyclopts calls a part of a page → the name of its message, after cli.help_page_.
STOCK = {
    **{"Commands": "commands", "Arguments": "arguments", "Parameters": "parameters"},
    **{"COMMAND": "command", "[OPTIONS]": "options", "[ARGS]": "args", "[ARGS...]": "many_args"},
    **{"STR": "str", "INT": "int", "FLOAT": "float", "CHOICE": "choice"},
}


def add_help(
    app: App, groups: Mapping[str, Sequence[Callable[..., Any]]], lang: str, encoding: str
) -> None:
    """`groups` has the commands of each group, and under "" those of `app` itself."""
    if encodable("中", encoding) != "中":
        lang = "en"  # more use than a page of character codes
    app.help, app.help_formatter = (
        encodable(to_words(say("cli.about"), lang), encoding),
        _Pages(lang),
    )
    app["--help"].help = help_text("page_help", lang)
    app["--version"].help = help_text("page_version", lang)
    _document(lang, encoding, Reading, Output)
    for name, members in groups.items():
        _document(lang, encoding, *members, group=name)
        if name:
            app[name].help = encodable(help_text(name, lang), encoding)


def help_text(name: str, lang: str, *scopes: str) -> str:
    """The message cli.help_SCOPE_NAME for the first scope that has one, or else cli.help_NAME."""
    keys = (f"{scope}_{name}" for scope in scopes)
    name = next((key for key in keys if f"help_{key}" in catalogue("cli")), name)
    return to_words(say(f"cli.help_{name}", **VALUES), lang)


def _document(lang: str, encoding: str, *documented: Callable[..., Any], group: str = "") -> None:
    """Writes the docstrings from which Cyclopts builds its help pages."""
    commands = {item.__name__.lower().strip("_"): item for item in documented}
    for command, item in commands.items():
        lines = []
        for name in inspect.signature(item).parameters:
            shared = [] if name in commands else [group]  # help_kb_report is not for --report
            text = help_text(name, lang, f"{group}_{command}", command, *shared)
            lines.append(f"{name}\n    {text}")
        head = help_text(command, lang, group)
        item.__doc__ = encodable("\n".join([head, "", "Parameters", "-" * 10, *lines]), encoding)


class _Pages:
    """Cyclopts' own layout, with its headings and labels in the user's language."""

    def __init__(self, lang: str) -> None:
        self.lang = lang

    def __call__(self, console: Console, options: ConsoleOptions, panel: HelpPanel) -> None:
        entries = [
            entry.copy(metavar=self._stock(entry.metavar)) if entry.metavar else entry
            for entry in panel.entries
        ]
        panel = panel.copy(title=self._stock(str(panel.title)), entries=entries)
        columns = None if panel.format == "command" else self._columns
        DefaultFormatter(column_specs=columns)(console, options, panel)

    def render_usage(self, console: Console, options: ConsoleOptions, usage: Text) -> None:
        line = " ".join(map(self._stock, usage.plain.split()))
        console.print(Text(to_words(say("cli.usage", line=line), self.lang) + "\n", "bold"))

    def _stock(self, word: str) -> str:
        stem = word.removesuffix("...")
        if stem not in STOCK:
            return word
        return help_text(f"page_{STOCK[stem]}", self.lang) + word.removeprefix(stem)

    def _columns(
        self, console: Console, options: ConsoleOptions, entries: list[HelpEntry]
    ) -> tuple[ColumnSpec, ...]:
        width = math.ceil(console.width * 0.35)
        star = ColumnSpec(AsteriskRenderer(), width=1, style="cyclopts.required_marker")
        name = ColumnSpec(NameRenderer(max_width=width), style="cyclopts.name", max_width=width)
        columns = name, ColumnSpec(self._description, overflow="fold")
        return (star, *columns) if any(entry.required for entry in entries) else columns

    def _description(self, entry: HelpEntry) -> RenderableType:
        text: Any = DescriptionRenderer()(entry.copy(choices=None, required=False))
        if entry.choices:
            choices = say("cli.choices", choices=listing(entry.choices))
            text.append(Text(to_words(choices, self.lang), "cyclopts.choices"))
        if entry.required:
            text.append(Text(help_text("page_required", self.lang), "cyclopts.required"))
        return text
