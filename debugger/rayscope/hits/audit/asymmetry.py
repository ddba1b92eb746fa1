"""`asymmetry`: left and right twins differ."""

from collections.abc import Iterator

import numpy as np

from rayscope.hits.audit.finding import Finding, Subject, listed, named
from rayscope.hits.mirror import twin_zones
from rayscope.hits.zone import Zone
from rayscope.values import figure

UNEVEN = 0.1
"""The share by which twins' sizes may differ."""
UNNOTICED = 0.004
"""Of the body's size. A smaller difference is never reported."""


def asymmetries(subject: Subject) -> Iterator[Finding]:
    character, body = subject.character, subject.anatomy
    twins = twin_zones(character)
    for zone in subject.rest.zones:
        anchor, twin = character.anchors.get(zone.bone), twins.get(zone.index)
        if twin and zone.index < twin.index and (differences := list(_differences(subject, zone, twin))):
            message = f"{named(zone)} and {named(twin)} differ: {listed(differences)}. Mirror one of them."
            yield subject.finding("asymmetry", message, (zone, twin))
        elif twin or not anchor or zone.kind == "area" or not body.parts[anchor.bone]:
            continue
        elif (bare := body.twins[anchor.bone]) is not None:
            message = f"{named(zone)} has no twin on {character.rig.skeleton.bones[bare]}. Mirror it."
            yield subject.finding("asymmetry", message, (zone,))


def _differences(subject: Subject, zone: Zone, twin: Zone) -> Iterator[str]:
    if zone.shape != twin.shape:
        yield f"a {zone.shape} against a {twin.shape}"
    else:
        character = subject.character
        sizes = np.array(
            [
                np.multiply(each.solid_size(character.squared_radius), character.size_factor(each))
                for each in (zone, twin)
            ]
        )
        # Twin bones may order their axes differently, so a box's edges compare by length.
        names = (
            ("half thickness", "half width", "half length")
            if zone.shape == "box"
            else ("half height", "radius")
        )
        for name, (own, other) in zip(
            names, (np.sort(sizes) if zone.shape == "box" else sizes).T.tolist(), strict=False
        ):
            if abs(own - other) > max(UNEVEN * max(own, other), UNNOTICED * subject.size):
                yield f"{name} {figure(own, 3)} against {figure(other, 3)}"
    if zone.multiplier != twin.multiplier:
        yield f"multiplier {figure(zone.multiplier)} against {figure(twin.multiplier)}"
    if zone.type != twin.type:
        yield f"type {zone.type} against {twin.type}"
    elif zone.impact_strength != twin.impact_strength:
        yield f"strength {figure(zone.impact_strength)} against {figure(twin.impact_strength)}"
