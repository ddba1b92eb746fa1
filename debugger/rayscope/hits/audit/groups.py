"""`wrong_group`: a zone's hit group or type contradicts its place on the body."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import Floats, normalised
from rayscope.hits.audit.check import Check
from rayscope.hits.audit.directions import level
from rayscope.hits.audit.finding import ZoneFinding, listed, named
from rayscope.hits.audit.subject import Subject, half_extents
from rayscope.hits.zone import Zone, ZoneType
from rayscope.hits.zone_types import PART_TYPES
from rayscope.rig.names import Part, Side
from rayscope.rig.stance import PLAINLY_ALONG

PLAINLY_AHEAD = 0.15
"""Of the zones' length: how far ahead of their middle a head must be, to tell which way a body faces."""
_ARM: tuple[ZoneType, ...] = ("arm", "hand")
_LEG: tuple[ZoneType, ...] = ("leg", "foot")
_SUITS: dict[Part, tuple[ZoneType, ...]] = {
    "neck": ("head", "torso"),
    **dict.fromkeys(("chest", "spine"), ("torso",)),
    "pelvis": ("torso", *_LEG),
    "clavicle": ("torso", *_ARM),
    **dict.fromkeys(("upper_arm", "forearm", "hand"), _ARM),
    **dict.fromkeys(("thigh", "calf", "foot", "toe"), _LEG),
}
"""Games differ on where the trunk ends. A zone of no type contradicts nothing, since armour has none."""


class WrongGroup(Check):
    kind = "wrong_group"

    @classmethod
    def hindrance(cls, subject: Subject) -> str:
        """Names tell the parts, however the stand-in fits."""
        return ""

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._zones, names = subject.character.hittable, [*subject.anatomy.tree.named_parts, None]
        self._parts = [subject.part(bone) if names[subject.holders[bone]] else None for bone in subject.bones]
        """Of each zone, where a name tells. That may be the name of what its bone hangs from."""
        self._named = [names[bone] is not None for bone in subject.bones]
        self._on_head = [row for row, part in enumerate(self._parts) if part == "head"]
        self._has_head = any(self._zones[row].type == "head" for row in self._on_head)

    def findings(self, earlier: Sequence[ZoneFinding]) -> Iterator[ZoneFinding]:
        zones, upright = self._zones, _is_upright(self.subject)
        uses_types = any(zone.group is not None or zone.type != "none" for zone in zones)
        if self._on_head and uses_types and not self._has_head:
            yield self._headless()
        wrong = {
            row: part
            for row, part in enumerate(self._parts)
            if part and self._named[row] and self._contradicts(zones[row], part, upright)
        }
        if wrong:
            told = (
                f"{named(zones[row])} is on the {part.replace('_', ' ')} but {_stated(zones[row])}"
                for row, part in wrong.items()
            )
            right = {row: replace(zones[row], type=PART_TYPES[part]) for row, part in wrong.items()}
            yield self._found(f"{listed(told, 3)}.", right)
        yield from self._swapped(set(wrong))

    def _contradicts(self, zone: Zone, part: Part, upright: bool) -> bool:
        # Without a head, the designer chooses what counts as one. And one game's neck is another's fuel tank.
        if zone.type == "head" and not (self._has_head and _in_usual_group(zone)):
            return False
        suits = set(_SUITS.get(part, ())) & set(zone.format.types)
        if not upright and suits & {*_ARM, *_LEG}:
            # A beast's foreleg is an arm to some and a leg to others.
            suits |= {*_ARM, *_LEG}
        return bool(suits) and zone.type not in (*suits, "none")

    def _headless(self) -> ZoneFinding:
        # A helmet has a group of its own, and a jaw or a tentacle a bone of its own.
        zones = self._zones
        rows = [row for row in self._on_head if _in_usual_group(zones[row])] or self._on_head
        rows = [row for row in rows if self._named[row]] or rows
        message = (
            f"{named(zones[rows[0]])} is on the head but {_stated(zones[rows[0]])}. "
            "No zone there counts as the head, so a shot at it is no head shot."
        )
        return self._found(message, {row: replace(zones[row], type="head") for row in rows})

    def _swapped(self, reported: set[int]) -> Iterator[ZoneFinding]:
        subject, zones = self.subject, self._zones
        by_name = any(subject.anatomy.tree.named_sides)
        sides = _sides_by_name(subject) if by_name else _sides_by_build(subject)
        right = {
            row: replace(zone, group=group)
            for row, (zone, side) in enumerate(zip(zones, sides, strict=True))
            if side
            and zone.group is not None
            and row not in reported
            and (group := _group(zone, side)) != zone.group
        }
        if right:
            first = next(iter(right))
            how = "by its name" if by_name else "if the head is in front"
            message = (
                f"Left and right are swapped on {named(*(zones[row] for row in right))}: "
                f"{zones[first].label} is on the {sides[first]} {how}, but {_stated(zones[first])}."
            )
            yield self._found(message, right, sides)

    def _found(self, message: str, right: dict[int, Zone], sides: Sequence[Side | None] = ()) -> ZoneFinding:
        """`right` has each wrong zone as it should be, by its row."""
        by_value: dict[str, list[str]] = {}
        for row, zone in right.items():
            group = _group(zone, sides[row] if sides else None)
            value = f"the type {zone.format.type_name(zone.type)}" if group is None else f"group {group}"
            by_value.setdefault(value, []).append(str(zone.index))
        changes = (f"zone{'s' * bool(each[1:])} {listed(each)} {value}" for value, each in by_value.items())
        return self.finding(message, f"Give {'; '.join(changes)}.", [*right.values()], self._shot(min(right)))

    def _shot(self, row: int) -> Ray | None:
        """A level one that meets the zone first."""
        posed, directions = self.subject.first, level(self.subject.character.rig)
        origins = posed.origins(posed.body.solids.centres[row], directions)
        meets = posed.targets.cast(origins, directions).first == row
        return Ray(origins[meets.argmax()], directions[meets.argmax()]) if meets.any() else None


def _stated(zone: Zone) -> str:
    if zone.group is None:
        return f"of the type {zone.format.type_name(zone.type)}"
    meaning = zone.format.groups.get(zone.group)
    return f"in group {zone.group}{f' ({meaning})' if meaning else ''}"


def _group(zone: Zone, side: Side | None) -> int | None:
    """The one for its type, on this side or else on its bone's."""
    return zone.format.group_for(replace(zone, bone=side or zone.bone), by_side=True)


def _in_usual_group(zone: Zone) -> bool:
    """The first that means its type."""
    return zone.group == _group(replace(zone, group=None), None)


def _is_upright(subject: Subject) -> bool:
    body = subject.anatomy
    heads, calves = (body.tree.positions[[each == part for each in body.parts]] for part in ("head", "calf"))
    if not (len(heads) and len(calves)):
        return False
    return bool(normalised(heads[0] - calves.mean(axis=0)) @ subject.character.rig.up_vector > PLAINLY_ALONG)


def _sides_by_name(subject: Subject) -> list[Side | None]:
    tree = subject.anatomy.tree
    told = subject.below([bone for bone, side in enumerate(tree.named_sides) if side])
    return [subject.anatomy.sides[bone] if told[bone] else None for bone in subject.bones]


def _sides_by_build(subject: Subject) -> list[Side | None]:
    """A beast carries its head in front, which tells its left from its right. An upright body does not."""
    rig, solids, zones = subject.character.rig, subject.rest.body.solids, subject.character.hittable
    is_head = np.array([zone.type == "head" for zone in zones])
    if not is_head.any():
        return [None] * len(zones)
    ways = level(rig)[::2]
    along: Floats = ways @ (solids.centres - solids.centres.mean(axis=0)).T
    ahead = along[:, is_head].mean(axis=1)
    if ahead.max() <= PLAINLY_AHEAD * np.ptp(solids.centres, axis=0).max():
        return [None] * len(zones)
    # Level shots go round by the left, so each way has the next on its left.
    leftward = along[(int(ahead.argmax()) + 1) % len(ways)]
    aside = np.abs(leftward) > half_extents(solids).min(axis=1)
    return [
        ("left" if each > 0 else "right") if told else None
        for each, told in zip(leftward, aside, strict=True)
    ]
