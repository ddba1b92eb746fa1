"""The map of the zones against the mesh, with its legend."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage

from rayscope.geometry.transforms import floats, vec3
from rayscope.hits.grid import DEFAULT_SIZE
from rayscope.hits.match import MISSES, THIN_AIR, Score, match, pairings
from rayscope.scene.view import MatchedPart
from rayscope.values import Vec3
from rayscope_ui.hits.camera import Camera
from rayscope_ui.hits.canvas import Canvas
from rayscope_ui.hits.samples import Samples
from rayscope_ui.hits.shading import SHADES, Relief, borders
from rayscope_ui.hits.snapshot import Picture, Snapshot
from rayscope_ui.hits.surfaces import Clay, clay_shades, glazed, mixed, packed, rgb, shades
from rayscope_ui.theme import SMALL_FONT_SIZE, Theme, font

MISSES_COLOUR, THIN_AIR_COLOUR = "#ee4444", "#3b8cf5"

_NOTHING, _OTHER_MESH, _MESH_ONLY, _ZONES_ONLY, _BOTH = range(5)
"""What a sample shows. The other mesh is the body, on the head's map."""
_ENTRIES = {_BOTH: "Overlap", _MESH_ONLY: MISSES.capitalize(), _ZONES_ONLY: THIN_AIR.capitalize()}
_DRAFT_SIZE = 192
_FLAT_SHADE = SHADES * 7 // 8
_PATTERN = 5
"""Pixels from one stripe or dot to the next."""
_LINE, _NAMES_WIDTH, _COLUMN = 18, 188, 46
_SWATCH = 14


def seen_score(snapshot: Snapshot, camera: Camera, size: int = DEFAULT_SIZE) -> Score:
    """From the camera's direction, and of the whole body, however little of it is in view."""
    return _latest_score(snapshot, vec3(camera.sight), vec3(camera.axes[1]), size)


@lru_cache(maxsize=2)
def _latest_score(snapshot: Snapshot, sight: Vec3, up: Vec3, size: int) -> Score:
    return match(snapshot.body, floats(sight), snapshot.options, size, floats(up)).score


def paint_match(canvas: Canvas, picture: Picture) -> Clay:
    snapshot = picture.snapshot
    whole, head = pairings(snapshot.body, snapshot.options)
    paired = head if picture.match == "head" and head else whole
    samples = Samples.round(canvas, whole.vertices, whole.faces, paired.solids)
    clay = Clay(samples, samples.mesh_depths(whole.vertices, whole.faces))
    seen, density = paired.on(samples.grid), samples.density
    mesh, zones = (each[: samples.height, : samples.width].copy() for each in (seen.mesh, seen.zones))
    kinds = np.where(zones, mesh + np.uint8(_ZONES_ONLY), mesh.view(np.uint8) + np.isfinite(clay.depths))
    rows = samples.nearest_solids(paired.solids)[0] if picture.draw_zones else zones.view(np.uint8)
    kinds = 2 * kinds + (_patterned(kinds, density) | borders(rows, density) & zones)

    def colours_of(band: slice) -> NDArray[np.uint32]:
        shade = shades(Relief(clay.depths[band], density).light) if picture.draw_mesh else _FLAT_SHADE
        return np.asarray(_palette(canvas.look).take(kinds[band] * np.int16(SHADES) + shade))

    samples.draw(colours_of)
    score = seen_score(snapshot, canvas.camera, _DRAFT_SIZE if canvas.draft else DEFAULT_SIZE)
    canvas.keep_clear(_paint_legend(canvas, score, "body" if paired is whole else "head"))
    return clay


def _patterned(kinds: NDArray[np.integer], density: float) -> NDArray[np.bool_]:
    """Stripes and dots, so that the two faults differ by more than their colours."""
    period = max(round(_PATTERN * density), 2)
    rows, columns = ((np.arange(size) % period).astype(np.uint8) for size in kinds.shape)
    stripes = (rows[:, None] + columns) % period < 0.36 * period
    dots = (rows[:, None] < 0.33 * period) & (columns < 0.33 * period)
    return np.asarray((kinds == _MESH_ONLY) & stripes | (kinds == _ZONES_ONLY) & dots)


@lru_cache(maxsize=2)
def _palette(look: Theme) -> NDArray[np.uint32]:
    """(kind, plain or marked, shade)"""
    clay, air = clay_shades(look), rgb(THIN_AIR_COLOUR)
    missed = mixed(rgb(MISSES_COLOUR), glazed(rgb(MISSES_COLOUR)), 0.6)
    colours, alpha = np.zeros((5, 2, SHADES, 3)), np.ones((5, 2, 1, 1))
    colours[_OTHER_MESH] = colours[_BOTH] = clay
    colours[_BOTH, 1] = mixed(clay, rgb(THIN_AIR_COLOUR) * 0.6, 0.55)
    colours[_MESH_ONLY] = mixed(missed, floats(1), 0.12), missed * 0.62
    colours[_ZONES_ONLY] = air
    alpha[_NOTHING], alpha[_OTHER_MESH], alpha[_ZONES_ONLY, 0] = 0, 0.3, 0.4
    return packed(colours, alpha)


def _swatch(look: Theme, kind: int) -> QImage:
    """At four samples to a pixel, which suits any screen."""
    kinds = np.full((4 * _SWATCH, 4 * _SWATCH), kind)
    colours = _palette(look)[kinds, _patterned(kinds, 4).view(np.uint8), _FLAT_SHADE]
    return QImage(colours.tobytes(), *kinds.shape, QImage.Format.Format_ARGB32_Premultiplied).copy()


def _paint_legend(canvas: Canvas, score: Score, part: MatchedPart) -> QRectF:
    """Returns the area that it took. The figures of the part that the map shows are the stronger."""
    painter, look, middle = canvas.painter, canvas.look, Qt.AlignmentFlag.AlignVCenter
    columns = {name: areas for name, areas in (("body", score.body), ("head", score.head)) if areas}
    area = QRectF(10, 6, _NAMES_WIDTH + len(columns) * _COLUMN + 18, _LINE * (len(_ENTRIES) + 1) + 10)
    painter.setPen(QColor(look.line))
    painter.setBrush(QColor(look.canvas))
    painter.drawRoundedRect(area, 5, 5)
    heading = QRectF(area.left() + 9, area.top() + 5, _NAMES_WIDTH, _LINE)
    canvas.write(heading, "From this direction", look.muted, middle)
    for number, (kind, name) in enumerate(_ENTRIES.items(), 1):
        line = heading.translated(0, number * _LINE)
        painter.drawImage(QRectF(line.left(), line.top() + 2, _SWATCH, _SWATCH), _swatch(look, kind))
        canvas.write(line.adjusted(20, 0, 0, 0), name, look.text, middle)
    for place, (name, areas) in enumerate(columns.items()):
        painter.setPen(QColor(look.text if name == part else look.muted))
        painter.setFont(font(SMALL_FONT_SIZE + 1, bold=name == part, figures=True))
        for number, text in enumerate([name.title(), *(f"{share:.1%}" for share in areas.shares)]):
            cell = QRectF(heading.right() + place * _COLUMN, heading.top() + number * _LINE, _COLUMN, _LINE)
            painter.drawText(cell, middle | Qt.AlignmentFlag.AlignRight, text)
    return area
