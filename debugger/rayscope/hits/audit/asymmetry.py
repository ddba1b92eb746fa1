"""`asymmetry`: left and right twins differ, where the character does not."""

from collections.abc import Iterator, Sequence

import numpy as np

from rayscope.geometry.transforms import Floats, floats, vec3
from rayscope.hits.audit.check import Check
from rayscope.hits.audit.finding import ZoneFinding, listed, named
from rayscope.hits.audit.groups import WrongGroup
from rayscope.hits.audit.subject import Subject
from rayscope.values import figure

UNEVEN = 0.15
"""The share by which twins' sizes may differ."""
UNNOTICED = 0.01
"""Of the body's size. A smaller difference is never reported."""
MEASURED = ("upper_arm", "forearm", "thigh", "calf", "foot")
"""The parts whose twins should be alike. Hands, toes and shoulders are shaped by how they are held."""


class Asymmetry(Check):
    """Compares the largest zone on each part of a limb with the one on its twin."""

    kind = "asymmetry"

    @classmethod
    def hindrance(cls, subject: Subject) -> str:
        """Names tell the twins, however the stand-in fits."""
        return ""

    def findings(self, earlier: Sequence[ZoneFinding]) -> Iterator[ZoneFinding]:
        subject, body, zones = self.subject, self.subject.anatomy, self.subject.character.hittable
        carried: dict[int, list[int]] = {}
        for row in np.argsort(-subject.rest.body.solids.radii, kind="stable").tolist():
            carried.setdefault(subject.holders[subject.bones[row]], []).append(row)
        regrouped = {index for each in earlier if each.kind == WrongGroup.kind for index in each.zones}
        # A zone on an unknown bone may be the twin. And a mesh tells other checks what is really bare.
        tells_missing = not (subject.character.unknown_bones or subject.mesh)
        for bone, rows in sorted(carried.items(), key=lambda item: item[1][0]):
            twin, zone = body.twins[bone] if bone >= 0 else None, zones[rows[0]]
            if twin is None or not body.parts[twin] or subject.bones[rows[0]] != bone:
                continue
            measured, others = body.parts[bone] in MEASURED, carried.get(twin, [])
            if others and rows[0] < others[0] and subject.bones[others[0]] == twin:
                other, differences = zones[others[0]], list[str]()
                if measured and len(rows) == len(others):
                    differences += _in_shape(subject, rows[0], others[0])
                if not {zone.index, other.index} & regrouped:
                    differences += _in_damage(subject, rows[0], others[0])
                if differences:
                    message = f"{named(zone, other)} differ: {listed(differences)}."
                    yield self.finding(message, "Mirror one of them.", (zone, other))
            elif measured and tells_missing and not (others or zone.format.upright):
                message = f"{named(zone)} has no twin on {body.tree.names[twin]}."
                yield self.finding(message, "Mirror it.", (zone,))


def _in_shape(subject: Subject, *rows: int) -> Iterator[str]:
    zone, twin = (subject.character.hittable[row] for row in rows)
    if zone.shape != twin.shape:
        yield f"a {zone.shape} against a {twin.shape}"
        return
    sizes, flesh = subject.rest.body.solids.sizes[list(rows)], floats([_flesh(subject, row) for row in rows])
    names: tuple[str, ...] = ("half height", "radius")
    if not zone.solid.is_round:
        # Twin bones may order their axes differently, so a box's edges compare by length.
        names, order = ("half thickness", "half width", "half length"), sizes.argsort()
        sizes, flesh = np.take_along_axis(sizes, order, 1), np.take_along_axis(flesh, order, 1)
    for name, (own, other), in_mesh in zip(names, sizes.T.tolist(), flesh[0] - flesh[1], strict=False):
        # Whatever the mesh has of the difference is no fault.
        beyond = own - other - np.clip(in_mesh, min(own - other, 0), max(own - other, 0))
        if abs(beyond) > max(UNEVEN * max(own, other), UNNOTICED * subject.size):
            yield f"{name} {figure(own, 3)} against {figure(other, 3)}"


def _flesh(subject: Subject, row: int) -> Floats:
    """The size at which the zone would hold the mesh of its part of the body."""
    body, holders = subject.rest.body, np.array(subject.holders)
    held = holders[subject.mesh.vertex_bones] == holders[subject.bones[row]] if subject.mesh else []
    if not np.any(held):
        return np.zeros(3)
    half = np.ptp(body.vertices[held] @ body.solids.axes[row], axis=0) / 2
    return floats(body.solids.shapes[row].size_within(vec3(half)))


def _in_damage(subject: Subject, *rows: int) -> Iterator[str]:
    zone, twin = (subject.character.hittable[row] for row in rows)
    if zone.multiplier != twin.multiplier:
        yield f"multiplier {figure(zone.multiplier)} against {figure(twin.multiplier)}"
    own, other = (each.format.strength(each, subject.character) for each in (zone, twin))
    if zone.type != twin.type:
        yield f"type {zone.type} against {twin.type}"
    elif own != other:
        yield f"strength {figure(own)} against {figure(other)}"
