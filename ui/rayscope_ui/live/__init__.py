"""A running game in the window."""
