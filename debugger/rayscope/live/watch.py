"""Findings as they happen: the one diagnosis, run again and again on the tails of a game's streams."""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rayscope.errors import InputError, located
from rayscope.formats.shots import holds_shots
from rayscope.live.inbox import Inbox
from rayscope.live.settling import LEARNING_SECONDS, AxisVotes, is_settled
from rayscope.live.stream import MOST_CHARACTERS, MOST_LINES, Stream
from rayscope.live.tail import Tail
from rayscope.pong.diagnosis.comparison import compare
from rayscope.pong.diagnosis.diagnose import SAME_MOMENT, diagnose
from rayscope.pong.diagnosis.results import Analysis, LogAnalysis, LogFinding
from rayscope.progress import Progress, part_of, unwatched
from rayscope.scene.log import LogSettings
from rayscope.scene.log_analysis import judged
from rayscope.values import counted

ROUND_SECONDS = 0.1
"""The rest between two steps."""
QUIET_SECONDS = 2.0
MOST_FOUND = 1000
EARLIER_STREAMS = 4
"""Kept to be saved, of those that a reconnect has replaced."""
_CUT_SAMPLES = 500
"""At the start of a tail that was cut. They were diagnosed before, when what led up to them was there."""


class Found(NamedTuple):
    stream: Stream
    finding: LogFinding


def is_same(one: LogFinding, other: LogFinding) -> bool:
    """Of one stream. An incident may gain lines as the log grows, or become another kind."""
    if (one.kind == "desync") != (other.kind == "desync") or one.ball != other.ball:
        return False
    overlap = one.line <= other.last_line and other.line <= one.last_line
    return overlap or (abs(one.line - other.line) <= SAME_MOMENT and abs(one.time - other.time) < 0.25)


@dataclass(eq=False)
class _Log:
    tail: Tail
    analysis: LogAnalysis | None = None
    failure: InputError | None = None
    has_ended: bool = False
    is_quiet: bool = False
    was_paired: bool = False
    votes: AxisVotes = field(default_factory=AxisVotes)
    told: dict[tuple[str, int], LogFinding] = field(default_factory=dict)
    """What was announced and is still in the tail, by kind and line, as it was last seen."""

    def has_told(self, finding: LogFinding) -> bool:
        key = finding.kind, finding.line
        if is_told := key in self.told or any(is_same(each, finding) for each in self.told.values()):
            self.told[key] = finding
        return is_told

    @property
    def stream(self) -> Stream:
        return self.tail.stream


class Watch:
    """Call `step` over and over, from one thread at a time."""

    def __init__(self, inbox: Inbox, settings: LogSettings) -> None:
        self.inbox, self.settings = inbox, settings
        self.latest: Analysis | None = None
        """Of the tails, with only the findings that have been announced."""
        self.found: deque[Found] = deque(maxlen=MOST_FOUND)
        """The latest that were announced, of any stream."""
        self.count = 0
        """Of all that were."""
        self.held = 0
        """How many findings of the latest analysis are not announced yet, as later play may explain them."""
        self.shots: Stream | None = None
        """The latest stream that holds shots, and no ball."""
        self.earlier: deque[Stream] = deque(maxlen=EARLIER_STREAMS)
        self._seats: list[_Log | None] = [None, None]
        """The server's log and the client's."""
        self._waiting: list[_Log] = []
        self._unreadable: _Log | None = None
        """The latest that has shown no ball."""

    @property
    def _seated(self) -> list[_Log]:
        return [log for log in self._seats if log]

    @property
    def streams(self) -> list[Stream]:
        """With a ball: one, or the server's and then the client's."""
        return [log.stream for log in self._seated]

    @property
    def unreadable(self) -> list[Stream]:
        """The latest that has shown no ball, if any."""
        return [self._unreadable.stream] if self._unreadable else []

    @property
    def is_behind(self) -> bool:
        """The next step has lines waiting for it."""
        return any(log.tail.is_behind for log in (*self._seated, *self._waiting))

    @property
    def has_ended(self) -> bool:
        """Something has come, and every stream is closed and read."""
        logs = [*self._seated, *self._waiting]
        shots_open = self.shots is not None and not self.shots.closed
        has_come = bool(logs or self._unreadable or self.shots)
        return has_come and not (shots_open or self._waiting) and all(log.has_ended for log in logs)

    @property
    def failure(self) -> InputError | None:
        """Why there is no analysis, though lines have come."""
        logs = [*self._seated, *filter(None, [self._unreadable])]
        return next(filter(None, (log.failure or log.tail.failure for log in logs)), None)

    def change(self, settings: LogSettings) -> None:
        """Reads and judges the present streams anew."""
        self.settings = settings
        for log in (*self._seated, *self._waiting):
            log.tail, log.analysis, log.has_ended, log.told = Tail(log.stream, settings), None, False, {}
            log.votes = AxisVotes()
            self.count -= sum(each.stream is log.stream for each in self.found)
            self.found = deque((each for each in self.found if each.stream is not log.stream), MOST_FOUND)
        if self._unreadable and self._unreadable not in self._waiting:
            self._waiting.append(_Log(Tail(self._unreadable.stream, settings)))

    def step(self) -> list[Found]:
        """Takes in what has arrived, and gives the findings that are new."""
        self._waiting += [_Log(Tail(stream, self.settings)) for stream in self.inbox.take_streams()]
        new = self._judge() if any([self._advance(log) for log in self._seated]) else []  # noqa: C419
        for log in list(self._waiting):
            if self._holds_shots(log):
                self._waiting.remove(log)
                self._retire(self.shots)
                self.shots = log.stream
                self._unreadable = None if log is self._unreadable else self._unreadable
                continue
            self._advance(log)
            if log.analysis and self._seat(log):
                self._waiting.remove(log)
                new += self._judge()
            elif not log.analysis:
                self._unreadable = log if log.stream.count or not self._unreadable else self._unreadable
                if log.has_ended:
                    self._waiting.remove(log)
            elif log.has_ended and len(self._waiting) > EARLIER_STREAMS:
                self._waiting.remove(log)
                self._retire(log.stream)
            if log.analysis and log is self._unreadable:
                self._unreadable = None
        return new

    def _holds_shots(self, log: _Log) -> bool:
        if log.analysis or log.tail.done == log.stream.count:
            return False
        excerpt, first = log.stream.excerpt(), log.tail.done + 1
        return holds_shots(excerpt.lines(first, excerpt.reach(first, 1 << 16)))

    def _advance(self, log: _Log) -> bool:
        """True if there is anything new to judge."""
        tail, stream, before = log.tail, log.stream, (log.has_ended, log.is_quiet)
        was_closed = stream.closed
        has_grown = tail.read()
        log.has_ended = was_closed and not tail.is_behind
        log.is_quiet = not tail.is_behind and time.monotonic() - stream.heard_at > QUIET_SECONDS
        self.inbox.header = stream.header or self.inbox.header
        try:
            if has_grown and tail.has_ball:
                log.analysis, log.failure = diagnose(tail.recording(), self.settings), None
                log.votes.count(log.analysis)
                tail.trim(log.analysis.game.track)
            elif log.has_ended and not before[0] and not log.analysis and stream.count:
                log.analysis = diagnose(tail.whole(), self.settings)
        except InputError as error:
            log.failure = error
        self._note_losses(tail)
        return has_grown or (log.has_ended, log.is_quiet) != before

    def _note_losses(self, tail: Tail) -> None:
        stream, note = tail.stream, self.inbox.note
        if dropped := stream.dropped:
            limit = f"{MOST_LINES:,} lines or {MOST_CHARACTERS >> 20} MB"
            cause = f"the oldest {counted(dropped, 'line')} were dropped, as a recording holds {limit}"
            note(f"dropped {stream.name}", located(cause, stream.path))
        if tail.unread:
            cause = f"{counted(tail.unread, 'line')} came too fast, and were dropped before they were checked"
            note(f"unread {stream.name}", located(cause, stream.path))
        if tail.mended:
            note(f"mended {stream.name}", f"{tail.mended}; such lines are recorded as comments")

    def _seat(self, log: _Log) -> bool:
        """As it asked, or else in the first seat that is free. A game that reconnects starts a new log."""
        seats, role = self._seats, log.stream.role
        if any(each.stream.closed and not each.has_ended for each in self._seated):
            return False
        free = [place for place, each in enumerate(seats) if each is None or each.has_ended]
        if role is None and not free:
            cause = "a server and a client are connected already, so this one waits its turn"
            self.inbox.note("third", located(cause, log.stream.path))
            return False
        place = free[0] if role is None else int(role == "client")
        old, other = seats[place], seats[1 - place]
        if other and other.has_ended and other.was_paired:
            self._retire(other.stream)
            other = None
        if old and other is None and old.stream.role is None and not old.has_ended:
            old, other = None, old
        self._retire(old.stream if old else None)
        seats[place], seats[1 - place] = log, other
        if other:
            log.was_paired = other.was_paired = True
        return True

    def _retire(self, stream: Stream | None) -> None:
        if stream and len(self.earlier) == EARLIER_STREAMS:
            cause = f"only the last {EARLIER_STREAMS} earlier connections are kept; older ones were dropped"
            self.inbox.note("earlier", cause)
        self.earlier.extend([stream] if stream else [])

    def _judge(self) -> list[Found]:
        logs = self._seated
        if not (analyses := [log.analysis for log in logs if log.analysis]) or len(analyses) < len(logs):
            self.latest = None
            return []
        analysis, new, shown, held = self._joined(analyses), [], [], 0
        for finding in analysis.findings:
            log = logs[finding.log]
            if not log.has_told(finding):
                if analysis.logs[finding.log].recording.elapsed and finding.sample < _CUT_SAMPLES:
                    continue
                is_final = all(each.has_ended for each in logs[: finding.log + 1])
                if not (is_final or is_settled(finding, analysis, log.votes, is_quiet=log.is_quiet)):
                    held += 1
                    continue
                new.append(Found(log.stream, finding))
            shown.append(finding)
        for _, finding in new:
            logs[finding.log].told[finding.kind, finding.line] = finding
        for log, own in zip(logs, analyses, strict=True):
            first = own.recording.lines.min()
            log.told = {key: each for key, each in log.told.items() if each.last_line >= first}
        self.found.extend(new)
        self.count += len(new)
        self.latest, self.held = replace(analysis, findings=tuple(shown)), held
        return new

    def _joined(self, logs: Sequence[LogAnalysis]) -> Analysis:
        joined = compare(logs[0], logs[1], unwatched) if logs[1:] else Analysis((logs[0],), logs[0].findings)
        return judged(joined, self.settings)

    def whole(self, progress: Progress = unwatched) -> Analysis:
        """Of all that the present streams hold: what their saved files give. Raises InputError."""
        logs = self._seated or list(filter(None, [self._unreadable]))
        if not logs:
            shots = "these are shots; watch them in the window, or save them for `trace --shots`"
            raise InputError(shots if self.shots else "nothing was received")
        stages = [part_of(progress, at / len(logs), (at + 1) / len(logs)) for at in range(len(logs))]
        recordings = (log.tail.whole(stage) for log, stage in zip(logs, stages, strict=True))
        return self._joined([diagnose(recording, self.settings) for recording in recordings])

    def settled(self, whole: Analysis) -> Analysis:
        """`whole` without those of its newest findings that are not announced yet."""
        if (latest := self.latest) is None or len(latest.logs) != len(whole.logs):
            return whole
        ends = [log.game.track.time.max() - LEARNING_SECONDS for log in latest.logs]
        findings = (
            each
            for each in whole.findings
            if each.time < ends[each.log] or any(is_same(each, told) for told in latest.findings)
        )
        return replace(whole, findings=tuple(findings))

    def gone(self) -> list[Found]:
        """What was announced, but lies in dropped lines or an earlier stream, which `whole` does not see."""
        firsts = {stream: stream.excerpt().first for stream in self.streams}
        return [each for each in self.found if each.finding.line < firsts.get(each.stream, float("inf"))]
