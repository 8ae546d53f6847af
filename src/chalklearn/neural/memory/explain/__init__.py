"""The workings of a Hopfield memory."""
