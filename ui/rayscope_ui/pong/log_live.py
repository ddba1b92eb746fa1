"""Log mode on a running game: it keeps to the present, or holds still while the recording goes on."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from rayscope.errors import InputError
from rayscope.live.settling import present
from rayscope.progress import Progress
from rayscope_ui.jobs import Job
from rayscope_ui.live.session import live_of
from rayscope_ui.pong.log_job import LogJob
from rayscope_ui.pong.logs import Logs

if TYPE_CHECKING:
    from rayscope.pong.diagnosis.results import LogFinding
    from rayscope_ui.pong.log_mode import LogMode

_PAUSED_ROUNDS = 15
"""Between two updates of a view that is not following, unless there is a new finding."""


class LogLive(QObject):
    def __init__(self, mode: "LogMode", work: LogJob) -> None:
        super().__init__(mode)
        self._mode, self._work, self._live = mode, work, live_of(mode.document)
        self.logs: Logs | None = None
        """The latest samples while following, and else the whole recording."""
        self._paths: list[Path] | None = None
        self._is_shown = False
        self._shows_file = False
        """The user has opened a log since the game was last followed."""
        self._was_followed = False
        self._skipped = 0
        self._waited: object = None
        self._whole = Job(self)
        self._whole_of: object = None
        self._live.changed.connect(self._switched)
        self._live.advanced.connect(self._advanced)
        mode.playback.changed.connect(self._notice_pause)

    @property
    def waiting(self) -> tuple[str, str]:
        """What to say before there is a ball, and how to get one."""
        if not self._live.is_receiving:
            return "The game sent no ball", "Log the ball's x and y once a tick."
        if listener := self._live.listener:
            advice = "Each message is one line of a log, such as " + '{"t": 0.5, "x": 305, "y": 205}.'
            return f"Connect your game to {listener.url}", f"{advice} Samples → Live starts a game to try."
        return "Waiting for the game's first lines", "A game that prints to a pipe must flush each line."

    @property
    def held(self) -> int | None:
        """How many findings wait for more play. None unless a running game is shown."""
        live = self._live
        return live.round.held if self._is_shown and live.is_receiving and not live.round.has_ended else None

    def takes_over(self, paths: list[Path]) -> bool:
        """Whether the game fills the job, in place of the scene's logs, which are `paths`."""
        live, before, self._paths = self._live, self._paths, paths
        if live.watch and live.source == "file" and paths != live.paths:
            live.close()
        elif live.watch and paths and before not in (None, paths) and live.source != "file":
            self._shows_file = True
            live.follow(False)
        if live.following or self.logs is None:
            self.logs = live.round.logs
        was_shown, self._is_shown = self._is_shown, live.watch is not None and not self._shows_file
        if was_shown != self._is_shown:
            self._work.forget()
            self._mode.selected_finding = None
            self._mode.views.frame_all()
        if self._is_shown:
            self._work.logs, self._work.failure = self.logs, None if self.logs else live.round.failure
        return self._is_shown

    def keep_up(self) -> None:
        """After the mode has shown `logs`."""
        if self.logs and self._live.following and self._is_in_sight:
            self._mode.playback.follow(present(self.logs.analysis.logs[0]))

    def follow_files(self) -> None:
        try:
            self._live.follow_files(self._paths or [])
        except InputError as error:
            self._mode.document.refuse(str(error))

    @property
    def _is_in_sight(self) -> bool:
        return self._mode.in_front and self._mode.stage.tab.isVisible() and not self._shows_file

    def _notice_pause(self) -> None:
        """Scrubbing, stepping and going to a finding all pause the playhead."""
        playback, was_followed = self._mode.playback, self._was_followed
        self._was_followed = playback.following
        if was_followed and not playback.following and playback.duration and self._is_in_sight:
            self._live.follow(False)

    def _switched(self) -> None:
        live, mode = self._live, self._mode
        if live.watch is None or live.following:
            self._whole.cancel()
            self._shows_file, self._whole_of = False, None
            self.logs = live.round.logs
        elif self._is_in_sight:
            if mode.playback.following and not live.is_receiving:
                self._come_to_rest()
            mode.playback.pause()
            mode.show_time()
            self._load_whole()
        if live.watch is None and mode.playback.following:
            mode.playback.pause()
        if mode.in_front and (live.watch is None or live.following):
            mode.refresh()

    def _advanced(self) -> None:
        live, mode, done = self._live, self._mode, self._live.round
        self._skipped += 1
        waited, self._waited = self._waited, None if done.logs else (str(done.failure), live.is_receiving)
        is_resumed = done.logs and live.following and self._is_in_sight and not mode.playback.following
        if self._shows_file or (done.logs is self.logs and not is_resumed and self._waited == waited):
            return
        if live.following or self.logs is None:
            self.logs = done.logs
            if self._is_in_sight:
                mode.refresh()
                if not (live.following or live.is_receiving):
                    self._come_to_rest()
            if done.new and live.pauses:
                self._pause_on(done.new[0])
        elif done.new or not live.is_receiving or self._skipped >= _PAUSED_ROUNDS:
            self._skipped = 0
            if not self._load_whole():
                self._show(done.logs)

    def _come_to_rest(self) -> None:
        """A pipe that has run out shows its first finding, as a file does. Else the end is shown."""
        mode, watch = self._mode, self._live.watch
        mode.playback.seek(mode.playback.duration)
        if watch and not watch.inbox.stopped.is_set() and mode.logs and (listed := mode.findings_page.listed):
            mode.go_to_finding(min(listed, key=mode.logs.time_of_finding))

    def _pause_on(self, finding: "LogFinding") -> None:
        self._live.follow(False)
        if self._mode.in_front:
            self._mode.refresh()
            self._mode.go_to_finding(finding)

    def _load_whole(self) -> bool:
        """False if the latest samples are all. It is read again for a new finding, and at the end."""
        watch, logs = self._live.watch, self._live.round.logs
        if not (watch and logs and any(log.recording.elapsed for log in logs.analysis.logs)):
            return False
        state = watch.count, watch.settings, watch.streams, self._live.round.has_ended
        if self._whole_of != state and not self._whole.busy:
            self._whole_of = state

            def work(progress: Progress) -> Logs:
                return Logs.of(watch.settled(watch.whole(progress)))

            self._whole.start(work, self._show)
        return True

    def _show(self, logs: Logs | None) -> None:
        self.logs = logs
        if self._mode.in_front:
            self._mode.refresh()
