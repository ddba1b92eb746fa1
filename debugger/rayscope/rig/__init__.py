"""Skeletons, clips and poses."""
