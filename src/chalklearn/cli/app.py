"""The entry point: the language, the parser, and how a run ends."""

import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from difflib import get_close_matches

from cyclopts import App, CycloptsError, Parameter, exceptions

from chalklearn.cli import (
    analogies,
    applying,
    associating,
    clustering,
    commands,
    comparing,
    concepts,
    discovering,
    exporting,
    generalizing,
    knowledge,
    laws,
    lessons,
    optimising,
    recalling,
    rote,
    serving,
    worksheets,
)
from chalklearn.cli.addresses import DiscreetTerminal, check_whole, stray
from chalklearn.cli.streams import HelpConsole
from chalklearn.cli.terminal import Result, show
from chalklearn.language import (
    LANGUAGES,
    ChalkError,
    Message,
    Value,
    listing,
    resolve_language,
    say,
    suggestion,
)
from chalklearn.progress import listening

Command = Callable[..., Result]

COMMANDS: Sequence[Command] = (
    *(commands.fit, *applying.COMMANDS, commands.inspect, *comparing.COMMANDS),
    *(*discovering.COMMANDS, *clustering.COMMANDS, *associating.COMMANDS, *laws.COMMANDS),
    *exporting.COMMANDS,
    *(*concepts.COMMANDS, *analogies.COMMANDS, *generalizing.COMMANDS),
    *(*lessons.COMMANDS, *worksheets.COMMANDS, *serving.COMMANDS),
)
GROUPS: dict[str, Sequence[Command]] = {
    "hopfield": (*recalling.COMMANDS, *optimising.COMMANDS),
    "rote": rote.COMMANDS,
    "kb": knowledge.COMMANDS,
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Exits with 2 for a user's mistake, and 130 for Ctrl-C."""
    tokens = list(sys.argv[1:] if arguments is None else arguments)
    terminal = DiscreetTerminal(_language(tokens), tokens)
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    try:
        check_whole(tokens)
        with listening(terminal), closing(terminal):
            result = _app(terminal.lang, tokens, encoding)(tokens)
        show(terminal.without_repeats(result), terminal.lang)
    except ChalkError as error:
        terminal.error(error.message)
        return 2
    except CycloptsError as error:
        terminal.error(_usage_mistake(error, tokens))
        return 2
    except KeyboardInterrupt:
        return 130
    except (MemoryError, OSError) as error:
        terminal.error(_system_failure(error))
        return 2
    return 0


def _language(tokens: Sequence[str]) -> str:
    """Known before parsing, so that help and a mistake in the command can be in it."""
    words = [part for token in tokens for part in token.split("=", 1)]
    given = [value for flag, value in zip(words, words[1:], strict=False) if flag == "--lang"]  # noqa: RUF007
    return resolve_language(given[-1] if given and given[-1] in LANGUAGES else None)


def _app(lang: str, tokens: Sequence[str] = (), encoding: str = "utf-8") -> App:
    """The parser: of the command that `tokens` name, or else of them all."""
    app = App(
        name="chalklearn",
        help_format="plaintext",
        console=HelpConsole(),
        default_parameter=Parameter(negative=(), show_default=False, json_list=False),
        print_error=False,
        exit_on_error=False,
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    first, second = [*tokens, "", ""][:2]
    groups = {"": _named(first, COMMANDS)}  # "" for the commands that are in no group
    if first in GROUPS:
        groups = {first: _named(second, GROUPS[first])}
    is_named = any(groups.values())
    if not is_named:
        groups = {"": COMMANDS, **GROUPS}
    for name, members in groups.items():
        group = App(name=name) if name else app
        for member in members:
            group.command(member)
        if name:
            app.command(group)
    if not is_named or not {*tokens}.isdisjoint(app.help_flags):
        from chalklearn.cli.help import add_help  # it reads every family's messages

        add_help(app, {name: GROUPS.get(name, groups[name]) for name in groups}, lang, encoding)
    return app


def _name(command: Command) -> str:
    return command.__name__.strip("_")


def _named(name: str, among: Sequence[Command]) -> Sequence[Command]:
    return [command for command in among if _name(command) == name]


def _system_failure(error: MemoryError | OSError) -> Message:
    if isinstance(error, MemoryError):
        return say("cli.no_memory")
    problem = say("cli.system_refused", reason=error.strerror or str(error))
    path = error.filename
    return say("cli.in_file", path=str(path), message=problem) if path else problem


def _usage_mistake(error: CycloptsError, tokens: Sequence[str]) -> Message:
    if isinstance(error, exceptions.UnknownCommandError):
        typed, names = tokens[0], [*map(_name, COMMANDS), *GROUPS]
        if typed in GROUPS:
            typed, names = tokens[1], [*map(_name, GROUPS[typed])]
        return say("cli.no_command", name=typed, hint=suggestion(typed, names))
    argument = error.argument
    name = argument.name if argument else ""
    problem: Value
    if isinstance(error, exceptions.UnknownOptionError):
        typed = stray(error.token.keyword or error.token.value, tokens)
        flags = [flag for known in error.argument_collection for flag in known.names]
        nearest = get_close_matches(typed, flags, n=1)
        hint = suggestion(typed, nearest) if nearest else None
        problem = listing([say("cli.no_option", name=typed), *filter(None, [hint])], "space")
    elif isinstance(error, exceptions.MissingArgumentError):
        problem = say("cli.missing", name=name)
    elif isinstance(error, exceptions.CoercionError) and error.token and argument:
        choices = argument.get_choices(force=True)
        hint = suggestion(error.token.value, choices) if choices else say("cli.needs_whole_number")
        problem = say("bad_choice", name=name, value=error.token.value, hint=hint)
    elif isinstance(error, exceptions.UnusedCliTokensError):
        problem = say("cli.extra", words=stray(" ".join(error.unused_tokens or ()), tokens))
    elif isinstance(error, exceptions.RepeatArgumentError):
        problem = say("cli.repeated", name=error.token.keyword or name)
    else:
        problem = str(error)
    return say("cli.see_help", problem=problem, command=" ".join(error.command_chain or ()))
