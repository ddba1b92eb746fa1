"""Reading a log of any form, with no set-up."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rayscope.errors import InputError, located
from rayscope.formats.lines import Lines
from rayscope.formats.logs.clock import counted_rows, read_clock
from rayscope.formats.logs.columns import Columns
from rayscope.formats.logs.console import read_console
from rayscope.formats.logs.delimited import read_delimited
from rayscope.formats.logs.fields import Choice, FieldError, choose
from rayscope.formats.logs.har import HAR, read_har
from rayscope.formats.logs.json_document import read_json_document
from rayscope.formats.logs.json_lines import json_record, read_json_lines
from rayscope.formats.logs.names import coordinate, words
from rayscope.formats.logs.socketio import EVENT, read_socketio
from rayscope.formats.text import read_text
from rayscope.pong.recording import Fields, Floats, Indices, LogOptions, PaddleTrack, Recording
from rayscope.progress import Progress, part_of, unwatched
from rayscope.values import LARGEST, counted

CONVINCING_ROWS = 10
"""A form that finds the ball in this many rows is taken without trying the others."""
CUT_SHORT_STEPS = 1.5
"""An unfinished last line that moves the ball by more than this many steps has lost digits."""
LATEST_TIME = 1e20
_HEAD_CHARACTERS = 1 << 18
_JSON_START = re.compile(r'\s*(\[\s*)*\{\s*"')
_JSON_LINE = re.compile(r'^[ \t]*\{[ \t]*"', re.M)


def read_log(path: Path, options: LogOptions, progress: Progress = unwatched) -> Recording:
    progress(0)
    text = Lines(read_text(path).text)
    columns, choice = _recognise(text, path, options, part_of(progress, 0, 0))
    needed = choice.needed
    names = [*needed, *choice.paddles, *choice.velocity]
    lines, values = columns.read(names, progress)
    field = dict(zip(names, values.T, strict=True))
    usable = np.ones(len(lines), bool)
    for name in needed:
        usable &= np.abs(field[name]) <= (LATEST_TIME if name == choice.time else LARGEST)
    warnings = [located(warning, path) for warning in columns.warnings]
    if len(skipped := lines[~usable & (lines != text.unfinished)]):
        cause = f"skipped {counted(len(skipped), 'row')} without a number in each of {', '.join(needed)}"
        warnings.append(located(cause, path, int(skipped[0])))
    if columns.unnamed:
        warnings.append(located("the table has no header, so its columns were taken by their order", path))
    if columns.form != "JSON" and usable.any() and lines[-1] == text.unfinished and not choice.heading:
        usable[-1] &= not _cut_short([field[name] for name in choice.position], field.get(choice.time or ""))
    if not usable.any():
        raise InputError(f"no row has a number in each of {', '.join(needed)}", path)
    if not usable.all():
        lines, field = lines[usable], {name: column[usable] for name, column in field.items()}
    return _recording(path, columns, choice, lines, field, options, warnings)


def _forms(lines: Lines, path: Path, progress: Progress) -> Iterator[Columns]:
    """The forms that the text may have, the likeliest first."""
    head = lines.text[:_HEAD_CHARACTERS]
    if HAR.match(head) or (_JSON_START.match(head) and '"_webSocketMessages"' in lines.text):
        yield read_har(lines.text, path, progress)
        return
    first_line, _, rest = head.strip().partition("\n")
    a_message_a_line = rest and (first_line.rstrip().endswith("}") or json_record(first_line))
    if _JSON_START.match(head) and not a_message_a_line:
        yield read_json_document(lines, path, progress)
        return
    if EVENT.search(head):
        yield read_socketio(lines, progress)
    if _JSON_LINE.search(head):
        yield read_json_lines(lines, progress)
    try:
        table = read_delimited(lines, path)
    except InputError:
        # Any text splits into something, so a ragged table is a fault only if it is nothing else.
        if not (console := read_console(lines, progress)).preview.keys() - {"line.time"}:
            raise
        yield console
        return
    if table and not table.unnamed:
        yield table
    yield read_console(lines, progress)
    if table and table.unnamed:
        yield table


def _recognise(lines: Lines, path: Path, options: LogOptions, progress: Progress) -> tuple[Columns, Choice]:
    if not lines.text or lines.text.isspace():
        raise InputError("the file is empty", path)
    found, errors = [], []
    for columns in _forms(lines, path, progress):
        try:
            found.append((columns, choose(columns, options, path)))
        except FieldError as error:
            errors.append(error)
            continue
        # Console lines such as `x=0 y=0` pass for a header, but one with no numbers under it.
        if found[-1][1].rows >= (1 if columns.one_kind_of_row and not columns.unnamed else CONVINCING_ROWS):
            break
    if not found:
        raise next((error for error in errors if error.available), errors[0])
    # The console's reader finds a ball in most other forms too, so it must find clearly more.
    most = max(choice.rows for _, choice in found)
    return next(pair for pair in found if 2 * pair[1].rows >= most)


def _cut_short(position: list[Floats], time: Floats | None) -> bool:
    """Whether the last sample breaks with those before it, as a number that lost its last digits does."""
    steps = np.linalg.norm(
        np.diff(np.nan_to_num([axis[-8:] for axis in position], posinf=0, neginf=0).clip(-LARGEST, LARGEST)),
        axis=0,
    )
    if len(steps) < 2:
        return False
    return bool(steps[-1] > CUT_SHORT_STEPS * steps[:-1].max() or (time is not None and time[-1] < time[-2]))


def _recording(
    path: Path,
    columns: Columns,
    choice: Choice,
    lines: Indices,
    field: dict[str, Floats],
    options: LogOptions,
    warnings: list[str],
) -> Recording:
    # A 3D game is played in the plane of the two coordinates that move most.
    by_extent = sorted(range(len(choice.position)), key=lambda axis: -np.ptp(field[choice.position[axis]]))
    plane = sorted(by_extent[:2])
    x, y = (choice.position[axis] for axis in plane)
    letters = [found.axis if (found := coordinate(name)) else "" for name in (x, y)]
    axes = (letters[0], letters[1]) if all(letters) and letters[0] != letters[1] else ("x", "y")

    clock = counted_rows(len(lines))
    if choice.time:
        clock = read_clock(choice.time, field[choice.time], options.time_unit, bool(choice.heading))
    if clock.warning:
        warnings.append(located(clock.warning, path))
    velocity = None
    if choice.heading:
        velocity = np.column_stack([field[choice.heading[axis]] for axis in plane])
        if choice.speed:
            length = np.hypot(*velocity.T)
            velocity *= (field[choice.speed] / np.where(length > 0, length, 1))[:, None]
    paddles = tuple(
        PaddleTrack(name, axes.index(found.axis), _end_of(name), field[name])
        for name in choice.paddles
        if (found := coordinate(name)) and found.axis in axes
    )
    fields = Fields(x, y, clock.name, clock.unit, tuple(columns.preview), axes)
    ball = np.ascontiguousarray(field[x]), np.ascontiguousarray(field[y])
    claimed = tuple((name, field[name]) for name in choice.velocity)
    samples = clock.seconds, *ball, lines
    extras = velocity, paddles, claimed, tuple(warnings)
    return Recording(path, columns.form, fields, columns.source(lines), *samples, *extras)


def _end_of(paddle: str) -> int | None:
    return 0 if "left" in words(paddle) else 1 if "right" in words(paddle) else None
