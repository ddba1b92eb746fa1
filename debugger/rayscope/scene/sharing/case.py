"""One finding as a small case: a scene, and the slice of the log that gives that finding again."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

from rayscope.errors import InputError
from rayscope.formats.lines import Lines
from rayscope.formats.logs.reading import parse_log
from rayscope.pong.diagnosis.comparison import compare
from rayscope.pong.diagnosis.diagnose import diagnose
from rayscope.pong.diagnosis.results import Analysis, LogAnalysis, LogFinding
from rayscope.pong.recording import LogOptions
from rayscope.progress import Progress, part_of, unwatched
from rayscope.scene.log import LogSettings
from rayscope.scene.model import Scene
from rayscope.scene.pong_tables import PongSettings
from rayscope.scene.reading import checked
from rayscope.scene.sharing.rows import PREDICTION, TIME, Rows, plain_name, rows_between
from rayscope.scene.writing import scene_text
from rayscope.values import counted

FIRST_MARGIN, FIRST_MESSAGES = 45, 2
"""Rows, or trajectory messages, on either side of the incident. They double until the finding shows."""
LONGEST_INCIDENT = 20
"""Margins. The rest of a longer incident is left out, unless the finding needs it."""

_READING_KEYS = ("x", "y", "t", "time_unit", "encoding")
_PADDLE_KEYS = ("paddle_size", "paddle_anchor")
_NUMBER = re.compile(r"-?\d[\d,.]*(?:e[-+]\d+)?(?: (?:time|line|tick|row|step)s?\b)?")


@dataclass(frozen=True, eq=False)
class Case:
    logs: tuple[Rows, ...]
    """One, or the server's and the client's."""
    settings: LogSettings
    analysis: Analysis
    finding: LogFinding
    """As the case gives it."""
    learnt: tuple[str, ...]
    """The keys of `settings` that the whole log taught, and that its user did not declare."""

    @property
    def rows(self) -> int:
        return sum(len(rows.lines) for rows in self.logs)

    def files(self, path: Path) -> dict[Path, bytes]:
        """The logs, and last the scene at `path`, which expects the case's findings."""
        endings = ("_server", "_client") if self.logs[1:] else ("_slice",)
        logs = [path.with_name(f"{path.stem}{ending}.csv") for ending in endings]
        found, comparison = self.finding, self.analysis.comparison
        expect = {"findings": [{"kind": each.kind, "line": each.line} for each in self.analysis.findings]}
        scene = Scene(
            pong=PongSettings(time=max(found.time + (comparison.shift * found.log if comparison else 0), 0)),
            log=structs.replace(self.settings, files=tuple(log.name for log in logs), expect=expect),
        )
        own = self.logs[found.log]
        comments = [
            f"One {found.kind} finding, cut from a longer log, in which it is on line "
            f"{own.lines[found.line - 2]}.",
            "`rayscope analyze` shows it, and `rayscope check` passes while it is found.",
            *([f"Learnt from the whole log: {', '.join(self.learnt)}."] if self.learnt else []),
        ]
        text = "".join(f"# {line}\n" for line in comments) + scene_text(scene)
        files = {log: rows.csv().encode() for log, rows in zip(logs, self.logs, strict=True)}
        return files | {path: text.encode()}

    def __str__(self) -> str:
        return f"{counted(self.rows, 'row')} that give the same {self.finding.kind} finding"


def make_case(
    analysis: Analysis, finding: LogFinding, options: LogOptions, progress: Progress = unwatched
) -> Case:
    """The first slice, as they widen, whose analysis has this finding and none that the whole log lacks.

    `options` are those that gave `analysis`. What is analysed is the very text that is saved.
    """
    places = range(len(analysis.logs)) if finding.kind == "desync" else [finding.log]
    logs = [analysis.logs[place] for place in places]
    least = FIRST_MESSAGES if logs[-1].game.messages else FIRST_MARGIN
    most = max(len(log.recording.lines) for log in logs)

    def attempt(before: int, after: int) -> Case | None:
        slices = _slices(analysis, finding, before, after)
        for settings, learnt in _declarations(logs, options):
            with suppress(InputError):
                again = _analysed(slices, settings, part_of(progress, *[min(margin / most, 1)] * 2))
                if same := _same_finding(finding, analysis, again, slices, places):
                    return Case(slices, settings, again, same, learnt)
        return None

    margin = least
    while not (case := attempt(margin, margin)):
        if margin >= most:
            cause = f"the {finding.kind} finding does not show in the ball's rows alone, so no case is saved"
            raise InputError(cause, logs[-1].recording.path, finding.line)
        margin *= 2
    # What the finding needs often lies on one side of it only.
    before = after = margin
    while after > least and (shorter := attempt(before, after // 2)):
        case, after = shorter, after // 2
    while before > least and (shorter := attempt(before // 2, after)):
        case, before = shorter, before // 2
    return case


def _slices(analysis: Analysis, finding: LogFinding, before: int, after: int) -> tuple[Rows, ...]:
    recording = analysis.logs[finding.log].recording
    ball = recording.balls[finding.ball]
    lines, time = recording.lines[ball], recording.time[ball]
    start, stop = np.searchsorted(lines, [finding.line, finding.last_line]).tolist()
    stop = min(stop, start + LONGEST_INCIDENT * after) + after
    start -= before
    # Past a ball's first or last row there may be others' rows, and those without a position.
    first, last = lines[start] if start > 0 else 0, lines[stop] if stop < len(lines) else np.iinfo(int).max
    own = rows_between(recording, first, last)
    if finding.kind != "desync":
        return (own,)
    server = analysis.logs[0].recording
    served = server.time[server.balls[0]] - server.time[0] + server.elapsed
    shift = analysis.comparison.shift if analysis.comparison else 0.0
    times = time[np.clip([start, stop], 0, len(time) - 1)] - time[0] + recording.elapsed + shift
    early, late = np.searchsorted(np.maximum.accumulate(served), times) + np.array([-1, 1])
    return rows_between(server, *server.lines[np.clip([early, late], 0, len(served) - 1)]), own


def _declarations(
    logs: Sequence[LogAnalysis], options: LogOptions
) -> Iterator[tuple[LogSettings, tuple[str, ...]]]:
    """The user's own, with all that the whole log taught, then with less of it, and then with none."""
    given = {
        key: value
        for key in LogOptions.__struct_fields__
        if key not in _READING_KEYS and (value := getattr(options, key)) not in (None, ())
    }
    timed = [log.recording.fields.t is not None for log in logs]
    given |= {"t": TIME} if all(timed) else {}
    given |= {"time_unit": "s"} if any(timed) else {}
    given |= {"prediction": PREDICTION} if options.prediction else {}
    taught = {key: _short(value) for key, value in logs[0].declared().items() if key not in given}
    # One scene declares for both logs, and the rules in which they differ may be the very fault.
    if len({log.wall_rule[0] for log in logs}) > 1:
        taught.pop("wall_rule", None)
    less = {key: value for key, value in taught.items() if key not in _PADDLE_KEYS}
    for keys in dict.fromkeys(map(tuple, (taught, less, less.keys() & {"walls"}, ()))):
        settings = checked(Scene(log=LogSettings(**given, **{key: taught[key] for key in keys}))).log
        assert settings is not None
        yield settings, keys


def _short(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_short, value))
    return float(f"{value:.7g}") if isinstance(value, float) else value


def _analysed(slices: Sequence[Rows], settings: LogSettings, progress: Progress) -> Analysis:
    recordings = (parse_log(Lines(rows.csv()), Path("case.csv"), settings, progress) for rows in slices)
    first, *others = (diagnose(recording, settings, progress) for recording in recordings)
    return compare(first, others[0], progress) if others else Analysis((first,), first.findings)


def _same_finding(
    finding: LogFinding, whole: Analysis, again: Analysis, slices: Sequence[Rows], places: Sequence[int]
) -> LogFinding | None:
    """Of the same kind and cause, on the same row, and in the same words but for its figures.

    Later sentences say what was learnt or declared, which a case changes.
    """

    def origin(found: LogFinding) -> tuple[str, int, int]:
        return found.kind, places[found.log], int(slices[found.log].lines[found.line - 2])

    def wording(found: LogFinding) -> tuple[str, str]:
        return plain_name(_NUMBER.sub("", found.message.partition(". ")[0])), found.cause

    known = {(each.kind, each.log, each.line) for each in (*whole.findings, *whole.accepted)}
    if any(origin(each) not in known for each in again.findings):
        return None
    wanted = (finding.kind, finding.log, finding.line), wording(finding)
    return next((each for each in again.findings if (origin(each), wording(each)) == wanted), None)
