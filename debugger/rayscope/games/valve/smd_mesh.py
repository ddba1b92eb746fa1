"""The `triangles` section of an `.smd` file: a material's line, then a line for each corner."""

import re
from collections.abc import Mapping

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.words import number, quoted
from rayscope.games.valve.smd_text import Section, without_comment
from rayscope.geometry.transforms import Floats, Indices, floats
from rayscope.rig.skeleton import Skeleton
from rayscope.rig.skin import MOST_TRIANGLES, Part, Weights, require_drawable

_CORNER = re.compile(r"[-+]?\d+(?:\s+[-+−.\d]\S*){3}\s+\S+\s+\S+\s+\S")
"""A bone, a position and a normal. Any other line is a material, whose name may be anything or missing."""
_LINKS = 9
"""Words before the count of links: those above, and the place on the texture."""
_ROUNDING = 1e-4
"""What a corner's weights lack of 1 goes to its first bone, unless it is as little as this."""


def read_triangles(name: str, section: Section, places: Mapping[int, int], skeleton: Skeleton) -> Part:
    """`places` has the skeleton's node for each bone's number."""
    vertices = _Vertices(places)
    corners: list[int] = []
    line = None
    try:
        for line in section.lines():
            if (vertex := vertices[line[0]]) >= 0:
                corners.append(vertex)
            elif len(corners) % 3:
                raise InputError(f"expected a triangle's corner, but found {quoted(line[0])}")
            elif len(corners) > 3 * MOST_TRIANGLES:
                break
        require_drawable(len(corners) // 3)
        if len(corners) % 3 or not corners:
            raise InputError("a triangle lacks a corner")
    except InputError as error:
        raise section.source.error(error.cause, line.start() if line else section.start) from None
    faces: Indices = np.array(corners).reshape(-1, 3)
    return Part.in_rest_pose(name, vertices.positions(), faces, vertices.weights(), skeleton)


class _Vertices(dict[str, int]):
    """The vertex of each line, or -1. Corners that differ only in normal or texture are one vertex."""

    def __init__(self, places: Mapping[int, int]) -> None:
        self._places = places
        self._known: dict[tuple[str, ...], int] = {}
        self._positions: list[list[float]] = []
        self._pulls: list[tuple[int, int, float]] = []

    def __missing__(self, line: str) -> int:
        vertex = -1
        if _CORNER.match(line):
            words = without_comment(line).split()
            key = (*words[:4], *words[_LINKS:])
            if key not in self._known:
                self._known[key] = self._add([number(word) for word in key])
            vertex = self._known[key]
        self[line] = vertex
        return vertex

    def _add(self, values: list[float]) -> int:
        vertex, count = len(self._positions), int(values[4]) if values[4:] else 0
        links = values[5:][: 2 * count]
        if len(values) < 4 or len(links) != 2 * count:
            raise InputError("a corner lacks some of its position, bones or weights")
        self._positions.append(values[1:4])
        bones, amounts = links[::2], links[1::2]
        if (remainder := 1 - sum(amounts)) > _ROUNDING:
            bones, amounts = [*bones, values[0]], [*amounts, remainder]
        for bone, amount in zip(bones, amounts, strict=True):
            if bone not in self._places:
                raise InputError(f"no bone has the number {bone:g}")
            self._pulls.append((vertex, self._places[int(bone)], amount))
        return vertex

    def positions(self) -> Floats:
        return floats(self._positions)

    def weights(self) -> Weights:
        vertices, joints, amounts = floats(self._pulls).T
        return Weights(vertices.astype(np.intp), joints.astype(np.intp), amounts)
