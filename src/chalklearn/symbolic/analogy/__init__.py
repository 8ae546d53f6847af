"""Structure mapping between two sets of relations."""
