"""A shotgun's pellets into a queue of bodies, traced in one batch.

Under the `energy` rule a pellet goes on from body to body until its energy is spent. The other rules
know nothing of penetration, so there a pellet pays in the first body that it meets and stops in it.
"""

import math
import random
from dataclasses import dataclass

import numpy as np

from rayscope.errors import InputError
from rayscope.geometry.ray import Ray
from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Floats, Indices, floats, perpendiculars
from rayscope.hits.character import Body
from rayscope.hits.crossings import Crossings
from rayscope.hits.options import TraceOptions
from rayscope.hits.targets import Targets, targets

MOST_PELLETS = 30
MOST_BODIES = 5
MOST_SPREAD = 89.0
_SPACING = 1.15
"""From one body to the next, in depths of the body along the shot."""
_LEAST_SPACING = 0.7
"""The same, in radii of the sphere round its zones."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Volley:
    """Zones are in the order of `targets.zones`, and bodies nearest first."""

    body: Body
    ray: Ray
    """The cone's axis. Every pellet starts at its origin."""
    options: TraceOptions
    targets: Targets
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
        centre, radius = self.targets.solids.enclosure
        past = float(np.linalg.norm(centre + self.offsets[-1] - self.ray.origin)) + radius
        flown = np.where(np.isinf(self.stops), min(past, self.ray.length), self.stops)
        return self.ray.origin + self.directions * flown[:, None]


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
    aim = targets(body, options)
    offsets = np.arange(bodies)[:, None] * _spacing(aim.solids, ray.direction) * ray.direction + 0.0
    # Moving the pellets back is moving the body on, so one body serves for all.
    origins = np.repeat(ray.origin - offsets, pellets, axis=0)
    found = aim.hits(origins, np.tile(directions, (bodies, 1)), ray.length)
    in_body, pellet = np.divmod(found.rays, pellets)
    hits = Crossings(pellets, found.rows, pellet, found.entries, found.exits)
    energies = aim.rule.energies(hits)
    stopping = (energies[0] > 0) & (energies[1] == 0) if energies else hits.entries == hits.nearest[pellet]
    stops, stopped_in = np.full(pellets, np.inf), np.full(pellets, -1)
    stops[pellet[stopping]], stopped_in[pellet[stopping]] = hits.entries[stopping], in_body[stopping]
    reached = energies[0] > 0 if energies else in_body == stopped_in[pellet]
    hits = hits.only(reached)
    entries, paid = (
        np.full((bodies, len(aim.zones), pellets), np.nan),
        np.zeros((bodies, len(aim.zones), pellets)),
    )
    places = in_body[reached], hits.rows, hits.rays
    entries[places], paid[places] = hits.entries, aim.rule.paid(hits)
    return Volley(
        body=body,
        ray=ray,
        options=options,
        targets=aim,
        offsets=offsets,
        directions=directions,
        entries=entries,
        paid=paid,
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


def _spacing(solids: Solids, direction: Floats) -> float:
    if not len(solids):
        return 0.0
    depth = np.ptp(solids.farthest(np.array([direction, -direction])) @ direction)
    return max(_SPACING * float(depth), _LEAST_SPACING * solids.enclosure[1])
