"""One ideal flight in both views."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPolygonF

from rayscope.pong.path import height_at, mirrored_path
from rayscope.pong.trajectory import Flight, Instant
from rayscope.values import Vec2, counted, figure
from rayscope_ui.pong.canvas import Canvas, Colour
from rayscope_ui.pong.drawing import Ball, Drawing
from rayscope_ui.pong.pitch import Pitch
from rayscope_ui.theme import colour, theme

_CLOSEST_BOUNCES = 1.5
"""Pixels. Bounces that are closer are drawn as a band."""
_LABEL_GAP = 12
_AXIS_NUMBERS = 46
"""Pixels above the picture's bottom within which a label beside or below a point would cover them."""


def ball_of(instant: Instant, ring: str = "", label: str = "") -> Ball:
    return Ball(*instant.mirrored, instant.unfolded[1], ring, label)


class FlightDrawing(Drawing):
    def __init__(self, flight: Flight, answers: tuple[Vec2, Vec2] | None = None) -> None:
        """`answers`: the right position, and the one that the user's own function gave."""
        low, high = sorted((flight.position[1], flight.unfolded[1]))
        pitch = Pitch.of(flight.field)
        super().__init__(pitch, (low, high))
        self.flight, self._answers = flight, answers
        self.legends = [(theme().green, "ideal, as one line")], [(theme().green, "ideal")]
        if answers:
            self.legends = self.legends[0], [*self.legends[1], (theme().red, "your function")]
            (a0, a1), (c0, c1) = self.box
            x, y = min(max(answers[1][0], -a1), 2 * a1), min(max(answers[1][1], -c1), 2 * c1)
            self.box = (min(a0, x), max(a1, x)), (min(c0, y), max(c1, y))

    def height_at(self, along: float) -> float | None:
        return height_at(self.flight, along)

    def unfolded(self, canvas: Canvas) -> None:
        flight = self.flight
        x, y = np.array([flight.position, flight.unfolded]).T
        canvas.path(x, y, canvas.look.green)
        canvas.dots(x[:1], y[:1], canvas.look.green, 3)
        self._draw_end(canvas, flight.unfolded, canvas.look.green, "collision")

    def mirrored(self, canvas: Canvas) -> None:
        flight, green = self.flight, canvas.look.green
        path = mirrored_path(flight, *canvas.camera.visible[0], _CLOSEST_BOUNCES / canvas.camera.scale[0])
        if path and path.is_band:
            (x0, x1), (y0, y1) = path.x.tolist(), path.y.tolist()
            vertical = abs(x1 - x0) * canvas.camera.scale[0] < 2
            canvas.fill(((x0, x1), (y0, y1)), colour(green, 1 if vertical else 0.28), grown=vertical)
            if not vertical:
                text = f"{counted(flight.bounces, 'bounce')}, denser than the pixels"
                canvas.label(((x0 + x1) / 2, y0 + 0.1 * (y1 - y0)), text, (0, 0), green, backed=True)
        elif path:
            canvas.path(path.x, path.y, green)
        canvas.disc(canvas.camera.pixel(flight.position), 2.5, green, green)
        self._draw_end(canvas, flight.mirrored, green, "")
        if self._answers:
            _draw_answers(canvas, self.pitch, *self._answers)

    def _draw_end(self, canvas: Canvas, point: Vec2, ink: Colour, name: str) -> None:
        if not canvas.shows(point):
            return
        flight, pixel = self.flight, canvas.camera.pixel(point)
        canvas.stroke(ink, 2)
        canvas.painter.setBrush(QColor(canvas.look.canvas))
        corners = (6, 0), (0, 6), (-6, 0), (0, -6)
        canvas.painter.drawPolygon(QPolygonF([pixel + QPointF(*corner) for corner in corners]))
        if flight.outcome != "paddle":
            text = f"timeout at {figure(flight.time, 4)} s"
        else:
            text = name and f"{name} at y = {figure(point[1], 4)}"
            # The heights are written just outside the field.
            room = flight.field.width * canvas.camera.scale[0] - _LABEL_GAP
            text = text if canvas.painter.fontMetrics().horizontalAdvance(text) < room else name
        if text:
            inward = 1 if point[0] < flight.field.width / 2 else -1
            steep = abs(canvas.camera.heading(flight.direction).y()) > 0.8
            beyond = 0 if steep else flight.direction[1] or 1
            # The paddle axes' numbers are written along the bottom edge.
            crowded = pixel.y() > canvas.camera.area.bottom() - _AXIS_NUMBERS
            upward = -canvas.camera.scale[1]
            canvas.label(
                point, text, (inward, upward if crowded else beyond), ink, gap=_LABEL_GAP, backed=True
            )


def _draw_answers(canvas: Canvas, pitch: Pitch, right: Vec2, got: Vec2) -> None:
    look = canvas.look
    x, y = np.array([right, got]).T
    canvas.path(x, y, look.red, 1)
    away = 1 if got[1] >= right[1] else -1
    for point, ink, text, side in (
        (right, look.green, "right answer", -away),
        (got, look.red, "your function", away),
    ):
        canvas.disc(canvas.camera.pixel(point), 9, None, ink, 2)
        canvas.label(point, f"{text} {pitch.wording(point)}", (0, side), ink, gap=24, backed=True)
