"""The pages of results beneath the viewport."""
