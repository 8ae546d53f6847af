"""Neural networks: backpropagation, and Hopfield networks."""
