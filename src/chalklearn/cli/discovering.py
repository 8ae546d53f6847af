"""The command `discover`."""

COMMANDS = ()
