"""`gap`: a shot through a bone between two zones hits nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import Floats, Indices, normalised
from rayscope.hits.audit.check import Check, Subject, ZoneFinding, across, length, named
from rayscope.hits.character import Body
from rayscope.hits.crossings import Flags

NARROWEST = 0.01
"""Of the body's size. A narrower gap is not reported."""
_STEP = NARROWEST / 3
_MOST_STEPS = 300
_DIRECTIONS = 6


@dataclass(frozen=True, eq=False)
class _Gap:
    width: float
    bone: int
    frame: int
    shot: Ray
    rows: tuple[int, ...]
    """The zones on either side."""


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
        self._worst: dict[int, _Gap] = {}
        self._seen: Counter[int] = Counter()

    def _ends(self, body: Body) -> tuple[Floats, Floats]:
        places = np.concatenate([body.pose.positions, body.solids.centres])
        return places[self._links[:, 0]], places[self._links[:, 1]]

    def look(self, body: Body, frame: int) -> None:
        subject, rig = self.subject, body.character.rig
        if not len(self._links):
            return
        starts, ends = self._ends(body)
        spans = np.linalg.norm(ends - starts, axis=1)
        points = starts[self._link_of] + (ends - starts)[self._link_of] * self._shares[:, None]
        axes = normalised(np.where(spans[:, None] > 0, ends - starts, rig.up_vector))
        bare = np.flatnonzero(~self._held(body, starts, axes, spans))
        if not len(bare):
            return
        lines = across(axes, rig.forward, rig.up_vector, _DIRECTIONS)
        directions = lines[self._link_of[bare]]
        origins = subject.shots(body, points[bare, None], directions)
        result = subject.targets(body).cast(origins.reshape(-1, 3), directions.reshape(-1, 3))
        clear = np.zeros((len(points), _DIRECTIONS), bool)
        clear[bare] = (result.first < 0).reshape(-1, _DIRECTIONS)
        found = set()
        for link in np.unique(self._link_of[clear.any(axis=1)]).tolist():
            first, steps, group = self._firsts[link], self._steps[link], self._groups[link]
            run, last, way = _longest_run(clear[first : first + steps])
            width = float(run * spans[link] / steps)
            if width < NARROWEST * subject.size:
                continue
            found.add(group)
            if group not in self._worst or width > self._worst[group].width * (1 + 1e-6):
                point, direction = points[first + last - run // 2], lines[link, way]
                shot = Ray(subject.shots(body, point, direction), direction)
                rows = _beside(subject, body, points[[first + last - run + 1, first + last]])
                self._worst[group] = _Gap(width, int(self._links[link, 0]), frame, shot, rows)
        self._seen.update(found)

    def _held(self, body: Body, starts: Floats, axes: Floats, spans: Floats) -> Flags:
        """Which points lie inside a zone: one ray along each bone tells for all of its points."""
        _, links, entries, exits = self.subject.targets(body).solids.meetings(starts, axes, spans)
        per_unit = self._steps[links] / np.maximum(spans[links], 1e-300)
        changes = np.zeros(len(self._link_of) + 1, np.intp)
        for distances, change in ((entries, 1), (exits, -1)):
            np.add.at(changes, self._firsts[links] + np.round(distances * per_unit).astype(np.intp), change)
        return changes.cumsum()[:-1] > 0

    def findings(self) -> Iterator[ZoneFinding]:
        subject = self.subject
        for group, gap in sorted(self._worst.items(), key=lambda item: -item[1].width):
            zones = tuple(subject.rest.zones[row] for row in gap.rows)
            bone, often = subject.anatomy.tree.names[gap.bone], subject.how_often(self._seen[group])
            message = (
                f"Shots pass between {' and '.join(map(named, zones))}{often}, where up to "
                f"{length(gap.width)} of {bone} is bare."
            )
            yield self.finding(
                message, "Lengthen one of them, or add a zone there.", zones, gap.frame, gap.shot
            )


def _links(subject: Subject) -> tuple[Indices, list[int]]:
    """The stretches of bone with a zone on each side, and each one's group.

    A stretch is two places among the joints and then the zones' centres. Those that lead to the same
    zone are one group, which makes one finding.
    """
    body, anchors = subject.anatomy, subject.character.anchors
    carried: dict[int, list[int]] = defaultdict(list)
    adopted = set()
    for row, zone in enumerate(subject.rest.zones):
        if anchor := anchors.get(zone.bone):
            # A zone on a twist bone or a finger counts for the part that holds it.
            bone = anchor.bone if body.parts[anchor.bone] else body.holders[anchor.bone]
            if bone != anchor.bone:
                adopted.add(row)
            if bone >= 0:
                carried[bone].append(row)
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
                own = [row for row in carried[bone] if row not in adopted]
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


def _beside(subject: Subject, body: Body, edges: Floats) -> tuple[int, ...]:
    """The two different zones that lie nearest to a gap's two edges."""
    before, after = subject.targets(body).solids.distances(edges).T
    nearest = [np.argsort(side, kind="stable")[:2].tolist() for side in (before, after)]
    pairs = [(first, second) for first in nearest[0] for second in nearest[1] if first != second]
    return min(pairs, key=lambda pair: float(before[pair[0]] + after[pair[1]]))
