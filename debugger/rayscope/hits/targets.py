"""What shots are judged against in one pose, and casting many rays at it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rayscope.geometry.shapes import SPHERE
from rayscope.geometry.shapes.spans import TOUCH
from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Floats, Indices
from rayscope.hits.character import Body, Character
from rayscope.hits.crossings import Crossings, Flags
from rayscope.hits.options import TraceOptions
from rayscope.hits.rounds import DEFAULT_DAMAGE, DEFAULT_ROUND, ROUNDS
from rayscope.hits.rules import RULES, DamageRule, Energy
from rayscope.hits.zone import Zone

_CHUNK_RAYS = 1 << 17
_CHUNK_PAIRS = 1 << 22
"""Zones × rays in a chunk, at most."""


@dataclass(frozen=True, eq=False)
class Cast:
    """m rays, and the k hits among them. A row is a place in `Targets.zones`."""

    first: Indices
    """(m,) the row that each ray enters first, or -1."""
    entry: Floats
    """(m,) how far along the ray that is, or infinity."""
    damage: Floats
    """(m,)"""
    rays: Indices
    """(k,) each hit's ray."""
    rows: Indices
    """(k,) each hit's zone."""
    counts: Flags
    """(k,) whether the rule counts the hit: it pays, or it is the first on a ray where none does."""


@dataclass(frozen=True, eq=False)
class Targets:
    solids: Solids
    """In the order of `zones`, as the test sees them."""
    rule: DamageRule
    strict: bool = False
    """A ray that only touches a sphere misses it, as under distance² < radius²."""

    @property
    def zones(self) -> tuple[Zone, ...]:
        return self.rule.zones

    @cached_property
    def _least_chords(self) -> Floats:
        spheres = [shape is SPHERE for shape in self.solids.shapes]
        return np.where(spheres, TOUCH * self.solids.sizes[:, 1], -1.0)

    def tested(self, found: Crossings) -> Crossings:
        """Those of its solids' crossings that pass the test."""
        return (
            found.only(found.exits - found.entries > self._least_chords[found.rows]) if self.strict else found
        )

    def hits(self, origins: Floats, directions: Floats, lengths: float | Floats = np.inf) -> Crossings:
        """Of (m, 3) rays with unit directions."""
        count = len(origins)
        found = self.solids.meetings(origins, directions, np.broadcast_to(lengths, count))
        return self.rule.admitted(self.tested(Crossings(count, *found)))

    def paid(self, hits: Crossings) -> Cast:
        paid, damage = self.rule.paid(hits), np.zeros(hits.count)
        np.add.at(damage, hits.rays, paid)
        counts = (paid != 0) | (hits.is_first & (damage[hits.rays] == 0))
        return Cast(hits.first_rows.astype(np.intp), hits.nearest, damage, hits.rays, hits.rows, counts)

    def cast(self, origins: Floats, directions: Floats, lengths: float | Floats = np.inf) -> Cast:
        """Any number of rays, in chunks of bounded memory."""
        reach = np.broadcast_to(lengths, len(origins))
        step = min(_CHUNK_RAYS, _CHUNK_PAIRS // max(len(self.solids), 1))
        first, entry, damage = np.empty(len(origins), np.intp), np.empty(len(origins)), np.empty(len(origins))
        found = []
        for start in range(0, len(origins) or 1, step):
            chunk = slice(start, start + step)
            part = self.paid(self.hits(origins[chunk], directions[chunk], reach[chunk]))
            first[chunk], entry[chunk], damage[chunk] = part.first, part.entry, part.damage
            found.append((part.rays + start, part.rows, part.counts))
        return Cast(first, entry, damage, *map(np.concatenate, zip(*found, strict=True)))


def weapon(character: Character, options: TraceOptions, *, by_round: bool = False) -> dict[str, Any]:
    """The `damage`, `round` and `health` of a rule. With `by_round` the default round gives the damage."""
    fired = options.round or ROUNDS[DEFAULT_ROUND]
    if options.head_multiplier is not None:
        fired = replace(fired, head_multiplier=options.head_multiplier)
    usual = fired.damage if options.round or by_round else DEFAULT_DAMAGE
    return {
        "damage": usual if options.damage is None else options.damage,
        "round": fired,
        "health": options.health or character.actor.health,
    }


def target_places(body: Body, options: TraceOptions) -> Solids:
    """Where its targets lie, which no test or weapon changes."""
    return body.solids if body.zones else targets(body, options).solids


def targets(body: Body, options: TraceOptions) -> Targets:
    character = body.character
    if not body.zones and (implied := character.actor.targets(body, options)):
        return implied
    kind = RULES[options.rule or character.format.rule]
    rule = kind(character, body.zones, **weapon(character, options, by_round=kind is Energy))
    if options.test == "shape":
        return Targets(body.solids, rule)
    # The distance test sees a sphere of each zone's radius. A shape that has none stays as it is.
    sizes = body.solids.sizes.copy()
    sizes[[shape.is_round for shape in body.solids.shapes], 0] = 0
    shapes = tuple(SPHERE if shape.is_round else shape for shape in body.solids.shapes)
    return Targets(replace(body.solids, shapes=shapes, sizes=sizes), rule, strict=True)
