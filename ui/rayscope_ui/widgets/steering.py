"""What the wheel and the keys mean, in every view and field alike."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent

ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
"""Each key's direction on the screen."""
ZOOM_KEYS = {Qt.Key.Key_Plus: 1, Qt.Key.Key_Equal: 1, Qt.Key.Key_Minus: -1}
"""Each key's worth in notches of the wheel."""

_ANGLE_PER_NOTCH = 120


def notches(event: QWheelEvent) -> float:
    """A touchpad gives parts of one."""
    return event.angleDelta().y() / _ANGLE_PER_NOTCH


class WheelSteps:
    """Whole steps from a wheel. A touchpad's many small turns add up to them."""

    def __init__(self) -> None:
        self._angle = 0

    def take(self, event: QWheelEvent) -> int:
        turn = event.angleDelta().y()
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            # macOS makes a mouse's wheel scroll sideways while Shift is held.
            turn = turn or event.angleDelta().x()
        self._angle = turn + (self._angle if turn * self._angle >= 0 else 0)
        steps = int(self._angle / _ANGLE_PER_NOTCH)
        self._angle -= steps * _ANGLE_PER_NOTCH
        return steps
