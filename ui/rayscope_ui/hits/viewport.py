"""The 3D view: it holds the camera, and turns the mouse and the keys into intent."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QHelpEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from rayscope.errors import InputError
from rayscope.geometry.transforms import Floats, floats, vec3
from rayscope.scene.model import Scene
from rayscope.scene.view import CameraSettings
from rayscope.values import LARGEST, decimals_for, figure, rounded
from rayscope_ui.hits.body_painting import body_middle, body_size, shown_bones
from rayscope_ui.hits.camera import Camera
from rayscope_ui.hits.canvas import Canvas
from rayscope_ui.hits.colours import zone_kind
from rayscope_ui.hits.handles import Drag, Handle, handle_at, handles, paint_handles
from rayscope_ui.hits.picking import joint_under, part_under, shot_through, zones_under
from rayscope_ui.hits.picture import framed, paint_keyboard_aim, picture_image
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.jobs import any_busy
from rayscope_ui.theme import theme
from rayscope_ui.widgets.controls import plain_tip
from rayscope_ui.widgets.steering import ARROWS, ZOOM_KEYS, notches

_DEGREES_PER_PIXEL = 0.45
_ZOOM_PER_NOTCH = 1.18
_KEY_STEP = 24
"""Pixels of drag that an arrow key stands for."""
_SAME_SPOT = 3
"""Pixels within which a second click selects the zone behind."""
_TRAVELS = 0.3
"""The camera goes with a clip that ends farther from its start than this share of the body's size."""
_ZONE_MARGIN = 1.5
_REFINE_MS = 200


@dataclass(eq=False)
class _Press:
    pixel: Floats
    camera: Camera
    pans: bool
    handle: Handle | None
    scene: Scene
    dragging: bool = False


def _pixel(position: QPointF) -> Floats:
    return floats((position.x(), position.y()))


class Viewport(QWidget):
    camera_moved = Signal()

    def __init__(self, model: ViewModel) -> None:
        super().__init__()
        self.setObjectName("viewport")
        self.setAccessibleName("3D view")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setMinimumSize(120, 100)
        self._model = model
        self.settings = CameraSettings()
        self._press: _Press | None = None
        self._hovered: str | None = None
        self._clicked = floats((-np.inf, -np.inf))
        self._by_keyboard = False
        self._shown: Camera | None = None
        """The camera last drawn with."""
        self._followed: Floats | None = None
        self._travel: tuple[object, bool] = None, False
        self._subject: object = None
        self._image, self._is_draft = QImage(), True
        self._refine = QTimer(self, singleShot=True, interval=_REFINE_MS)
        self._refine.timeout.connect(self.update)
        model.outgrown.connect(self.frame_all)

    @property
    def camera(self) -> Camera:
        settings = self.settings
        rig, pixels = self._model.setup.character.rig, (self.width(), self.height())
        camera = Camera(
            rig,
            settings.yaw,
            settings.pitch,
            floats(settings.target or (0, 0, 0)),
            settings.height or 1.0,
            pixels,
        )
        if settings.target is None or settings.height is None:
            whole = framed(self._model.picture, camera)
            camera = replace(
                whole,
                target=camera.target if settings.target else whole.target,
                height=settings.height or whole.height,
            )
        return camera

    def restore(self, settings: CameraSettings) -> None:
        """Without a target and a height, the view fits the body until the user changes something."""
        self.settings, self._shown, self._followed, self._press = settings, None, None, None
        self.update()
        self.camera_moved.emit()

    def hold_still(self) -> None:
        """From now on the view stays as it is, so that it does not jump as zones and poses change."""
        if self._shown and self.settings.height is None:
            self._keep(self._shown)

    def _keep(self, camera: Camera) -> None:
        """With no more digits than show, so that the saved scene gives these very pixels and opens."""
        self.settings = CameraSettings(
            yaw=round(camera.yaw, 3),
            pitch=round(camera.pitch, 3),
            target=vec3(camera.target.round(decimals_for(camera.height, 6)).clip(-LARGEST, LARGEST)),
            height=min(rounded(camera.height, 6), LARGEST),
        )

    def look(self, camera: Camera) -> None:
        self._keep(camera)
        self.update()
        self.camera_moved.emit()

    def look_from(self, yaw: float, pitch: float) -> None:
        self.restore(CameraSettings(yaw=yaw, pitch=pitch))

    def frame_all(self) -> None:
        self.look_from(self.settings.yaw, self.settings.pitch)

    def follow(self) -> None:
        """Keeps up with a body that walks away."""
        model = self._model
        rig, clip, body = model.setup.character.rig, model.clip, model.snapshot.body
        root = shown_bones(body, everything=False)[0]
        level = np.eye(3) - np.outer(rig.up_vector, rig.up_vector)
        before, self._followed = self._followed, level @ body.pose.positions[root]
        if before is None or not self.settings.target:
            return
        if self._travel[0] is not clip:
            times = np.linspace(0, clip.duration, 5) if clip else [0.0]
            path = floats([level @ rig.pose(clip, time).positions[root] for time in times])
            self._travel = clip, bool(np.ptp(path, axis=0).max() > _TRAVELS * body_size(body))
        if self._travel[1]:
            camera = self.camera
            self._keep(replace(camera, target=camera.target + self._followed - before))

    def frame_zones(self) -> None:
        """The selected ones, with room round them for their grips and their neighbours."""
        model, camera = self._model, self.camera
        body = model.snapshot.body
        rows = [row for row, zone in enumerate(body.character.worn) if zone in model.zones]
        if rows:
            # A sphere round them needs the same room from every side, so they stay in view while orbiting.
            centre, radius = body.worn.take(rows).enclosure
            self.look(
                camera.framing(centre + np.concatenate([camera.axes, -camera.axes]) * radius, _ZONE_MARGIN)
            )

    def paintEvent(self, event: QPaintEvent) -> None:
        camera = self._shown = self.camera
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._picture_image(camera))
            canvas = Canvas(painter, camera)
            paint_handles(canvas, handles(self._model, camera), self._hovered)
            if self._by_keyboard and self.hasFocus():
                paint_keyboard_aim(canvas)

    def _picture_image(self, camera: Camera) -> QImage:
        """What has changed is drawn as a draft. Asked for again when all is still, it is drawn finely."""
        picture, ratio = self._model.picture, self.devicePixelRatioF()
        subject = picture, self.settings, camera.pixels, ratio, theme()
        changed, self._subject = subject != self._subject, subject
        if changed or (self._is_draft and not self._work_goes_on()):
            self._image, self._is_draft = picture_image(picture, camera, ratio, draft=changed), changed
        if self._is_draft:
            self._refine.start()
        return self._image

    def _work_goes_on(self) -> bool:
        """Beside another thread a fine picture takes three times as long, and the window would stall."""
        return bool(self._model.document.doing) or any_busy(self.window())

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._by_keyboard = event.reason() in (
            Qt.FocusReason.TabFocusReason,
            Qt.FocusReason.BacktabFocusReason,
        )
        super().focusInEvent(event)

    def event(self, event: QEvent) -> bool:
        if not (isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip):
            return super().event(event)
        spot = self._model.snapshot.body, self.camera, _pixel(QPointF(event.pos()))
        lines = [
            f"{zone.index}  {zone.label}: {zone_kind(zone)}, ×{figure(zone.multiplier)}"
            for zone in zones_under(*spot)
        ]
        if part := part_under(*spot):
            lines.append(f"Mesh: {part}" if lines else f"Mesh: {part}, and no zone")
        QToolTip.showText(
            event.globalPos(), plain_tip("\n".join(lines).replace(" ", "\N{NO-BREAK SPACE}")), self
        )
        return True

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._by_keyboard = False
        camera, pixel = self.camera, _pixel(event.position())
        left = event.button() == Qt.MouseButton.LeftButton
        pans = not left or bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        handle = None if pans else handle_at(handles(self._model, camera), camera, pixel)
        self._press = _Press(pixel, camera, pans, handle, self._model.document.scene)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        press, pixel = self._press, _pixel(event.position())
        if press is None:
            self._hover(pixel)
            return
        moved = pixel - press.pixel
        press.dragging |= bool(np.abs(moved).sum() > QApplication.startDragDistance() / 2)
        if not press.dragging:
            return
        if handle := press.handle:
            self._model.playback.pause()
            drag = Drag(press.camera, press.pixel, pixel)
            self._model.document.try_edit(lambda: handle.dragged(drag), handle.label, gesture=press)
        else:
            press.pixel = pixel
            self._steer(moved, press.pans)

    def _steer(self, pixels: Floats, pans: bool) -> None:
        camera = self.camera
        yaw, pitch = (pixels * _DEGREES_PER_PIXEL).tolist()
        self.look(camera.panned(pixels) if pans else camera.orbited(yaw, pitch, self._pivot(camera)))

    def _pivot(self, camera: Camera) -> Floats | None:
        """The body's middle, so that it turns on the spot. None when zoomed in, or for a volley."""
        body = self._model.snapshot.body
        pixels = camera.project(body.pose.positions[shown_bones(body, everything=False)])
        whole = not self._model.picture.volley and ((pixels >= 0) & (pixels <= camera.pixels)).all()
        return body_middle(body) if whole else None

    def _hover(self, pixel: Floats) -> None:
        camera = self.camera
        handle = handle_at(handles(self._model, camera), camera, pixel)
        idle = Qt.CursorShape.CrossCursor if self._model.state.tool == "shoot" else Qt.CursorShape.ArrowCursor
        self.setCursor(Qt.CursorShape.SizeAllCursor if handle else idle)
        if self._hovered != (handle and handle.name):
            self._hovered = handle.name if handle else None
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, self._press = self._press, None
        self._model.document.end_gesture()
        if press and not press.dragging and event.button() == Qt.MouseButton.LeftButton:
            adding = event.modifiers() & (
                Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
            )
            self._click(press.pixel, bool(adding))

    def wheelEvent(self, event: QWheelEvent) -> None:
        factor = _ZOOM_PER_NOTCH ** notches(event)
        self.look(self.camera.zoomed(factor, _pixel(event.position())))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, middle = Qt.Key(event.key()), _pixel(QPointF(self.rect().center()))
        if key in ARROWS:
            self._by_keyboard = True
            self._steer(
                floats(ARROWS[key]) * _KEY_STEP, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            )
        elif key in ZOOM_KEYS:
            self.look(self.camera.zoomed(_ZOOM_PER_NOTCH ** ZOOM_KEYS[key], middle))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._click(middle, adding=False)
        elif key == Qt.Key.Key_Escape:
            self._escape()
        else:
            super().keyPressEvent(event)

    def _escape(self) -> None:
        """Takes back the drag under way, or else clears the selection."""
        press, self._press = self._press, None
        if press is None:
            self._model.select_zones(())
        elif self._model.document.scene != press.scene:
            self._model.document.undo()

    def _click(self, pixel: Floats, adding: bool) -> None:
        model, camera = self._model, self.camera
        if model.state.tool == "shoot":
            try:
                model.fire(shot_through(model.snapshot.body, camera, pixel))
            except InputError as error:
                model.document.refuse(str(error))
        elif model.state.tool == "pose":
            model.switch(bone_name=joint_under(model.snapshot.body, camera, pixel, model.state.all_bones))
        else:
            self._select_at(pixel, adding)

    def _select_at(self, pixel: Floats, adding: bool) -> None:
        model = self._model
        under = [zone.index for zone in zones_under(model.snapshot.body, self.camera, pixel)]
        selected = [zone.index for zone in model.zones]
        again, self._clicked = np.abs(pixel - self._clicked).max() <= _SAME_SPOT, pixel
        if adding:
            model.select_zones(
                index for index in (*selected, *under[:1]) if (index in selected) != (index in under[:1])
            )
        elif again and len(selected) == 1 and selected[0] in under:
            model.select_zones([under[(under.index(selected[0]) + 1) % len(under)]])
        else:
            model.select_zones(under[:1])
