"""The learning system: every symbolic strategy, around one knowledge base."""
