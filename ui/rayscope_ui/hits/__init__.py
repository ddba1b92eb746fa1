"""The Hitpoints tab."""
