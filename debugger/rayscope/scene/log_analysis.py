"""From log files to their diagnosis, for the window and the command alike."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from rayscope.errors import InputError
from rayscope.formats.logs.reading import read_log
from rayscope.pong.diagnosis.comparison import compare
from rayscope.pong.diagnosis.diagnose import diagnose
from rayscope.pong.diagnosis.results import Analysis, LogFinding
from rayscope.pong.recording import LogOptions
from rayscope.progress import Progress, part_of, unwatched
from rayscope.scene.expectation import updated
from rayscope.scene.log import Accepted, LogSettings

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
    analysis = (
        compare(logs[0], logs[1], part_of(progress, 1, 1))
        if logs[1:]
        else Analysis((logs[0],), logs[0].findings)
    )
    return judged(analysis, options) if isinstance(options, LogSettings) else analysis


def judged(analysis: Analysis, settings: LogSettings) -> Analysis:
    """With the accepted findings set apart, and as strict as the settings are."""
    known = {(each.kind, each.line, each.log) for each in settings.accepted}
    every = sorted((*analysis.findings, *analysis.accepted), key=lambda each: (each.log, each.line))
    accepted = tuple(each for each in every if (each.kind, each.line, each.log) in known)
    findings = tuple(each for each in every if (each.kind, each.line, each.log) not in known)
    return replace(analysis, findings=findings, accepted=accepted, strict=settings.strict)


def logs_of(files: Sequence[Path]) -> tuple[list[Path], LogSettings]:
    """A log or a scene, and perhaps a client's log, as the files to read and how to read them."""
    if files[0].suffix.lower() != ".toml":
        return list(files), LogSettings()
    from rayscope.scene.reading import read_scene

    settings = read_scene(files[0]).log
    if settings is None or not settings.files:
        raise InputError("this scene has no [log] table with files", files[0])
    paths = settings.paths(files[0].parent)
    return [paths[0], *files[1:]] if files[1:] else paths, settings


def with_accepted(settings: LogSettings, findings: Iterable[LogFinding]) -> LogSettings:
    added = (Accepted(kind=each.kind, line=each.line, log=each.log) for each in findings)
    return structs.replace(settings, accepted=tuple(dict.fromkeys((*settings.accepted, *added))))


def with_pinned(settings: LogSettings, analysis: Analysis) -> LogSettings:
    """Expecting this result: the walls, their rule, and each finding's kind and line."""
    shape = {"wall_axis": None, "limits": None, "wall_rule": None, "findings": [{"kind": None, "line": None}]}
    return structs.replace(settings, expect=updated(shape, analysis.report()))
