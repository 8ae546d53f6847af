"""The command `associate`."""

COMMANDS = ()
