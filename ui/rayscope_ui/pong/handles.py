"""The launch's handles: where they lie, how they look, and what dragging one asks for."""

import math
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPolygonF

from rayscope.pong.trajectory import Flight
from rayscope.values import figure
from rayscope_ui.pong.canvas import Camera, Canvas
from rayscope_ui.pong.picture import Handle

_ARROW = 74.0
_SIDES = {"field": (-1, -1), "radius": (1, 1)}
"""Of a corner's label: into the field."""
_PIXELS_PER_DOUBLING = 16.0
_SNAP_PIXELS = 2.0
"""An arrow this near to the vertical or the horizontal is taken for it."""


def launch_handles(flight: Flight, camera: Camera, *, whole: bool) -> list[Handle]:
    """Position and direction; if `whole`, also speed, field and radius."""
    field, start, heading = flight.field, camera.pixel(flight.position), camera.heading(flight.direction)
    handles = [
        Handle("position", "start", start),
        Handle("direction", "direction", start + heading * _ARROW),
    ]
    if whole:
        along_arrow = 38 + _PIXELS_PER_DOUBLING * math.log2(2 * flight.speed / field.width)
        handles += [
            Handle("speed", f"speed {figure(flight.speed)}", start + heading * min(max(along_arrow, 20), 56)),
            Handle(
                "field",
                f"field {figure(field.width)} × {figure(field.height)}",
                camera.pixel((field.width, field.height)),
            ),
            Handle(
                "radius", f"ball radius {figure(field.radius)}", camera.pixel((field.radius, field.radius))
            ),
        ]
    return handles


def draw_handles(canvas: Canvas, handles: list[Handle], hot: str | None, *, named: bool) -> None:
    """Unless they are `named`, only the `hot` one says what it is."""
    painter, look = canvas.painter, canvas.look
    start, tip = handles[0].pixel, handles[1].pixel
    heading = (tip - start) / _ARROW
    aside = QPointF(-heading.y(), heading.x())
    if canvas.camera.area.adjusted(-_ARROW, -_ARROW, _ARROW, _ARROW).contains(start):
        canvas.stroke(look.accent, 2)
        painter.drawLine(start, tip)
        canvas.sheet.add_lines(np.array([[start.x(), start.y(), tip.x(), tip.y()]]))
    for handle in handles:
        pixel = handle.pixel
        if not canvas.camera.area.contains(pixel):
            continue
        canvas.stroke(look.accent, 1.5)
        painter.setBrush(QColor(look.accent if handle.key in (hot, "direction") else look.canvas))
        if handle.key == "direction":
            back = tip - heading * 6
            painter.drawPolygon(QPolygonF([tip + heading * 5, back + aside * 5, back - aside * 5]))
        elif handle.key == "field":
            painter.drawRect(QRectF(pixel.x() - 4, pixel.y() - 4, 8, 8))
        else:
            radius = 7 if handle.key == "position" else 4
            painter.drawEllipse(pixel, radius, radius)
        canvas.sheet.add_mark(pixel, 6)
        if named or handle.key == hot:
            text = f"drag: {handle.tip}" if handle.key == hot else handle.tip
            side = _SIDES.get(handle.key, (-math.copysign(1, aside.x()), 0))
            canvas.label(canvas.camera.point(pixel), text, side, look.accent, gap=11, backed=True)


def dragged_value(key: str, flight: Flight, camera: Camera, start: QPointF, pixel: QPointF) -> Any:
    """The new value of `key`. `flight` is as it was when the handle was taken at `start`."""
    field, (x, y) = flight.field, camera.point(pixel)
    # No more digits than a pixel can tell.
    digits = math.ceil(math.log10(abs(camera.scale[0])) - 0.5)
    if key == "position":
        return field.inside((round(x, digits), round(y, digits)))
    if key == "radius":
        return round(min(max((x + y) / 2, 0.0), 0.45 * min(field.width, field.height)), digits)
    if key == "field":
        least = 2 * field.radius + 20 / abs(camera.scale[0])
        return round(max(x, least), digits), round(max(y, least), digits)
    if key == "speed":
        moved = QPointF.dotProduct(pixel - start, camera.heading(flight.direction))
        return float(f"{flight.speed * 2 ** (moved / _PIXELS_PER_DOUBLING):.3g}")
    arrow = pixel - camera.pixel(flight.position)
    dx = x - flight.position[0] if abs(arrow.x()) > _SNAP_PIXELS else 0.0
    dy = y - flight.position[1] if abs(arrow.y()) > _SNAP_PIXELS else 0.0
    length = math.hypot(dx, dy)
    return (float(f"{dx / length:.3g}"), float(f"{dy / length:.3g}")) if length else flight.direction
