"""The command `compare`."""

COMMANDS = ()
