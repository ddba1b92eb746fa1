"""The viewport's whole picture, layer by layer."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QTransform

from rayscope.games.unreal2.head_check import head_sphere
from rayscope.games.unreal2.pawn import pawn_of
from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Floats, floats, vec3
from rayscope.hits.character import Body
from rayscope.hits.coverage import DEFAULT_SIZE, Coverage, coverage
from rayscope.hits.targets import targets
from rayscope.hits.volley import Volley
from rayscope.values import Vec3, figure
from rayscope_ui.hits import body_painting as bodies
from rayscope_ui.hits import shot_painting as shots
from rayscope_ui.hits.camera import Camera
from rayscope_ui.hits.canvas import Canvas, pen
from rayscope_ui.hits.coverage_image import coloured, paint_legend
from rayscope_ui.hits.snapshot import Picture, Snapshot
from rayscope_ui.hits.solid_painting import paint_solids
from rayscope_ui.theme import colour

_SMALLEST_MAP = 64


def seen_coverage(snapshot: Snapshot, camera: Camera) -> Coverage:
    """The map from the camera's direction, with about a ray for each pixel that the body covers."""
    spans = np.ptp(camera.project(bodies.body_points(snapshot.body, _screen_directions(camera))), axis=0)
    size = int(np.clip(spans.max(), _SMALLEST_MAP, DEFAULT_SIZE))
    return _latest_map(snapshot, vec3(camera.sight), vec3(camera.axes[1]), size)


@lru_cache(maxsize=1)
def _latest_map(snapshot: Snapshot, sight: Vec3, up: Vec3, size: int) -> Coverage:
    """Panning, hovering and selecting repaint the same map."""
    return coverage(snapshot.body, floats(sight), snapshot.options, size, floats(up))


def _screen_directions(camera: Camera) -> Floats:
    return np.concatenate([camera.axes[:2], -camera.axes[:2]])


def _collision(body: Body) -> Solids:
    """The cylinders that stand round the body, where the game tests them."""
    gate = body.character.gate
    return gate.solids if gate and gate.on_floor else body.worn.take(())


def framed(picture: Picture, camera: Camera) -> Camera:
    """The camera that shows all of the body, and the shot's origin if that is near."""
    snapshot, directions = picture.snapshot, _screen_directions(camera)
    body = snapshot.body
    points = [bodies.body_points(body, directions)]
    if picture.collision and body.character.actor.checks_head:
        points.append(_collision(body).farthest(directions).reshape(-1, 3))
    if picture.volley:
        points.append(points[0] + picture.volley.offsets[-1])
    if snapshot.trace and np.linalg.norm(
        snapshot.trace.ray.origin - points[0].mean(axis=0)
    ) < 1.6 * bodies.body_size(body):
        points.append(snapshot.trace.ray.origin[None])
    return camera.framing(np.concatenate(points))


def paint_picture(canvas: Canvas, picture: Picture) -> None:
    snapshot, look = picture.snapshot, canvas.look
    body = snapshot.body
    volley, selected = picture.volley, picture.selected
    if not volley:
        columns = canvas.camera.project(bodies.body_points(body, _screen_directions(canvas.camera)))[:, 0]
        canvas.body_span = columns.min(), columns.max()
    bodies.paint_ground(canvas, body)
    bodies.paint_sides(canvas, body)
    bodies.paint_axes(canvas)
    if picture.collision and not volley:
        bodies.paint_wire(canvas, body.bounds, colour(look.muted, 0.16))
        bodies.paint_wire(canvas, _collision(body), colour(look.muted, 0.5), dashed=True)
    if len(body.bounds) and 0 in selected:
        bodies.paint_wire(canvas, body.bounds, QColor(look.text), width=1.5)
    if picture.coverage and snapshot.targets.zones:
        _paint_coverage(canvas, picture)
    elif volley:
        _paint_queue(canvas, volley)
    else:
        struck = (
            [hit.zone.index for hit in snapshot.trace.hits] if snapshot.trace and picture.shooting else []
        )
        bodies.paint_zones(
            canvas, body, snapshot.targets.solids.take(range(len(body.zones))), struck, selected
        )
    if snapshot.server_body:
        _paint_ghost(canvas, picture)
    bare = not body.zones or picture.posing
    if bare or not (picture.coverage or volley):
        bodies.paint_skeleton(
            canvas, body, picture.all_bones, colour(look.text, 0.85 if bare else 0.55), bold=bare
        )
    _paint_sockets(canvas, body)
    _paint_head(canvas, picture)
    if volley:
        _paint_volley(canvas, volley)
    elif snapshot.trace:
        _paint_shot(canvas, picture)
    if picture.posing and picture.joint is not None:
        canvas.dots(body.pose.positions[picture.joint], 5, look.accent, look.canvas)
        canvas.label(
            body.pose.positions[picture.joint], body.character.rig.skeleton.bones[picture.joint], look.accent
        )
    _paint_captions(canvas, picture)


def _paint_coverage(canvas: Canvas, picture: Picture) -> None:
    snapshot, camera, painter = picture.snapshot, canvas.camera, canvas.painter
    result = seen_coverage(snapshot, camera)
    shown = coloured(result, picture.coverage or "zone")
    across, down = camera.on_screen(result.grid.axes[:2]) * result.grid.step
    corner = camera.project(result.grid.centre) - (across + down) * result.grid.size / 2
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.setTransform(QTransform(*across.tolist(), *down.tolist(), *corner.tolist()))
    painter.drawImage(0, 0, shown.image)
    painter.restore()
    rows = [row for row, zone in enumerate(snapshot.body.zones) if zone.index in picture.selected]
    bodies.paint_wire(canvas, snapshot.body.solids.take(rows), QColor(canvas.look.text), width=1.2)
    canvas.keep_clear(paint_legend(painter, shown, QPointF(10, 6)))


def _paint_queue(canvas: Canvas, volley: Volley) -> None:
    solids = volley.targets.solids
    queue = Solids.joined([replace(solids, centres=solids.centres + offset) for offset in volley.offsets])
    styles = [
        bodies.zone_style(canvas, volley.body, zone, 1.0 if damage else 0.4)
        for damages in volley.zone_damage
        for zone, damage in zip(volley.targets.zones, damages, strict=True)
    ]
    paint_solids(canvas, queue, styles)


def _paint_volley(canvas: Canvas, volley: Volley) -> None:
    shots.paint_pellets(canvas, volley)
    top = volley.body.pose.positions[(volley.body.pose.positions @ canvas.camera.axes[1]).argmax()]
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
        bodies.paint_wire(
            canvas,
            targets(ghost, picture.snapshot.options).solids,
            colour(canvas.look.text, 0.5),
            dashed=True,
        )
        bodies.paint_skeleton(canvas, ghost, False, colour(ink, 0.7))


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


def _paint_shot(canvas: Canvas, picture: Picture) -> None:
    result = picture.snapshot.trace
    if result is None:
        return
    shots.paint_ray(canvas, result.ray, shots.ray_tip(result.body, result.ray))
    shots.paint_hits(canvas, result, numbered=picture.shooting)
    if picture.shooting and picture.focus == "passing":
        for passing in (*result.hits, *result.misses):
            if result.body.zones and passing.zone.index in picture.selected[-1:]:
                shots.paint_passing(canvas, passing)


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
        "Dashed, upright: the collision": picture.collision
        and len(_collision(snapshot.body))
        and not picture.volley,
        "Spheres: zones as the distance test sees them": snapshot.options.test == "distance"
        and snapshot.body.zones,
        "Stand-in skeleton (approximate)": snapshot.body.character.rig.stand_in,
    }
    text = "\n".join(caption for caption, applies in captions.items() if applies)
    area = QRectF(canvas.area).adjusted(10, 0, 0, -6)
    canvas.write(area, text, canvas.look.muted, Qt.AlignmentFlag.AlignBottom)
