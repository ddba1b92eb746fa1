"""A game that is running: its lines as they arrive, and findings as they happen."""
