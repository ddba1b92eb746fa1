"""The grips by which a ray, a zone or a joint is dragged."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtGui import QColor

from rayscope.geometry.transforms import Floats, floats, normalised, rotation_about, vec3
from rayscope.hits import adjusting
from rayscope.hits.character import Body
from rayscope.hits.zone import Zone
from rayscope.scene.editing import with_joint, with_shot
from rayscope.scene.model import Scene
from rayscope.scene.resolve import Setup
from rayscope.scene.zone_edits import with_replaced
from rayscope.values import decimals_for, rounded
from rayscope_ui.hits.camera import Camera
from rayscope_ui.hits.canvas import Canvas, pen
from rayscope_ui.hits.shot_painting import is_end_on, ray_tip
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.theme import theme

GRAB_PIXELS = 9
_ARM_PIXELS = 54
_SHORTEST_STALK = 30
"""Pixels. The grips of a small zone stand off from it, or they would hide it and each other."""
_BEYOND_FACE = 24
"""Pixels from the grip of a box's face to the one that moves both faces."""
_FORESHORTENED = 0.2
"""An axis that shows less of its length than this cannot be dragged along."""
_FACE_ON = 0.3
_RING = np.linspace(0, math.tau, 65)


@dataclass(frozen=True, eq=False)
class Drag:
    camera: Camera
    start: Floats
    now: Floats
    """Pixels."""

    @property
    def shift(self) -> Floats:
        return self.camera.in_world(self.now - self.start)

    @property
    def decimals(self) -> int:
        """Enough to tell one pixel from the next."""
        return decimals_for(1 / self.camera.scale, 1)

    def along(self, axis: Floats) -> float:
        """How far to go along a unit axis to follow the pointer best."""
        seen = self.camera.on_screen(axis)
        return float((self.now - self.start) @ seen / (seen @ seen))

    def turn(self, centre: Floats, axis: Floats) -> Floats:
        """(3, 3): about the axis, by as much as the pointer has gone round it."""
        sight = self.camera.sight
        if abs(axis @ sight) < _FACE_ON:
            # A ring seen edge on is rolled like a wheel.
            return rotation_about(
                axis, self.along(normalised(np.cross(sight, axis))) * self.camera.scale / _ARM_PIXELS
            )
        under = [self.camera.unproject(pixel) - centre for pixel in (self.start, self.now)]
        first, second = (point - sight * (point @ axis) / (sight @ axis) for point in under)
        return rotation_about(axis, math.atan2(np.cross(first, second) @ axis, first @ second))


@dataclass(frozen=True, eq=False)
class Handle:
    name: str
    label: str
    """Of the undo step."""
    points: Floats
    """(1, 3) for a grip, or (n, 3) round a ring."""
    ink: str
    dragged: Callable[[Drag], Scene]
    root: Floats | None = None
    """Where a grip's stalk starts."""
    letter: str = ""
    square: bool = False


def handles(model: ViewModel, camera: Camera) -> list[Handle]:
    body, setup, shown = model.snapshot.body, model.setup, model.picture.snapshot
    if model.state.page == "game" and (shown.moment, shown.shot) != (model.moment, model.shot):
        return []
    if model.state.tool == "shoot":
        return list(_ray_handles(model, camera))
    if model.state.tool == "pose":
        bone = model.bone
        if bone is None:
            return []

        def posed(turn: Floats) -> Scene:
            return with_joint(
                setup, body.character.rig.skeleton.bones[bone], adjusting.turned_joint(body, bone, turn)
            )

        return list(
            _rings(camera, body.pose.positions[bone], body.pose.rotations[bone], "Pose a joint", posed)
        )
    zones = [zone for zone in model.zones if zone in body.character.worn]
    if not zones:
        return []
    row = body.character.worn.index(zones[-1])
    if model.state.tool == "turn":

        def turned(turn: Floats) -> Scene:
            return with_replaced(setup, (adjusting.turned(body, zone, turn) for zone in zones))

        return list(_rings(camera, body.worn.centres[row], body.worn.axes[row], "Turn a zone", turned))
    return list(
        (_move_handles if model.state.tool == "move" else _resize_handles)(setup, body, zones, row, camera)
    )


def _axis_inks() -> tuple[str, str, str]:
    return theme().red, theme().green, theme().accent


def _shows(camera: Camera, axis: Floats) -> bool:
    return math.hypot(*camera.on_screen(axis)) > _FORESHORTENED * camera.scale


def _ray_handles(model: ViewModel, camera: Camera) -> Iterator[Handle]:
    shot, place, scene = model.shot, model.shot_place, model.setup.scene
    # Seen end on, both ends lie where the user has just clicked, and a drag from there should orbit.
    if shot is None or place is None or is_end_on(camera, ray := shot.ray()):
        return
    ends = floats([ray.origin, ray_tip(model.snapshot.body, ray)])

    def dragged(end: int, drag: Drag) -> Scene:
        origin, tip = (point + drag.shift * (at == end) for at, point in enumerate(ends))
        return with_shot(
            scene,
            place,
            origin=shot.origin if end else vec3(origin.round(drag.decimals)),
            direction=vec3(normalised(tip - origin).round(4)),
            length=shot.length and rounded(math.dist(tip, origin), 4),
        )

    yield Handle("origin", "Move a shot", ends[:1], theme().red, partial(dragged, 0))
    yield Handle("tip", "Aim a shot", ends[1:], theme().red, partial(dragged, 1))


def _move_handles(setup: Setup, body: Body, zones: list[Zone], row: int, camera: Camera) -> Iterator[Handle]:
    centre = body.worn.centres[row]

    def dragged(axis: Floats | None, drag: Drag) -> Scene:
        shift = drag.shift if axis is None else axis * drag.along(axis)
        return with_replaced(setup, (adjusting.moved(body, zone, shift, drag.decimals) for zone in zones))

    yield Handle("centre", "Move a zone", centre[None], theme().text, partial(dragged, None))
    axes = body.character.frame(zones[-1], body.pose).offset_axes
    signs = np.where(floats(body.character.placement(zones[-1]).offset_factors) < 0, -1, 1)
    for letter, axis, ink in zip("XYZ", (axes * signs).T, _axis_inks(), strict=True):
        if _shows(camera, axis):
            grip = centre + axis * _ARM_PIXELS / camera.scale
            yield Handle(letter, "Move a zone", grip[None], ink, partial(dragged, axis), centre, letter)


def _resize_handles(
    setup: Setup, body: Body, zones: list[Zone], row: int, camera: Camera
) -> Iterator[Handle]:
    shape, centre, sizes, axes = (
        body.worn.shapes[row],
        body.worn.centres[row],
        body.worn.sizes[row],
        body.worn.axes[row].T,
    )
    if not shape.is_round:
        grips = [(letter, part, axes[part]) for part, letter in enumerate("XYZ")]
    else:
        # The radius is gripped on the outline, where it shows at full length.
        across = (
            np.cross(axes[0], camera.sight)
            if "height" in shape.dimensions and _shows(camera, axes[0])
            else camera.axes[0]
        )
        grips = [("r", 1, normalised(across)), *([("h", 0, axes[0])] if "height" in shape.dimensions else [])]

    def dragged(part: int, axis: Floats, drag: Drag) -> Scene:
        factor = max(1 + drag.along(axis) / sizes[part], 0.02)
        return with_replaced(setup, (adjusting.resized(body, zone, part, factor) for zone in zones))

    def face_dragged(part: int, side: int, drag: Drag) -> Scene:
        moves = part, side, drag.along(axes[part] * side), drag.decimals
        boxes = (zone for zone in zones if not zone.solid.is_round)
        return with_replaced(setup, (adjusting.with_face_moved(body, zone, *moves) for zone in boxes))

    for letter, part, axis in grips:
        if not _shows(camera, axis):
            continue
        ink, per_pixel = _axis_inks()[part], 1 / math.hypot(*camera.on_screen(axis))
        reach = max(sizes[part], _SHORTEST_STALK * per_pixel)
        if not shape.is_round:
            for side, sign in ((1, "+"), (-1, "-")):
                face, pulled = centre + axis * side * reach, partial(face_dragged, part, side)
                yield Handle(sign + letter, "Move a face", face[None], ink, pulled, centre, square=True)
            reach += _BEYOND_FACE * per_pixel
        if sizes[part] > 0:
            grip = centre + axis * reach
            yield Handle(
                letter, "Resize a zone", grip[None], ink, partial(dragged, part, axis), centre, letter
            )


def _rings(
    camera: Camera, centre: Floats, axes: Floats, label: str, turned: Callable[[Floats], Scene]
) -> Iterator[Handle]:
    def dragged(axis: Floats, drag: Drag) -> Scene:
        return turned(drag.turn(centre, axis))

    for part, (letter, ink) in enumerate(zip("XYZ", _axis_inks(), strict=True)):
        first, second = np.delete(axes.T, part, axis=0) * _ARM_PIXELS / camera.scale
        ring = centre + np.cos(_RING)[:, None] * first + np.sin(_RING)[:, None] * second
        yield Handle(letter, label, ring, ink, partial(dragged, axes[:, part]), letter=letter)


def handle_at(offered: list[Handle], camera: Camera, pixel: Floats) -> Handle | None:
    def distance(handle: Handle) -> float:
        return float(np.linalg.norm(camera.project(handle.points) - pixel, axis=1).min())

    return min((handle for handle in offered if distance(handle) <= GRAB_PIXELS), key=distance, default=None)


def _clearest_point(camera: Camera, handle: Handle, offered: list[Handle]) -> Floats:
    """Where a ring lies farthest from the others on the screen. A grip has only its one point."""
    others = [other.points for other in offered if other is not handle] or [handle.points]
    apart = camera.on_screen(handle.points[:, None] - np.concatenate(others))
    return floats(handle.points[np.linalg.norm(apart, axis=2).min(axis=1).argmax()])


def paint_handles(canvas: Canvas, offered: list[Handle], hovered: str | None) -> None:
    for handle in offered:
        if len(handle.points) > 1:
            width = 3.4 if handle.name == hovered else 2
            for stroke in (pen(canvas.look.canvas, width + 2), pen(handle.ink, width)):
                canvas.lines(handle.points[:-1], handle.points[1:], stroke)
    grips = [
        (handle, _clearest_point(canvas.camera, handle, offered), 3 if handle.name == hovered else 1.6)
        for handle in offered
    ]
    for handle, grip, width in grips:
        if handle.root is not None:
            canvas.lines(handle.root, grip, pen(handle.ink, width))
    for handle, grip, width in grips:
        if handle.square:
            canvas.painter.setPen(pen(canvas.look.canvas if handle.name != hovered else handle.ink, width))
            canvas.painter.setBrush(QColor(handle.ink))
            canvas.painter.drawRect(canvas.around(grip).adjusted(3, 3, -3, -3))
        elif handle.name != "tip" or handle.name == hovered:
            canvas.dots(grip, 7.5 if handle.letter else 5, canvas.look.canvas, handle.ink, width)
        canvas.write(canvas.around(grip), handle.letter, handle.ink)
