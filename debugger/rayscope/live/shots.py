"""The latest shots of a running game, and our trace of them."""

from collections.abc import Sequence
from dataclasses import replace

from rayscope.errors import InputError, located
from rayscope.formats.shots import json_shots, parse_shots, shots_header
from rayscope.hits.logged import LoggedShot, LoggedShots, compare_shots, moment_of
from rayscope.live.inbox import Inbox
from rayscope.live.stream import Stream
from rayscope.rig.clip import Moment
from rayscope.scene.resolve import Setup
from rayscope.values import counted

LATEST_SHOTS = 300
_MOST_MENDED = 50


class ShotTail:
    def __init__(self, inbox: Inbox) -> None:
        self._inbox = inbox
        self._stream: Stream | None = None
        self._done = 0
        self._shots: tuple[LoggedShot, ...] = ()

    def read(self, stream: Stream | None) -> tuple[LoggedShot, ...]:
        """The same tuple for as long as no shot has come."""
        if stream is not self._stream:
            self._stream, self._done, self._shots = stream, 0, ()
        for _ in range(_MOST_MENDED if stream and self._done < stream.count else 0):
            assert stream
            excerpt = stream.excerpt()
            if not (self._shots or stream.header):
                stream.header = shots_header(excerpt.lines(1, excerpt.reach(1, 1 << 16)))
            first = max(self._done, excerpt.last - 10 * LATEST_SHOTS) + 1
            parse = parse_shots if stream.header else json_shots
            try:
                new = parse(excerpt.lines(first, excerpt.last, stream.header), stream.path)
            except InputError as error:
                self._inbox.note("bad shot", f"{error}; such lines are recorded as comments")
                if error.line and error.line >= first:
                    stream.comment_out(error.line)
                    continue
                new = ()
            self._done, self._shots = (
                excerpt.last,
                (*self._shots, *new)[-LATEST_SHOTS:] if new else self._shots,
            )
            stream.mark_read(self._done)
            break
        return self._shots


def compare_live(setup: Setup, shots: Sequence[LoggedShot], moment: Moment) -> LoggedShots:
    """A shot in a pose that the rig does not have is left out with a warning, so that the rest go on."""
    usable, faults = [], []
    for shot in shots:
        try:
            if not shot.bones:
                moment_of(setup.character, *moment, shot)
        except InputError as error:
            faults.append(error)
        else:
            usable.append(shot)
    if not usable:
        raise faults[0]
    comparison = compare_shots(setup.character, *moment, usable, setup.options())
    left_out = [
        located(f"{each.cause}; {counted(len(faults), 'shot')} left out", line=each.line) for each in faults
    ]
    return replace(comparison, warnings=(*left_out[:1], *comparison.warnings))
