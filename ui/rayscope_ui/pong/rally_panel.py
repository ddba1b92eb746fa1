"""The rally's part of the side panel."""

from typing import Any

from msgspec.structs import asdict, replace
from PySide6.QtWidgets import QWidget

from rayscope.pong.field import Field
from rayscope.pong.rally import STATES_PER_SECOND, Rally
from rayscope.scene.pong_tables import RallyTable
from rayscope.values import counted, figure
from rayscope_ui.document import Document
from rayscope_ui.jobs import Job
from rayscope_ui.theme import font
from rayscope_ui.widgets.controls import Label, button, column, fill
from rayscope_ui.widgets.fields import Choice, NumberField, Switch
from rayscope_ui.widgets.form import Form, Section
from rayscope_ui.widgets.job_bar import JobBar
from rayscope_ui.widgets.pin import PinBox

_PLAYERS = {
    "perfect": "Perfect",
    "delayed": "Delayed",
    "still": "Still",
    "mouse": "The mouse",
    "cheat": "Cheat",
}
_PLAYERS_TIP = (
    "Perfect sets off at once, and Delayed after its reaction time.\n"
    "The mouse replays what you last played.\nCheat never moves, and claims every return."
)


def rules_of(document: Document) -> RallyTable:
    return document.scene.rally or RallyTable()


def edit_rules(document: Document, label: str, **changes: Any) -> None:
    document.edit(replace(document.scene, rally=replace(rules_of(document), **changes)), label)


class RallyPanel(QWidget):
    def __init__(self, document: Document, job: Job) -> None:
        super().__init__()
        self._document = document
        self._count = Label(name="rally_count", wrap=True)
        self._count.setFont(font(bold=True))
        self._summary = Label(name="rally_summary", wrap=True)
        self.bar = JobBar("rally", "Playing", job)
        self.pin = PinBox("rally")
        tip = "Starts the rally again with a paddle on your mouse, and keeps your moves in the scene"
        self.play = button("rally_mouse", "", tip, lambda: None)
        self._forms = players, network, self._rules = [Form("rally", document) for _ in range(3)]
        players.add("left", "Left", Choice(_PLAYERS), _PLAYERS_TIP)
        players.add("right", "Right", Choice(_PLAYERS), _PLAYERS_TIP)
        network.add(
            "latency_ms", "Latency, ms", NumberField(), "How long a message takes to reach the client"
        )
        network.add(
            "jitter_ms", "Jitter, ms", NumberField(), "Each message takes up to this much more or less"
        )
        network.add("clock_offset_ms", "Offset, ms", NumberField(), "The client's clock minus the server's")
        network.add("clock_sync", "", Switch("Clock sync"), "The client measures its offset with a few pings")
        network.add("loss_percent", "Loss, %", NumberField(), "How many of the messages' packets are lost")
        tip = "A websocket sends a lost packet again after about 200. Empty: it is gone, as over UDP"
        network.add("resend_ms", "Resend, ms", NumberField("never"), tip)
        tip = "They act on the client's ball, and their paddles' moves take the latency to reach the server"
        network.add("late_view", "", Switch("Players see the late ball"), tip)
        self._add_rules(self._rules)
        for form in self._forms:
            form.edited.connect(self._edited)
        sections = (
            Section("rally_result", "Result", self._count, self._summary, self.pin),
            Section("rally_players", "Players", players, self.play),
            Section("rally_network", "Network", network),
            Section("rally_rules", "Rules", self._rules, expanded=False),
        )
        fill(self, column(self.bar, *sections))

    @staticmethod
    def _add_rules(form: Form) -> None:
        form.add(
            "seed", "Seed", NumberField(whole=True), "Decides the serves, the players' aim and the jitter"
        )
        form.add("seconds", "Length, s", NumberField(), "How long the rally runs")
        form.add(
            "paddle_height", "Paddle height", NumberField("auto"), "Empty: a fifth of the field's height"
        )
        form.add(
            "paddle_speed", "Paddle speed", NumberField("auto"), "Top speed. Empty: half the height a second"
        )
        form.add("reaction", "Reaction, s", NumberField(), "How long a delayed player waits")
        form.add(
            "steer", "Steering, °", NumberField(), "The angle of a return off the paddle's edge. 0 mirrors"
        )
        form.add("speed_up", "Speed-up", NumberField(), "Each return multiplies the speed by this")
        form.add("speed_limit", "Speed limit", NumberField(), "The top speed, as a multiple of the serve's")
        form.add("serve_pause", "Pause, s", NumberField(), "From a point to the next serve")

    def _edited(self, key: str, value: object) -> None:
        if value != getattr(rules_of(self._document), key):
            edit_rules(self._document, f"Change {key.removesuffix('_ms').replace('_', ' ')}", **{key: value})

    def show_rules(self, rules: RallyTable, field: Field) -> None:
        for form in self._forms:
            form.show_values(asdict(rules))
        self._forms[1].show_row("resend_ms", bool(rules.loss_percent or rules.resend_ms))
        for key, usual in zip(("paddle_height", "paddle_speed"), RallyTable().paddle(field), strict=True):
            entry = self._rules.fields[key]
            assert isinstance(entry, NumberField)
            entry.show_value(getattr(rules, key), figure(usual))

    def show_result(self, rally: Rally) -> None:
        errors = rally.errors[1]
        self._count.show_text(f"{counted(rally.messages, 'message')} instead of {rally.states:,}")
        lines = [
            f"at {STATES_PER_SECOND} states a second, in {figure(rally.seconds, 4)} s",
            "{}, final score {} : {}".format(counted(rally.timers, "timer"), *rally.score_at(rally.seconds)),
            f"Client's error: mean {figure(errors.mean(), 3)}, peak {figure(errors.max(), 3)}",
        ]
        if lost := rally.lost:
            lines.append(f"{counted(lost, 'message')} lost")
        if disputed := rally.disputed:
            lines.append(f"{counted(disputed, 'hit')} that the server called a miss")
        self._summary.show_text("\n".join(lines), "muted")

    def show_waiting(self, text: str) -> None:
        self._count.show_text(text)
        self._summary.show_text("")

    def show_failure(self, message: str) -> None:
        self._count.show_text("This rally cannot be played", "bad")
        self._summary.show_text(message[:1].upper() + message[1:], "bad")

    def show_live(self, live: bool) -> None:
        self.play.setText("Stop and keep the moves" if live else "Play with the mouse")
        self.pin.setEnabled(not live)
        for form in self._forms:
            form.setEnabled(not live)
        if live:
            self._count.show_text("You are playing")
            self._summary.show_text(
                "Move the mouse up and down\nover the mirrored field.\nSpace stops, and keeps your moves.",
                "muted",
            )
