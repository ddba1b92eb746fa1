"""Unreal Engine 2: Red Orchestra, Killing Floor and their mods."""
