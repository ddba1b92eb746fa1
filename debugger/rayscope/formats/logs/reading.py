"""Reading a log of any form, with no set-up."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import numpy as np

from rayscope.errors import InputError, located
from rayscope.formats.lines import Lines
from rayscope.formats.logs.balls import LATEST_TIME, Samples, samples_of
from rayscope.formats.logs.clock import counted_rows, read_clock
from rayscope.formats.logs.columns import PREVIEW_ROWS, Columns
from rayscope.formats.logs.console import read_console
from rayscope.formats.logs.delimited import read_delimited
from rayscope.formats.logs.fields import Choice, FieldError, choose
from rayscope.formats.logs.har import HAR, read_har
from rayscope.formats.logs.json_document import read_json_document
from rayscope.formats.logs.json_lines import JSON_LINE, json_record, read_json_lines
from rayscope.formats.logs.names import coordinate, is_prediction
from rayscope.formats.logs.socketio import EVENT, read_socketio
from rayscope.formats.text import read_text
from rayscope.pong.diagnosis.arrays import TINY
from rayscope.pong.recording import Fields, Floats, Indices, LogOptions, Recording, Thing
from rayscope.progress import Progress, part_of, unwatched
from rayscope.values import counted

CONVINCING_ROWS = 10
"""A form that finds the ball in this many rows is taken without trying the others."""
FLAT = 0.02
"""A third coordinate that moves by less than this share of the others is no part of the game."""
_HEAD_CHARACTERS = 1 << 18
_JSON_START = re.compile(r'\s*(\[\s*)*\{\s*"')


def read_log(path: Path, options: LogOptions, progress: Progress = unwatched) -> Recording:
    progress(0)
    return parse_log(Lines(read_text(path, encoding=options.encoding).text), path, options, progress)


def parse_log(text: Lines, path: Path, options: LogOptions, progress: Progress = unwatched) -> Recording:
    """A log that is in memory, such as the latest lines of a running game. `path` only names it."""
    columns, choice = recognise(text, path, options, part_of(progress, 0, 0))
    unfinished = None if columns.form in ("JSON", "HAR") else text.unfinished
    return recording_of(columns, choice, unfinished, path, options, progress)


def fields_to_read(choice: Choice) -> tuple[list[str], list[str]]:
    """All of them, and the first few, which are the balls' positions."""
    keys = [name for position, _ in choice.balls for name in position]
    extras = (
        *choice.needed,
        *choice.paddles,
        *choice.velocity,
        choice.prediction,
        *(id_ for _, id_ in choice.balls),
    )
    return list(dict.fromkeys(name for name in (*keys, *extras) if name)), keys


def recording_of(
    columns: Columns,
    choice: Choice,
    unfinished: int | None,
    path: Path,
    options: LogOptions,
    progress: Progress,
) -> Recording:
    """`unfinished` is the number of a last line that may be cut short."""
    names, keys = fields_to_read(choice)
    lines, values = columns.read(names, len(keys), progress)
    field = dict(zip(names, values.T, strict=True))
    samples = samples_of(field, lines, choice, unfinished, is_table=columns.one_kind_of_row)
    needed = ", ".join(choice.needed)
    if not len(samples.rows):
        raise InputError(f"no row has a number in each of {needed}", path)
    warnings = [located(warning, path) for warning in columns.warnings]
    if len(skipped := lines[samples.skipped]):
        cause = f"skipped {counted(len(skipped), 'row')} without a number in each of {needed}"
        warnings.append(located(cause, path, int(skipped[0])))
    if columns.unnamed:
        warnings.append(located("the table has no header, so its columns were taken by their order", path))

    @cache
    def column(name: str) -> Floats:
        whole = field[name] if name in field else columns.read([*keys, name], len(keys), unwatched)[1][:, -1]
        own = whole[samples.rows]
        own[~(np.abs(own) <= LATEST_TIME)] = np.nan
        return own

    return _recording(path, columns, choice, samples, lines[samples.rows], column, options, warnings)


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
    if JSON_LINE.search(head):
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


def recognise(lines: Lines, path: Path, options: LogOptions, progress: Progress) -> tuple[Columns, Choice]:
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


def _recording(
    path: Path,
    columns: Columns,
    choice: Choice,
    samples: Samples,
    lines: Indices,
    column: Callable[[str], Floats],
    options: LogOptions,
    warnings: list[str],
) -> Recording:
    # The two coordinates that move most come first, as the plane in which a 3D game is played.
    order, position = [0, 1], samples.position
    if len(position) == 3:
        extent = np.ptp(position, axis=1)
        least = 2 - int(np.argmin(extent[::-1]))
        order = [axis for axis in range(3) if axis != least] + [least] * bool(
            extent[least] > FLAT * extent.max()
        )
        order = order[:2] if choice.heading else order
        position = position[order]
    names = [choice.position[axis] for axis in order]
    letters = tuple(found.axis if (found := coordinate(name)) else "" for name in names)
    axes = letters if all(letters) and len(set(letters)) == len(letters) else ("x", "y")

    clock = counted_rows(len(lines))
    if choice.time:
        clock = read_clock(choice.time, column(choice.time), options.time_unit, bool(choice.heading))
    if clock.warning:
        warnings.append(located(clock.warning, path))
    time = clock.seconds
    if clock.name is None and len(samples.starts) > 1:
        time = time - np.repeat(time[list(samples.starts)], np.diff(samples.starts, append=len(time)))
    heading = np.array([column(choice.heading[axis]) for axis in order]) if choice.heading else None
    if heading is not None and choice.speed:
        heading *= column(choice.speed) / (np.linalg.norm(heading, axis=0) + TINY)
    available = tuple(columns.preview)
    # A field of other messages predicts nothing here, and its name is not for a shared report.
    with_ball = np.isfinite(columns.preview[names[0]])
    beside = (name for name in available if np.isfinite(columns.preview[name][with_ball]).any())
    predictions = tuple(name for name in beside if is_prediction(name) and name not in names)
    fields = Fields(
        names[0], names[1], clock.name, clock.unit, available, axes, (*names, None)[2], predictions
    )
    return Recording(
        path,
        columns.form,
        fields,
        columns.source(lines),
        time,
        position,
        lines,
        starts=samples.starts,
        lost=samples.lost,
        heading=heading,
        things=_things(choice.paddles, axes, column),
        prediction=column(choice.prediction) if choice.prediction else None,
        velocity_fields=tuple((name, column(name)) for name in choice.velocity),
        warnings=tuple(warnings),
        column=column,
        row=columns.row,
    )


def _things(
    names: tuple[str, ...], axes: tuple[str, ...], column: Callable[[str], Floats]
) -> tuple[Thing, ...]:
    by_stem: dict[tuple[str, ...], dict[int, str]] = {}
    for name in names:
        if (found := coordinate(name)) and found.axis in axes:
            by_stem.setdefault(found.stem, {})[axes.index(found.axis)] = name
    return tuple(
        Thing(
            max(own.values(), key=lambda name: len(np.unique(column(name)[:PREVIEW_ROWS]))),
            {axis: column(name) for axis, name in own.items()},
            0 if "left" in stem else 1 if "right" in stem else None,
        )
        # Where y runs down the screen, the top paddle is at the low end, which is expected first.
        for stem, own in sorted(by_stem.items(), key=lambda item: "top" not in item[0])
    )
