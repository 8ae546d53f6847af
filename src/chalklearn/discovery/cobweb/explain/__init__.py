"""The workings of Cobweb."""
