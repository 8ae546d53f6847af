"""The commands for a rote memory."""

COMMANDS = ()
