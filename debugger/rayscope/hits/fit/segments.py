"""The body cut into the segments that each get a zone: the head, the trunk in parts, and each limb's."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from rayscope.geometry.transforms import Floats, Indices, normalised
from rayscope.hits.zone import ZoneType
from rayscope.hits.zone_types import PART_TYPES
from rayscope.rig.anatomy import ARM, LEG, anatomy
from rayscope.rig.names import Part
from rayscope.rig.rig import Rig
from rayscope.rig.skin import BoundSkin

_LEAST_SHARES: dict[Part | None, float] = {
    "head": 1e-6,
    **dict.fromkeys(("upper_arm", "thigh"), 0.0005),
    **dict.fromkeys(("forearm", "calf"), 0.001),
    **dict.fromkeys(("hand", "foot"), 0.002),
    **dict.fromkeys(("pelvis", "spine", "chest"), 0.08),
    **dict.fromkeys(("neck", "clavicle", "toe", "tail"), 0.06),
    None: 0.02,
}
"""Of the mesh's surface. With less, a segment joins its neighbour. Of too many, those that ask most do."""
_LEAST_REPEAT = 0.04
"""The same for a second bone of one part of a limb."""
_STRAIGHT = math.cos(math.radians(20))


@dataclass(frozen=True, eq=False)
class Segment:
    bone: int
    """The one that carries its zone."""
    bones: tuple[int, ...]
    """Those whose surface it is."""
    part: Part | None
    twin: "Segment | None" = None

    @property
    def sides(self) -> tuple["Segment", ...]:
        return (self, self.twin) if self.twin else (self,)


def face_bones(mesh: BoundSkin) -> Indices:
    """(triangles,) the bone that holds most of each one's corners, or -1."""
    first, second, third = mesh.vertex_bones[mesh.faces].T
    return np.asarray(np.where(second == third, second, first))


def surface_shares(mesh: BoundSkin, rig: Rig) -> Floats:
    """(bones,) of the mesh's area."""
    first, second, third = mesh.pose(rig.neutral().pose().matrices)[mesh.faces.T]
    areas = np.linalg.norm(np.cross(second - first, third - first), axis=1)
    shares = np.bincount(face_bones(mesh) + 1, areas, len(rig.skeleton.bones) + 1)[1:]
    return np.asarray(shares / (areas.sum() or 1.0))


def can_carry(rig: Rig, bone: int) -> bool:
    """A zone names its bone, and of bones that share a name only the first answers to it."""
    anchor = rig.anchor(rig.skeleton.bones[bone])
    return anchor is not None and anchor.bone == bone


def segments(rig: Rig, shares: Floats, most: int) -> list[Segment]:
    """At most so many, counting twins, of which only one is listed."""
    cuts = _Cuts(rig, shares)
    cuts.join_down_to(most)
    return list(cuts.segments())


class _Cuts:
    """Segments while they are being joined. Each goes by one of its bones, its lead."""

    def __init__(self, rig: Rig, shares: Floats) -> None:
        self.rig, self.shares, self.body = rig, shares, anatomy(rig.skeleton)
        self.tree, self.parts = self.body.tree, list(self.body.parts)
        self.members: dict[int, list[int]] = {}
        self.leads: dict[int, int] = {}
        for bone in self.tree.order:
            holder = self.body.holders[bone]
            # What hangs from no part of the body starts as a segment of its own, bone by bone.
            lead = bone if self.parts[bone] or holder < 0 else holder
            if self.parts[lead] or shares[bone]:
                self.leads[bone] = lead
                self.members.setdefault(lead, []).append(bone)
        self.held = {lead: float(shares[bones].sum()) for lead, bones in self.members.items()}
        """What each lead holds by itself and its details."""
        self.sums = dict(self.held)
        self._mend_head()

    def _mend_head(self) -> None:
        """Where names do not tell, a chain's last bone may be a bare marker on top of the head."""
        for bone, part in enumerate(self.parts):
            holder = self.body.holders[bone]
            guessed = part == "head" and not self.tree.named_parts[bone] and holder >= 0
            if guessed and not self.sums[bone] and self.parts[holder] == "neck":
                self.parts[bone], self.parts[holder] = None, "head"

    def _twin(self, lead: int) -> int | None:
        twin = self.body.twins[lead]
        return twin if twin in self.members else None

    def _is_central(self, bone: int) -> bool:
        return self.body.twins[bone] is None and not self.body.sides[bone]

    def _need(self, lead: int) -> float:
        """Under 1, it is too small for a zone of its own."""
        part, holder, twin = self.parts[lead], self.body.holders[lead], self._twin(lead)
        least = _LEAST_SHARES[part]
        if holder >= 0 and self.parts[holder] == part and self.held[holder] and not self._bends(lead):
            least = max(least, _LEAST_REPEAT)
        share = self.sums[lead] if twin is None else (self.sums[lead] + self.sums[twin]) / 2
        return share / least if can_carry(self.rig, lead) else 0.0

    def _bends(self, bone: int) -> bool:
        """At a joint, as in a hock. A bone that only spreads a twist goes straight on."""
        at, onward = self.tree.positions, self.tree.chain(bone)[:2]
        before, after = normalised([at[bone] - at[self.body.holders[bone]], at[onward[-1]] - at[bone]])
        return bool(after.any() and before.any() and before @ after < _STRAIGHT)

    def _neighbour(self, lead: int) -> int:
        """The smallest of its type that it touches, or else the one that it hangs from, or the nearest."""
        pair = lead, self._twin(lead)
        line = (self.leads.get(bone, lead) for bone in self.tree.lineage(lead))
        above = list(islice((each for each in line if each not in pair), 1))
        if self._is_central(lead):
            below = {
                self.leads.get(each, lead) for bone in self.members[lead] for each in self.tree.children[bone]
            }
            touching = [*above, *filter(self._is_central, sorted(below - {lead}))]
            if alike := [each for each in touching if self._type(each) == self._type(lead)]:
                return min(alike, key=self.sums.__getitem__)
        if above:
            return above[0]
        others = [each for each in self.members if each not in pair]
        alike = [each for each in others if self._is_central(each) == self._is_central(lead)]
        last = [each for each in self.members if each != lead]
        return min(alike or others or last, key=lambda each: self.tree.distance(lead, each))

    def _type(self, lead: int) -> ZoneType | None:
        return PART_TYPES[part] if (part := self.parts[lead]) else None

    def _is_trunk(self, lead: int) -> bool:
        return self._is_central(lead) and self._type(lead) in ("torso", None)

    def join_down_to(self, most: int) -> None:
        needs = {lead: self._need(lead) for lead in self.members}
        while len(needs) > 1:
            # However small it is, and however few zones there may be, the trunk keeps one.
            bulk = max(filter(self._is_trunk, needs), key=self.sums.__getitem__, default=None)
            others = [each for each in needs if each != bulk]
            lead = min(others, key=needs.__getitem__)
            if needs[lead] >= 1:
                if len(needs) <= most:
                    return
                lead = min(others, key=lambda each: (-_LEAST_SHARES[self.parts[each]], needs[each]))
            twin, into = self._twin(lead), self._neighbour(lead)
            if into == twin:
                twin = None
            opposite = None if twin is None else self._twin(into)
            for joined, host in ((lead, into), (twin, into if opposite is None else opposite)):
                if joined is not None:
                    self.leads |= dict.fromkeys(self.members[joined], host)
                    self.members[host] += self.members.pop(joined)
                    self.sums[host] += self.sums.pop(joined)
                    del needs[joined]
            needs |= {each: self._need(each) for each in (into, opposite) if each is not None}

    def segments(self) -> Iterator[Segment]:
        for lead in self.members:
            twin = self._twin(lead)
            if twin is None or not (self.sums[twin] and self.sums[lead]):
                yield self._segment(lead)
            elif lead < twin:
                yield self._segment(lead, self._segment(twin))

    def _segment(self, lead: int, twin: Segment | None = None) -> Segment:
        bones, carrier = self.members[lead], lead
        if self._is_central(lead) and self.parts[lead] != "head":
            alike = (each for each in bones if self._type(each) in (self._type(lead), None))
            central = (each for each in alike if self._is_central(each) and can_carry(self.rig, each))
            # A scarf may hold more than any bone of the spine, but it swings.
            carrier = max(
                central,
                key=lambda each: (bool(self.parts[each] and self.shares[each]), self.shares[each]),
                default=lead,
            )
        return Segment(carrier, tuple(bones), self.parts[carrier] or self._part(lead), twin)

    def _part(self, lead: int) -> Part | None:
        """For a bone that is no known part: the trunk if it lies in the middle, or else the nearest limb."""
        if self.parts[lead] or self._is_central(lead):
            return self.parts[lead] or "spine"
        limbs = [bone for bone, part in enumerate(self.parts) if part in (*ARM[1:], *LEG[1:])]
        return self.parts[min(limbs, key=lambda bone: self.tree.distance(lead, bone))] if limbs else None
