"""One ray against every zone of a body."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct

from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import Floats
from rayscope.geometry.triangles import first_hit
from rayscope.hits.actor import HeadCheck
from rayscope.hits.character import Body
from rayscope.hits.options import TraceOptions
from rayscope.hits.rules import DamageRule
from rayscope.hits.targets import targets
from rayscope.hits.zone import Zone

_SAME_GAP_DECIMALS = 9


@dataclass(frozen=True, eq=False, kw_only=True)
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


@dataclass(frozen=True, eq=False, kw_only=True)
class Hit(Passing):
    entry: float
    exit: float
    multiplier: float
    damage: float
    energy_left: float | None
    """Joules after this zone, under the `energy` rule."""


@dataclass(frozen=True, eq=False, kw_only=True)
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

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        line = self.ray.origin[None], self.ray.direction[None], self.ray.length
        return tuple(
            f"The shot crosses a zone but not {gate.name}, so the game would drop it"
            for gate in self.body.gates
            if self.hits and np.isnan(gate.solids.spans(*line)[0]).all()
        )


def trace(body: Body, ray: Ray, options: TraceOptions) -> Trace:
    line = ray.origin[None], ray.direction[None], ray.length
    aim = targets(body, options)
    other = targets(body, replace(options, test="distance" if options.test == "shape" else "shape"))
    solids, rule, crossed = aim.solids, aim.rule, aim.crossed(*line)
    disputed = {*crossed.rows.tolist()} ^ {*other.crossed(*line).rows.tolist()}
    feet = ray.at(ray.nearest(solids.centres))
    distances_squared = np.sum((feet - solids.centres) ** 2, axis=1)

    def passing(row: int) -> dict[str, Any]:
        return {
            "zone": aim.zones[row],
            "centre": solids.centres[row],
            "radius": float(solids.sizes[row, 1]) if solids.shapes[row].is_round else None,
            "foot": feet[row],
            "distance_squared": float(distances_squared[row]),
            "tests_disagree": row in disputed,
        }

    found = rule.admitted(crossed)
    paid, energies = rule.paid(found).tolist(), rule.energies(found)
    hits = tuple(
        Hit(
            **passing(found.rows[at]),
            entry=float(found.entries[at]),
            exit=float(found.exits[at]),
            multiplier=float(rule.multipliers[found.rows[at]]),
            damage=int(paid[at]) if rule.whole else paid[at],
            energy_left=float(energies[1][at]) if energies else None,
        )
        for at in found.order
    )

    rows = np.delete(np.arange(len(solids)), crossed.rows)
    on_ray, on_zone = solids.take(rows).approach(ray)
    gaps = np.linalg.norm(on_ray - on_zone, axis=1)
    misses = tuple(
        Miss(**passing(rows[place]), miss_by=float(gaps[place]), gap=(on_ray[place], on_zone[place]))
        for place in np.argsort(gaps.round(_SAME_GAP_DECIMALS), kind="stable")
    )
    return Trace(body, ray, options, rule, hits, misses, body.character.actor.check_head(body, ray, options))
