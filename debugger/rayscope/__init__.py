"""Rayscope's engine."""
