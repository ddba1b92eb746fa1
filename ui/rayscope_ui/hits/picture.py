"""The viewport's whole picture, layer by layer."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QTransform

from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Floats, floats, vec3
from rayscope.hits.character import Body
from rayscope.hits.coverage import DEFAULT_SIZE, Coverage, coverage
from rayscope.hits.headshot import head_sphere
from rayscope.hits.volley import Volley
from rayscope.values import Vec3, figure
from rayscope_ui.hits import body_painting as bodies
from rayscope_ui.hits import shot_painting as shots
from rayscope_ui.hits.bench import Bench, Snapshot
from rayscope_ui.hits.camera import Camera
from rayscope_ui.hits.canvas import Canvas, pen
from rayscope_ui.hits.coverage_image import coloured, paint_legend
from rayscope_ui.hits.handles import ray_tip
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


def framed(bench: Bench, camera: Camera) -> Camera:
    """The camera that shows all of the body, and the shot's origin if that is near."""
    snapshot, directions = bench.snapshot, _screen_directions(camera)
    body = snapshot.body
    points = [bodies.body_points(body, directions)]
    if bench.collision and body.character.actor.has_head_settings:
        points.append(body.character.collision.farthest(directions).reshape(-1, 3))
    if bench.page == "volley" and snapshot.volley:
        points.append(points[0] + snapshot.volley.offsets[-1])
    if snapshot.trace and np.linalg.norm(
        snapshot.trace.ray.origin - points[0].mean(axis=0)
    ) < 1.6 * bodies.body_size(body):
        points.append(snapshot.trace.ray.origin[None])
    return camera.framing(np.concatenate(points))


def paint_picture(canvas: Canvas, bench: Bench) -> None:
    snapshot, look = bench.snapshot, canvas.look
    body = snapshot.body
    volley = snapshot.volley if bench.page == "volley" else None
    selected = [zone.index for zone in bench.zones]
    if not volley:
        columns = canvas.camera.project(bodies.body_points(body, _screen_directions(canvas.camera)))[:, 0]
        canvas.body_span = columns.min(), columns.max()
    bodies.paint_ground(canvas, body)
    bodies.paint_axes(canvas)
    if bench.collision and not volley:
        bodies.paint_wire(canvas, body.bounds, colour(look.muted, 0.16))
        bodies.paint_wire(canvas, body.character.collision, colour(look.muted, 0.5), dashed=True)
    if len(body.bounds) and 0 in selected:
        bodies.paint_wire(canvas, body.bounds, QColor(look.text), width=1.5)
    if bench.coverage and body.zones:
        _paint_coverage(canvas, bench)
    elif volley:
        _paint_queue(canvas, volley)
    else:
        struck = (
            [hit.zone.index for hit in snapshot.trace.hits]
            if snapshot.trace and bench.tool == "shoot"
            else []
        )
        bodies.paint_zones(canvas, body, snapshot.options.solids(body), struck, selected)
    if snapshot.server_body:
        _paint_ghost(canvas, bench)
    bare = not body.zones or bench.tool == "pose"
    if bare or not (bench.coverage or volley):
        bodies.paint_skeleton(
            canvas, body, bench.all_bones, colour(look.text, 0.85 if bare else 0.55), bold=bare
        )
    _paint_sockets(canvas, body)
    _paint_head(canvas, bench)
    if volley:
        _paint_volley(canvas, volley)
    elif snapshot.trace:
        _paint_shot(canvas, bench)
    if bench.tool == "pose" and bench.bone is not None:
        canvas.dots(body.pose.positions[bench.bone], 5, look.accent, look.canvas)
        canvas.label(
            body.pose.positions[bench.bone], body.character.rig.skeleton.bones[bench.bone], look.accent
        )
    _paint_captions(canvas, bench)


def _paint_coverage(canvas: Canvas, bench: Bench) -> None:
    snapshot, camera, painter = bench.snapshot, canvas.camera, canvas.painter
    result = seen_coverage(snapshot, camera)
    shown = coloured(result, bench.coverage or "zone")
    across, down = camera.on_screen(np.array([result.right, -result.up])) * result.side / result.size
    corner = camera.project(result.centre) - (across + down) * result.size / 2
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.setTransform(QTransform(*across.tolist(), *down.tolist(), *corner.tolist()))
    painter.drawImage(0, 0, shown.image)
    painter.restore()
    rows = [row for row, zone in enumerate(snapshot.body.zones) if zone in bench.zones]
    bodies.paint_wire(canvas, snapshot.body.solids.take(rows), QColor(canvas.look.text), width=1.2)
    canvas.keep_clear(paint_legend(painter, shown, QPointF(10, 6)))


def _paint_queue(canvas: Canvas, volley: Volley) -> None:
    solids = volley.options.solids(volley.body)
    queue = Solids.joined([replace(solids, centres=solids.centres + offset) for offset in volley.offsets])
    styles = [
        bodies.zone_style(canvas, zone, 1.0 if damage else 0.4)
        for damages in volley.zone_damage
        for zone, damage in zip(volley.body.zones, damages, strict=True)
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


def _paint_ghost(canvas: Canvas, bench: Bench) -> None:
    ghost, ink = bench.snapshot.server_body, canvas.look.violet
    if ghost:
        bodies.paint_wire(
            canvas, bench.snapshot.options.solids(ghost), colour(canvas.look.text, 0.5), dashed=True
        )
        bodies.paint_skeleton(canvas, ghost, False, colour(ink, 0.7))


def _paint_head(canvas: Canvas, bench: Bench) -> None:
    """The sphere in use. Online, also the one that follows the bone, to show how far they lie apart."""
    snapshot = bench.snapshot
    if snapshot.body.zones and bench.page != "head":
        return
    check = snapshot.trace and snapshot.trace.headshot
    if check and bench.page == "head":
        shots.paint_head_check(canvas, check)
    if snapshot.options.online:
        animated = head_sphere(snapshot.body, replace(snapshot.options, online=False))
        if not isinstance(animated, str):
            shots.paint_head_sphere(canvas, animated, "animated head", in_use=False)
    sphere = head_sphere(snapshot.body, snapshot.options)
    if not isinstance(sphere, str):
        shots.paint_head_sphere(canvas, sphere, "online head" if snapshot.options.online else "", in_use=True)


def _paint_shot(canvas: Canvas, bench: Bench) -> None:
    result = bench.snapshot.trace
    if result is None:
        return
    shots.paint_ray(canvas, result.ray, ray_tip(result.body, result.ray))
    shots.paint_hits(canvas, result, numbered=bench.tool == "shoot")
    if bench.tool == "shoot" and bench.page == "trace":
        for passing in (*result.hits, *result.misses):
            if passing.zone in bench.zones[-1:]:
                shots.paint_passing(canvas, passing)


def paint_keyboard_aim(canvas: Canvas) -> None:
    """Shows that the view has the keys, and where Enter clicks."""
    canvas.painter.setPen(pen(canvas.look.accent, 1.5))
    canvas.painter.setBrush(Qt.BrushStyle.NoBrush)
    canvas.painter.drawRect(canvas.area.adjusted(1, 1, -1, -1))
    canvas.painter.drawEllipse(canvas.area.center(), 5, 5)


def _paint_captions(canvas: Canvas, bench: Bench) -> None:
    snapshot = bench.snapshot
    captions = {
        "Dashed: the server's pose": snapshot.server_body,
        "Dashed, upright: the collision": bench.collision
        and len(snapshot.body.character.collision)
        and bench.page != "volley",
        "Spheres: zones as the distance test sees them": snapshot.options.test == "distance"
        and snapshot.body.zones,
        "Stand-in skeleton (approximate)": snapshot.body.character.rig.is_standin,
    }
    text = "\n".join(caption for caption, applies in captions.items() if applies)
    area = QRectF(canvas.area).adjusted(10, 0, 0, -6)
    canvas.write(area, text, canvas.look.muted, Qt.AlignmentFlag.AlignBottom)
