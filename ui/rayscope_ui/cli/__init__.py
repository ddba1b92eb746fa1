"""The commands. Only those that draw import Qt."""
