"""What a volley costs a server, in each of three ways of finding its hits.

Each way is run pellet by pellet, as a game would, through the bodies that the pellet reaches. The
counts are of the operations that it performs on the way.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from msgspec import Struct

from rayscope.geometry.ray import Ray
from rayscope.geometry.shapes import SPHERE
from rayscope.geometry.solids import Solids
from rayscope.hits.character import Body, Character
from rayscope.hits.fit import areas_round
from rayscope.hits.targets import targets
from rayscope.hits.volley import Volley
from rayscope.hits.zone import ZoneFormat
from rayscope.values import counted


class Work(Struct, frozen=True):
    strategy: str
    """`recompute`, `cached` or `attached`."""
    title: str
    bone_transforms: int
    shape_tests: int
    spawned_objects: int
    hits: int
    """Zones or areas that it found crossed."""


class _Server:
    """Performs the operations, and counts them."""

    def __init__(self, volley: Volley) -> None:
        self._volley = volley
        self._transforms = self._tests = self._spawned = self._hits = 0

    def place(self, character: Character) -> Body:
        """Work out every zone from its bone."""
        self._transforms += sum(bool(zone.bone) for zone in character.worn)
        return character.in_pose(self._volley.body.pose)

    def spawn(self, character: Character) -> Body:
        """Make each zone an object, which the engine moves with the body whether or not it is shot at."""
        self._spawned += len(character.worn)
        return self.place(character)

    def crossed(self, solids: Solids, ray: Ray) -> int:
        entries, _ = solids.spans(ray.origin[None], ray.direction[None], ray.length)
        self._tests += entries.size
        return int(np.count_nonzero(~np.isnan(entries)))

    def trace(self, body: Body, ray: Ray) -> None:
        self._hits += self.crossed(targets(body, self._volley.options).solids, ray)

    def work(self, strategy: str, title: str) -> Work:
        return Work(strategy, title, self._transforms, self._tests, self._spawned, self._hits)


def strategy_work(volley: Volley) -> tuple[Work, ...]:
    """The three strategies' work on this volley. It takes far longer than the volley itself."""
    return _recomputed(volley), _cached(volley), _attached(volley)


def _visits(volley: Volley) -> Iterator[tuple[int, Ray]]:
    """Each body that each pellet gets as far as, with the pellet as that body sees it."""
    for direction, stopped_in in zip(volley.directions, volley.stopped_in, strict=True):
        for place, offset in enumerate(volley.offsets[: stopped_in + 1 if stopped_in >= 0 else None]):
            yield place, Ray(volley.ray.origin - offset, direction, volley.ray.length)


def _pre_test(body: Body, preferred: Solids | None) -> Solids:
    """The preferred solids or, where the class has none, a sphere round the zones."""
    centre, radius = body.solids.enclosure
    return preferred or Solids.of(SPHERE, centre, np.eye(3), (0.0, radius, radius))


def _recomputed(volley: Volley) -> Work:
    server = _Server(volley)
    character = replace(volley.body.character, zones=volley.body.zones)
    for _, ray in _visits(volley):
        server.trace(server.place(character), ray)
    return server.work("recompute", "Recompute per pellet")


def _cached(volley: Volley) -> Work:
    server = _Server(volley)
    cache: dict[int, Body] = {}
    collision = None if volley.body.zones else volley.targets.solids
    for place, ray in _visits(volley):
        if place not in cache:
            cache[place] = server.place(volley.body.character)
        if server.crossed(_pre_test(cache[place], cache[place].bounds or collision), ray):
            server.trace(cache[place], ray)
    return server.work("cached", "Cached pose, bounds first")


class _Attached(ZoneFormat):
    upright, may_be_squared = True, False


def _attached(volley: Volley) -> Work:
    server, body = _Server(volley), volley.body
    areas = body.zones if body.character.format.upright else areas_round(body, _Attached(), 0)
    collision = body.character.gate.solids if body.character.gate else None
    attached = [server.spawn(replace(body.character, zones=areas)) for _ in volley.offsets]
    for place, ray in _visits(volley):
        if server.crossed(_pre_test(attached[place], collision), ray):
            server.trace(attached[place], ray)
    return server.work("attached", counted(len(areas), "attached area"))
