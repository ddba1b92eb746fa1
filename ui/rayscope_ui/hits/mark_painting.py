"""The game's own shots on the body."""

from PySide6.QtCore import QPointF, QRectF, Qt

from rayscope.hits.character import Body
from rayscope.hits.marks import Marks
from rayscope_ui.hits.canvas import Canvas, pen
from rayscope_ui.theme import colour

_ARMS = QPointF(4.5, 4.5), QPointF(4.5, -4.5)


def paint_marks(canvas: Canvas, marks: Marks, body: Body) -> None:
    points, look, painter = marks.on(body.pose), canvas.look, canvas.painter
    canvas.dots(points[marks.hits & ~marks.disagree], 2.6, look.text, look.canvas, 1)
    canvas.dots(points[~marks.hits & ~marks.disagree], 2.6, look.canvas, colour(look.muted, 0.7), 1)
    centres = [canvas.at(point) for point in points[marks.disagree]]
    for stroke in (pen(look.canvas, 5), pen(look.red, 2.4)):
        painter.setPen(stroke)
        for centre in centres:
            for arm in _ARMS:
                painter.drawLine(centre - arm, centre + arm)
    area = QRectF(canvas.area).adjusted(0, 4, -10, 0)
    canvas.write(area, "✗ the game disagrees", look.red, Qt.AlignmentFlag.AlignRight)
    canvas.write(area, "\n● a hit, ○ a miss", look.muted, Qt.AlignmentFlag.AlignRight)
