"""A ray, what it passes, and the head check."""

import math

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor

from rayscope.geometry.ray import Ray
from rayscope.geometry.shapes import SPHERE
from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Floats, floats
from rayscope.hits.actor import HeadCheck, HeadSphere
from rayscope.hits.character import Body
from rayscope.hits.trace import Miss, Passing, Trace
from rayscope.hits.verdict import mismatch
from rayscope.hits.volley import Volley
from rayscope.values import figure
from rayscope_ui.hits.body_painting import body_middle, body_size
from rayscope_ui.hits.camera import Camera
from rayscope_ui.hits.canvas import DASHED, Canvas, pen, polygon
from rayscope_ui.hits.colours import zone_colour
from rayscope_ui.hits.solid_painting import paint_wire
from rayscope_ui.hits.surfaces import Clay
from rayscope_ui.theme import colour

_END_ON = 0.03
"""The sine within which a ray runs along the line of sight, and is drawn as a crosshair."""
_MOST_BADGES = 12
_STEPS = 1024
"""Along a line, at which it is tested against the mesh."""


def is_end_on(camera: Camera, ray: Ray) -> bool:
    return math.hypot(*camera.on_screen(ray.direction)) < _END_ON * camera.scale


def ray_tip(body: Body, ray: Ray) -> Floats:
    """The ray's end or, if it has none, a point a little past the body."""
    if math.isfinite(ray.length):
        return ray.at(ray.length)
    return ray.at(ray.nearest(body_middle(body)) + 0.6 * body_size(body))


def _visible_part(camera: Camera, ray: Ray) -> Floats:
    """(2, 3): the ends of the part of the ray that can be in view."""
    reach = math.hypot(*camera.pixels) / max(
        math.hypot(*camera.on_screen(ray.direction)), _END_ON * camera.scale
    )
    middle = float((camera.target - ray.origin) @ ray.direction)
    return ray.at(np.clip([middle - reach, middle + reach], 0, ray.length))


def _paint_lines(
    canvas: Canvas, starts: Floats, ends: Floats, clay: Clay | None, ink: QColor, width: float
) -> None:
    """From (n, 3) to (n, 3), and faint where the mesh hides them."""
    if clay is None:
        canvas.lines(starts, ends, pen(ink, width))
        return
    points = np.linspace(starts, ends, _STEPS + 1, axis=1)
    hidden = clay.hides((points[:, 1:] + points[:, :-1]).reshape(-1, 3) / 2).reshape(-1, _STEPS)
    for chosen, share in ((hidden, 0.35), (~hidden, 1)):
        # Each run of steps starts and stops where the flag changes.
        ends_of_runs = points[np.diff(chosen, prepend=False, append=False)]
        canvas.lines(ends_of_runs[::2], ends_of_runs[1::2], pen(colour(ink, ink.alphaF() * share), width))


def paint_ray(canvas: Canvas, ray: Ray, tip: Floats, clay: Clay | None) -> None:
    ink, painter = canvas.look.red, canvas.painter
    canvas.keep_clear(canvas.around(ray.origin))
    canvas.keep_clear(canvas.around(tip))
    if is_end_on(canvas.camera, ray):
        centre = canvas.at(ray.at(ray.nearest(canvas.camera.target)))
        for stroke in (pen(canvas.look.canvas, 4), pen(ink, 1.6)):
            painter.setPen(stroke)
            for arm in (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)):
                painter.drawLine(centre + arm * 6, centre + arm * 13)
        return
    start, end = _visible_part(canvas.camera, ray)[:, None]
    _paint_lines(canvas, start, end, clay, QColor(ink), 1.5)
    along = canvas.camera.on_screen(ray.direction)
    along /= math.hypot(*along)
    across = floats((-along[1], along[0]))
    painter.setBrush(QColor(ink))
    painter.drawPolygon(
        polygon(
            canvas.camera.project(tip)
            + floats([along * 6, across * 4.5 - along * 6, -across * 4.5 - along * 6])
        )
    )


def paint_hits(canvas: Canvas, result: Trace, *, numbered: bool) -> None:
    """The stretch inside each zone, a full dot where it enters, a hollow one where it leaves."""
    if not result.hits:
        return
    ink, paper = canvas.look.red, canvas.look.canvas
    entries = result.ray.at([hit.entry for hit in result.hits])
    exits = result.ray.at([hit.exit for hit in result.hits])
    canvas.lines(entries, exits, pen(ink, 3.5))
    canvas.dots(exits, 3.5, paper, ink)
    canvas.dots(entries, 4, ink, paper, 1)
    for number, entry in enumerate(entries[: _MOST_BADGES * numbered], 1):
        canvas.badge(entry, str(number), ink)


def paint_mismatch(canvas: Canvas, result: Trace) -> None:
    """Marks where the shot meets the character and no zone, or a zone and not the character."""
    if words := mismatch(result):
        point = result.ray.at((result.mesh or result.hits[0]).entry)
        if result.mesh:
            canvas.dots(point, 4, canvas.look.canvas, canvas.look.red, 2)
        canvas.label(point, words, canvas.look.red if result.mesh else canvas.look.accent)


def _perpendicular(canvas: Canvas, centre: Floats, foot: Floats, text: str, ink: str) -> None:
    canvas.lines(centre, foot, pen(canvas.look.canvas, 4))
    canvas.lines(centre, foot, pen(ink, 1.6))
    canvas.dots(floats([centre, foot]), 2.6, ink, canvas.look.canvas, 1)
    canvas.label((centre + foot) / 2, text, ink)


def _compared(distance_squared: float, limit: float, name: str) -> str:
    sign = "<" if distance_squared < limit else "≥"
    return f"d² {figure(distance_squared, 4)} {sign} {name} {figure(limit, 4)}"


def paint_passing(canvas: Canvas, passing: Passing, *, squares: bool) -> None:
    """For a miss, the gap to the zone. With `squares`, the perpendicular from its centre to the ray."""
    if squares:
        squared, radius = passing.distance_squared, passing.radius
        text = f"d² {figure(squared, 4)}" if radius is None else _compared(squared, radius**2, "r²")
        _perpendicular(
            canvas, passing.centre, passing.foot, f"{passing.zone.label}: {text}", canvas.look.text
        )
    if isinstance(passing, Miss):
        canvas.lines(*passing.gap, pen(canvas.look.red, 3))
        canvas.label(
            sum(passing.gap, np.zeros(3)) / 2, f"missed by {figure(passing.miss_by, 3)}", canvas.look.red
        )


def sphere_solid(sphere: HeadSphere, up: Floats) -> Solids:
    """With its X upward, so that its seam is drawn as the equator."""
    axes = np.roll(np.eye(3), int(np.abs(up).argmax()), axis=0)
    return Solids.of(SPHERE, sphere.centre, axes, (0, sphere.radius, sphere.radius))


def paint_head_sphere(canvas: Canvas, sphere: HeadSphere, text: str, *, in_use: bool) -> None:
    solid = sphere_solid(sphere, canvas.camera.rig.up_vector)
    if in_use:
        paint_wire(canvas, solid, pen(canvas.look.amber, 1.5), fill=colour(zone_colour("head"), 0.45))
    else:
        paint_wire(canvas, solid, pen(canvas.look.muted, 1, DASHED))
    if text:
        right, up, _ = canvas.camera.axes * sphere.radius * math.sqrt(0.5)
        canvas.label(
            sphere.centre + (right - up if in_use else up - right),
            text,
            canvas.look.amber if in_use else canvas.look.muted,
        )


def paint_head_check(canvas: Canvas, check: HeadCheck) -> None:
    """The segment from `Loc`, and the distance that decides."""
    if check.segment:
        canvas.lines(*check.segment, pen(colour(canvas.look.amber, 0.45), 6))
        canvas.dots(check.segment[0], 4, canvas.look.amber, canvas.look.canvas, 1)
        canvas.label(check.segment[0], "Loc", canvas.look.amber)
    if check.sphere and check.nearest is not None and check.distance_squared is not None:
        text = _compared(check.distance_squared, check.sphere.radius**2, "threshold")
        _perpendicular(
            canvas,
            check.sphere.centre,
            check.nearest,
            text,
            canvas.look.green if check.hit else canvas.look.text,
        )


def paint_pellets(canvas: Canvas, volley: Volley, clay: Clay | None) -> None:
    ink = canvas.look.red
    _paint_lines(canvas, volley.ray.origin[None], volley.ends, clay, colour(ink, 0.4), 1)
    _, _, pellets = paying = np.nonzero(volley.paid)
    wounds = volley.ray.origin + volley.directions[pellets] * volley.entries[paying][:, None]
    canvas.dots(wounds, 2.4, ink, canvas.look.canvas, 0.8)
