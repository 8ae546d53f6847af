"""The commands that optimise with a Hopfield network."""

COMMANDS = ()
