"""Games' logs: one file for each form that they come in."""
