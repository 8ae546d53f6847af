"""Miners: clusters, concept hierarchies, association rules and numeric laws."""
