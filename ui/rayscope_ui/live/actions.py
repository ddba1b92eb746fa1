"""Starting, saving and ending the watch of a game, with the questions that go with them."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from PySide6.QtCore import QObject, QProcess
from PySide6.QtWidgets import QInputDialog

from rayscope.errors import InputError
from rayscope.formats.files import replace_file
from rayscope.scene.opening import open_scene
from rayscope_samples import LIVE_SAMPLES, sample_path
from rayscope_ui.live.session import live_of
from rayscope_ui.shell import dialogs
from rayscope_ui.widgets.controls import ToolButton

if TYPE_CHECKING:
    from rayscope_ui.live.bar import LiveBar
    from rayscope_ui.shell.window import Window

USUAL_PORT = 8765
_SUFFIXES = {"CSV": ".csv", "TSV": ".tsv", "JSON Lines": ".jsonl"}


class LiveActions(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self.live = window, live_of(window.document)
        tip = "Watch a running game, which sends its log to a WebSocket on this machine"
        self.button = ToolButton("listen", tip, self._toggle, icon_name="listen", text="Listen")
        self.button.setCheckable(True)
        self._bar: LiveBar | None = None
        self._sample: QProcess | None = None
        self._is_sample = False
        self._saved: dict[str, int] = {}
        """How many lines of each stream were saved."""
        self._has_shown: set[str] = set()
        self._was_following = True
        self.live.changed.connect(self._show_state)
        self.live.advanced.connect(self._show_first_news)
        window.document.opened.connect(self._end_sample)

    def _toggle(self) -> None:
        if not (self.live.listener and self.live.is_receiving):
            self.listen(int(self._window.preferences.get("port") or USUAL_PORT))
        elif self.live.watch and (self.live.watch.streams or self.live.watch.shots):
            self.live.stop()
        else:
            self.live.close()
        self._show_state()

    def choose_port(self, question: str = "Listen on 127.0.0.1, at port:", port: int = 0) -> None:
        with dialogs.temporary(QInputDialog(self._window)) as dialog:
            dialog.setWindowTitle("Listen for a game")
            dialog.setLabelText(question)
            dialog.setIntRange(1, 65535)
            dialog.setIntValue(port or int(self._window.preferences.get("port") or USUAL_PORT))
            port = dialog.intValue() if dialog.exec() else 0
        if port:
            self._window.preferences.set("port", port)
            self.listen(port)

    def listen(self, port: int) -> None:
        if not self.may_discard():
            return
        self.live.close()
        try:
            self.live.listen(port)
        except InputError as error:
            self.choose_port(f"{str(error)[:1].upper()}{str(error)[1:]}:", port % 65535 + 1)
        else:
            self._begun()

    def watch(self, port: int | None, origins: tuple[str, ...]) -> None:
        """Standard input, if there is no port. Raises InputError."""
        if port is None:
            self.live.read_pipe(sys.stdin.fileno())
        else:
            self.live.listen(port, origins)
        self._begun()

    def _begun(self) -> None:
        """Shows where the game will appear."""
        if self._window.tab_name == "pong":
            self._show_log()

    def start_sample(self, name: str) -> None:
        _, scene = LIVE_SAMPLES[name]
        if not (self.may_discard() and self._window.files.may_discard()):
            return
        self.live.close()
        self._window.document.load(open_scene(sample_path(scene)), is_sample=True)
        self.live.listen(0)
        assert self.live.listener
        self._is_sample, self._sample = True, QProcess(self)
        self._sample.setProcessChannelMode(QProcess.ProcessChannelMode.ForwardedErrorChannel)
        self._sample.start(sys.executable, ["-P", "-m", f"rayscope_samples.{name}", self.live.listener.url])
        self.live.pause_on_findings()
        self._begun()

    def _end_sample(self) -> None:
        if self._is_sample:
            self.live.close()

    def save(self) -> bool:
        from rayscope.live.saving import contents, files_of, saved_note

        watch, logs = self.live.watch, self.live.round.logs
        if watch is None or not files_of(watch, Path("any")):
            self._window.document.noted.emit("Nothing has been recorded yet")
            return False
        form = logs.analysis.logs[0].recording.form if logs else "JSON Lines" * bool(watch.shots)
        folder = next((paths[0].parent for paths in self._window.preferences.recent), Path.cwd())
        suggested = folder / f"recording{_SUFFIXES.get(form, '.log')}"
        if (path := dialogs.choose_target(self._window, "Save recording", suggested)) is None:
            return False
        files = files_of(watch, path)
        if there := [other.name for other in files if other != path and other.exists()]:
            question = f"The recording also has parts that would replace {', '.join(there)}."
            if dialogs.ask(self._window, question, ["Replace", "Cancel"]) != "Replace":
                return False
        try:
            for each, stream in files.items():
                self._saved[stream.name] = stream.count
                replace_file(each, contents(stream))
        except InputError as error:
            self._saved = {}
            dialogs.show_error(self._window, str(error))
            return False
        self._window.preferences.remember(list(files)[: len(watch.streams) or 1])
        notes = (saved_note(Path(each.name), stream) for each, stream in files.items())
        self._window.document.noted.emit(". ".join(notes))
        return True

    def may_discard(self) -> bool:
        """Only a recording with a finding that was never saved is asked about."""
        watch = self.live.watch
        if watch is None or self._is_sample or self.live.source == "file":
            return True
        if all(finding.line <= self._saved.get(stream.name, 0) for stream, finding in list(watch.found)):
            return True
        question = "The recording of the game has findings, and is not saved."
        answer = dialogs.ask(self._window, question, ["Save", "Discard", "Cancel"])
        return self.save() if answer == "Save" else answer == "Discard"

    def _close(self) -> None:
        if self.may_discard():
            self.live.close()

    def _show_state(self) -> None:
        live = self.live
        self.button.setChecked(live.listener is not None and live.is_receiving)
        if self._sample and not live.is_receiving:
            self._sample.kill()
            self._sample.waitForFinished(1000)
            self._sample.deleteLater()
            self._sample = None
        if live.watch is None:
            self._is_sample, self._saved, self._has_shown = False, {}, set()
        elif self._bar is None:
            from rayscope_ui.live.bar import LiveBar

            self._bar = LiveBar(live, self.save, self._close)
            self._window.addToolBar(self._bar)
        has_returned, self._was_following = live.following and not self._was_following, live.following
        if has_returned and live.round.logs and self._window.tab_name == "pong":
            self._show_log()

    def _show_first_news(self) -> None:
        """The first ball brings up the Pong tab, and the first shot the Hitpoints tab."""
        done = self.live.round
        if (done.logs or done.failure) and not done.shots and "ball" not in self._has_shown:
            self._has_shown.add("ball")
            self._show_log()
        if done.shots and "shots" not in self._has_shown:
            self._has_shown.add("shots")
            self._window.show_tab("hits")
            cast(Any, self._window.tab()).model.switch(page="game")

    def _show_log(self) -> None:
        self._window.show_tab("pong")
        tab = cast(Any, self._window.tab())
        tab.catch_up()
        tab.show_mode("log")
