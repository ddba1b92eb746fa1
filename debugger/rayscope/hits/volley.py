"""A shotgun's pellets into a queue of bodies, traced in one batch.

Under the `energy` rule a pellet goes on from body to body until its energy is spent. The other rules
know nothing of penetration, so there a pellet pays in the first body that it meets and stops in it.
"""

import math
import random
from dataclasses import dataclass
from typing import Any

import numpy as np

from rayscope.errors import InputError
from rayscope.geometry.ray import Ray
from rayscope.geometry.solids import Indices
from rayscope.geometry.transforms import Floats, floats, perpendiculars
from rayscope.hits.character import Body
from rayscope.hits.damage import Tariff
from rayscope.hits.options import TraceOptions
from rayscope.hits.trace import crossings

MOST_PELLETS = 30
MOST_BODIES = 5
MOST_SPREAD = 89.0
_SPACING = 1.15
"""From one body to the next, in depths of the body along the shot."""
_LEAST_SPACING = 0.7
"""The same, in radii of the sphere round its zones."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Volley:
    """Zones are in the order of `body.zones`, and bodies nearest first."""

    body: Body
    ray: Ray
    """The cone's axis. Every pellet starts at its origin."""
    options: TraceOptions
    tariff: Tariff
    """For the zones of all bodies, one body after another."""
    offsets: Floats
    """(bodies, 3): how far each copy stands from `body`. The first is `body` itself."""
    directions: Floats
    """(pellets, 3)"""
    entries: Floats
    """(bodies, zones, pellets) along the pellet. NaN: it misses, or has stopped before."""
    paid: Floats
    """(bodies, zones, pellets) damage."""
    stops: Floats
    """(pellets,) how far each flies before a body stops it, or infinity."""
    stopped_in: Indices
    """(pellets,) that body, or -1."""

    @property
    def health(self) -> float:
        return self.options.health_of(self.body.character)

    @property
    def damage(self) -> float:
        return float(self.paid.sum())

    @property
    def zone_damage(self) -> Floats:
        """(bodies, zones)"""
        return np.asarray(self.paid.sum(axis=2))

    @property
    def body_damage(self) -> Floats:
        """(bodies,)"""
        return np.asarray(self.paid.sum(axis=(1, 2)))

    @property
    def zone_pellets(self) -> Indices:
        """(bodies, zones): how many pellets enter each."""
        return np.asarray(np.count_nonzero(~np.isnan(self.entries), axis=2))

    @property
    def body_pellets(self) -> Indices:
        """(bodies,): how many pellets enter each."""
        return np.asarray(np.count_nonzero((~np.isnan(self.entries)).any(axis=1), axis=1))

    @property
    def ends(self) -> Floats:
        """(pellets, 3) to draw each to: where it stops, or else a little past the last body."""
        centre, radius = self.body.solids.enclosure
        past = float(np.linalg.norm(centre + self.offsets[-1] - self.ray.origin)) + radius
        flown = np.where(np.isinf(self.stops), min(past, self.ray.length), self.stops)
        return self.ray.origin + self.directions * flown[:, None]

    def report(self) -> dict[str, Any]:
        """The JSON of `volley`, but for the strategies."""
        zone_damage, zone_pellets = self.zone_damage.tolist(), self.zone_pellets.tolist()
        bodies = zip(
            self.offsets.tolist(), self.body_damage.tolist(), self.body_pellets.tolist(), strict=True
        )
        pellets = zip(self.directions.tolist(), self.stops.tolist(), self.paid.sum(axis=(0, 1)), strict=True)
        return {
            "damage": self.damage,
            "rule": self.tariff.rule,
            "bodies": [
                {
                    "offset": offset,
                    "damage": damage,
                    "pellets": count,
                    "killed": damage >= self.health,
                    "zones": [
                        {
                            "index": zone.index,
                            "bone": zone.bone,
                            "type": zone.type,
                            "pellets": hits,
                            "damage": paid,
                        }
                        for zone, hits, paid in zip(
                            self.body.zones, zone_pellets[at], zone_damage[at], strict=True
                        )
                        if hits
                    ],
                }
                for at, (offset, damage, count) in enumerate(bodies)
            ],
            "pellets": [
                {"direction": direction, "stop": stop if stop < math.inf else None, "damage": float(damage)}
                for direction, stop, damage in pellets
            ],
        }


def fire_volley(
    body: Body,
    ray: Ray,
    options: TraceOptions,
    *,
    pellets: int = 9,
    spread: float = 3.0,
    bodies: int = 1,
    seed: int = 0,
) -> Volley:
    """`spread` is the cone's half angle in degrees. The damage of `options` is each pellet's."""
    limits = (
        ("pellets", pellets, 1, MOST_PELLETS),
        ("bodies", bodies, 1, MOST_BODIES),
        ("spread", spread, 0, MOST_SPREAD),
    )
    for name, value, least, most in limits:
        if not least <= value <= most:
            raise InputError(f"{name} must be {least} to {most:g}, not {value}")
    directions = _scattered(ray.direction, pellets, spread, seed)
    offsets = np.arange(bodies)[:, None] * _spacing(body, ray.direction) * ray.direction + 0.0
    # Moving the pellets back is moving the body on, so one body serves for all.
    origins = np.repeat(ray.origin - offsets, pellets, axis=0)
    near, _ = crossings(body, options.test, origins, np.tile(directions, (bodies, 1)), ray.length)
    zones = len(body.zones)
    entries = near.reshape(zones, bodies, pellets).transpose(1, 0, 2).reshape(-1, pellets)
    tariff = options.tariff(*[body] * bodies)
    stopping = ~np.isnan(entries)
    if tariff.rule == "energy":
        arriving = tariff.energy_arriving(entries)
        stopping &= arriving <= tariff.losses[:, None]
    by_body = np.where(stopping, entries, np.inf).reshape(bodies, zones, pellets).min(axis=1, initial=np.inf)
    stops = by_body.min(axis=0)
    stopped_in = np.where(np.isinf(stops), -1, by_body.argmin(axis=0))
    if tariff.rule == "energy":
        reached = arriving > 0
    else:
        reached = np.repeat(np.arange(bodies), zones)[:, None] == stopped_in
    entries = np.where(reached, entries, np.nan)
    return Volley(
        body=body,
        ray=ray,
        options=options,
        tariff=tariff,
        offsets=offsets,
        directions=directions,
        entries=entries.reshape(bodies, zones, pellets),
        paid=tariff.paid(entries).reshape(bodies, zones, pellets),
        stops=stops,
        stopped_in=stopped_in,
    )


def _scattered(axis: Floats, count: int, spread: float, seed: int) -> Floats:
    """(count, 3), even over the cone. More pellets leave the earlier ones where they were."""
    # Python promises the same numbers from a seed in every version, which numpy does not.
    dice = random.Random(seed)
    outward, around = np.array([(dice.random(), dice.random() * math.tau) for _ in range(count)]).T
    angles = 2 * np.arcsin(np.sqrt(outward) * math.sin(math.radians(spread) / 2))
    parts = np.column_stack(
        [np.cos(angles), np.sin(angles) * np.cos(around), np.sin(angles) * np.sin(around)]
    )
    return floats(parts @ np.array([axis, *perpendiculars(axis)]))


def _spacing(body: Body, direction: Floats) -> float:
    if not body.zones:
        return 0.0
    depth = np.ptp(body.solids.farthest(np.array([direction, -direction])) @ direction)
    return max(_SPACING * float(depth), _LEAST_SPACING * body.solids.enclosure[1])
