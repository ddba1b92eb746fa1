"""What only one game or engine has: its files, its defaults and its own checks."""
