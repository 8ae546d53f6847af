"""Rote learning: answers stored by their inputs."""
