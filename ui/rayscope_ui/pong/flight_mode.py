"""Flight: one launch, dragged or typed, and its one collision."""

from functools import partial

from PySide6.QtCore import QPointF

from rayscope.pong.rally_rules import RallyRules
from rayscope.pong.trajectory import Flight
from rayscope.scene.expectation import differences, pinned
from rayscope.values import counted, figure, figures
from rayscope_ui.pong.canvas import Camera, Canvas
from rayscope_ui.pong.drawing import Bat, Moment
from rayscope_ui.pong.flight_drawing import FlightDrawing, ball_of
from rayscope_ui.pong.formulas import Formulas
from rayscope_ui.pong.handles import dragged_value, draw_handles, launch_handles
from rayscope_ui.pong.launch_panel import edit_pong, pong_of, relaunch
from rayscope_ui.pong.mode import Mode, Stage
from rayscope_ui.pong.picture import Handle, Picture
from rayscope_ui.theme import font
from rayscope_ui.widgets.controls import Label
from rayscope_ui.widgets.form import Section
from rayscope_ui.widgets.pin import PinBox

_PINNED = ("outcome", "side", "bounces", "time", "mirrored")
_FEWEST_STEPS = 60


class FlightMode(Mode):
    hint = (
        "Drag the ring to move the ball and the arrow to aim it. Hover to link the views; "
        "the wheel zooms, dragging pans, F frames all."
    )

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage, "pong")
        self._flight = pong_of(self.document).flight()
        self._taken: Flight | None = None
        """The flight as it was when the handle in hand was taken."""
        self._verdict = Label(name="pong_outcome", wrap=True)
        self._verdict.setFont(font(bold=True))
        self._details = Label(name="pong_result", wrap=True)
        self._got = Label(name="pong_got", wrap=True)
        self._pin = PinBox("pong")
        self._pin.pin.connect(self._pin_result)
        self._pin.unpin.connect(lambda: edit_pong(self.document, "Unpin the flight", expect=None))
        self.panel = Section("pong_result", "Result", self._verdict, self._details, self._got, self._pin)
        self._formulas = Formulas("pong_formulas")
        self.pages.addTab(self._formulas, "Formulas")
        self.views.draw_handles = self._draw_handles
        for picture in (self.views.unfolded, self.views.mirrored):
            picture.handles = partial(self._handles, picture)
            picture.dragged.connect(partial(self._drag, picture))
            picture.dropped.connect(self._drop)

    def refresh(self) -> None:
        pong = pong_of(self.document)
        flight = self._flight = pong.flight()
        answers = pong.got and (flight.at(pong.time).mirrored, pong.got)
        self.views.show_drawing(FlightDrawing(flight, answers))
        verdict, details = _result(flight)
        self._verdict.show_text(verdict, "" if flight.outcome == "paddle" else "warning")
        self._details.show_text(details, "muted")
        self._got.setVisible(bool(answers))
        if answers:
            right, got = map(figures, answers)
            text = f"At {figure(pong.time)} s your function gave ({got}). The right answer is ({right})."
            self._got.show_text(text, "warning")
        found = None if pong.expect is None else differences(pong.expect, flight.report(), pong.tolerance)
        self._pin.show_differences(found)
        self.set_range(flight.time, min(1 / 60, flight.time / _FEWEST_STEPS) or 1 / 60)

    def show_time(self) -> None:
        flight, now = self._flight, self._flight.at(self.playback.time)
        field = flight.field
        height = RallyRules().paddle(field)[0]
        met = min(max(flight.mirrored[1], height / 2), field.height - height / 2)
        bats = [
            Bat(end, met if flight.side == side else field.height / 2, height)
            for end, side in enumerate(("left", "right"))
        ]
        self.views.show_moment(Moment([ball_of(now)], field.radius, bats))
        self._formulas.show_instant(flight, now)

    def _pin_result(self) -> None:
        edit_pong(self.document, "Pin the flight", expect=pinned(self._flight.report(), _PINNED))

    def _handles(self, picture: Picture, camera: Camera) -> list[Handle]:
        return (
            launch_handles(self._flight, camera, whole=picture is self.views.mirrored)
            if self.in_front
            else []
        )

    def _draw_handles(self, canvas: Canvas, picture: Picture) -> None:
        if handles := self._handles(picture, canvas.camera):
            draw_handles(canvas, handles, picture.hot, named=picture is self.views.mirrored)

    def _drag(self, picture: Picture, key: str, start: QPointF, pixel: QPointF) -> None:
        self._taken = self._taken or self._flight
        relaunch(
            self.document, key, dragged_value(key, self._taken, picture.camera, start, pixel), gesture=key
        )

    def _drop(self) -> None:
        self._taken = None
        self.document.end_gesture()


def _result(flight: Flight) -> tuple[str, str]:
    end = (
        f"After {figure(flight.time, 4)} s and {counted(flight.bounces, 'bounce')}\n"
        f"Mirrored: ({figures(flight.mirrored)})\nUnfolded: ({figures(flight.unfolded)})"
    )
    if flight.outcome == "paddle":
        return f"Meets the {flight.side} paddle's axis", end
    if flight.outcome == "infinite":
        return "Infinite: it never nears a paddle", f"The timeout ends it.\n{end}"
    return "Timed out before the paddle", f"The axis is {figure(flight.time_to_axis, 4)} s away.\n{end}"
