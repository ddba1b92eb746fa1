"""Zones on a posed body, and what rays do to them."""
