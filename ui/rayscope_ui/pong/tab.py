"""The Pong tab: two views, a timeline and a side panel, shared by Flight, Rally and Log."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QButtonGroup, QSizePolicy, QSplitter, QStackedWidget, QWidget

from rayscope.scene.model import Scene
from rayscope.scene.pong_tables import PongMode, PongSettings
from rayscope_ui.document import Document
from rayscope_ui.pong.flight_mode import FlightMode
from rayscope_ui.pong.launch_panel import LaunchPanel, edit_pong, pong_of
from rayscope_ui.pong.log_mode import LogMode
from rayscope_ui.pong.mode import Mode, Stage
from rayscope_ui.pong.rally_mode import RallyMode
from rayscope_ui.pong.strip import Strip
from rayscope_ui.pong.time_plot import TimePlot
from rayscope_ui.pong.views import Views
from rayscope_ui.tab import Tab
from rayscope_ui.theme import font
from rayscope_ui.widgets.controls import ToolButton, action, column, fill, row
from rayscope_ui.widgets.fields import Switch
from rayscope_ui.widgets.form import Form, SidePanel
from rayscope_ui.widgets.notices import Notices
from rayscope_ui.widgets.timeline import Timeline

_MODES: dict[PongMode, tuple[Callable[[Stage], Mode], str]] = {
    "flight": (FlightMode, "One launch and its one collision"),
    "rally": (RallyMode, "A whole game, with its timers, its messages and the network"),
    "log": (LogMode, "Where your own game's ball leaves the ideal path, and why"),
}
_RESULTS_SHARE = 0.285
"""Of the height, until the user drags the border."""
_FEWEST_RESULTS = 90


def create(document: Document) -> Tab:
    return PongTab(document)


def _usual_mode(scene: Scene) -> PongMode:
    return "log" if scene.log else "rally" if scene.rally else "flight"


class PongTab(Tab):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._views = Views()
        strip, notices = Strip(self.playback), Notices("pong_warnings")
        self._stage = Stage(self, document, self.playback, self._views, strip, notices, self.show_mode)
        self._modes: dict[PongMode, Mode] = {}
        self._name: PongMode = "flight"
        self._logs: list[Path] = []
        self._buttons: dict[PongMode, ToolButton] = {}
        self._panels = column()
        self._launch = LaunchPanel(document)
        self._display = Form("pong", document)
        self._display.add("y_up", "", Switch("y points up"), "Off, y points down as on a canvas")
        self._display.edited.connect(lambda _, up: edit_pong(document, "Turn the y axis", y_up=up))
        self._views.switch.setObjectName("pong_show_unfolded")
        self._pages = QStackedWidget()

        timeline = Timeline("pong", self.playback, self._describe, strip, scale=strip.scale)
        self._splitter = splitter = QSplitter(
            Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1
        )
        splitter.addWidget(column(self._stage.notices, (self._views, 1), timeline))
        splitter.addWidget(self._pages)
        self._pages.setMinimumHeight(_FEWEST_RESULTS)
        splitter.setCollapsible(1, True)
        splitter.splitterMoved.connect(self._results_sized)
        self._results_share = _RESULTS_SHARE
        switch = row(self._mode_switch(), margins=(4, 4))
        panel = SidePanel(
            switch, self._panels, self._launch, row(self._display, self._views.switch, margins=(6, 4))
        )
        fill(self, row((splitter, 1), panel, spacing=0))
        self.menu_actions["View"] = [
            action(self, f"pong_{name}", name.capitalize(), partial(self.show_mode, name), f"Alt+{place}")
            for place, name in enumerate(_MODES, 1)
        ]
        self.playback.moved.connect(self._moved)

    def _results_sized(self) -> None:
        self._results_share = self._splitter.sizes()[1] / self.height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        results = round(self._results_share * self.height())
        self._splitter.setSizes([self.height() - results - self._splitter.handleWidth(), results])

    def _mode_switch(self) -> QWidget:
        group = QButtonGroup(self)
        for name, (_, tip) in _MODES.items():
            button = ToolButton(
                f"pong_mode_{name}", tip, partial(self.show_mode, name), text=name.capitalize()
            )
            button.setCheckable(True)
            button.setFont(font(bold=True))
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            button.setFixedHeight(26)
            group.addButton(button)
            self._buttons[name] = button
        switch = row(*((button, 1) for button in self._buttons.values()), margins=(3, 3), spacing=2)
        switch.setObjectName("pong_modes")
        return switch

    def show_mode(self, name: PongMode) -> None:
        if name != self._name:
            self.playback.pause()
            self._enter(name)
            self.refresh()

    def _enter(self, name: PongMode) -> Mode:
        """Each mode is built on first use, to start sooner."""
        for other in self._modes.values():
            if other.in_front:
                other.leave()
                other.in_front = False
                other.panel.hide()
        if name not in self._modes:
            self._modes[name] = mode = _MODES[name][0](self._stage)
            self._pages.addWidget(mode.pages)
            layout = self._panels.layout()
            assert layout is not None
            layout.addWidget(mode.panel)
        self._name, mode = name, self._modes[name]
        mode.in_front = True
        mode.panel.show()
        self._pages.setCurrentWidget(mode.pages)
        self._buttons[name].setChecked(True)
        self._launch.setVisible(name != "log")
        self._launch.serve_as("First serve" if name == "rally" else "Ball", expanded=name == "flight")
        self._stage.strip.show_marks(())
        self._stage.notices.show_warnings(())
        self._views.frame_all()
        self._views.unfold(None)
        self.show_hint(mode.hint)
        return mode

    def _log_files(self) -> list[Path]:
        log = self.document.scene.log
        return [path.resolve() for path in log.paths(self.document.folder)] if log else []

    def restore(self, scene: Scene) -> None:
        pong = scene.pong or PongSettings()
        for mode in self._modes.values():
            mode.forget()
            mode.time = 0.0
        self._logs = self._log_files()
        mode = self._enter(pong.mode or _usual_mode(scene))
        mode.time = pong.time
        mode.restore(pong)
        self._views.unfolded.look(pong.unfolded_camera)
        self._views.mirrored.look(pong.mirrored_camera)

    def stamp(self, scene: Scene) -> Scene:
        pong = scene.pong or PongSettings()
        mode = None if self._name == _usual_mode(scene) and not pong.mode else self._name
        # `got` is the user's function's answer for the saved time, and for no other.
        time = pong.time if pong.got else self._modes[self._name].time
        unfolded, mirrored = self._views.unfolded.chosen, self._views.mirrored.chosen
        stamped = replace(pong, mode=mode, time=time, unfolded_camera=unfolded, mirrored_camera=mirrored)
        stamped = self._modes[self._name].stamp(stamped)
        return scene if stamped == pong else replace(scene, pong=stamped)

    def refresh(self) -> None:
        logs, before = self._log_files(), self._logs
        self._logs = logs
        wanted = "log" if logs else _usual_mode(self.document.scene) if self._name == "log" else self._name
        if logs != before and wanted != self._name:
            self._enter(wanted)
            self.playback.set_range(0.0)
        pong = pong_of(self.document)
        self._launch.show_settings(pong)
        self._display.show_values({"y_up": pong.y_up})
        self._views.y_up = pong.y_up
        self._modes[self._name].refresh()

    def _moved(self, time: float) -> None:
        mode = self._modes[self._name]
        before, mode.time = mode.time, time
        mode.show_time()
        if time != before:
            self._views.follow_ball()

    def _describe(self, time: float) -> str:
        return self._modes[self._name].describe(time) if self._modes else ""

    def views(self) -> dict[str, QWidget]:
        return {"unfolded": self._views.unfolded, "mirrored": self._views.mirrored, "pictures": self._views}

    def reveal(self, view: str) -> None:
        if view == "unfolded":
            self._views.unfold(True)

    def frame_all(self) -> None:
        self._views.frame_all()
        for plot in self.findChildren(TimePlot):
            plot.frame_all()
