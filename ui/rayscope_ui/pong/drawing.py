"""What a mode hands to the two views: a drawing that stands still, and the moment in front of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor

from rayscope.values import Vec2
from rayscope_ui.pong.canvas import Box, Canvas
from rayscope_ui.pong.picture import Legend
from rayscope_ui.pong.pitch import Pitch
from rayscope_ui.theme import colour, font

_SMALLEST_BALL = 5.5
_PADDLE_PIXELS = 6


class Drawing:
    """By itself, the empty field."""

    def __init__(self, pitch: Pitch, heights: Vec2 | None = None, box: Box | None = None) -> None:
        self.pitch = pitch
        self.heights = pitch.tiles_around(*(heights or pitch.tile))
        """What the unfolded view frames."""
        self.box = box or pitch.outline
        """What the mirrored view frames."""
        self.legends: tuple[Legend, Legend] = (), ()
        self.unfolds = True
        """Whether the unfolded view tells anything that the other does not."""

    def unfolded(self, canvas: Canvas) -> None:
        """Over the tiles."""

    def mirrored(self, canvas: Canvas) -> None:
        """Over the field."""

    def height_at(self, along: float) -> float | None:
        """Of the unfolded path, which tells in which tile to mark a point of the field."""
        return None


@dataclass(frozen=True)
class Ball:
    along: float
    across: float
    unfolded: float
    ring: str = ""
    """With this colour it is a ring, to be compared with the real ball."""
    label: str = ""


@dataclass(frozen=True)
class Bat:
    """A paddle as drawn."""

    end: int
    centre: float
    height: float
    label: str = ""
    ring: str = ""
    """With this colour it is an outline, to be compared with the real paddle."""


@dataclass(frozen=True)
class Marker:
    """Anything else that the log holds, such as a mallet or another ball."""

    point: Vec2
    ink: str
    label: str
    radius: float
    """Pixels."""
    at_edge: bool = False
    """Out of sight, its label stays at the picture's edge."""


@dataclass(frozen=True)
class Moment:
    balls: Sequence[Ball] = ()
    """The real one first."""
    radius: float = 0.0
    bats: Sequence[Bat] = ()
    banner: str = ""
    markers: Sequence[Marker] = ()


def draw_balls(canvas: Canvas, moment: Moment, *, unfolded: bool) -> None:
    camera, look = canvas.camera, canvas.look
    radius = min(max(moment.radius * abs(camera.scale[1]), _SMALLEST_BALL), camera.area.height())
    for ball in reversed(moment.balls):
        point = ball.along, ball.unfolded if unfolded else ball.across
        pixel = camera.pixel(point)
        if ball.ring:
            canvas.disc(pixel, radius + 2.5, colour(ball.ring, 0.12), ball.ring, 2)
        else:
            canvas.disc(pixel, radius, look.text, look.canvas)
        if ball.label and not unfolded and canvas.shows(point):
            away = 1 if ball.across >= moment.balls[0].across else -1
            canvas.label(point, ball.label, (0, away), ball.ring, gap=2 * radius + 10, backed=True)
        elif not (ball.ring or unfolded or canvas.shows(point)):
            canvas.label(point, "ball out of view", (0, 0), look.text, backed=True)


def draw_players(canvas: Canvas, pitch: Pitch, moment: Moment) -> None:
    camera, painter = canvas.camera, canvas.painter
    for bat in moment.bats:
        outward, edge = 2 * bat.end - 1, pitch.outline[0][bat.end]
        behind = edge + outward * _PADDLE_PIXELS / abs(camera.scale[0])
        half = max(bat.height, _PADDLE_PIXELS / abs(camera.scale[1])) / 2
        corners = camera.pixel((edge, bat.centre - half)), camera.pixel((behind, bat.centre + half))
        ink = bat.ring or canvas.look.accent
        canvas.stroke(ink, 1.5 if bat.ring else 0.5)
        painter.setBrush(colour(ink, 0.15 if bat.ring else 1))
        box = QRectF(*corners).normalized().intersected(camera.area)
        painter.drawRoundedRect(box, 2, 2)
        canvas.sheet.marks.append(box)
        if bat.label and canvas.shows((edge, bat.centre)):
            canvas.label((edge, bat.centre), bat.label, (-outward, 0), ink, gap=10, backed=True)
    for marker in moment.markers:
        canvas.disc(camera.pixel(marker.point), marker.radius, colour(marker.ink, 0.35), marker.ink)
        if marker.at_edge or canvas.shows(marker.point):
            canvas.label(marker.point, marker.label, (-1, -1), marker.ink, gap=marker.radius + 4, backed=True)
    if moment.banner:
        (a0, a1), across = pitch.outline
        top = min(camera.pixel(((a0 + a1) / 2, side)).y() for side in across)
        box = QRectF(0, 0, 600, 26)
        box.moveCenter(QPointF(camera.pixel(((a0 + a1) / 2, 0)).x(), top - 14).toPoint())
        small = painter.font()
        painter.setFont(font(bold=True))
        painter.setPen(QColor(canvas.look.text))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, moment.banner)
        painter.setFont(small)
