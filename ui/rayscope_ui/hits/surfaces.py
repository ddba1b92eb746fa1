"""The mesh as clay and the zones as tinted glass over it, each sample with its true depth.

A sample's colour is looked up by its tint, what lies under it, its line and its shade.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Floats, floats
from rayscope_ui.hits.samples import Depths, Samples
from rayscope_ui.hits.shading import SHADES, Floats32, Relief, borders
from rayscope_ui.theme import Theme

_COVER = floats([1, *np.linspace(0.8, 0.42, 11)])
"""How strongly a zone tints the mesh: in front of it, and then ever deeper within it."""
_BURIED = 0.06
"""Of the body's size: the depth at which that ends."""
_LINES = floats([0, 0.45, 1])
"""The strength of no line, a crease and an outline."""
_WHITE, _NIGHT = floats([1, 1, 1]), floats([0.06, 0.09, 0.16])


class Tint(NamedTuple):
    colour: str
    strength: float
    """1 is full colour, and less steps back."""


@dataclass(frozen=True, eq=False)
class Clay:
    """The mesh as the samples see it."""

    samples: Samples
    depths: Depths

    def hides(self, points: Floats) -> NDArray[np.bool_]:
        """(n, 3) → (n,): those that lie within it or behind it."""
        *places, depths = self.samples.place(points).T
        columns, rows = np.clip(places, 0, [[self.samples.width - 1], [self.samples.height - 1]]).astype(int)
        return np.asarray(depths > self.depths[rows, columns])


def paint_surfaces(
    samples: Samples, clay: Clay | None, solids: Solids, tints: Sequence[Tint], size: float
) -> None:
    """`tints` are those of the solids, and `size` is the body's."""
    (rows, depths), density = samples.nearest_solids(solids), samples.density
    distinct = {tint: place for place, tint in enumerate(dict.fromkeys([*tints, None]))}
    palettes = np.array([_palette(tint, samples.canvas.look, clay is None) for tint in distinct])
    # The row -1, of no solid, takes the last.
    starts = np.array([distinct[tint] for tint in (*tints, None)]) * palettes[0].size
    per_depth = np.float32(len(_COVER) / (_BURIED * size * samples.scale))

    def colours_of(band: slice) -> NDArray[np.uint32]:
        relief = Relief(depths[band], density)
        light = relief.light
        kind = np.maximum(relief.creases.view(np.uint8), borders(rows[band], density) * np.uint8(2))
        if clay:
            on_mesh = np.isfinite(clay.depths[band])
            np.copyto(light, Relief(clay.depths[band], density).light, where=on_mesh)
            with np.errstate(invalid="ignore"):
                sunk = (depths[band] - clay.depths[band]) * per_depth
            under = np.fmin(np.fmax(sunk + 2, 1), len(_COVER)).astype(np.uint8) * on_mesh
            kind += under * np.uint8(len(_LINES))
        return np.asarray(palettes.take(starts.take(rows[band]) + (kind * np.int16(SHADES) + shades(light))))

    samples.draw(colours_of)


def shades(light: Floats32) -> NDArray[np.uint8]:
    return (light * (SHADES - 1)).astype(np.uint8)


def rgb(colour: QColor | str) -> Floats:
    return floats(QColor(colour).getRgbF()[:3])  # type: ignore[index]


def mixed(first: Floats, second: Floats, share: Floats | float) -> Floats:
    return first + (second - first) * share


def packed(colours: Floats, alpha: Floats | float = 1.0) -> NDArray[np.uint32]:
    """(..., 3) and (..., 1) → (...) premultiplied ARGB."""
    channels = np.concatenate([colours, np.ones_like(colours[..., :1])], axis=-1).clip(0, 1) * alpha
    return np.asarray(np.rint(channels * 255) @ 256.0 ** np.array([2, 1, 0, 3]), np.uint32)


_RAMP = np.linspace(0, 1, SHADES)[:, None]


def clay_shades(look: Theme) -> Floats:
    """(SHADES, 3)"""
    return mixed(rgb(look.clay_shadow), rgb(look.clay), _RAMP * (0.25 + 0.75 * _RAMP))


def glazed(colour: Floats) -> Floats:
    """(SHADES, 3): the colour from deep shadow to a highlight."""
    shadow, shine = np.maximum(0.86 - _RAMP, 0) * 0.95, np.maximum(_RAMP - 0.8, 0)
    return mixed(mixed(colour, _NIGHT, shadow), _WHITE, shine * shine * 7)


@lru_cache(maxsize=128)
def _palette(tint: Tint | None, look: Theme, alone: bool) -> NDArray[np.uint32]:
    """(what is under it, line, shade). Under it is first the air, and then the mesh as `_COVER` has it."""
    colours, alpha = np.zeros((1 + len(_COVER), len(_LINES), SHADES, 3)), np.ones((1 + len(_COVER), 3, 1, 1))
    if tint is None:
        colours[1:], alpha[0] = clay_shades(look), 0
        return packed(colours, alpha)
    own, lines, cover = rgb(tint.colour), _LINES[:, None, None], _COVER[:, None, None, None]
    ink = mixed(own, rgb(look.text), 0.3)
    if alone:
        pale = rgb(look.canvas if look.name == "light" else "#8690a6")
        fill, opacity = glazed(mixed(pale, own, tint.strength)), 0.92
    else:
        fill, opacity = mixed(own, glazed(own), 0.5), 0.42 * tint.strength
    alpha[0] = opacity + (1 - opacity) * lines * (0.5 + 0.5 * tint.strength)
    colours[0] = mixed(fill, ink, lines)
    tinted = mixed(clay_shades(look), glazed(own), cover * (0.12 + 0.8 * tint.strength))
    colours[1:] = mixed(tinted, mixed(own, _NIGHT, 0.35), lines * (0.35 + 0.55 * cover))
    return packed(colours, alpha)
