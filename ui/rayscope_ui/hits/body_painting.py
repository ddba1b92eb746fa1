"""Where a body is and how large, the ground under it, and its skeleton."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QRadialGradient, QTransform

from rayscope.geometry.transforms import Floats, floats
from rayscope.hits.character import Body, Character
from rayscope.hits.match import has_mesh
from rayscope.hits.zone import Zone
from rayscope.rig.anatomy import anatomy, major_bones
from rayscope.rig.clip import Clip
from rayscope.rig.names import Side, side_of
from rayscope_ui.hits.camera import Camera
from rayscope_ui.hits.canvas import Canvas, pen
from rayscope_ui.hits.colours import zone_colour
from rayscope_ui.hits.surfaces import Tint
from rayscope_ui.theme import colour

_GRID_LINES = 4
"""On each side of the middle."""


@lru_cache(maxsize=2)
def body_size(body: Body) -> float:
    """About its height when it stands."""
    rig = body.character.rig
    if body.character.format.covers_body or not len(body.solids):
        size = anatomy(rig.skeleton).size * rig.scale
    else:
        size = 2 * body.solids.enclosure[1] or 1.0
    if not has_mesh(body.character):
        return size
    # That measure is the same in every pose, so it stands unless the mesh shows it to be far off.
    corners = [body.vertices.min(axis=0), body.vertices.max(axis=0)]
    extent = float(
        np.ptp([*corners, *body.pose.positions[shown_bones(body, everything=False)]], axis=0).max()
    )
    return min(max(size, extent / 2), extent * 2) or size


def body_middle(body: Body) -> Floats:
    """Of its joints, but within its mesh."""
    middle = floats(body.pose.positions[shown_bones(body, everything=False)].mean(axis=0))
    return (
        middle.clip(body.vertices.min(axis=0), body.vertices.max(axis=0))
        if has_mesh(body.character)
        else middle
    )


@lru_cache(maxsize=2)
def floor_height(character: Character, clip: Clip | None) -> float:
    """Along the up axis: its origin's, unless the mesh starts the clip lower, as when that is at the hips."""
    up = character.rig.up_vector
    lowest = (character.body(clip).vertices @ up).min(initial=np.inf) if character.mesh else np.inf
    return float(min(up @ character.rig.position, lowest))


def shown_bones(body: Body, everything: bool) -> list[int]:
    major = major_bones(body.character.rig.skeleton).copy()
    major[[anchor.bone for anchor in body.character.anchors.values() if anchor]] = True
    return list(range(len(major))) if everything else np.flatnonzero(major).tolist()


def _sticks(body: Body, bones: list[int]) -> tuple[Floats, Floats]:
    """From each of these bones to its nearest ancestor among them, and to its tip."""
    skeleton, shown = body.character.rig.skeleton, set(bones)
    pairs = []
    for bone in bones:
        above = skeleton.bone_parents[bone]
        while above >= 0 and above not in shown:
            above = skeleton.bone_parents[above]
        if above >= 0:
            pairs.append((above, bone))
    pairs += [
        (bone, len(skeleton.bones) + tip) for tip, (bone, _) in enumerate(skeleton.tips) if bone in shown
    ]
    ends = np.concatenate([body.pose.positions, body.pose.tips])[
        np.array(pairs, dtype=np.intp).reshape(-1, 2)
    ]
    return ends[:, 0], ends[:, 1]


def body_points(body: Body, camera: Camera) -> Floats:
    """(n, 3) points that span the body on the screen."""
    bones = shown_bones(body, everything=False)
    outermost = camera.outermost(body.vertices, body.solids)
    return np.concatenate([body.pose.positions[bones], _sticks(body, bones)[1], outermost])


def paint_ground(canvas: Canvas, body: Body, height: float) -> None:
    """A patch of grid under the body, with its left and right. The lines stay put, so that walking shows."""
    rig, size = body.character.rig, body_size(body)
    wanted = size / 7
    power = 10.0 ** math.floor(math.log10(wanted))
    step = power * min((1, 2, 5, 10), key=lambda factor: abs(math.log(factor * power / wanted)))
    level = np.eye(3)[rig.up_vector == 0]
    middle = body_middle(body) @ level.T
    under = rig.up_vector * height + middle @ level
    reach = step * (_GRID_LINES + 0.5)
    starts, ends = [], []
    for axis in (0, 1):
        aside = (round(middle[axis] / step) + np.arange(-_GRID_LINES, _GRID_LINES + 1)) * step - middle[axis]
        half_chords = np.sqrt(np.maximum(reach**2 - aside**2, 0))[:, None] * level[1 - axis]
        starts.append(under + aside[:, None] * level[axis] - half_chords)
        ends.append(under + aside[:, None] * level[axis] + half_chords)
    canvas.lines(np.concatenate(starts), np.concatenate(ends), pen(colour(canvas.look.muted, 0.22)))
    _paint_shadow(canvas, under, level * 0.3 * size)
    if math.hypot(*canvas.camera.on_screen(rig.rightward)) > 0.3 * canvas.camera.scale:
        for name, sign in (("left", -1), ("right", 1)):
            place = canvas.around(under + sign * rig.rightward * 0.42 * size)
            canvas.write(place.adjusted(-20, 0, 20, 0), name, canvas.look.muted)


def _paint_shadow(canvas: Canvas, centre: Floats, radii: Floats) -> None:
    """A soft spot, which sets the body on the ground. `radii` are two vectors."""
    painter, camera = canvas.painter, canvas.camera
    fading = QRadialGradient(0, 0, 1)
    darkest = 0.16 if canvas.look.name == "light" else 0.55
    for place, share in ((0, 1), (0.35, 0.75), (0.7, 0.2), (1, 0)):
        fading.setColorAt(place, colour("#05080f", darkest * share))
    painter.save()
    painter.setTransform(QTransform(*camera.on_screen(radii).ravel(), *camera.project(centre)), True)
    painter.fillRect(QRectF(-1, -1, 2, 2), fading)
    painter.restore()


def paint_axes(canvas: Canvas) -> None:
    """The world's X, Y and Z, in the lower right corner."""
    corner = canvas.area.bottomRight() - QPointF(42, 40)
    for name, direction in zip("XYZ", canvas.camera.on_screen(np.eye(3)) / canvas.camera.scale, strict=True):
        if math.hypot(*direction) > 0.2:
            toward = QPointF(*direction.tolist())
            canvas.painter.setPen(pen(colour(canvas.look.muted, 0.7)))
            canvas.painter.drawLine(corner, corner + toward * 20)
            place = QRectF(0, 0, 16, 16)
            place.moveCenter(corner + toward * (20 + 8 / math.hypot(*direction)))
            canvas.write(place, name, canvas.look.muted, Qt.AlignmentFlag.AlignCenter)


def zone_side(body: Body, zone: Zone) -> Side | None:
    """What its hit group says, so that a wrong one shows. Without groups, its bone's."""
    character = body.character
    if zone.group is not None:
        return side_of(zone.format.groups.get(zone.group, ""))
    anchor = character.anchors.get(zone.bone)
    return anatomy(character.rig.skeleton).sides[anchor.bone] if anchor else None


def paint_skeleton(canvas: Canvas, body: Body, everything: bool, ink: QColor, width: float = 1) -> None:
    """Wide sticks are there to be picked, so they have a rim and hollow joints that show on any colour."""
    bones, bold = shown_bones(body, everything=False), width > 2
    if everything:
        canvas.lines(*_sticks(body, shown_bones(body, everything)), pen(colour(ink, 0.4)))
    sticks = _sticks(body, bones)
    if bold:
        canvas.lines(*sticks, pen(colour(canvas.look.canvas, 0.6), width + 2))
    canvas.lines(*sticks, pen(ink, width))
    canvas.dots(body.pose.positions[bones], 0.6 + width, canvas.look.canvas if bold else ink, ink, 1)


def zone_tint(body: Body, zone: Zone, strength: float) -> Tint:
    """The right side is darker."""
    own = zone_colour(zone.type)
    return Tint((own.darker(150) if zone_side(body, zone) == "right" else own).name(), strength)
