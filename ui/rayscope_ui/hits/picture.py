"""The viewport's whole picture, layer by layer."""

from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QTransform

from rayscope.games.unreal2.head_check import head_sphere
from rayscope.games.unreal2.pawn import pawn_of
from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Floats, floats, vec3
from rayscope.hits.character import Body
from rayscope.hits.coverage import Coverage, coverage
from rayscope.hits.grid import DEFAULT_SIZE
from rayscope.hits.match import has_mesh
from rayscope.hits.options import TraceOptions
from rayscope.hits.targets import targets
from rayscope.hits.volley import Volley
from rayscope.values import Vec3, figure
from rayscope_ui.hits import body_painting as bodies
from rayscope_ui.hits import shot_painting as shots
from rayscope_ui.hits.camera import Camera
from rayscope_ui.hits.canvas import DASHED, Canvas, pen
from rayscope_ui.hits.coverage_image import coloured, paint_legend
from rayscope_ui.hits.mark_painting import paint_marks
from rayscope_ui.hits.match_painting import paint_match
from rayscope_ui.hits.samples import Samples
from rayscope_ui.hits.snapshot import Ghost, Picture, Snapshot
from rayscope_ui.hits.solid_painting import paint_wire
from rayscope_ui.hits.surfaces import Clay, Tint, paint_surfaces
from rayscope_ui.theme import LIGHT, colour, theme

_SMALLEST_MAP = 64
_MOST_SIZE_RATIO = 12


def picture_image(picture: Picture, camera: Camera, ratio: float = 1.0, *, draft: bool = False) -> QImage:
    """In the theme in use, with `ratio` pixels to each of the camera's. It needs no window."""
    image = QImage(QSize(*camera.pixels) * ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    image.fill(theme().canvas)
    with QPainter(image) as painter:
        paint_picture(Canvas(painter, camera, draft=draft), picture)
    return image


def seen_coverage(snapshot: Snapshot, camera: Camera, options: TraceOptions | None = None) -> Coverage:
    """The map from the camera's direction, with about a ray for each pixel that the body covers."""
    spans = np.ptp(camera.project(bodies.body_points(snapshot.body, camera)), axis=0)
    size = int(np.clip(spans.max(), _SMALLEST_MAP, DEFAULT_SIZE))
    return _latest_map(snapshot, options or snapshot.options, vec3(camera.sight), vec3(camera.axes[1]), size)


@lru_cache(maxsize=2)
def _latest_map(snapshot: Snapshot, options: TraceOptions, sight: Vec3, up: Vec3, size: int) -> Coverage:
    """Panning, hovering and selecting repaint the same map."""
    return coverage(snapshot.body, floats(sight), options, size, floats(up))


def _collision(body: Body) -> Solids:
    """The cylinders that stand round the body, where the game tests them."""
    gate = body.character.gate
    return gate.solids if gate and gate.on_floor else body.worn.take(())


def _foot(snapshot: Snapshot) -> Floats:
    """The point of the floor under the body."""
    body = snapshot.body
    up, middle = body.character.rig.up_vector, bodies.body_middle(body)
    return floats(middle + up * (bodies.floor_height(body.character, snapshot.moment[0]) - up @ middle))


@lru_cache(maxsize=2)
def _extent(body: Body) -> float:
    ends = body.solids.farthest(np.concatenate([np.eye(3), -np.eye(3)])).reshape(-1, 3)
    points = np.concatenate([ends, body.vertices])
    return float(np.ptp(points if len(points) else body.pose.positions, axis=0).max()) or 1.0


def side_by_side(picture: Picture, other: Picture) -> Picture:
    """At one scale, unless that would make a speck of one, as metres beside inches would."""
    own, others = (_extent(each.snapshot.setup.body) for each in (picture, other))
    if 1 / _MOST_SIZE_RATIO <= own / others <= _MOST_SIZE_RATIO:
        return replace(picture, beside=other)
    note = f"Not to scale: it is {figure(others, 3)} of its units across, against {figure(own, 3)}"
    return replace(picture, beside=replace(other, unit=own / others, name=f"{other.name}\n{note}"))


def camera_beside(picture: Picture, camera: Camera, pixels: tuple[int, int]) -> Camera:
    """For `picture.beside`: from the same side of its own body, which stands on the same line."""
    other = picture.beside or picture
    turned = replace(camera, rig=other.snapshot.body.character.rig, pixels=pixels)
    from_foot = camera.axes @ (camera.target - _foot(picture.snapshot)) @ turned.axes
    return replace(
        turned, target=_foot(other.snapshot) + from_foot / other.unit, height=camera.height / other.unit
    )


def framed(picture: Picture, camera: Camera) -> Camera:
    """The camera that shows all of the body, and the shot's origin if that is near."""
    snapshot = picture.snapshot
    body = snapshot.body
    points = [bodies.body_points(body, camera)]
    if picture.collision and body.character.actor.checks_head:
        points.append(camera.outermost(body.vertices, _collision(body)))
    if picture.volley:
        points.append(points[0] + picture.volley.offsets[-1])
    if snapshot.trace and np.linalg.norm(
        snapshot.trace.ray.origin - bodies.body_middle(body)
    ) < 1.6 * bodies.body_size(body):
        points.append(snapshot.trace.ray.origin[None])
    if other := picture.beside:
        turned = camera_beside(picture, camera, camera.pixels)
        from_foot = bodies.body_points(other.snapshot.body, turned) - _foot(other.snapshot)
        points.append(_foot(snapshot) + from_foot @ turned.axes.T @ camera.axes * other.unit)
    return camera.framing(np.concatenate(points))


def paint_picture(canvas: Canvas, picture: Picture) -> None:
    snapshot, look = picture.snapshot, canvas.look
    body, volley = snapshot.body, picture.volley
    if not volley:
        columns = canvas.camera.project(bodies.body_points(body, canvas.camera))[:, 0]
        canvas.body_span = columns.min(), columns.max()
    bodies.paint_ground(canvas, body, bodies.floor_height(body.character, snapshot.moment[0]))
    wears_mesh = has_mesh(body.character) and bool(picture.draw_mesh or picture.match)
    bare = picture.posing or not (wears_mesh or (body.zones and picture.draw_zones))
    sticks = not (bare or picture.match or picture.coverage or volley)
    if sticks and look.name == "dark":
        # Where they leave the body, the dark sticks that are drawn over it need light ones beneath.
        bodies.paint_skeleton(canvas, body, picture.all_bones, colour(look.text), width=1.6)
    clay = None
    if picture.match:
        clay = paint_match(canvas, picture)
    elif picture.coverage and snapshot.targets.zones:
        _paint_bodies(canvas, replace(picture, draw_zones=False, focus=None))
        _paint_coverage(canvas, picture)
    else:
        clay = _paint_bodies(canvas, picture)
    if picture.collision and not volley:
        paint_wire(canvas, body.bounds, pen(colour(look.muted, 0.16)))
        paint_wire(canvas, _collision(body), pen(colour(look.muted, 0.5), 1, DASHED))
    if snapshot.server_body:
        _paint_ghost(canvas, picture)
    if picture.before:
        _paint_before(canvas, picture.before)
    if bare or sticks:
        ink = colour(look.text, 0.85) if bare else colour(LIGHT.text, 0.6)
        bodies.paint_skeleton(canvas, body, picture.all_bones, ink, width=2.5 if bare else 1)
    if not volley:
        _paint_outlines(canvas, picture)
    _paint_sockets(canvas, body)
    _paint_head(canvas, picture)
    if volley:
        _paint_volley(canvas, volley, clay)
    elif snapshot.trace:
        _paint_shot(canvas, picture, clay)
    if picture.posing and picture.joint is not None:
        canvas.dots(body.pose.positions[picture.joint], 5, look.accent, look.canvas)
        canvas.label(
            body.pose.positions[picture.joint], body.character.rig.skeleton.bones[picture.joint], look.accent
        )
    if picture.marks:
        paint_marks(canvas, picture.marks, body)
    bodies.paint_axes(canvas)
    _paint_captions(canvas, picture)


def _paint_coverage(canvas: Canvas, picture: Picture) -> None:
    snapshot, camera, painter = picture.snapshot, canvas.camera, canvas.painter
    result = seen_coverage(snapshot, camera, picture.part.options if picture.part else None)
    shown = coloured(result, picture.coverage or "zone", picture.part)
    across, down = camera.on_screen(result.grid.axes[:2]) * result.grid.step
    corner = camera.project(result.grid.centre) - (across + down) * result.grid.size / 2
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.setTransform(QTransform(*across.tolist(), *down.tolist(), *corner.tolist()), True)
    painter.drawImage(0, 0, shown.image)
    painter.restore()
    canvas.keep_clear(paint_legend(painter, shown, QPointF(10, 6)))


def _zones(picture: Picture) -> tuple[Solids, list[Tint]]:
    """Of each body in turn. Where a shot or a volley has struck some zones, the others are paler."""
    snapshot, volley = picture.snapshot, picture.volley
    body, solids, zones = snapshot.body, snapshot.targets.solids, snapshot.targets.zones
    if not picture.draw_zones:
        return solids.take(()), []
    if volley:
        queue = Solids.joined([replace(solids, centres=solids.centres + offset) for offset in volley.offsets])
        paid = (pair for damages in volley.zone_damage for pair in zip(zones, damages, strict=True))
        return queue, [bodies.zone_tint(body, zone, 1.0 if damage else 0.4) for zone, damage in paid]
    struck = picture.struck
    strengths = (1.0 if zone.index in struck else 0.6 if struck else 0.85 for zone in body.zones)
    tints = [bodies.zone_tint(body, *pair) for pair in zip(body.zones, strengths, strict=True)]
    return solids.take(range(len(tints))), tints


def _paint_bodies(canvas: Canvas, picture: Picture) -> Clay | None:
    """The mesh and the zones, of one body or of a volley's queue."""
    body, (solids, tints) = picture.snapshot.body, _zones(picture)
    mesh = body.character.mesh if picture.draw_mesh and has_mesh(body.character) else None
    if not (mesh or tints):
        return None
    vertices, faces = (body.vertices, mesh.faces) if mesh else (np.empty((0, 3)), np.empty((0, 3), np.intp))
    if picture.volley:
        offsets = picture.volley.offsets
        faces = np.concatenate([faces + place * len(vertices) for place in range(len(offsets))])
        vertices = np.concatenate([vertices + offset for offset in offsets])
    samples = Samples.round(canvas, vertices, faces, solids)
    clay = Clay(samples, samples.mesh_depths(vertices, faces)) if mesh else None
    paint_surfaces(samples, clay, solids, tints, bodies.body_size(body))
    return clay


def _paint_outlines(canvas: Canvas, picture: Picture) -> None:
    """Of the struck zones and the selected ones, which so show even within another zone or the mesh."""
    body, look = picture.snapshot.body, canvas.look
    tested = Solids.joined([body.bounds, picture.snapshot.targets.solids])

    def solids(indices: Collection[int]) -> Solids:
        return tested.take([row for row, zone in enumerate(body.character.worn) if zone.index in indices])

    if picture.draw_zones and not (picture.match or picture.coverage):
        paint_wire(canvas, solids(picture.struck), pen(colour(look.red, 0.6), 1.1))
    paint_wire(canvas, solids(picture.selected), pen(colour(look.canvas, 0.6), 3.6), pen(look.text, 1.6))


def _paint_volley(canvas: Canvas, volley: Volley, clay: Clay | None) -> None:
    shots.paint_pellets(canvas, volley, clay)
    points = bodies.body_points(volley.body, canvas.camera)
    top = points[(points @ canvas.camera.axes[1]).argmax()]
    for number, (offset, damage) in enumerate(zip(volley.offsets, volley.body_damage, strict=True), 1):
        canvas.label(top + offset, f"Body {number}: {figure(damage)}", canvas.look.text, above=True)


def _paint_sockets(canvas: Canvas, body: Body) -> None:
    rig = body.character.rig
    for socket in rig.sockets:
        if anchor := rig.anchor(socket.name):
            origin, _ = body.pose.frame(anchor)
            canvas.lines(body.pose.positions[anchor.bone], origin, pen(canvas.look.violet))
            canvas.dots(origin, 3, canvas.look.canvas, canvas.look.violet)
            canvas.label(origin, socket.name, canvas.look.violet)


def _paint_ghost(canvas: Canvas, picture: Picture) -> None:
    ghost, ink = picture.snapshot.server_body, canvas.look.violet
    if ghost:
        solids = targets(ghost, picture.snapshot.options).solids
        paint_wire(canvas, solids, pen(colour(canvas.look.text, 0.5), 1, DASHED))
        bodies.paint_skeleton(canvas, ghost, False, colour(ink, 0.7))


def _paint_before(canvas: Canvas, ghost: Ghost) -> None:
    aim, look = ghost.snapshot.targets, canvas.look
    solids = aim.solids.take([row for row, zone in enumerate(aim.zones) if zone.index in ghost.indices])
    paint_wire(canvas, solids, pen(colour(look.canvas, 0.7), 3), pen(look.violet, 1.5, DASHED))


def _paint_head(canvas: Canvas, picture: Picture) -> None:
    """The sphere in use. Online, also the one that follows the bone, to show how far they lie apart."""
    snapshot = picture.snapshot
    if snapshot.body.zones and picture.focus != "head":
        return
    pawn = pawn_of(snapshot.body.character)
    check = snapshot.trace and snapshot.trace.headshot
    if check and picture.focus == "head":
        shots.paint_head_check(canvas, check)
    if snapshot.options.online:
        animated = head_sphere(pawn, snapshot.body, replace(snapshot.options, online=False))
        if not isinstance(animated, str):
            shots.paint_head_sphere(canvas, animated, "animated head", in_use=False)
    sphere = head_sphere(pawn, snapshot.body, snapshot.options)
    if not isinstance(sphere, str):
        shots.paint_head_sphere(canvas, sphere, "online head" if snapshot.options.online else "", in_use=True)


def _paint_shot(canvas: Canvas, picture: Picture, clay: Clay | None) -> None:
    result = picture.snapshot.trace
    if result is None:
        return
    shots.paint_ray(canvas, result.ray, shots.ray_tip(result.body, result.ray), clay)
    shots.paint_hits(canvas, result, numbered=picture.shooting)
    if picture.shooting:
        shots.paint_mismatch(canvas, result)
    if picture.shooting and picture.focus == "passing":
        for passing in (*result.hits, *result.misses):
            if result.body.zones and passing.zone.index in picture.selected[-1:]:
                shots.paint_passing(canvas, passing, squares=picture.snapshot.shows_squares)


def paint_keyboard_aim(canvas: Canvas) -> None:
    """Shows that the view has the keys, and where Enter clicks."""
    canvas.painter.setPen(pen(canvas.look.accent, 1.5))
    canvas.painter.setBrush(Qt.BrushStyle.NoBrush)
    canvas.painter.drawRect(canvas.area.adjusted(1, 1, -1, -1))
    canvas.painter.drawEllipse(canvas.area.center(), 5, 5)


def _paint_captions(canvas: Canvas, picture: Picture) -> None:
    snapshot = picture.snapshot
    captions = {
        "Dashed: the server's pose": snapshot.server_body,
        "Dashed, violet: the zones as they were": picture.before and picture.before.indices,
        "Dashed, upright: the collision": picture.collision
        and len(_collision(snapshot.body))
        and not picture.volley,
        "Spheres: zones as the distance test sees them": snapshot.options.test == "distance"
        and snapshot.body.zones,
        "Stand-in skeleton (approximate)": snapshot.body.character.rig.stand_in and not picture.name,
    }
    text = "\n".join(caption for caption, applies in captions.items() if applies)
    area = QRectF(canvas.area).adjusted(10, 0, 0, -6)
    canvas.write(area, text, canvas.look.muted, Qt.AlignmentFlag.AlignBottom)
    canvas.write(area.adjusted(0, 4, -10, 0), picture.name, canvas.look.text, Qt.AlignmentFlag.AlignRight)
