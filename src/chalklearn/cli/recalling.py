"""The command for a Hopfield memory."""

COMMANDS = ()
