"""`python samples/make_ranger.py` writes the sample character, `rayscope_samples/ranger.glb`."""

import math
from pathlib import Path

from ranger.figure import figure
from ranger.glb import glb
from ranger.loft import Density


def ranger(triangles: int | None = None) -> bytes:
    """As a `.glb`. For benchmarks, name about how many triangles it should show at first."""
    density = Density()
    if triangles:
        density = Density(cuts=max(round(math.sqrt(triangles / _shown(density))), 1))
        density = Density(density.cuts, triangles / _shown(density))
    return glb(figure(density))


def _shown(density: Density) -> int:
    return sum(len(piece.faces) for part in figure(density) if not part.held_by for piece in part.pieces)


if __name__ == "__main__":
    (Path(__file__).with_name("rayscope_samples") / "ranger.glb").write_bytes(ranger())
