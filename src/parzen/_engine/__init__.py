"""Compiled loops over plain arrays. Nothing here checks its input."""
