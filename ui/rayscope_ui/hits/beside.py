"""A second character next to the 3D view, seen from the same side and at the same scale."""

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from rayscope_ui.hits.picture import camera_beside, picture_image
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.hits.viewport import Viewport
from rayscope_ui.theme import theme

_DEGREES_PER_PIXEL = 0.45


class Beside(QWidget):
    """It is only looked at: the mouse turns and zooms both, and edits neither."""

    def __init__(self, model: ViewModel, viewport: Viewport) -> None:
        super().__init__()
        self.setObjectName("beside")
        self.setAccessibleName("The other character")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.hide()
        self._model, self._viewport = model, viewport
        self._pointer = QPointF()
        self._subject: object = None
        self._image = QImage()
        viewport.installEventFilter(self)

    def refresh(self) -> None:
        wanted = self._model.picture.beside is not None
        if wanted == self.isHidden():
            self.setVisible(wanted)
            self._viewport.frame_all()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            self.update()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        picture, ratio = self._model.picture, self.devicePixelRatioF()
        if picture.beside is None:
            return
        camera = camera_beside(picture, self._viewport.camera, (self.width(), self.height()))
        seen = camera.yaw, camera.pitch, camera.target.tolist(), camera.height, camera.pixels
        moving = self._model.playback.playing or bool(QApplication.mouseButtons())
        subject = picture.beside, seen, ratio, theme(), moving
        if subject != self._subject:
            self._subject, self._image = subject, picture_image(picture.beside, camera, ratio, draft=moving)
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._image)
            painter.fillRect(0, 0, 1, self.height(), QColor(theme().line))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._pointer = event.position() - self._pointer, event.position()
        camera, turn = self._viewport.camera, moved * _DEGREES_PER_PIXEL
        orbits = event.buttons() == Qt.MouseButton.LeftButton
        self._viewport.look(
            camera.orbited(turn.x(), turn.y()) if orbits else camera.panned((moved.x(), moved.y()))
        )

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._viewport.wheelEvent(event)
