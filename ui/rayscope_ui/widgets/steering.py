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
