"""What a fit takes for granted about each part of a body, and how exactly it writes its numbers."""

import math
from typing import NamedTuple

from rayscope.hits.zone import ZoneFormat
from rayscope.rig.names import Part


class Build(NamedTuple):
    radius: float
    """Of the body's size, as is the length."""
    length: float
    """Where the skeleton does not tell."""
    summed: float
    """The multiplier for hitpoints, where every zone crossed pays."""
    single: float
    """The multiplier where one zone pays."""


BUILDS: dict[Part, Build] = {
    "head": Build(0.058, 0.125, 3, 4),
    "neck": Build(0.034, 0.04, 1, 1),
    "chest": Build(0.09, 0.12, 1, 1),
    "spine": Build(0.087, 0.1, 1, 1),
    "pelvis": Build(0.087, 0.08, 1, 1),
    "clavicle": Build(0.04, 0.08, 0.5, 1),
    "upper_arm": Build(0.036, 0.16, 0.3, 1),
    "forearm": Build(0.029, 0.15, 0.2, 1),
    "hand": Build(0.028, 0.095, 0.1, 1),
    "thigh": Build(0.051, 0.24, 0.5, 0.75),
    "calf": Build(0.039, 0.24, 0.4, 0.75),
    "foot": Build(0.03, 0.11, 0.1, 0.75),
    "toe": Build(0.03, 0.11, 0.1, 0.75),
    "tail": Build(0.035, 0.1, 0.1, 0.5),
}
"""In the order in which their zones are listed."""


def usual_multiplier(part: Part | None, form: ZoneFormat) -> float:
    if part is None:
        return 1.0
    return float(BUILDS[part].summed if form.rule == "sum" else BUILDS[part].single)


def placing_decimals(size: float) -> int:
    """Enough to place a zone within a four-hundredth of a body of this size."""
    return math.ceil(-math.log10(size / 200))
