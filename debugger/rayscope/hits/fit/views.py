"""Small silhouettes of the mesh in many poses and from many sides: the rays that a fit is scored on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rayscope.geometry.raster import rasterise
from rayscope.geometry.transforms import Floats, Indices, floats
from rayscope.hits.fit.poses import spread
from rayscope.hits.fit.segments import face_bones
from rayscope.hits.grid import view_axes
from rayscope.progress import Progress
from rayscope.rig.rig import Pose, Rig
from rayscope.rig.skin import BoundSkin

COUNT = 66
SIDE = 128
"""Rays along each edge of a view."""
_WIDEST = 104
"""Of those, the most that the mesh may span. The rest is air for zones to stray into."""
ON_MESH = 900
"""About so many rays of a view meet the mesh."""
_TILTS = (0.0, 0.0, 0.5, 0.0, 0.0, -0.3, 0.0)
"""Radians. Most shots are level, but a few from above and below keep the zones' tops in place."""


@dataclass(frozen=True, eq=False)
class Views:
    """A ray's number is its place in a (COUNT, SIDE, SIDE) array. Each of k samples is a ray in a segment."""

    poses: Indices
    """(COUNT,) each view's place among the poses."""
    axes: Floats
    """(COUNT, 3, 3) with the rows right, down and ahead."""
    corners: Floats
    """(COUNT, 3): a point on the first ray."""
    steps: Floats
    """(COUNT,) between rays."""
    rays: Indices
    """(k,)"""
    segments: Indices
    """(k,) each segment is drawn alone, so one that lies behind another is still sampled."""
    bones: Indices
    """(k,)"""
    points: Floats
    """(k, 3) in the world: where the ray first meets the segment."""


def draw_views(
    mesh: BoundSkin, rig: Rig, poses: Sequence[Pose], segment_of: Indices, progress: Progress
) -> Views:
    """`segment_of` has an item for each bone, and a last one for what hangs from none."""
    bones, tiles = face_bones(mesh), int(segment_of.max()) + 1
    # Each segment is drawn in a tile of its own, so a vertex between two segments is needed twice.
    copies, faces = np.unique(mesh.faces * tiles + segment_of[bones, None], return_inverse=True)
    (sources, tile_of), faces = np.divmod(copies, tiles), faces.reshape(-1, 3)
    places = np.arange(COUNT) * len(poses) // COUNT
    axes = floats([_axes(rig, view) for view in range(COUNT)])
    corners, steps, samples = np.empty((COUNT, 3)), np.empty(COUNT), []
    for view, place in enumerate(places.tolist()):
        progress(view / COUNT)
        if not view or place != places[view - 1]:
            vertices = mesh.pose(poses[place].matrices).T[:, sources]
        if not view:
            usual = _usual_step(vertices, faces, rig)
        seen = np.einsum("aw,wn->an", axes[view], vertices)
        low, extent = seen.min(axis=1), np.ptp(seen, axis=1)
        step = steps[view] = max(usual, extent[:2].max() / _WIDEST)
        # Shifted by part of a pixel, or the rays would meet a level edge at the same heights in every view.
        low[:2] -= step * floats([spread(view), view * 2**0.5 % 1])
        width, height = (extent[:2] / step).astype(int) + 2
        seen = (seen - low[:, None]) / step
        seen[1] += tile_of * height
        drawn = rasterise(seen.T, faces, width, height * tiles)
        rows, columns = np.nonzero(drawn.covered)
        depths, held = drawn.depth[rows, columns], bones[drawn.triangles[rows, columns]]
        tile, rows = np.divmod(rows, height)
        left, top = (SIDE - width) // 2, (SIDE - height) // 2
        corners[view] = (low + step * floats([0.5 - left, 0.5 - top, extent[2] / step / 2])) @ axes[view]
        points = (low + step * np.column_stack([columns + 0.5, rows + 0.5, depths])) @ axes[view]
        samples.append(((view * SIDE + rows + top) * SIDE + columns + left, tile, held, points))
    return Views(places, axes, corners, steps, *map(np.concatenate, zip(*samples, strict=True)))


def _axes(rig: Rig, view: int) -> Floats:
    """Views come in pairs at right angles, so that one pose is seen in depth."""
    angle, tilt = math.tau * (spread(view // 2) + view % 2 / 4), _TILTS[view % len(_TILTS)]
    level = math.cos(angle) * rig.forward + math.sin(angle) * rig.rightward
    return view_axes(rig, math.cos(tilt) * level - math.sin(tilt) * rig.up_vector)


def _usual_step(vertices: Floats, faces: Indices, rig: Rig) -> float:
    """From the mesh's mean silhouette, for (3, n) vertices."""
    step = float(np.linalg.norm(np.ptp(vertices, axis=1))) / SIDE or 1.0
    covered = 0
    for view in range(2):
        seen = np.einsum("aw,wn->na", _axes(rig, view), vertices)
        covered += int(rasterise((seen - seen.min(axis=0)) / step, faces, SIDE, SIDE).covered.sum())
    return step * math.sqrt(max(covered, 1) / 2 / ON_MESH)
