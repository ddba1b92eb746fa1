"""Ways to move or stretch one zone until a shot counts for it, from the least change up."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rayscope.geometry.ray import Ray
from rayscope.geometry.shapes import SPHERE, Shape
from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Floats, floats, normalised, vec3
from rayscope.hits.adjusting import moved
from rayscope.hits.character import Body
from rayscope.hits.crossings import Crossings, Flags
from rayscope.hits.fit import placing_decimals
from rayscope.hits.options import TraceOptions
from rayscope.hits.sightlines import Sightlines
from rayscope.hits.targets import Targets, targets
from rayscope.hits.zone import Zone

DIRECTIONS = 96
_SCANNED = 96
_HALVINGS = 24
_SAME_DISTANCE = 0.005
"""The share within which two changes are equally small. Stretching then goes first, as it loses no hit."""
_ROUNDING_STEPS = (0.25, 0.75, 1.5, 3)
"""How much further a change may go, in units of its last decimal, so that it still holds once rounded."""


class Way(NamedTuple):
    """A change along the solid's own axes, for each unit by which it carries the surface."""

    direction: Floats
    shift: Floats
    growth: Floats
    distance: float
    """At this, the solid just touches the ray."""
    inward: int
    """1 if going further takes the ray deeper in, and −1 where it touches the side that trails."""


def counts(aim: Targets, ray: Ray, row: int) -> bool:
    cast = aim.cast(ray.origin[None], ray.direction[None], ray.length)
    return bool(cast.counts[cast.rows == row].any())


def counting_stretch(aim: Targets, ray: Ray, row: int) -> Ray | None:
    """As much of the ray as the rule would pay this zone on, given the zones in its way. None: nowhere."""
    met = aim.solids.meetings(ray.origin[None], ray.direction[None], floats([ray.length]))
    crossed = aim.tested(Crossings(1, *met))
    entries = np.sort(crossed.entries[crossed.rows != row])[::-1].tolist()
    slight = 1e-6 * (aim.solids.enclosure[1] or 1.0)
    for length in (ray.length, *(entry - slight for entry in entries if entry > 2 * slight)):
        solids, at = aim.solids, min(length, max(entries, default=0) + 2 * slight)
        probe = Solids.of(SPHERE, ray.at(at), np.eye(3), (0, slight / 2, slight / 2))
        around = solids.take(range(row)), solids.take(range(row + 1, len(solids)))
        if counts(replace(aim, solids=Solids.joined([around[0], probe, around[1]])), ray, row):
            return replace(ray, length=length)
    return None


def _evenly_round() -> Floats:
    """(DIRECTIONS, 3) unit vectors on a spiral that steps by the golden angle."""
    heights = (np.arange(DIRECTIONS) + 0.5) / DIRECTIONS * 2 - 1
    angles = np.arange(DIRECTIONS) * math.pi * (3 - 5**0.5)
    return np.column_stack([np.sqrt(1 - heights**2) * f(angles) for f in (np.cos, np.sin)] + [heights])


@dataclass(frozen=True, eq=False)
class Reach:
    body: Body
    row: int
    """The zone's place in `body.zones`."""
    options: TraceOptions
    ray: Ray
    solid: Solids
    """That zone alone, as the test sees it."""

    def ways(self, stretch: Ray, around: Floats | None = None, spread: float = 0.0) -> list[Way]:
        """Those that touch a stretch of the ray: in all directions, or in those near to one."""
        shape, axes = self.solid.shapes[0], self.solid.axes[0]
        along, on_solid = Sightlines.of([self.solid], np.zeros(1, np.intp), [stretch]).approach(self.solid)
        gap = (stretch.at(along) - on_solid)[0, 0] @ axes
        if around is None:
            directions = normalised([gap, *np.eye(3), *-np.eye(3), *_evenly_round()])
        else:
            directions = normalised(around + spread * _evenly_round())
        changes = [(each, *change) for each in directions if each.any() for change in _changes(shape, each)]
        shifts, growths = (floats([change[at] for change in changes]).T[..., None] for at in (1, 2))
        origin, heading = (stretch.origin - self.solid.centres[0]) @ axes, stretch.direction @ axes

        def meets(distances: Floats) -> Flags:
            """(changes, n)"""
            size = self.solid.sizes[0, :, None, None] + growths * distances
            near, far = shape.span(origin[:, None, None] - shifts * distances, heading, size)
            return np.less_equal(np.maximum(near, 0), np.minimum(far, stretch.length))

        # Along each change, the distances at which the solid meets the ray are one unbroken range.
        farthest = 3 * float(np.linalg.norm(gap) + self.solid.radii[0])
        scanned = np.linspace(0, 1, _SCANNED) ** 2 * farthest
        met = meets(scanned[None])
        ways = []
        for inward, inside in ((1, met.argmax(axis=1)), (-1, _SCANNED - 1 - met[:, ::-1].argmax(axis=1))):
            outside = (inside - inward).clip(0, _SCANNED - 1)
            hit, missed = scanned[inside, None], scanned[outside, None]
            for _ in range(_HALVINGS):
                middle = (hit + missed) / 2
                hit, missed = np.where(meets(middle), (middle, missed), (hit, middle))
            usable = np.flatnonzero(met.any(axis=1) & ((inside != outside) | (inward > 0)))
            ways += [Way(*changes[at], float(hit[at, 0]), inward) for at in usable]
        return sorted(ways, key=lambda way: way.distance * (1 if way.growth.any() else 1 + _SAME_DISTANCE))

    def changed(self, way: Way) -> Zone | None:
        """The zone with short numbers, if the shot then counts for it."""
        character, zone = self.body.character, self.body.zones[self.row]
        decimals = placing_decimals(max(float(self.solid.radii[0]), way.distance) or 1.0)
        for steps in _ROUNDING_STEPS:
            distance = way.distance + way.inward * steps * 10.0**-decimals
            new = moved(self.body, zone, self.solid.axes[0] @ way.shift * distance, decimals)
            growth = way.growth * distance / (character.placement(zone).scale or np.inf)
            size = floats(zone.unscaled_size(character.squared_radius)) + growth
            grown = new.sized(zone.solid, vec3(size), character.squared_radius)
            for key in zone.solid.dimensions:
                old, exact = floats(getattr(zone, key)), floats(getattr(grown, key))
                value = np.where(np.abs(exact - old) < 0.5 * 10.0**-decimals, old, exact.round(decimals))
                new = replace(new, **{key: vec3(value) if value.ndim else float(value)})  # type: ignore[arg-type]
            zones = tuple(new if each.index == zone.index else each for each in character.zones)
            body = replace(character, zones=zones).in_pose(self.body.pose)
            if counts(targets(body, self.options), self.ray, self.row):
                return new
        return None


def _changes(shape: Shape, direction: Floats) -> Iterator[tuple[Floats, Floats]]:
    """A shift and a growth. Stretching grows the solid as much as it shifts it, so its far side stays."""
    x, y, z = edges = vec3(np.abs(direction))
    for growth in dict.fromkeys([shape.size(math.hypot(y, z), x, edges), shape.size(1, 0, edges)]):
        carried = 1 + float(shape.bounding_radius(floats(growth)))
        yield direction / carried, floats(growth) / carried
    yield direction, np.zeros(3)
