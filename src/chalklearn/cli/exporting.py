"""The command `export`."""

COMMANDS = ()
