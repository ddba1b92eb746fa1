"""The report: one page that holds all it shows, and runs and loads nothing."""
