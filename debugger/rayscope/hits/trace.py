"""One ray against every zone of a body."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rayscope.geometry.ray import Ray
from rayscope.geometry.shapes import Span
from rayscope.geometry.transforms import Floats
from rayscope.hits.barrage import only_touches
from rayscope.hits.character import Body
from rayscope.hits.damage import TIE_DECIMALS, Tariff, hit_order, shots_to_kill
from rayscope.hits.headshot import HeadCheck, check_shot
from rayscope.hits.options import Test, TraceOptions
from rayscope.hits.zone import Zone


def crossings(
    body: Body, test: Test, origins: Floats, directions: Floats, length: float | Floats = np.inf
) -> Span:
    """Entry and exit, each (zones, m), of (m, 3) rays with unit directions. A miss is NaN."""
    solids = body.solids if test == "shape" else body.spheres
    entries, exits = solids.spans(origins, directions, length)
    if test == "distance":
        touches = only_touches(solids, np.arange(len(solids))[:, None], exits - entries)
        entries[touches] = exits[touches] = np.nan
    return entries, exits


@dataclass(frozen=True, eq=False, kw_only=True)
class Passing:
    """How the ray passes one zone."""

    zone: Zone
    centre: Floats
    radius: float | None
    """None for a box."""
    foot: Floats
    """The ray's nearest point to the centre."""
    distance_squared: float
    disputed: bool
    """The other test decides otherwise."""

    def report(self) -> dict[str, Any]:
        return {
            "index": self.zone.index,
            "bone": self.zone.bone,
            "type": self.zone.type,
            "distance_squared": self.distance_squared,
            "radius": self.radius,
            "tests_disagree": self.disputed,
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class Hit(Passing):
    entry: float
    exit: float
    multiplier: float
    damage: float
    energy_left: float | None
    """Joules after this zone, under the `energy` rule."""

    def report(self) -> dict[str, Any]:
        own = {"entry": self.entry, "exit": self.exit, "multiplier": self.multiplier, "damage": self.damage}
        return super().report() | own | {"energy_left": self.energy_left}


@dataclass(frozen=True, eq=False, kw_only=True)
class Miss(Passing):
    miss_by: float
    gap: tuple[Floats, Floats]
    """The closest points of the ray and of the zone's surface."""

    def report(self) -> dict[str, Any]:
        return super().report() | {"miss_by": self.miss_by}


@dataclass(frozen=True, eq=False)
class Trace:
    body: Body
    ray: Ray
    options: TraceOptions
    tariff: Tariff
    hits: tuple[Hit, ...]
    """Nearest first."""
    misses: tuple[Miss, ...]
    """Closest first."""
    headshot: HeadCheck | None
    """None when the class has no head settings."""

    @property
    def damage(self) -> float:
        return sum(hit.damage for hit in self.hits)

    @property
    def health(self) -> float:
        return self.options.health_of(self.body.character)

    @property
    def shots_to_kill(self) -> int | None:
        return shots_to_kill(self.health, self.damage)

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        entries, _ = self.body.bounds.spans(self.ray.origin[None], self.ray.direction[None], self.ray.length)
        if self.hits and np.isnan(entries).any():
            return ("The shot crosses a zone but not the bounds, so the game's pre-test would drop it",)
        return ()

    def report(self) -> dict[str, Any]:
        """The JSON of `trace`."""
        head = self.headshot
        return {
            "hits": [hit.report() for hit in self.hits],
            "misses": [miss.report() for miss in self.misses],
            "damage": self.damage,
            "shots_to_kill": self.shots_to_kill,
            "test": self.options.test,
            "rule": self.tariff.rule,
            "headshot": head.report() | {"checked": head.checked} if head else None,
        }


def trace(body: Body, ray: Ray, options: TraceOptions) -> Trace:
    line = ray.origin[None], ray.direction[None], ray.length
    entries, exits = crossings(body, options.test, *line)
    other_entries, _ = crossings(body, "distance" if options.test == "shape" else "shape", *line)
    missed = np.isnan(entries[:, 0])
    disputed = missed != np.isnan(other_entries[:, 0])
    solids = options.solids(body)
    feet = ray.at(ray.nearest(solids.centres))
    distances_squared = np.sum((feet - solids.centres) ** 2, axis=1)

    def passing(row: int) -> dict[str, Any]:
        return {
            "zone": body.zones[row],
            "centre": solids.centres[row],
            "radius": None if solids.shapes[row] == "box" else float(solids.sizes[row, 1]),
            "foot": feet[row],
            "distance_squared": float(distances_squared[row]),
            "disputed": bool(disputed[row]),
        }

    tariff = options.tariff(body)
    paid = tariff.paid(entries)[:, 0].tolist()
    left = np.maximum(tariff.energy_arriving(entries)[:, 0] - tariff.losses, 0.0)
    hits = tuple(
        Hit(
            **passing(row),
            entry=float(entries[row, 0]),
            exit=float(exits[row, 0]),
            multiplier=float(tariff.multipliers[row]),
            damage=int(paid[row]) if tariff.rule in ("sum", "energy") else paid[row],
            energy_left=float(left[row]) if tariff.rule == "energy" else None,
        )
        for row in hit_order(entries)[: np.count_nonzero(~missed), 0]
    )

    rows = np.flatnonzero(missed)
    on_ray, on_zone = solids.take(rows).approach(ray)
    gaps = np.linalg.norm(on_ray - on_zone, axis=1)
    misses = tuple(
        Miss(**passing(rows[place]), miss_by=float(gaps[place]), gap=(on_ray[place], on_zone[place]))
        for place in np.argsort(gaps.round(TIE_DECIMALS), kind="stable")
    )
    head = check_shot(body, ray, options) if body.character.actor.has_head_settings else None
    return Trace(body, ray, options, tariff, hits, misses, head)
