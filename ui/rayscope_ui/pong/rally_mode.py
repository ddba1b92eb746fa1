"""Rally: the whole method running, with its timers, its messages and the client's ball."""

import itertools
import math
import time as clock
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter

from rayscope.errors import InputError
from rayscope.pong.rally import Event, Leg, Rally
from rayscope.progress import Cancelled, Progress
from rayscope.scene.expectation import differences, pinned
from rayscope.scene.pong_tables import PongSettings, RallyTable, play_rally
from rayscope.values import Vec2, figure
from rayscope_ui.jobs import Job
from rayscope_ui.pong.drawing import Bat, Drawing, Moment
from rayscope_ui.pong.flight_drawing import FlightDrawing, ball_of
from rayscope_ui.pong.formulas import Formulas
from rayscope_ui.pong.launch_panel import pong_of
from rayscope_ui.pong.mode import Mode, Stage
from rayscope_ui.pong.mouse_play import MousePlay
from rayscope_ui.pong.pitch import Pitch
from rayscope_ui.pong.rally_panel import RallyPanel, edit_rules, rules_of
from rayscope_ui.pong.time_plot import TimePlot
from rayscope_ui.theme import theme
from rayscope_ui.widgets.controls import Label, column
from rayscope_ui.widgets.table import Column, ResultTable, Row

_PINNED = ("score", "messages", "timers")
_AT_ONCE = 60
"""Flights and moves of the mouse. A rally with more is played in a job."""
_COLUMNS = [Column("Time, s", 62, number=True), Column("Kind", 76), Column("Cause", 64), Column("Detail")]


class RallyMode(Mode):
    hint = "Space plays. Click a timer or a message to go there. Add latency to see the client's ball."

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage, "rally")
        self._rally: Rally | None = None
        self._played: object = None
        """What `_rally` was played from."""
        self._leg: Leg | None = None
        self._rules = rules_of(self.document)
        self._live: MousePlay | None = None
        self._looped = True
        self._failure: str | None = None
        self._job = Job(self)
        self._job.failed.connect(lambda message: self._settle(None, message))
        self.panel = self._controls = RallyPanel(self.document, self._job)
        self._controls.bar.cancelled.connect(lambda: self._settle(None))
        self._controls.play.clicked.connect(lambda: self.playback.pause() if self._live else self._start())
        self._controls.pin.pin.connect(self._pin_result)
        self._controls.pin.unpin.connect(lambda: edit_rules(self.document, "Unpin the rally", expect=None))
        self._events = ResultTable("rally_events", _COLUMNS)
        self._events.chosen.connect(self._go_to_event)
        self._plot = TimePlot("rally_error", self.playback)
        title = Label("The client's error, against seconds", "muted")
        title.setContentsMargins(10, 3, 0, 3)
        title.setMinimumWidth(1)
        self._error = column(title, (self._plot, 1))
        both = QSplitter(Qt.Orientation.Horizontal, handleWidth=1)
        both.addWidget(self._events)
        both.addWidget(self._error)
        both.setSizes([6700, 3300])
        self._formulas = Formulas("rally_formulas")
        self.pages.addTab(both, "Timers and messages")
        self.pages.addTab(self._formulas, "Formulas")
        self.playback.changed.connect(self._stop_if_paused)
        self.views.mirrored.pointed.connect(self._point_at)

    @property
    def _has_lag(self) -> bool:
        rules = self._rules
        return any((rules.latency_ms, rules.jitter_ms, rules.clock_offset_ms, rules.loss_percent))

    def forget(self) -> None:
        self._job.cancel()
        self._rally = self._played = None

    def _play(self, pong: PongSettings, rules: RallyTable) -> None:
        """The last rally stays in sight until a long one is ready."""
        self._job.cancel()
        self._failure = None
        try:
            self._rally = play_rally(pong, rules, partial(_give_up, itertools.count()))
        except InputError as error:
            self._rally, self._failure = None, str(error)
        except Cancelled:
            self._job.start(partial(_play_aside, pong, rules), self._settle)

    def _settle(self, rally: Rally | None, failure: str | None = None) -> None:
        self._rally, self._failure = rally, failure
        if self.in_front:
            self.refresh()

    def refresh(self) -> None:
        if self._live and self._live.fits(self.document.scene):
            self._leg = None
            return
        self._end_live()
        pong, rules = pong_of(self.document), rules_of(self.document)
        self._rules, self._leg = rules, None
        self._controls.show_rules(rules, pong.flight().field)
        self._controls.show_live(False)
        # A pin has no bearing on the play.
        if self._played != (game := (pong.launch(), replace(rules, expect=None, tolerance=None))):
            self._played = game
            self._play(pong, rules)
        rally = self._rally
        if rally is None:
            if self._failure:
                self._controls.show_failure(self._failure)
            else:
                self._controls.show_waiting("Playing the rally…" if self._job.busy else "Cancelled")
            self.views.show_drawing(Drawing(Pitch.of(pong.flight().field)))
            self.views.show_moment(Moment())
        is_ready = rally is not None and not self._job.busy
        self._controls.play.setEnabled(is_ready)
        found = None
        if rally:
            self._controls.show_result(rally)
            if rules.expect is not None and is_ready:
                found = differences(rules.expect, rally.report(), rules.tolerance)
        self._controls.pin.show_differences(found)
        self._controls.pin.setEnabled(is_ready)
        self._show_course(rally)
        self.set_range(rules.seconds if rally else 0.0)

    def _show_course(self, rally: Rally | None) -> None:
        """The table, the marks and the plot."""
        look, events = theme(), rally.events if rally else ()
        self._events.show_lazily(len(events), lambda place: _row(events[place]))
        inks = {"message": look.muted, "point": look.amber, "lost": look.violet, "overruled": look.red}
        marks = [([event.time for event in events if event.kind == kind], ink) for kind, ink in inks.items()]
        tip = "Grey: a message. Amber: a point. Violet: a lost packet. Red: a hit that was overruled"
        self.stage.strip.show_marks(marks, tip)
        self._error.setVisible(self._has_lag)
        if self._has_lag:
            self._plot.show_levels([(*rally.errors, look.violet)] if rally else [], self._rules.seconds)

    def show_time(self) -> None:
        time = self.playback.time
        if self._live and time > self._live.time:
            self._advance(self._live, time)
        rally = self._rally
        if rally is None:
            return
        # A person who plays with the late ball sees only what the client knows.
        own_view = bool(self._live) and self._rules.late_view
        leg, look = rally.client_leg_at(time) if own_view else rally.leg_at(time), theme()
        if leg is not self._leg:
            self._leg, drawing = leg, FlightDrawing(leg.flight)
            drawing.legends = (
                drawing.legends[0],
                [*drawing.legends[1], *[(look.violet, "client")] * self._has_lag],
            )
            self.views.show_drawing(drawing)
        now = rally.client_at(time) if own_view else leg.at(time)
        balls = [ball_of(now)]
        if self._has_lag and not own_view:
            client = rally.client_at(time)
            error = math.dist(client.mirrored, now.mirrored)
            balls.append(
                ball_of(client, look.violet, f"client, {figure(error, 3)} off" if error > 1e-6 else "")
            )
        bats = _bats(rally, time, 0.0 if own_view else rally.paddle_lag)
        banner = "{}   {} : {}   {}".format(self._rules.left, *rally.score_at(time), self._rules.right)
        self.views.show_moment(Moment(balls, leg.flight.field.radius, bats, banner))
        if self.pages.currentWidget() is self._formulas:
            self._formulas.show_instant(leg.flight, now)
            return
        self._plot.show_playhead()
        if not any(rally.events[row].time == time for row in self._events.selected_rows()):
            self._events.select_rows([rally.events_until(time) - 1])

    def _go_to_event(self, rows: list[int]) -> None:
        if rows and self._rally:
            time = self._rally.events[rows[0]].time
            self.playback.pause()
            self._events.select_rows(rows)
            self.playback.seek(time)

    def _pin_result(self) -> None:
        if self._rally:
            edit_rules(self.document, "Pin the rally", expect=pinned(self._rally.report(), _PINNED))

    def _start(self) -> None:
        self.playback.pause()
        self.playback.seek(0.0)
        self._looped = self.playback.looping
        self.playback.set_looping(False)
        self.playback.play()
        self._live = live = MousePlay(self.document.scene)
        self._rules, self._played, self._rally = live.rules, None, None
        self._controls.show_rules(live.rules, pong_of(self.document).flight().field)
        self._controls.show_live(True)
        self.views.hovering = False
        self.views.mirrored.setFocus()
        self._advance(live, 0.0)
        self.show_time()

    def _advance(self, live: MousePlay, time: float) -> None:
        try:
            before, self._rally = self._rally, live.advance(time)
        except InputError:
            # Past the limit of flights. The replay of these moves says so.
            self.playback.pause()
            return
        if before is None or len(before.events) != len(self._rally.events):
            self._show_course(self._rally)

    def _point_at(self, point: Vec2 | None) -> None:
        if self._live and point:
            self._live.point_at(point[1])

    def _stop_if_paused(self) -> None:
        live = self._live
        if live and not self.playback.playing:
            self._end_live()
            # The duration is 0 when it was the opening of another scene that stopped the play.
            if self.playback.duration and live.fits(self.document.scene):
                self.document.edit(live.recorded_in(self.document.scene), "Play with the mouse")
                self.refresh()
        elif live and self.playback.looping:
            self.playback.set_looping(False)

    def _end_live(self) -> None:
        if self._live:
            self._live, self.views.hovering = None, True
            self.playback.set_looping(self._looped)

    def leave(self) -> None:
        self._end_live()


def _give_up(count: "itertools.count[int]", _: float) -> None:
    if next(count) > _AT_ONCE:
        raise Cancelled


def _play_aside(pong: PongSettings, rules: RallyTable, progress: Progress) -> Rally:
    def give_way(share: float) -> None:
        progress(share)
        # Or each of the window's many calls into Python would wait 5 ms for the interpreter.
        clock.sleep(0)

    rally = play_rally(pong, rules, give_way)
    _ = rally.errors
    return rally


def _bats(rally: Rally, time: float, lag: float) -> list[Bat]:
    """The server's paddles, and each player's own where that is elsewhere."""
    bats = []
    for end, paddle in enumerate(rally.paddles):
        own, late = paddle.at(time), paddle.at(time - lag)
        bats.append(Bat(end, late, paddle.height))
        if own != late:
            bats.append(Bat(end, own, paddle.height, "as the player sees it", theme().violet))
    return bats


def _row(event: Event) -> Row:
    look = theme()
    ink = {"timer": look.muted, "point": look.amber, "lost": look.violet, "overruled": look.red}.get(
        event.kind, ""
    )
    return Row((f"{event.time:.3f}", event.kind, event.cause, event.detail), ink)
