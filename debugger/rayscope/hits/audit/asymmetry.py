"""`asymmetry`: left and right twins differ."""

from collections.abc import Iterator

import numpy as np

from rayscope.hits.audit.check import Check, Subject, ZoneFinding, listed, named
from rayscope.hits.mirror import twin_zones
from rayscope.hits.zone import Zone
from rayscope.values import figure

UNEVEN = 0.1
"""The share by which twins' sizes may differ."""
UNNOTICED = 0.004
"""Of the body's size. A smaller difference is never reported."""


class Asymmetry(Check):
    kind = "asymmetry"

    @classmethod
    def hindrance(cls, subject: Subject) -> str:
        """Names tell the twins, however the stand-in fits."""
        return ""

    def findings(self) -> Iterator[ZoneFinding]:
        subject = self.subject
        character, body = subject.character, subject.anatomy
        twins = twin_zones(character)
        for zone in subject.rest.zones:
            anchor, twin = character.anchors.get(zone.bone), twins.get(zone.index)
            if twin and zone.index < twin.index and (differences := list(_differences(subject, zone, twin))):
                message = f"{named(zone)} and {named(twin)} differ: {listed(differences)}."
                yield self.finding(message, "Mirror one of them.", (zone, twin))
            elif twin or not anchor or zone.format.upright or not body.parts[anchor.bone]:
                continue
            elif (bare := body.twins[anchor.bone]) is not None:
                message = f"{named(zone)} has no twin on {character.rig.skeleton.bones[bare]}."
                yield self.finding(message, "Mirror it.", (zone,))


def _differences(subject: Subject, zone: Zone, twin: Zone) -> Iterator[str]:
    if zone.shape != twin.shape:
        yield f"a {zone.shape} against a {twin.shape}"
    else:
        sizes = np.array([subject.character.size(each) for each in (zone, twin)])
        names: tuple[str, ...] = ("half height", "radius")
        if not zone.solid.is_round:
            # Twin bones may order their axes differently, so a box's edges compare by length.
            names, sizes = ("half thickness", "half width", "half length"), np.sort(sizes)
        for name, (own, other) in zip(names, sizes.T.tolist(), strict=False):
            if abs(own - other) > max(UNEVEN * max(own, other), UNNOTICED * subject.size):
                yield f"{name} {figure(own, 3)} against {figure(other, 3)}"
    if zone.multiplier != twin.multiplier:
        yield f"multiplier {figure(zone.multiplier)} against {figure(twin.multiplier)}"
    own, other = (each.format.strength(each, subject.character) for each in (zone, twin))
    if zone.type != twin.type:
        yield f"type {zone.type} against {twin.type}"
    elif own != other:
        yield f"strength {figure(own)} against {figure(other)}"
