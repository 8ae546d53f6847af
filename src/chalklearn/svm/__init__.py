"""Support vector machines, for classes and for quantities."""
