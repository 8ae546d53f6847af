"""The discrete Hopfield network, as an associative memory."""
