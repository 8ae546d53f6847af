"""The command for explanation-based learning."""

COMMANDS = ()
