"""Scenes and small input files, written for this project."""
