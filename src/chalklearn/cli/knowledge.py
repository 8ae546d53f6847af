"""The commands for a knowledge base."""

COMMANDS = ()
