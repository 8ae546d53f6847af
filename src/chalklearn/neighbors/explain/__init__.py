"""The workings of k nearest neighbours."""
