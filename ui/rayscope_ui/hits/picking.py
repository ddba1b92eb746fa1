"""What lies under a pixel of the viewport."""

import numpy as np

from rayscope.games.unreal2.pawn import pawn_of
from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import Floats, normalised, vec3
from rayscope.hits.character import Body
from rayscope.hits.options import TraceOptions
from rayscope.hits.trace import trace
from rayscope.hits.zone import Zone
from rayscope.scene.editing import LATEST_SHOT
from rayscope.scene.rig_tables import Shot
from rayscope.values import decimals_for
from rayscope_ui.hits.body_painting import body_size, shown_bones
from rayscope_ui.hits.camera import Camera

_JOINT_PIXELS = 16


def _before_body(body: Body, camera: Camera, pixel: Floats, direction: Floats) -> Floats:
    """A point on the pixel's line of sight, a little way outside the body."""
    under = camera.unproject(pixel)
    fronts = [
        solids.farthest(-camera.sight[None])[:, 0]
        for solids in (body.solids, pawn_of(body.character).collision(body.character))
    ]
    nearest = ((np.concatenate([body.pose.positions, body.vertices, *fronts]) - under) @ camera.sight).min()
    return under + direction * float(nearest - 0.5 * body_size(body))


def shot_through(body: Body, camera: Camera, pixel: Floats) -> Shot:
    """With no more digits than tell one pixel from the next."""
    direction = camera.sight.round(4)
    origin = _before_body(body, camera, pixel, normalised(direction))
    return Shot(
        name=LATEST_SHOT,
        origin=vec3(origin.round(decimals_for(1 / camera.scale, 2))),
        direction=vec3(direction),
    )


def zones_under(body: Body, camera: Camera, pixel: Floats) -> list[Zone]:
    """The nearest first."""
    origin = _before_body(body, camera, pixel, camera.sight)
    entries, _ = body.solids.spans(origin[None], camera.sight[None])
    return [
        body.zones[row] for row in np.argsort(entries[:, 0], kind="stable") if not np.isnan(entries[row, 0])
    ]


def part_under(body: Body, camera: Camera, pixel: Floats) -> str | None:
    """The name of the mesh's nearest part."""
    ray = Ray(_before_body(body, camera, pixel, camera.sight), camera.sight)
    met = trace(body, ray, TraceOptions()).mesh
    return met.part if met else None


def joint_under(body: Body, camera: Camera, pixel: Floats, all_bones: bool) -> str | None:
    bones = shown_bones(body, all_bones)
    distances = np.linalg.norm(camera.project(body.pose.positions[bones]) - pixel, axis=1)
    if distances.min() > _JOINT_PIXELS:
        return None
    return body.character.rig.skeleton.bones[bones[int(distances.argmin())]]
