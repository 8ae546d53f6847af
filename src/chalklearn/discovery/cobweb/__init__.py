"""COBWEB: a hierarchy of concepts."""
