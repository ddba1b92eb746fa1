"""Where the labels of a picture go, so that none is printed on another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from rayscope.pong.recording import Floats
from rayscope.values import Vec2

HEIGHT = 16
_SIDES = (0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1)


@dataclass(frozen=True)
class Wish:
    """A label, and where it would like to be. All is in pixels."""

    text: str
    ink: QColor
    anchor: QPointF
    side: Vec2
    width: float
    gap: float
    movable: bool


@dataclass
class Sheet:
    """What takes room in a picture."""

    area: QRectF
    labels: list[tuple[str, QRectF]] = field(default_factory=list)
    marks: list[QRectF] = field(default_factory=list)
    lines: Floats = field(default_factory=lambda: np.zeros((0, 4)))

    def copy(self) -> "Sheet":
        return replace(self, labels=[*self.labels], marks=[*self.marks])

    def add_mark(self, pixel: QPointF, radius: float) -> None:
        self.marks.append(QRectF(pixel.x() - radius, pixel.y() - radius, 2 * radius, 2 * radius))

    def add_lines(self, segments: Floats) -> None:
        self.lines = np.vstack([self.lines, segments])

    def place(self, wishes: Sequence[Wish]) -> Iterator[tuple[Wish, QRectF]]:
        """Those that cannot move go first. The others keep off marks and lines too, if they can."""
        for wish in sorted(wishes, key=lambda wish: wish.movable):
            best, least = None, np.inf
            for box in self._places(wish):
                if any(box.intersects(taken) for _, taken in self.labels):
                    continue
                if (cost := self._covered(box) if wish.movable else 0) < least:
                    best, least = box, cost
                if not least:
                    break
            if best is not None:
                self.labels.append((wish.text, best))
                yield wish, best

    def _covered(self, box: QRectF) -> int:
        if any(box.intersects(mark) for mark in self.marks):
            return 2
        return int(len(clipped(self.lines[:, :2], self.lines[:, 2:], box)) > 0)

    def _places(self, wish: Wish) -> Iterator[QRectF]:
        others = [(side, wish.gap + more) for more in (0, 2 * HEIGHT) for side in _SIDES] * wish.movable
        for (x, y), gap in ((wish.side, wish.gap), *others):
            box, area = QRectF(0, 0, wish.width, HEIGHT), self.area
            box.moveCenter(wish.anchor + QPointF(x * (wish.width / 2 + gap), y * (HEIGHT + gap) / 2))
            box.moveLeft(round(max(min(box.left(), area.right() - wish.width - 2), area.left() + 2)))
            box.moveTop(round(max(min(box.top(), area.bottom() - HEIGHT - 1), area.top())))
            yield box


def clipped(start: Floats, end: Floats, bounds: QRectF) -> Floats:
    """(k, 4) the parts of (n, 2) segments that lie within `bounds`."""
    step = end - start
    safe = np.where(np.abs(step) < 1e-9, 1e-9, step)
    near, far = (
        ((bounds.left(), bounds.top()) - start) / safe,
        ((bounds.right(), bounds.bottom()) - start) / safe,
    )
    enter = np.maximum(np.minimum(near, far).max(axis=1, initial=0), 0)[:, None]
    leave = np.maximum(near, far).min(axis=1, initial=1)[:, None]
    parts: Floats = np.hstack([start + step * enter, start + step * leave])[(enter < leave)[:, 0]]
    return parts
