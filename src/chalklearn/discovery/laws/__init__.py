"""Numeric laws, as BACON finds them."""
