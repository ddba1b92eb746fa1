"""The ground, the skeleton and the zones."""

import math
from collections.abc import Collection

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor

from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Floats
from rayscope.hits.character import Body
from rayscope.hits.zone import Zone
from rayscope.rig.anatomy import anatomy, major_bones
from rayscope.rig.names import Side, side_of
from rayscope_ui.hits.canvas import DASHED, Canvas, pen
from rayscope_ui.hits.colours import blend, zone_colour
from rayscope_ui.hits.solid_painting import Style, paint_solids
from rayscope_ui.theme import colour

_GRID_LINES = 4
"""On each side of the middle."""


def body_size(body: Body) -> float:
    """About its height when it stands."""
    rig = body.character.rig
    if not body.character.format.covers_body and len(body.solids):
        return 2 * body.solids.enclosure[1] or 1.0
    return anatomy(rig.skeleton).size * rig.scale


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


def body_points(body: Body, directions: Floats) -> Floats:
    """(n, 3) points that span the body along these directions, for framing it."""
    bones = shown_bones(body, everything=False)
    extremes = body.solids.farthest(directions).reshape(-1, 3)
    return np.concatenate([body.pose.positions[bones], _sticks(body, bones)[1], extremes])


def paint_ground(canvas: Canvas, body: Body) -> None:
    """A patch of grid under the body. Its lines are fixed in the world, so that walking shows."""
    rig = body.character.rig
    wanted = body_size(body) / 7
    power = 10.0 ** math.floor(math.log10(wanted))
    step = power * min((1, 2, 5, 10), key=lambda factor: abs(math.log(factor * power / wanted)))
    level = np.eye(3)[rig.up_vector == 0]
    middle = body.pose.positions[shown_bones(body, everything=False)].mean(axis=0) @ level.T
    floor = rig.up_vector * (rig.up_vector @ rig.position)
    reach = step * (_GRID_LINES + 0.5)
    starts, ends = [], []
    for axis in (0, 1):
        places = (round(middle[axis] / step) + np.arange(-_GRID_LINES, _GRID_LINES + 1)) * step
        half_chords = (
            np.sqrt(np.maximum(reach**2 - (places - middle[axis]) ** 2, 0))[:, None] * level[1 - axis]
        )
        centres = floor + places[:, None] * level[axis] + middle[1 - axis] * level[1 - axis]
        starts.append(centres - half_chords)
        ends.append(centres + half_chords)
    canvas.lines(np.concatenate(starts), np.concatenate(ends), pen(colour(canvas.look.muted, 0.22)))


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


def paint_sides(canvas: Canvas, body: Body) -> None:
    """The body's own left and right, on the floor beside it."""
    rig = body.character.rig
    middle = body.pose.positions[shown_bones(body, everything=False)].mean(axis=0)
    under = middle + rig.up_vector * (rig.up_vector @ (rig.position - middle))
    if math.hypot(*canvas.camera.on_screen(rig.rightward)) > 0.3 * canvas.camera.scale:
        for name, sign in (("left", -1), ("right", 1)):
            place = canvas.around(under + sign * rig.rightward * 0.42 * body_size(body))
            canvas.write(place.adjusted(-20, 0, 20, 0), name, canvas.look.muted)


def zone_side(body: Body, zone: Zone) -> Side | None:
    """What its hit group says, so that a wrong one shows. Without groups, its bone's."""
    character = body.character
    if zone.group is not None:
        return side_of(zone.format.groups.get(zone.group, ""))
    anchor = character.anchors.get(zone.bone)
    return anatomy(character.rig.skeleton).sides[anchor.bone] if anchor else None


def paint_skeleton(canvas: Canvas, body: Body, everything: bool, ink: QColor, *, bold: bool = False) -> None:
    bones = shown_bones(body, everything=False)
    if everything:
        canvas.lines(*_sticks(body, shown_bones(body, everything)), pen(colour(ink, 0.4)))
    canvas.lines(*_sticks(body, bones), pen(ink, 2.5 if bold else 1.0))
    canvas.dots(body.pose.positions[bones], 3 if bold else 1.6, canvas.look.canvas if bold else ink, ink, 1)


def zone_style(canvas: Canvas, body: Body, zone: Zone, strength: float, selected: bool = False) -> Style:
    """`strength` is 1 for full colour, and less for a zone that steps back. The right side is darker."""
    own, look = zone_colour(zone.type), canvas.look
    own = blend(own, "#101828", 0.36) if zone_side(body, zone) == "right" else own
    outline = (
        pen(look.text, 2)
        if selected
        else pen(blend(look.canvas, blend(own, look.text, 0.3), 0.55 + 0.45 * strength))
    )
    return Style(outline, blend(look.canvas if look.name == "light" else "#5a6378", own, strength, 0.88))


def paint_zones(
    canvas: Canvas, body: Body, solids: Solids, struck: Collection[int], selected: Collection[int]
) -> None:
    """When a shot has struck some zones, the others are paler."""
    strengths = [1.0 if zone.index in struck else 0.56 if struck else 0.8 for zone in body.zones]
    pairs = zip(body.zones, strengths, strict=True)
    paint_solids(
        canvas, solids, [zone_style(canvas, body, zone, each, zone.index in selected) for zone, each in pairs]
    )


def paint_wire(
    canvas: Canvas, solids: Solids, ink: QColor, *, dashed: bool = False, width: float = 1
) -> None:
    paint_solids(
        canvas, solids, [Style(pen(ink, width, DASHED) if dashed else pen(ink, width))] * len(solids)
    )
