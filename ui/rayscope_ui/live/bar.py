"""Above both tabs while a game is watched: how it stands, and the switches."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolBar

from rayscope.live.stream import Stream
from rayscope.values import counted
from rayscope_ui.live.session import Live
from rayscope_ui.theme import font
from rayscope_ui.widgets.controls import Label, Line, ToolButton, button, column, plain_tip, row
from rayscope_ui.widgets.fields import Switch
from rayscope_ui.widgets.notices import Notices

_WIDEST_ORIGIN = 300


class LiveBar(QToolBar):
    def __init__(self, live: Live, save: Callable[[], object], close: Callable[[], object]) -> None:
        super().__init__(movable=False)
        self.setObjectName("live_bar")
        self.toggleViewAction().setVisible(False)
        self._live = live
        self._state, self._status = Label(name="live_state"), Line(name="live_status")
        self._state.setFont(font(bold=True))
        self._follow, self._pauses = Switch("Follow"), Switch("Pause on a finding")
        for switch, name, tip, act in (
            (
                self._follow,
                "follow",
                "Keep to the present. While this is off, the recording goes on",
                live.follow,
            ),
            (self._pauses, "pause", "Leave the present to show each new finding", live.pause_on_findings),
        ):
            switch.setObjectName(f"live_{name}")
            switch.setToolTip(plain_tip(tip))
            switch.edited.connect(act)
        self._save = button("live_save", "Save recording…", "Write what has come as an ordinary log", save)
        self._stop = button("live_stop", "Stop", "Take no more, and keep the recording", live.stop)
        closer = ToolButton("live_close", "Stop watching, and close the recording", close, icon_name="close")
        self._notices = Notices("live_warnings")
        self._allow = button("live_allow", "Allow", "Let its pages connect", self._allow_origin)
        self._refused: str | None = None
        parts = self._state, (self._status, 1), self._follow, self._pauses, self._save, self._stop, closer
        warnings = row((self._notices, 1), self._allow, spacing=0)
        self.addWidget(column(row(*parts, margins=(8, 1), spacing=10), warnings))
        live.changed.connect(self._show)
        live.advanced.connect(self._show)
        self._show()

    def _allow_origin(self) -> None:
        """The one that the button names, though another may have been refused since."""
        if (listener := self._live.listener) and self._refused:
            listener.allow(self._refused)
            self._show()

    def _show(self) -> None:
        live, watch = self._live, self._live.watch
        self.setVisible(watch is not None)
        if watch is None:
            return
        streams = [*watch.streams, *filter(None, [watch.shots])] or watch.unreadable
        if not live.is_receiving:
            self._state.show_text("■ Stopped" if watch.inbox.stopped.is_set() else "■ Ended", "muted")
        elif any(stream.count and not stream.closed for stream in streams):
            self._state.show_text("● Live" if live.following else "● Recording", "good")
        else:
            self._state.show_text("○ Waiting", "muted")
        parts = [live.listener.url] if live.listener and live.is_receiving else []
        parts += [_described(stream, live) for stream in streams]
        parts += [f"{counted(watch.count, 'finding')} so far"] * bool(watch.count or watch.streams)
        own = sum(each.stream in streams for each in list(watch.found))
        if earlier := len(watch.found) - own:
            parts.append(f"{earlier:,} before it reconnected")
        if live.following and (logs := live.round.logs) and own > len(logs.analysis.findings):
            is_cut = any(log.recording.elapsed for log in logs.analysis.logs)
            parts += ["switch Follow off to see the earlier ones"] * is_cut
        self._status.show_text("  ·  ".join(parts or ["No line has come yet"] * live.is_receiving))
        self._follow.show_value(live.following)
        self._pauses.show_value(live.pauses)
        self._save.setVisible(live.source != "file")
        self._save.setEnabled(any(stream.count for stream in streams))
        self._stop.setVisible(live.source != "file")
        self._stop.setEnabled(live.is_receiving)
        self._notices.show_warnings(list(reversed(watch.inbox.notices.values())))
        self._refused = origin = live.listener.refused if live.listener and live.is_receiving else None
        self._allow.setVisible(bool(origin))
        if origin:
            named = self.fontMetrics().elidedText(origin, Qt.TextElideMode.ElideLeft, _WIDEST_ORIGIN)
            self._allow.setText(f"Allow {named.replace('&', '&&')}")
            self._allow.setToolTip(plain_tip(f"Let the pages of {origin} connect, until you stop listening"))


def _described(stream: Stream, live: Live) -> str:
    left = ", disconnected" * (stream.closed and live.is_receiving and live.source == "socket")
    return f"{stream.name}: {counted(stream.count, 'line')}{left}"
