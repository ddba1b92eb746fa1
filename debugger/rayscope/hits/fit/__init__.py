"""Fitting zones to a character. `fitting.fit` does the whole of it, and is slower to import."""

from rayscope.hits.fit.areas import areas_round
from rayscope.hits.fit.builds import placing_decimals
from rayscope.hits.fit.from_bones import fit_zones

__all__ = ["areas_round", "fit_zones", "placing_decimals"]
