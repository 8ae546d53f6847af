"""The command `cluster`."""

COMMANDS = ()
