"""The unfolded view beside the mirrored one. They show one instant, and share the hovered point."""

from collections.abc import Callable

from PySide6.QtCore import QMarginsF, QPointF, Qt
from PySide6.QtWidgets import QSplitter

from rayscope.pong.field import Field, fold
from rayscope.pong.path import unfold_near
from rayscope.values import Vec2
from rayscope_ui.pong.canvas import Canvas
from rayscope_ui.pong.drawing import Drawing, Moment, draw_balls, draw_players
from rayscope_ui.pong.picture import Framing, Picture
from rayscope_ui.pong.pitch import Pitch, draw_field, draw_tiles
from rayscope_ui.widgets.fields import Switch

_LEAST_SHARE = 0.55


class Views(QSplitter):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=1)
        self.setObjectName("pong_views")
        self.unfolded = Picture("pong_unfolded", "Unfolded")
        self.mirrored = Picture("pong_mirrored", "Mirrored")
        self.y_up = False
        self.hovering = True
        self.switch = Switch("Unfolded view")
        """It follows what the drawing has to show, until the user sets it."""
        self.switch.edited.connect(self.unfold)
        self._unfolds: bool | None = None
        self.draw_handles: Callable[[Canvas, Picture], None] = lambda *_: None
        self.hovered: tuple[Vec2, Vec2] | None = None
        """One point: unfolded, and mirrored."""
        self._drawing = Drawing(Pitch.of(Field()))
        self._moment = Moment()
        for place, picture in enumerate((self.unfolded, self.mirrored)):
            self.addWidget(picture)
            self.setStretchFactor(place, 1)
        self.setSizes([3800, 6200])
        self.unfolded.pointed.connect(lambda point: self._hover(point, unfolded=True))
        self.mirrored.pointed.connect(lambda point: self._hover(point, unfolded=False))

    def show_drawing(self, drawing: Drawing) -> None:
        self._drawing, self.hovered = drawing, None
        pitch = drawing.pitch
        self._show_unfolded()

        def unfolded(canvas: Canvas) -> None:
            draw_tiles(canvas, pitch, drawing.box[0])
            drawing.unfolded(canvas)

        def mirrored(canvas: Canvas) -> None:
            draw_field(canvas, pitch)
            drawing.mirrored(canvas)

        margins = QMarginsF(20, 30, 20, 30) if pitch.swapped else QMarginsF(60, 14, 104, 28)
        stack = Framing((drawing.box[0], drawing.heights), margins, pitch.swapped, self.y_up, _LEAST_SHARE)
        self.unfolded.show_backdrop(unfolded, stack, drawing.legends[0])
        field = Framing(drawing.box, QMarginsF(66, 28, 40, 28), pitch.swapped, self.y_up)
        self.mirrored.show_backdrop(mirrored, field, drawing.legends[1])

    def unfold(self, shown: bool | None) -> None:
        self._unfolds = shown
        self._show_unfolded()

    def _show_unfolded(self) -> None:
        shown = self._drawing.unfolds if self._unfolds is None else self._unfolds
        self.unfolded.setVisible(shown)
        self.switch.show_value(shown)

    def show_moment(self, moment: Moment) -> None:
        self._moment, pitch = moment, self._drawing.pitch
        captions = "", ""
        if moment.balls:
            ball = moment.balls[0]
            captions = pitch.wording((ball.along, ball.unfolded)), pitch.wording((ball.along, ball.across))
        self.unfolded.show_front(self._unfolded_front, captions[0])
        self.mirrored.show_front(self._mirrored_front, captions[1])

    def follow_ball(self) -> None:
        for ball in self._moment.balls[:1]:
            self.unfolded.keep_in_sight((ball.along, ball.unfolded))

    def sees_ball(self) -> bool:
        camera = self.mirrored.camera
        return all(
            camera.area.contains(camera.pixel((ball.along, ball.across))) for ball in self._moment.balls[:1]
        )

    def frame_all(self) -> None:
        self.unfolded.frame_all()
        self.mirrored.frame_all()

    def _unfolded_front(self, canvas: Canvas) -> None:
        self.draw_handles(canvas, self.unfolded)
        draw_balls(canvas, self._moment, unfolded=True)
        if self.hovered:
            pitch, point = self._drawing.pitch, self.hovered[0]
            _draw_hover(canvas, point, f"{pitch.wording(point)} in tile {pitch.tile_at(point[1]):,}")

    def _mirrored_front(self, canvas: Canvas) -> None:
        draw_players(canvas, self._drawing.pitch, self._moment)
        self.draw_handles(canvas, self.mirrored)
        draw_balls(canvas, self._moment, unfolded=False)
        if self.hovered:
            _draw_hover(canvas, self.hovered[1], self._drawing.pitch.wording(self.hovered[1]))

    def _hover(self, point: Vec2 | None, *, unfolded: bool) -> None:
        self.hovered = self._linked(point, unfolded) if point and self.hovering else None
        self.show_moment(self._moment)

    def _linked(self, point: Vec2, unfolded: bool) -> tuple[Vec2, Vec2] | None:
        (along, across), (low, high) = point, self._drawing.pitch.tile
        if not self._drawing.box[0][0] <= along <= self._drawing.box[0][1]:
            return None
        if unfolded:
            return point, (along, fold(across, low, high))
        if not low <= across <= high:
            return None
        near = self._drawing.height_at(along)
        if near is None:
            near = self._moment.balls[0].unfolded if self._moment.balls else across
        return (along, unfold_near(across, near, low, high)), point


def _draw_hover(canvas: Canvas, point: Vec2, text: str) -> None:
    if canvas.shows(point):
        pixel = canvas.camera.pixel(point)
        canvas.disc(pixel, 5, None, canvas.look.teal)
        for arm in (QPointF(1, 0), QPointF(0, 1), QPointF(-1, 0), QPointF(0, -1)):
            canvas.painter.drawLine(pixel + arm * 5, pixel + arm * 10)
        canvas.label(point, text, (1, -1), canvas.look.teal, gap=10, backed=True)
