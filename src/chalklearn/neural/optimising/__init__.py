"""The continuous Hopfield network, as a solver."""
