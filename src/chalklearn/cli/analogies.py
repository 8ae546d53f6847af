"""The commands for analogy."""

COMMANDS = ()
