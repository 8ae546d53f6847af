"""The command `laws`."""

COMMANDS = ()
