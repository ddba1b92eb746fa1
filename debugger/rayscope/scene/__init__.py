"""The saved document, and resolving it with its files."""
