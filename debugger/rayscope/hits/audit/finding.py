"""What the audit reports, and the words that its messages share."""

from collections.abc import Iterable

from msgspec import UNSET, Struct, UnsetType

from rayscope.findings import Finding, Unchecked
from rayscope.hits.zone import Zone
from rayscope.values import counted, figure

NOTHING_CHECKED = "nothing_checked"


class ZoneFinding(Finding, frozen=True, kw_only=True):
    zones: list[int] = []  # noqa: RUF012 (msgspec copies an empty default)
    """Indices."""
    bones: list[str] = []  # noqa: RUF012
    """Those that are bare."""
    clip: str | None = None
    """None: the reference pose."""
    frame: int = 0
    """Where it is worst."""
    clips: int | UnsetType = UNSET
    """In how many it shows. Unset for a fault that is the same in every pose."""
    origin: list[float] | UnsetType = UNSET
    """With `direction`, a shot from outside the body that shows it in that frame."""
    direction: list[float] | UnsetType = UNSET
    online: bool | UnsetType = UNSET
    """That shot shows it only under the online head check."""


class Audit(Struct, frozen=True, kw_only=True):
    findings: list[ZoneFinding]
    accepted: list[ZoneFinding] = []
    """What the user has looked at, and lives with. None of it is among `findings`."""
    clips: list[str]
    """Those that were swept. With none, it was the reference pose."""
    frames: int
    """Those that were looked at."""
    total_frames: int
    """Of those clips."""
    checked: list[str]
    """The kinds that were looked for."""
    unchecked: list[Unchecked]
    rests_on: list[str]
    warnings: list[str]

    @property
    def swept(self) -> str:
        if not self.clips:
            return "the reference pose"
        some = f"{self.frames:,} of the " * (self.frames < self.total_frames)
        clips = counted(len(self.clips), "clip") if self.clips[1:] else f'"{self.clips[0]}"'
        return f"{some}{counted(self.total_frames, 'frame')} of {clips}"

    @property
    def summary(self) -> str:
        accepted = f", and {len(self.accepted):,} accepted," * bool(self.accepted)
        return f"{counted(len(self.findings), 'finding')}{accepted} in {self.swept}."

    @property
    def hindrances(self) -> list[str]:
        """A sentence for each reason why something was not checked."""
        kinds: dict[str, list[str]] = {}
        for each in self.unchecked:
            kinds.setdefault(each.why, []).append(each.kind)
        return [f"Not checked: {listed(names, len(names))}, as {why}." for why, names in kinds.items()]


def named(*zones: Zone) -> str:
    return listed(f"{zone.label} ({zone.index})" for zone in zones)


def listed(names: Iterable[str], most: int = 4) -> str:
    shown = list(names)
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1:,} more"]
    return " and ".join(filter(None, (", ".join(shown[:-1]), shown[-1])))


def length(value: float) -> str:
    return figure(value, 2 if value < 1 else 3)
