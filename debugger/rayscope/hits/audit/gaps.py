"""`gap`: a shot through a bone between two zones hits the character, and no zone."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import Floats, Indices, floats, normalised
from rayscope.geometry.triangles import first_hits
from rayscope.hits.audit.check import Check, Fault, Faults
from rayscope.hits.audit.directions import across
from rayscope.hits.audit.finding import ZoneFinding, length, named
from rayscope.hits.audit.subject import Posed, Subject
from rayscope.hits.crossings import Flags

NARROWEST = 0.025
"""Of the body's size. A narrower gap is not reported."""
_STEP = NARROWEST / 6
_MOST_STEPS = 300
_DIRECTIONS = 6


class _Gap(NamedTuple):
    link: int
    edges: list[int]
    """Its first and last point."""
    shot: Ray


class Gaps(Check):
    """Shoots square across the bones, at every point of them that no zone holds."""

    kind = "gap"

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._links, self._groups = _links(subject)
        starts, ends = self._ends(subject.rest)
        steps = np.ceil(np.linalg.norm(ends - starts, axis=1) / (_STEP * subject.size)).clip(1, _MOST_STEPS)
        self._steps = steps.astype(np.intp)
        self._link_of = np.repeat(np.arange(len(steps)), self._steps)
        self._firsts = self._steps.cumsum() - self._steps
        self._shares = (np.arange(len(self._link_of)) - self._firsts[self._link_of] + 0.5) / steps[
            self._link_of
        ]
        self._faults: Faults[int, _Gap] = Faults()

    @classmethod
    def hindrance(cls, subject: Subject) -> str:
        no_body = len(set(subject.bones)) > 1 and not any(subject.anatomy.parts)
        return super().hindrance(subject) or "no bone is known as a part of the body" * no_body

    def _ends(self, posed: Posed) -> tuple[Floats, Floats]:
        places = np.concatenate([posed.body.pose.positions, posed.body.solids.centres])
        return places[self._links[:, 0]], places[self._links[:, 1]]

    def _points(self, starts: Floats, ends: Floats) -> Floats:
        return floats(starts[self._link_of] + (ends - starts)[self._link_of] * self._shares[:, None])

    def look(self, posed: Posed) -> None:
        subject, rig = self.subject, self.subject.character.rig
        if not len(self._links):
            return
        starts, ends = self._ends(posed)
        spans, points = np.linalg.norm(ends - starts, axis=1), self._points(starts, ends)
        axes = normalised(np.where(spans[:, None] > 0, ends - starts, rig.up_vector))
        bare = np.flatnonzero(~self._held(posed, starts, axes, spans))
        if not len(bare):
            return
        lines = across(axes, rig.forward, rig.up_vector, _DIRECTIONS)
        clear = np.zeros((len(points), _DIRECTIONS), bool)
        shots = np.repeat(points[bare], _DIRECTIONS, axis=0), lines[self._link_of[bare]].reshape(-1, 3)
        clear[bare] = posed.misses(*shots).reshape(-1, _DIRECTIONS)
        for link in np.unique(self._link_of[clear.any(axis=1)]).tolist():
            first, steps = self._firsts[link], self._steps[link]
            step, own = spans[link] / steps, slice(first, first + steps)
            run, last, way = _longest_run(clear[own])
            if run * step >= NARROWEST * subject.size and subject.mesh:
                run, last, way = _longest_run(_on_mesh(posed, points[own], lines[link], clear[own]))
            if run * step >= NARROWEST * subject.size:
                last += first
                gap = _Gap(
                    link, [last - run + 1, last], posed.shot(points[last - run // 2], lines[link, way])
                )
                self._faults.note(self._groups[link], posed, float(run * step), gap)

    def _held(self, posed: Posed, starts: Floats, axes: Floats, spans: Floats) -> Flags:
        """Which points lie inside a zone: one ray along each bone tells for all of its points."""
        changes = np.zeros(len(self._link_of) + 1, np.intp)
        for batch in posed.batches(len(spans)):
            _, links, entries, exits = posed.targets.solids.meetings(starts[batch], axes[batch], spans[batch])
            links += batch.start
            for distances, change in ((entries, 1), (exits, -1)):
                shares = np.minimum(distances, spans[links]) / np.maximum(spans[links], 1e-300)
                np.add.at(
                    changes, self._firsts[links] + np.round(shares * self._steps[links]).astype(int), change
                )
        return changes.cumsum()[:-1] > 0

    def findings(self, earlier: Sequence[ZoneFinding]) -> Iterator[ZoneFinding]:
        subject = self.subject
        # The zones beside a gap are chosen in one pose, so that they are the same whichever clip shows it.
        points = self._points(*self._ends(subject.rest))
        # A gap across a joint is on two bones, and is one finding.
        between: dict[frozenset[int], tuple[tuple[int, ...], Fault[_Gap], list[int]]] = {}
        for _, fault in self._faults.worst_first():
            bone = int(self._links[fault.evidence.link, 0])
            rows = _beside(subject, bone, points[fault.evidence.edges])
            _, worst, bones = between.setdefault(frozenset(rows), (rows, fault, []))
            worst.frames |= fault.frames
            bones += [bone] * (bone not in bones)
        for rows, fault, bones in between.values():
            zones = [subject.character.hittable[row] for row in rows]
            message = (
                f"Shots pass between {named(*zones)}{self.how_often(fault)}, where up to "
                f"{length(fault.severity)} of {subject.anatomy.tree.names[bones[0]]} is bare."
            )
            remedy = "Lengthen one of them, or add a zone there."
            yield self.finding(message, remedy, zones, fault.evidence.shot, fault, bones=bones)


def _on_mesh(posed: Posed, points: Floats, lines: Floats, clear: Flags) -> Flags:
    """(points, lines): those of the clear shots that meet a triangle."""
    assert posed.subject.mesh
    places, ways = np.nonzero(clear)
    origins, met = posed.origins(points[places], lines[ways]), np.zeros_like(clear)
    met[places, ways] = (
        first_hits(origins, lines[ways], posed.body.vertices, posed.subject.mesh.faces)[1] >= 0
    )
    return met


def _links(subject: Subject) -> tuple[Indices, list[int]]:
    """The stretches of bone with a zone on each side, and each one's group.

    A stretch is two places among the joints and then the zones' centres. Those that lead to the same
    zone are one group, which makes one finding.
    """
    body, centres = subject.anatomy, subject.rest.body.solids.centres
    carried: dict[int, list[int]] = defaultdict(list)
    for row, bone in enumerate(subject.bones):
        # A zone on a twist bone or a finger counts for the part that holds it.
        if (holder := subject.holders[bone]) >= 0:
            carried[holder].append(row)
    total = sum(map(len, carried.values()))
    beyond: Counter[int] = Counter({bone: len(rows) for bone, rows in carried.items()})
    leads_to: dict[int, int] = {}
    links, groups = [], []
    for bone in reversed(body.tree.order):
        if not beyond[bone]:
            continue
        if bone in carried:
            if bone not in leads_to and total > 1:
                # The last zone of a limb may itself start some way past its joint.
                joint = subject.rest.body.pose.positions[bone]
                own = [row for row in carried[bone] if subject.bones[row] == bone]
                own = sorted(own, key=lambda row: math.dist(centres[row], joint))[:1]
                links += [(bone, len(body.parts) + row) for row in own]
                groups += [bone] * len(own)
            leads_to[bone] = bone
        if (holder := body.holders[bone]) >= 0 and beyond[bone] < total:
            beyond[holder] += beyond[bone]
            leads_to[holder] = holder if holder in leads_to else leads_to[bone]
            links.append((holder, bone))
            groups.append(leads_to[bone])
    return np.array(links, np.intp).reshape(-1, 2), groups


def _longest_run(clear: Flags) -> tuple[int, int, int]:
    """(points, directions) → the longest run of clear points, its last point, and its direction."""
    places = np.arange(len(clear))[:, None]
    runs = places - np.maximum.accumulate(np.where(clear, -1, places), axis=0)
    way, last = divmod(int(runs.T.argmax()), len(clear))
    return int(runs[last, way]), last, way


def _beside(subject: Subject, bone: int, edges: Floats) -> tuple[int, ...]:
    """The two different zones nearest to a gap's two edges. Those in line with its bone go before others."""
    in_line = subject.below([bone])
    in_line[list(subject.anatomy.tree.lineage(bone))] = True
    before, after = subject.rest.targets.solids.distances(edges).T + subject.size * ~in_line[subject.bones]
    nearest = [np.argsort(side, kind="stable")[:2].tolist() for side in (before, after)]
    pairs = [(first, second) for first in nearest[0] for second in nearest[1] if first != second]
    return min(pairs, key=lambda pair: float(before[pair[0]] + after[pair[1]]))
