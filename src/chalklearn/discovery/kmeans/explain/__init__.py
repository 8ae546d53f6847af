"""The workings of k-means."""
