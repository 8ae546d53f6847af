"""The command for version spaces."""

COMMANDS = ()
