"""Starter zones for a bare skeleton, sized from its build and fitted in its reference pose."""

import math
from dataclasses import dataclass, replace

import numpy as np

from rayscope.errors import InputError
from rayscope.geometry.shapes import CAPSULE, CYLINDER
from rayscope.geometry.transforms import Floats, normalised, vec3
from rayscope.hits.character import Body, Character
from rayscope.hits.fit.areas import areas_round
from rayscope.hits.fit.builds import BUILDS, placing_decimals, usual_multiplier
from rayscope.hits.mirror import aimed
from rayscope.hits.zone import PLAIN, Zone, ZoneFormat
from rayscope.hits.zone_types import PART_TYPES
from rayscope.rig.anatomy import TRUNK, anatomy
from rayscope.rig.names import Part
from rayscope.rig.rig import Rig

_TRUNK_CUTS = (0.3, 0.6)
"""Where along the trunk one zone gives way to the next, as nearly as its bones allow."""
_SHORTEST_TRUNK = 0.06
"""Of the body's size: the least length of trunk that gets a zone of its own."""
_SHORTEST = 0.02
"""Of the body's size. A shorter bone is covered by its neighbours."""
_ON_ALL_FOURS = 0.7
"""What is left of the limbs' thickness on a body whose trunk lies level."""
_OVERLAP = 0.3
"""How far a cylinder goes past a joint, in radii, so that a bent joint stays closed."""
_SPARE = 0.85
"""The share of a zone's radius that can be counted on once the body moves."""
_STRAY, _STRAY_UNTURNED = 0.2, 0.6
"""How far, in radii, a zone's ends may stray from the joints so that it lies along an axis of its bone.

The second is for a format that holds no rotation.
"""


@dataclass(frozen=True, eq=False)
class _Piece:
    """A stretch of the body that one zone covers, in the world."""

    bone: int
    part: Part
    start: Floats
    end: Floats
    radius: float
    closed: tuple[bool, bool] = (False, False)
    """The body ends at this end, so the zone does too. At an open end it goes on past the joint."""


def require_fittable(wearer: Character) -> None:
    if wearer.misfit:
        raise InputError(f"no zones can be fitted, as {wearer.misfit}")
    if not wearer.format.covers_body:
        raise InputError("these zones are weak points within a body, so they cannot be fitted to it")


def fit_zones(wearer: Character, first_index: int) -> tuple[Zone, ...]:
    """Cylinders or three upright ones where the format has no other shape, or capsules. Twins are equal."""
    require_fittable(wearer)
    figure, squared_radius = _Figure(wearer.rig.neutral()), wearer.squared_radius
    character = replace(wearer, rig=figure.rig, zones=(), squared_radius=False)
    kind = PLAIN if wearer.format.upright else wearer.format
    pieces = figure.pieces(kind)
    if not pieces:
        raise InputError("no zones can be fitted: the skeleton has no bones of any length")
    zones = figure.zones(character, pieces, kind)
    bridges = figure.bridges(replace(character, zones=zones).in_pose(figure.pose))
    zones = figure.zones(character, [*pieces, *bridges], kind)
    if wearer.format.upright:
        return areas_round(replace(character, zones=zones).in_pose(figure.pose), wearer.format, first_index)
    return tuple(
        replace(
            zone,
            index=index,
            radius=float(f"{zone.radius**2:.4g}") if zone.stores_squared(squared_radius) else zone.radius,
        )
        for index, zone in enumerate(zones, first_index)
    )


class _Figure:
    """A rig in its reference pose, cut into pieces."""

    def __init__(self, rig: Rig) -> None:
        self.rig, self.pose, self.anatomy = rig, rig.pose(), anatomy(rig.skeleton)
        self.size = self.anatomy.size * rig.scale
        self.parts, self.at = self.anatomy.parts, self.pose.positions
        self.tips = {bone: tip for (bone, _), tip in zip(rig.skeleton.tips, self.pose.tips, strict=True)}
        self.bones = [bone for bone in self.anatomy.tree.order if self.parts[bone]]
        self.below: dict[int, list[int]] = {bone: [] for bone in (-1, *self.bones)}
        for bone in self.bones:
            self.below[self.anatomy.holders[bone]].append(bone)
        self.spine = self._spine()
        rise = normalised(self.at[self.spine[-1]] - self.at[self.spine[0]]) if self.spine else rig.up_vector
        self.level = bool(abs(rise @ rig.up_vector) < 0.5) and "hand" in self.parts
        """It stands on all fours."""

    def _spine(self) -> list[int]:
        """From the root of the trunk to the head."""
        if "head" not in self.parts:
            return []
        line = self.anatomy.tree.lineage(self.parts.index("head"))
        spine = [bone for bone in line if self.parts[bone]][::-1]
        # The pelvis may be the spine's sibling, under a root of their own.
        beside = [
            bone
            for bone in self.below[spine[0]]
            if self.parts[bone] == "pelvis" and not self.anatomy.sides[bone]
        ]
        return (
            [beside[0], *spine[1:]]
            if beside and self.parts[spine[0]] == "spine" and beside[0] not in spine
            else spine
        )

    def _radius(self, part: Part) -> float:
        slim = self.level and PART_TYPES[part] in ("arm", "hand", "leg", "foot")
        return BUILDS[part].radius * self.size * (_ON_ALL_FOURS if slim else 1)

    def _long(self, start: Floats, end: Floats) -> bool:
        return bool(np.linalg.norm(end - start) >= _SHORTEST * self.size)

    def pieces(self, kind: ZoneFormat) -> list[_Piece]:
        pieces = self._spine_pieces(kind)
        for bone in self.bones:
            part = self.parts[bone]
            joins_limb = self.anatomy.sides[bone] and part in ("clavicle", "pelvis")
            on_spine = bone in self.spine or any(child in self.spine for child in self.below[bone])
            if part is None or part == "toe" or joins_limb or on_spine:
                continue
            onward = [
                child for child in self.below[bone] if self.anatomy.sides[child] == self.anatomy.sides[bone]
            ]
            if part in ("hand", "foot") or not onward:
                pieces.append(self._extremity(bone, part))
            else:
                ends = [self.at[child] for child in onward if self._long(self.at[bone], self.at[child])]
                pieces += [_Piece(bone, part, self.at[bone], end, self._radius(part)) for end in ends]
        return pieces if np.ptp([*self.at, *self.tips.values()], axis=0).any() else []

    def _spine_pieces(self, kind: ZoneFormat) -> list[_Piece]:
        if not self.spine:
            return []
        pieces = [self._extremity(self.spine[-1], "head")]
        trunk = [bone for bone in self.spine if self.parts[bone] in TRUNK]
        neck = next(
            bone for bone in self.spine[self.spine.index(trunk[-1]) if trunk else 0 :] if bone not in trunk
        )
        top, head = self.at[neck], self.at[self.spine[-1]]
        shoulders = [self.at[bone] for bone in self.bones if self.parts[bone] == "upper_arm"]
        if shoulders and trunk and not self.level and self._long(top, head):
            # Some rigs start the neck well below the shoulders.
            rise = head - top
            share = (np.mean(shoulders, axis=0) - top) @ rise / (rise @ rise)
            top = top + rise * np.clip(share + self._radius("upper_arm") / 2 / np.linalg.norm(rise), 0, 0.6)
        # The round ends of capsules already fill a short neck.
        if self._long(top, head) and (
            CAPSULE not in kind.shapes or np.linalg.norm(head - top) > 1.3 * self._radius("neck")
        ):
            pieces.append(_Piece(neck, "neck", top, head, self._radius("neck")))
        if trunk:
            along = np.linalg.norm(self.at[trunk] - self.at[trunk[0]], axis=1)
            length, least = np.linalg.norm(top - self.at[trunk[0]]), _SHORTEST_TRUNK * self.size
            cuts = [0]
            for share in _TRUNK_CUTS:
                cut = int(np.abs(along - share * length).argmin())
                if along[cuts[-1]] + least <= along[cut] <= length - least:
                    cuts.append(cut)
            bones = [trunk[cut] for cut in cuts]
            for bone, end in reversed(list(zip(bones, [*self.at[bones[1:]], top], strict=True))):
                part: Part = "chest" if bone == bones[-1] else "pelvis" if bone == bones[0] else "spine"
                start = self.at[bone]
                if bone == bones[0]:
                    start = start - normalised(end - start) * self._radius(part) * 0.8
                pieces.append(
                    _Piece(bone, part, start, end, self._radius(part), (bone == bones[0], bone == bones[-1]))
                )
        return pieces

    def _extremity(self, bone: int, part: Part) -> _Piece:
        """A piece with no next joint of its own to end at."""
        start, radius = self.at[bone], self._radius(part)
        usual = BUILDS[part].length * radius / BUILDS[part].radius
        toes = self.below[bone] if part == "foot" else []
        if toes:
            toe, up = self.at[toes[0]], self.rig.up_vector
            ahead = normalised((toe - start) - (toe - start) @ up * up)
            end = self.tips.get(toes[0], toe + ahead * usual * 0.3)
        elif bone in self.tips and self._long(start, self.tips[bone]):
            end = self.tips[bone]
        else:
            end = start + self._heading(bone, part) * usual
        heading, length = normalised(end - start), float(np.linalg.norm(end - start))
        if part == "head":
            # The joint is at the base of the skull, and the jaw hangs below it.
            return _Piece(
                bone, part, start - heading * usual * 0.2, start + heading * usual * 0.9, radius, (True, True)
            )
        if part == "hand":
            fingers = [self.anatomy.tree.chain(child)[-1] for child in self.anatomy.tree.children[bone]]
            reach = max((float((self.at[finger] - start) @ heading) for finger in fingers), default=0.0)
            end = start + heading * max(length, usual * 0.8, min(reach, usual * 1.6))
        return _Piece(bone, part, start, end, radius, (False, True))

    def _heading(self, bone: int, part: Part) -> Floats:
        """Towards the fingers, or along the bone's own axis that best carries on from the bone before."""
        start, holder = self.at[bone], self.anatomy.holders[bone]
        tree = self.anatomy.tree
        fingers = [self.at[child] for child in tree.children[bone] if tree.children[child]]
        if part == "hand" and fingers and self._long(start, middle := np.mean(fingers, axis=0)):
            return normalised(middle - start)
        onward = normalised(start - self.at[holder]) if holder >= 0 else np.zeros(3)
        if part == "foot":
            onward = self.rig.forward
        elif not onward.any() or (part == "head" and not self.level):
            onward = self.rig.up_vector
        elif part == "head":
            onward = self.rig.forward
        cosines = onward @ self.pose.rotations[bone]
        axis = int(np.abs(cosines).argmax())
        return (
            self.pose.rotations[bone, :, axis] * np.sign(cosines[axis])
            if abs(cosines[axis]) > 0.85
            else onward
        )

    def bridges(self, body: Body) -> list[_Piece]:
        """Pieces for the ways from the trunk to a limb or tail that no zone holds with room to spare."""
        slimmer = replace(body.solids, sizes=body.solids.sizes * (1, _SPARE, _SPARE))
        holders, radius = self.anatomy.holders, self._radius("clavicle")
        bridged: set[int] = set()
        for bone in self.bones:
            holder = holders[bone]
            leaves_trunk = holder >= 0 and self.parts[holder] in (*TRUNK, "neck", "clavicle")
            if leaves_trunk and self.parts[bone] not in (*TRUNK, "neck", "clavicle", "head"):
                points = np.linspace(self.at[holder], self.at[bone], 16)
                if slimmer.distances(points).min(axis=0).max() > 1e-3 * self.size:
                    twin = self.anatomy.twins[bone]
                    bridged |= {bone} if twin is None or holders[twin] < 0 else {bone, twin}
        return [
            _Piece(holders[bone], "clavicle", self.at[holders[bone]], self.at[bone], radius)
            for bone in sorted(bridged)
        ]

    def zones(self, character: Character, pieces: list[_Piece], kind: ZoneFormat) -> tuple[Zone, ...]:
        order, sides = list(BUILDS), self.anatomy.sides
        pieces = sorted(pieces, key=lambda piece: (order.index(piece.part), sides[piece.bone] == "right"))
        zones = [self._zone(character, piece, kind) for piece in pieces]
        heights = {(piece.bone, piece.part): zone.height for piece, zone in zip(pieces, zones, strict=True)}
        equalled = []
        for index, (piece, zone) in enumerate(zip(pieces, zones, strict=True), 1):
            twin = self.anatomy.twins[piece.bone]
            other = 0.0 if twin is None else heights.get((twin, piece.part), 0.0)
            equalled.append(replace(zone, index=index, height=max(zone.height, other)))
        return tuple(equalled)

    def _zone(self, character: Character, piece: _Piece, kind: ZoneFormat) -> Zone:
        radius, cylinder = piece.radius, CAPSULE not in kind.shapes
        axis = normalised(piece.end - piece.start)
        # A capsule's caps come on top of its length, so at a closed end it stops short.
        past_open, past_closed = (
            (_OVERLAP * min(radius, self._radius("thigh")), 0.0) if cylinder else (0.0, -0.85 * radius)
        )
        before, after = (past_closed if closed else past_open for closed in piece.closed)
        start, end = piece.start - axis * before, piece.end + axis * after
        half = float((end - start) @ axis) / 2
        if half < 0 and piece.closed != (True, True):
            start = end = end if piece.closed[1] else start
        turn = self.pose.rotations[piece.bone]
        own = axis @ turn if axis.any() else np.eye(3)[0]
        nearest = 0 if cylinder and abs(own[0]) > 0.8 else int(np.abs(own).argmax())
        if (
            max(half, radius / 2) * math.sqrt(max(1 - own[nearest] ** 2, 0))
            <= (_STRAY if kind.turns else _STRAY_UNTURNED) * radius
        ):
            own = np.eye(3)[nearest]
        decimals = placing_decimals(self.size)
        zone = Zone(
            index=0,
            format=kind,
            bone=self.rig.skeleton.bones[piece.bone],
            type=PART_TYPES[piece.part],
            shape=(CYLINDER if cylinder else CAPSULE).name,
            radius=round(radius, decimals),
            height=round(max(half, 0.0), decimals),
            rotation=vec3(np.round(aimed(own))),
            multiplier=usual_multiplier(piece.part, kind),
        )
        offset = ((start + end) / 2 - self.at[piece.bone]) @ turn / character.placement(zone).offset_factors
        return replace(zone, offset=vec3(offset.round(decimals)))
