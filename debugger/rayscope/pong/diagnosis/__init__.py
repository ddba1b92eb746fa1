"""Where a logged ball leaves the ideal path, and why."""
