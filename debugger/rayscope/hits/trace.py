"""One ray against every zone of a body."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct

from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import Floats, Indices, floats
from rayscope.geometry.triangles import first_hit
from rayscope.hits.actor import HeadCheck
from rayscope.hits.character import Body
from rayscope.hits.crossings import Crossings
from rayscope.hits.options import TraceOptions
from rayscope.hits.rules import DamageRule
from rayscope.hits.sightlines import Sightlines
from rayscope.hits.targets import target_places, targets
from rayscope.hits.zone import Zone

_SAME_GAP_DECIMALS = 9


@dataclass(eq=False, slots=True)
class Passing:
    """How the ray passes one zone."""

    zone: Zone
    centre: Floats
    radius: float | None
    """None for a shape that has none."""
    foot: Floats
    """The ray's nearest point to the centre."""
    distance_squared: float
    tests_disagree: bool
    """The other test decides otherwise."""


@dataclass(eq=False, slots=True)
class Hit(Passing):
    entry: float
    exit: float
    multiplier: float
    damage: float
    energy_left: float | None
    """Joules after this zone, under the `energy` rule."""


@dataclass(eq=False, slots=True)
class Miss(Passing):
    miss_by: float
    gap: tuple[Floats, Floats]
    """The closest points of the ray and of the zone's surface."""


class MeshHit(Struct, frozen=True):
    entry: float
    part: str


@dataclass(frozen=True, eq=False)
class Trace:
    body: Body
    ray: Ray
    options: TraceOptions
    rule: DamageRule
    hits: tuple[Hit, ...]
    """Nearest first."""
    misses: tuple[Miss, ...]
    """Closest first."""
    headshot: HeadCheck | None
    """None when the game has no head check."""
    warnings: tuple[str, ...]

    @property
    def damage(self) -> float:
        return sum(hit.damage for hit in self.hits)

    @property
    def shots_to_kill(self) -> int | None:
        first = self.rule.zones.index(self.hits[0].zone) if self.hits else -1
        return self.rule.shots_to_kill(self.damage, first)

    @cached_property
    def mesh(self) -> MeshHit | None:
        """Where the ray first meets the character itself."""
        mesh = self.body.character.mesh
        found = mesh and first_hit(self.ray, self.body.vertices, mesh.faces)
        return MeshHit(found[0], mesh.skin.parts[mesh.face_parts[found[1]]].name) if mesh and found else None


def trace(body: Body, ray: Ray, options: TraceOptions) -> Trace:
    return next(traces([body], np.zeros(1, np.intp), [ray], options))


def traces(
    bodies: Sequence[Body], poses: Indices, rays: Sequence[Ray], options: TraceOptions
) -> Iterator[Trace]:
    """Rays against one character, each in the one of its `bodies` that `poses` names."""
    aim = targets(bodies[0], options)
    other = targets(bodies[0], replace(options, test="distance" if options.test == "shape" else "shape"))
    rule, solids = aim.rule, aim.solids
    lines = Sightlines.of([target_places(body, options) for body in bodies], poses, rays)
    crossed, rival = (each.tested(lines.crossings(each.solids)) for each in (aim, other))
    met, met_by_other = np.zeros((2, len(rays), len(solids)), bool)
    met[crossed.rays, crossed.rows] = met_by_other[rival.rays, rival.rows] = True
    along, on_zones = lines.approach(solids)
    origins, directions = floats([ray.origin for ray in rays]), floats([ray.direction for ray in rays])
    feet, on_rays = (origins + directions * each[..., None] for each in (lines.feet, along))
    gaps = np.linalg.norm(on_rays - on_zones, axis=-1).T
    by_gap = np.argsort(np.where(met, np.inf, gaps.round(_SAME_GAP_DECIMALS)), kind="stable")
    radii = [
        size if shape.is_round else None
        for shape, size in zip(solids.shapes, solids.sizes[:, 1].tolist(), strict=True)
    ]
    paid, dropped = _paid(rule, rule.admitted(crossed)), _dropped(bodies, poses, rays)
    squares, disputed = lines.distances_squared.T.tolist(), (met != met_by_other).tolist()
    for at, ray in enumerate(rays):
        body, miss_by = bodies[poses[at]], gaps[at].tolist()
        passing: list[tuple[Zone, Floats, float | None, Floats, float, bool]] = list(
            zip(aim.zones, lines.centres[:, at], radii, feet[:, at], squares[at], disputed[at], strict=True)
        )
        hits = tuple(Hit(*passing[row], *own) for row, own in paid[at])
        missed: list[int] = by_gap[at, : len(solids) - met[at].sum()].tolist()
        misses = tuple(
            Miss(*passing[row], miss_by[row], (on_rays[row, at], on_zones[row, at])) for row in missed
        )
        head = body.character.actor.check_head(body, ray, options)
        yield Trace(body, ray, options, rule, hits, misses, head, dropped[at] if hits else ())


def _paid(rule: DamageRule, found: Crossings) -> list[list[tuple[int, tuple[Any, ...]]]]:
    """For each ray its hits in order: the row, and the fields that a `Hit` adds."""
    paid, energies = rule.paid(found), rule.energies(found)
    columns = (
        found.entries,
        found.exits,
        rule.multipliers[found.rows],
        paid.astype(int) if rule.whole else paid,
    )
    left = energies[1].tolist() if energies else [None] * len(paid)
    own = list(zip(*(each.tolist() for each in columns), left, strict=True))
    hits: list[list[tuple[int, tuple[Any, ...]]]] = [[] for _ in range(found.count)]
    for at, ray, row in zip(
        *(each.tolist() for each in (found.order, found.rays[found.order], found.rows[found.order])),
        strict=True,
    ):
        hits[ray].append((row, own[at]))
    return hits


def _dropped(bodies: Sequence[Body], poses: Indices, rays: Sequence[Ray]) -> list[tuple[str, ...]]:
    """For each ray, a warning for each gate that it misses."""
    warnings: list[tuple[str, ...]] = [()] * len(rays)
    for place, gate in enumerate(bodies[0].gates):
        lines = Sightlines.of([body.gates[place].solids for body in bodies], poses, rays)
        for at in np.flatnonzero(lines.crossings(gate.solids).first_rows < 0).tolist():
            warnings[at] += (f"The shot crosses a zone but not {gate.name}, so the game would drop it",)
    return warnings
