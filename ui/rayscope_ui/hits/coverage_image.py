"""A coverage map in colour, with its legend: for the viewport and for the command."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter

from rayscope.hits.balance import part_mask
from rayscope.hits.coverage import Coverage
from rayscope.scene.view import CoverageColours
from rayscope.values import figure
from rayscope_ui.hits.colours import blend, zone_colour
from rayscope_ui.hits.snapshot import PartMap
from rayscope_ui.theme import SMALL_FONT_SIZE, font, theme

TITLES: dict[CoverageColours, str] = {"zone": "Zone", "damage": "Damage", "shots_to_kill": "Shots to kill"}
LEGEND_WIDTH = 124

_RAMP = ("#3f4fa8", "#2f9fc4", "#7ccf8a", "#f6d743", "#f08a2c", "#d62f4b")
"""From harmless to deadly."""
_HARMLESS = "#9aa3b2"
_MOST_STEPS = 8
_LINE = 18
_STRIPE = 6
_STRIPE_INK = QColor("#161a24")


@dataclass(frozen=True, eq=False)
class ColouredMap:
    image: QImage
    """Transparent where the rays hit nothing."""
    title: str
    legend: list[tuple[QColor, str]]
    has_overlap: bool


def _ramp(share: float) -> QColor:
    place = share * (len(_RAMP) - 1)
    below = min(int(place), len(_RAMP) - 2)
    return blend(_RAMP[below], _RAMP[below + 1], place - below)


def _steps(
    values: list[float | None], weakest_first: list[float]
) -> tuple[list[QColor], list[tuple[QColor, str]]]:
    """A colour for each value, and the legend. Too many distinct values share colours, as ranges."""
    groups = [group.tolist() for group in np.array_split(np.array(weakest_first), _MOST_STEPS) if len(group)]
    inks = [_ramp(place / (len(groups) - 1) if len(groups) > 1 else 0.5) for place in range(len(groups))]
    ink_of = {value: ink for group, ink in zip(groups, inks, strict=True) for value in group}
    names = [" – ".join(dict.fromkeys((figure(min(group), 3), figure(max(group), 3)))) for group in groups]
    legend = list(zip(inks, names, strict=True))[::-1]
    harmless = [(QColor(_HARMLESS), "no damage")] if None in values else []
    return [QColor(_HARMLESS) if value is None else ink_of[value] for value in values], legend + harmless


def coloured(result: Coverage, colours: CoverageColours, part: PartMap | None = None) -> ColouredMap:
    """With `part`, all is pale but where the nearest zone is of its type."""
    whole = result.first >= 0
    hit = whole if part is None else part_mask(result, part.type)
    if colours == "zone":
        zones = result.rule.zones
        classes, inks = result.first[hit].astype(np.intp), [zone_colour(zone.type) for zone in zones]
        shares = {
            kind: sum(s for z, s in zip(zones, result.shares, strict=True) if z.type == kind)
            for kind in dict.fromkeys(z.type for z in zones)
        }
        legend = [(zone_colour(kind), f"{kind}  {share:.0%}") for kind, share in shares.items()]
    else:
        found, classes = np.unique(
            (result.damage if colours == "damage" else result.shots_to_kill)[hit], return_inverse=True
        )
        values = [float(f"{each:.7g}") or None for each in found]
        scale = {*filter(None, values), *(part.counts if part else ())}
        inks, legend = _steps(values, sorted(scale, reverse=colours != "damage"))

    argb = np.zeros(hit.shape, np.uint32)
    argb[whole] = QColor(theme().raised).rgba()
    argb[hit] = np.array([ink.rgba() for ink in inks], np.uint32)[classes]
    # Borders between zones and stripes on overlaps, so that neither rests on colour alone.
    marked = np.zeros(hit.shape, bool)
    marked[1:] = result.first[1:] != result.first[:-1]
    marked[:, 1:] |= result.first[:, 1:] != result.first[:, :-1]
    marked &= whole
    argb[marked] = (argb[marked] >> 1 & 0x7F7F7F) + (argb[marked] >> 3 & 0x1F1F1F) | 0xFF000000
    rows, columns = np.nonzero(result.overlap & hit)
    striped = (rows + columns) % _STRIPE == 0
    argb[rows[striped], columns[striped]] = _STRIPE_INK.rgba()
    image = QImage(
        argb.tobytes(), result.grid.size, result.grid.size, QImage.Format.Format_ARGB32_Premultiplied
    ).copy()
    return ColouredMap(image, TITLES[colours], legend, bool(len(rows)))


def paint_legend(painter: QPainter, shown: ColouredMap, corner: QPointF) -> QRectF:
    """Returns the area that it took."""
    look = theme()
    entries = [(QBrush(ink), text) for ink, text in shown.legend]
    if shown.has_overlap:
        entries.append((QBrush(QColor(look.text), Qt.BrushStyle.BDiagPattern), "pays twice"))
    area = QRectF(corner.x(), corner.y(), LEGEND_WIDTH, _LINE * (len(entries) + 1) + 10)
    painter.setPen(QColor(look.line))
    painter.setBrush(QColor(look.canvas))
    painter.drawRoundedRect(area, 5, 5)
    line = QRectF(area.left() + 9, area.top() + 5, LEGEND_WIDTH - 12, _LINE)
    painter.setPen(QColor(look.text))
    painter.setFont(font(SMALL_FONT_SIZE + 1, bold=True))
    painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, shown.title)
    painter.setFont(font(SMALL_FONT_SIZE + 1))
    for brush, text in entries:
        line.translate(0, _LINE)
        painter.fillRect(QRectF(line.left(), line.top() + 3, 14, 12), brush)
        painter.drawText(line.adjusted(20, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)
    return area
