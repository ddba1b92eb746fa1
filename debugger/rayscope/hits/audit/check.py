"""What the audit finds, and what its checks have in common."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from msgspec import UNSET, UnsetType

from rayscope.findings import Finding
from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import Floats, floats, normalised
from rayscope.hits.character import Body, Character
from rayscope.hits.options import TraceOptions
from rayscope.hits.targets import Targets, targets
from rayscope.hits.zone import Zone
from rayscope.rig.anatomy import Anatomy, anatomy
from rayscope.rig.clip import Clip
from rayscope.values import figure


class ZoneFinding(Finding, frozen=True, kw_only=True):
    zones: list[int] = []  # noqa: RUF012 (msgspec copies an empty default)
    """Indices."""
    clip: str | None = None
    """None: the reference pose."""
    frame: int = 0
    """Where it is worst."""
    origin: list[float] | UnsetType = UNSET
    """With `direction`, a shot from outside the body that shows it in that frame."""
    direction: list[float] | UnsetType = UNSET
    online: bool | UnsetType = UNSET
    """That shot shows it only under the online head check."""


@dataclass(frozen=True, eq=False)
class Subject:
    """What is audited."""

    character: Character
    clip: Clip | None
    options: TraceOptions
    frames: range

    @cached_property
    def anatomy(self) -> Anatomy:
        return anatomy(self.character.rig.skeleton)

    @cached_property
    def rest(self) -> Body:
        return self.character.body()

    @cached_property
    def size(self) -> float:
        """The body's, which thresholds are shares of."""
        has_extent = np.ptp(self.anatomy.tree.positions, axis=0).any()
        return (
            self.anatomy.size * self.character.rig.scale
            if has_extent
            else 2 * self.rest.solids.enclosure[1] or 1.0
        )

    def targets(self, body: Body) -> Targets:
        return targets(body, self.options)

    def shots(self, body: Body, points: Floats, directions: Floats) -> Floats:
        """(m, 3) origins, outside every zone, of shots that pass through the points."""
        centre, radius = self.targets(body).solids.enclosure
        to_clear = np.sum((points - centre) * directions, axis=-1, keepdims=True) + 1.05 * radius
        return floats(points - directions * np.maximum(to_clear, self.size))

    def how_often(self, count: int) -> str:
        """To end a clause with."""
        total = len(self.frames)
        return (
            ""
            if total == 1
            else " in every frame"
            if count == total
            else f" in {count:,} of {total:,} frames"
        )


class Check:
    """Looks at each frame in turn, keeps the worst that it sees, and then reports."""

    kind: ClassVar[str]

    def __init__(self, subject: Subject) -> None:
        self.subject = subject

    @classmethod
    def applies(cls, subject: Subject) -> bool:
        """Whether such a character can have this fault at all."""
        return bool(subject.character.hittable) and subject.character.format.covers_body

    @classmethod
    def hindrance(cls, subject: Subject) -> str:
        """Why it cannot be looked for, if so."""
        character = subject.character
        return character.misfit if any(zone.bone for zone in character.zones) else ""

    def look(self, body: Body, frame: int) -> None:
        """A check that needs no pose has nothing to do here."""

    def findings(self) -> Iterator[ZoneFinding]:
        raise NotImplementedError

    def finding(
        self,
        message: str,
        remedy: str,
        zones: tuple[Zone, ...],
        frame: int | None = None,
        shot: Ray | None = None,
        *,
        online: bool = False,
    ) -> ZoneFinding:
        subject = self.subject
        return ZoneFinding(
            kind=self.kind,
            message=message,
            cause=remedy,
            zones=[zone.index for zone in zones],
            clip=subject.clip.name if subject.clip else None,
            frame=subject.frames[0] if frame is None else frame,
            origin=(shot.origin + 0.0).tolist() if shot else UNSET,
            direction=(shot.direction + 0.0).tolist() if shot else UNSET,
            online=online or UNSET,
        )


def named(zone: Zone) -> str:
    return f"{zone.label} ({zone.index})"


def listed(names: list[str], most: int = 4) -> str:
    shown = names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, (", ".join(shown[:-1]), shown[-1])))


def length(value: float) -> str:
    return figure(value, 2 if value < 1 else 3)


def all_round(count: int) -> Floats:
    """(count + 6, 3) unit directions, spread evenly, with those of the axes."""
    heights = 1 - (2 * np.arange(count) + 1) / count
    angles, rings = np.arange(count) * math.pi * (3 - math.sqrt(5)), np.sqrt(1 - heights**2)
    return np.vstack(
        [np.eye(3), -np.eye(3), np.column_stack([rings * np.cos(angles), rings * np.sin(angles), heights])]
    )


def across(axes: Floats, forward: Floats, up: Floats, count: int) -> Floats:
    """(k, 3) unit axes → (k, count, 3) lines square to each, the most nearly head-on one first."""
    first = -forward + 1e-3 * np.cross(forward, up) - 1e-6 * up
    first = normalised(first - (axes @ first)[:, None] * axes)
    angles = np.arange(count)[:, None] * math.pi / count
    return normalised(np.cos(angles) * first[:, None] + np.sin(angles) * np.cross(axes, first)[:, None])
