"""`rayscope analyze -` and `rayscope analyze --listen PORT`"""

import signal
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from rayscope.errors import InputError
from rayscope.live.inbox import Inbox
from rayscope.live.saving import contents, files_of, saved_note
from rayscope.live.sources import read_pipe
from rayscope.live.stream import Stream
from rayscope.live.watch import ROUND_SECONDS, Found, Watch, is_same
from rayscope.pong.diagnosis.results import Analysis, LogFinding
from rayscope.scene.log import LogSettings
from rayscope_ui.cli.analysis_text import print_analysis, print_finding, with_hint
from rayscope_ui.cli.live_options import Source
from rayscope_ui.cli.output import (
    FOUND_SOMETHING,
    print_json,
    print_line,
    print_warnings,
    require_replaceable,
    write_output,
)

_NO_BALL_SECONDS = 3.0
"""After which lines that show no ball are warned of."""


def watch_game(
    source: Source,
    settings: LogSettings,
    record: Path | None,
    inputs: Sequence[Path],
    *,
    once: bool,
    fail_fast: bool,
    as_json: bool,
) -> None:
    if record:
        require_replaceable(record, inputs, ".log" if record.suffix == ".toml" else "")
    watch = Watch(Inbox(), settings)
    teller = _Teller(watch, to_stderr=as_json)
    interrupted = _interruptions()
    _start(source, watch.inbox, settings.encoding)
    try:
        while not (fail_fast and watch.count):
            is_last = bool(interrupted)
            teller.tell(watch.step(), only_first=fail_fast)
            if is_last or (watch.has_ended and (once or source.port is None)):
                break
            if not watch.is_behind:
                time.sleep(ROUND_SECONDS)
    finally:
        watch.inbox.stopped.set()
        for path, stream in files_of(watch, record).items() if record else ():
            write_output(path, contents(stream))
            print_line(saved_note(path, stream), err=True)
    if fail_fast and watch.count and watch.latest:
        analysis = replace(watch.latest, findings=(watch.found[0].finding,))
        if not as_json:
            raise SystemExit(FOUND_SOMETHING)
    else:
        analysis = _final(watch)
    report = analysis.report()
    print_warnings(analysis.warnings)
    teller.tell_notices(final=True)
    if as_json:
        print_json(report | {"warnings": [*report["warnings"], *watch.inbox.notices.values()]})
    else:
        print_analysis(analysis, {each for each in analysis.findings if teller.has_told(each)})
    if not analysis.passed:
        raise SystemExit(FOUND_SOMETHING)


def _start(source: Source, inbox: Inbox, encoding: str | None) -> None:
    if source.port is None:
        read_pipe(inbox, sys.stdin.fileno(), encoding)
        return
    from rayscope.live.listener import Listener

    print_line(f"Listening on {Listener(inbox, source.port, source.origins).url}. Ctrl+C ends.", err=True)


def _interruptions() -> list[int]:
    """Grows at Ctrl+C or a request to terminate, which end the watch in good order. A second one is final."""
    received: list[int] = []

    def note(number: int, _frame: object) -> None:
        received.append(number)
        signal.signal(number, signal.SIG_DFL)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, note)
    return received


def _final(watch: Watch) -> Analysis:
    """Of the whole recording, with what was found in lines that it no longer holds."""
    try:
        analysis = watch.whole()
    except InputError as error:
        if watch.latest is None:
            raise with_hint(error) from None
        watch.inbox.note("whole", f"{error}; so the summary is of the latest samples only")
        return replace(watch.latest, findings=tuple(each.finding for each in watch.found))
    gone = watch.gone()
    for stream, told in watch.found:
        if (stream, told) not in gone and not any(is_same(told, each) for each in analysis.findings):
            withdrawn = f"{told.kind} is withdrawn, since later play explains it"
            watch.inbox.note(f"withdrawn {told.line}", f"{stream.name}, line {told.line}: {withdrawn}")
    before = (
        told
        if stream in watch.streams
        else structs.replace(told, message=f"In {stream.name}: {told.message}")
        for stream, told in gone
    )
    return replace(analysis, findings=(*before, *analysis.findings))


class _Teller:
    """Prints what happens, each thing once."""

    def __init__(self, watch: Watch, *, to_stderr: bool) -> None:
        self._watch, self._to_stderr = watch, to_stderr
        self._causes: set[str] = set()
        self._notices: dict[str, str] = {}
        self._streams: list[Stream] = []
        self._unreadable_since: float | None = None

    def tell(self, new: list[Found], *, only_first: bool) -> None:
        watch = self._watch
        for place, stream in enumerate(watch.streams):
            if stream not in self._streams and stream.name != "stdin":
                print_line(f"Watching {stream.name}{' as the client' * place}", err=True)
        self._streams = watch.streams
        self._note_failure()
        self.tell_notices()
        for stream, finding in new[: 1 if only_first else None]:
            several = bool(watch.latest and any(len(log.recording.starts) > 1 for log in watch.latest.logs))
            print_finding(finding, stream.path, self._causes, several_balls=several, err=self._to_stderr)
            print_line(err=self._to_stderr)

    def _note_failure(self) -> None:
        watch = self._watch
        if watch.shots:
            watch.inbox.note("shots", f"{watch.shots.name} sends shots, which only the window shows")
        if watch.latest or not watch.failure:
            self._unreadable_since = None
        elif self._unreadable_since is None:
            self._unreadable_since = time.monotonic()
        elif time.monotonic() - self._unreadable_since > _NO_BALL_SECONDS:
            print_warnings([f"{with_hint(watch.failure)}; still watching"])
            self._unreadable_since = float("inf")

    def tell_notices(self, *, final: bool = False) -> None:
        """A count that keeps growing is told when it begins, and at the end."""
        notices = self._watch.inbox.notices
        for topic, text in notices.items():
            if topic not in self._notices or (text != self._notices[topic] and (final or topic == "origin")):
                print_warnings([text + "; allow it with --allow-origin" * (topic == "origin")])
                self._notices[topic] = text
        self._notices = {topic: text for topic, text in self._notices.items() if topic in notices}

    def has_told(self, finding: LogFinding) -> bool:
        return any(told.kind == finding.kind and is_same(told, finding) for _, told in self._watch.found)
