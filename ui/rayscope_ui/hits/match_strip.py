"""Under the timeline, with the match map: how far zones and mesh disagree on each frame, and the worst."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent

from rayscope.hits.match import MISSES, THIN_AIR, Areas, Score
from rayscope.hits.over_clip import match_over_clip, worst_frames
from rayscope_ui.hits.canvas import pen, polygon
from rayscope_ui.hits.strip import FrameStrip
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.theme import SMALL_FONT_SIZE, colour, font, theme

_LABEL_HEIGHT = 13
_LEAST_RANGE = 0.02
"""Of the overlap, from the chart's top to its bottom. Differences far below it are the map's own noise."""


class MatchStrip(FrameStrip):
    """A curve of the overlap, which dips at the worst frames."""

    def __init__(self, model: ViewModel) -> None:
        super().__init__("match_strip", 30, model)
        self._scores: dict[int, Score] = {}
        self._clip: object = None
        self._job.failed.connect(lambda: self._show({}))
        self._job.busy_changed.connect(self.update)

    def refresh(self) -> None:
        clip, setup, options = self._model.clip, self._model.setup, self._model.snapshot.options
        wanted = bool(self._model.match and clip and clip.frames > 1)
        self.setVisible(wanted)
        if clip != self._clip:
            self._clip, self._scores = clip, {}
        if clip and wanted:
            work = partial(match_over_clip, setup.character, clip, options)
            self._job.ask((setup.settings, setup.files, options, clip), work, self._show)
        else:
            self._job.drop()
        self.update()

    def _show(self, scores: dict[int, Score]) -> None:
        self._scores = scores
        self.update()

    @property
    def areas(self) -> dict[int, Areas]:
        """By frame, of the part that the map shows."""
        of_head = self._model.match == "head"
        return {frame: (of_head and score.head) or score.body for frame, score in self._scores.items()}

    def labels(self) -> dict[int, tuple[QRectF, str]]:
        """By the worst frames, the worst first. One that would cover a worse one's label is left out."""
        metrics, areas = QFontMetricsF(font(SMALL_FONT_SIZE - 1, bold=True)), self.areas
        found: dict[int, tuple[QRectF, str]] = {}
        for frame in worst_frames(areas) if areas else ():
            text = f"frame {frame}: {areas[frame].overlap:.1%}"
            text = text if found else f"worst overlap, {text}"
            width = metrics.horizontalAdvance(text) + 6
            left = min(max(self.x_of(frame) - width / 2, 0), self.width() - width)
            place = QRectF(left, self.height() - _LABEL_HEIGHT, width, _LABEL_HEIGHT)
            if not any(place.intersects(taken) for taken, _ in found.values()):
                found[frame] = place, text
        return found

    def frame_under(self, x: float) -> int:
        """Anywhere above a label means its frame."""
        labelled = (
            frame for frame, (place, _) in self.labels().items() if place.left() <= x <= place.right()
        )
        return next(labelled, super().frame_under(x))

    def describe(self, frame: int) -> str:
        if not (areas := self.areas):
            return ""
        measured = min(areas, key=lambda each: abs(each - frame))
        overlap, misses, air = areas[measured].shares
        return (
            f"Frame {measured}, the {self._model.match} from all level directions:\n"
            f"{overlap:.1%} overlap\n{misses:.1%} {MISSES}\n{air:.1%} {THIN_AIR}"
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        look, areas = theme(), self.areas
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font(SMALL_FONT_SIZE - 1))
            painter.setPen(QColor(look.muted))
            if not areas:
                waiting = str(self._job.failure or "Looking for the worst frames…")
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, waiting)
                return
            # Until an edit is measured, what was true before it is faint.
            painter.setOpacity(0.35 if self._job.busy else 1)
            overlaps, floor = (
                np.array([each.overlap for each in areas.values()]),
                self.height() - _LABEL_HEIGHT,
            )
            drops = (overlaps.max() - overlaps) / max(np.ptp(overlaps), _LEAST_RANGE)
            curve = np.column_stack([list(map(self.x_of, areas)), 2 + drops * (floor - 5)])
            painter.drawPolyline(polygon(curve))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour(look.muted, 0.18))
            painter.drawPolygon(polygon(np.array([(curve[0, 0], floor), *curve, (curve[-1, 0], floor)])))
            for rank, (frame, (place, text)) in enumerate(self.labels().items()):
                x, y = curve[list(areas).index(frame)].tolist()
                painter.setPen(pen(look.muted if rank else look.text))
                painter.setBrush(painter.pen().color())
                painter.drawEllipse(QRectF(x - 2, y - 2, 4, 4))
                painter.setFont(font(SMALL_FONT_SIZE - 1, bold=not rank))
                painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)
