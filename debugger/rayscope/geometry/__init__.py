"""Transforms, and one ray test per shape."""
