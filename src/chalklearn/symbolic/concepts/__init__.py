"""Version spaces: learning a concept from its examples."""
