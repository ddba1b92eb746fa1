"""The latest samples of a stream, as numbers. Each line is parsed once, and the oldest are let go."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.files import MEGABYTE
from rayscope.formats.lines import Lines
from rayscope.formats.logs.columns import PREVIEW_ROWS, Columns
from rayscope.formats.logs.delimited import read_delimited
from rayscope.formats.logs.fields import Choice
from rayscope.formats.logs.reading import fields_to_read, parse_log, recognise, recording_of
from rayscope.live.stream import Excerpt, Stream
from rayscope.pong.diagnosis.track import Track
from rayscope.pong.recording import Floats, Indices, LogOptions, Recording
from rayscope.progress import Progress, unwatched

KEPT_SAMPLES = 10_000
KEPT_SECONDS = 30.0
MOST_SAMPLES = 40_000
"""The tail holds both of the above, up to this many samples."""
_SLACK = 1.25
"""By how much the tail may outgrow what is kept, and the text that its fields were chosen from."""
_PIECE_CHARACTERS = MEGABYTE // 4
"""Read in one go. A backlog is diagnosed piece by piece, so that no sample is let go unseen."""
_LONGEST_MESSAGE = 200
"""Lines over which a console may break up one object."""
_MOST_MENDED = 50
_HEADER = re.compile(r"[^\W\d][\w. ]*([,;\t|][\w. ]+)+\r?\n[-+.]?\d")
_DOCUMENT = re.compile(r"\s*[\[{]\s*\n")


class Tail:
    def __init__(self, stream: Stream, options: LogOptions) -> None:
        self.stream, self._options = stream, options
        self.done = 0
        """The last line that was read."""
        self.start = 1
        """The first line that the tail holds."""
        self.unread = 0
        """Lines that the stream dropped before they were read."""
        self.failure: InputError | None = None
        """Why there is no ball yet."""
        self.mended: InputError | None = None
        """The latest line that was commented out."""
        self._excerpt = Excerpt(())
        self._reading: tuple[Columns, Choice] | None = None
        self._chosen_from = 0
        self._lines: Indices = np.zeros(0, np.intp)
        self._values: Floats = np.zeros((0, 0))
        self._marks: deque[tuple[int, float]] = deque([(1, 0.0)], 10_000)
        """The line and the seconds of play at each place where the tail has begun."""

    @property
    def has_ball(self) -> bool:
        return len(self._lines) > 0

    @property
    def is_behind(self) -> bool:
        return self.done < self._excerpt.last

    def read(self) -> bool:
        """Takes in a piece of what has arrived. False if nothing has."""
        excerpt = self._excerpt = self.stream.excerpt()
        if self.done + 1 < excerpt.first:
            self.unread += excerpt.first - self.done - 1
            self.done = excerpt.first - 1
            self._cut(excerpt.first, self._marks[-1][1])
        last = excerpt.reach(self.done + 1, _PIECE_CHARACTERS)
        if last <= self.done:
            self.stream.mark_read(self.done)
            return False
        for _ in range(_MOST_MENDED):
            try:
                self._read_to(last)
            except InputError as error:
                if self.mended is None or error.line != self.mended.line:
                    # One ragged row is enough to refuse a file, but must not end the watch of a game.
                    self.mended = error
                    self.stream.comment_out(error.line or last)
                    self._excerpt = self.stream.excerpt()
                    continue
                self.failure = error
            self.done = last
            break
        self.stream.mark_read(self.done)
        return True

    def _read_to(self, last: int) -> None:
        """Raises InputError for a row that spoils a table."""
        span, reading = last + 1 - self.start, self._reading
        is_sure = reading and (reading[1].rows >= 0.9 * PREVIEW_ROWS or span > MOST_SAMPLES or self._is_cut)
        if reading:
            self._read_on(reading, last)
        if reading is None or (not is_sure and span >= _SLACK * self._chosen_from):
            self._choose(self._excerpt.lines(self.start, last, self.stream.header * self._is_cut), last)

    def _read_on(self, reading: tuple[Columns, Choice], last: int) -> None:
        # The last row is read again, since the rest of its message may only now have come.
        first = max(int(self._lines[-1]) if self.has_ball else self.start, self.done - _LONGEST_MESSAGE)
        lines, values = _rows(_over(reading[0], self._excerpt.lines(first, last)), reading[1])
        kept = slice(int(np.searchsorted(self._lines, first)))
        self._lines = np.concatenate([self._lines[kept], lines])[-2 * MOST_SAMPLES :]
        self._values = np.concatenate([self._values[kept], values])[-2 * MOST_SAMPLES :]

    @property
    def _is_cut(self) -> bool:
        return len(self._marks) > 1

    def _choose(self, text: Lines, last: int) -> None:
        """The form and the fields. They are chosen anew until as many rows have come as a file's rest on."""
        self._chosen_from = last + 1 - self.start
        if _DOCUMENT.match(self._excerpt.text(1, 1)):
            self.failure = InputError("a JSON document or a HAR is read once it has ended", self.stream.path)
            return
        if _HEADER.match(text.text):
            # A file with a ragged row would pass for console output.
            read_delimited(text, self.stream.path)
        try:
            columns, choice = recognise(text, self.stream.path, self._options, unwatched)
            if columns.over:
                self._lines, self._values = _rows(columns, choice)
                self._reading, self.failure = (columns, choice), None
                if columns.one_kind_of_row and not columns.unnamed and self.has_ball and self.start == 1:
                    self.stream.header = self._excerpt.text(1, int(self._lines[0]) - 1)
                return
        except InputError as error:
            if error.line and not text.text.lstrip().startswith(("{", "[")):
                raise
            self.failure = error
        self._reading, self._lines = None, self._lines[:0]
        if len(text.text) > _PIECE_CHARACTERS / 2:
            self.start = last + 1

    def recording(self) -> Recording:
        """Of a tail that `has_ball`. Raises InputError."""
        assert self._reading
        (columns, choice), excerpt, last = self._reading, self._excerpt, self.done
        lines, values, names = self._lines, self._values, fields_to_read(choice)[0]

        def read(wanted: Sequence[str], keys: int, progress: Progress) -> tuple[Indices, Floats]:
            if wanted == names:
                return lines, values
            found, other = _over(columns, excerpt.lines(int(lines[0]), last)).read(wanted, keys, progress)
            # The stream may have dropped the first of these rows.
            return lines, np.pad(other, ((len(lines) - len(found), 0), (0, 0)), constant_values=np.nan)

        def row(line: int) -> Mapping[str, float | str]:
            return _over(columns, excerpt.lines(line, line + _LONGEST_MESSAGE)).row(line)

        own = replace(columns, read=read, row=row, source=lambda _: excerpt)
        cut_short = last if self.stream.ends_unfinished and last == self.stream.count else None
        recording = recording_of(own, choice, cut_short, self.stream.path, self._options, unwatched)
        return replace(recording, elapsed=self._marks[-1][1])

    def whole(self, progress: Progress = unwatched) -> Recording:
        """All that the stream holds, read as its saved file will be. Raises InputError."""
        recording = parse_log(self.stream.whole(), self.stream.path, self._options, progress)
        if not self.stream.dropped:
            return recording
        lines, seconds = np.array(list(self._marks)).T
        return replace(recording, elapsed=float(np.interp(recording.lines.min(), lines, seconds)))

    def trim(self, track: Track) -> None:
        """Lets the oldest samples go, given the track that was made of `recording`."""
        lines, time = track.recording.lines, track.time
        recent = int(np.count_nonzero(time >= time.max() - KEPT_SECONDS))
        kept = min(max(recent, KEPT_SAMPLES), MOST_SAMPLES)
        if len(lines) > _SLACK * kept:
            first = int(np.partition(lines, -kept)[-kept])
            self._cut(first, float(time[lines >= first].min()))

    def _cut(self, first: int, elapsed: float) -> None:
        kept = slice(int(np.searchsorted(self._lines, first)), None)
        self._lines, self._values, self.start = self._lines[kept], self._values[kept], first
        self._marks.append((first, elapsed))


def _over(columns: Columns, text: Lines) -> Columns:
    assert columns.over
    return columns.over(text)


def _rows(columns: Columns, choice: Choice) -> tuple[Indices, Floats]:
    names, keys = fields_to_read(choice)
    return columns.read(names, len(keys), unwatched)
