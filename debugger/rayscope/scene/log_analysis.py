"""From log files to their diagnosis, for the window and the command alike."""

from collections.abc import Sequence
from pathlib import Path

from rayscope.errors import InputError
from rayscope.formats.logs.reading import read_log
from rayscope.pong.diagnosis.comparison import compare
from rayscope.pong.diagnosis.diagnose import diagnose
from rayscope.pong.diagnosis.results import Analysis
from rayscope.pong.recording import LogOptions
from rayscope.progress import Progress, part_of, unwatched

_READING_SHARE = 0.7


def analyze_logs(
    paths: Sequence[Path], options: LogOptions | None = None, progress: Progress = unwatched
) -> Analysis:
    """Read and diagnose one log, or a server's and then a client's.

    The work is done in short pieces, so it can run in a thread beside a window. A log that is still
    being written is read as far as it goes: call again when it has grown.

    Raises InputError. When the ball's fields are not found, that is a
    `rayscope.formats.logs.fields.FieldError`, whose `available` lists the fields to choose from.
    """
    if not 1 <= len(paths) <= 2:
        raise InputError(f"give one log, or a server's and then a client's, not {len(paths)} files")
    options = options or LogOptions()
    logs = []
    for index, path in enumerate(paths):
        stage = part_of(progress, index / len(paths), (index + 1) / len(paths))
        recording = read_log(path, options, part_of(stage, 0, _READING_SHARE))
        logs.append(diagnose(recording, options, part_of(stage, _READING_SHARE, 1)))
    if len(logs) == 1:
        return Analysis((logs[0],), logs[0].findings)
    return compare(logs[0], logs[1], part_of(progress, 1, 1))
