"""The icons, as SVG paths on a 24-unit grid. Loading an icon library slows the start."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from rayscope_ui.theme import Theme, theme

SIZE = 16


def _circle(x: float, y: float, radius: float) -> str:
    arc = f"a{radius} {radius} 0 1 0"
    return f"M{x - radius} {y}{arc} {2 * radius} 0{arc} {-2 * radius} 0"


_FILLED = {
    "play": "M8 6v12l10-6z",
    "pause": "M7 6h2v12H7zM15 6h2v12h-2z",
    "back": "M6 7v10M18 7v10l-8-5z",
    "forward": "M18 7v10M6 7v10l8-5z",
}
_OUTLINED = {
    "loop": "M4 11V7h15m-3-3l3 3l-3 3M20 13v4H5m3-3l-3 3l3 3",
    "listen": f"{_circle(12, 12, 2.5)}M6 6a8.5 8.5 0 0 0 0 12M18 6a8.5 8.5 0 0 1 0 12",
    "close": "M6 6l12 12M18 6L6 18",
    "unfolded": "M7 10l5 5l5-5",
    "up": "M7 14l5-5l5 5",
    "folded": "M10 7l5 5l-5 5",
    "add": "M12 5v14M5 12h14",
    "remove": "M5 12h14",
    "delete": "M4 6h16M9 6V3h6v3M6 6l1 15h10l1-15M12 10v7",
    "duplicate": "M9 9h12v12H9zM15 5V3H3v12h2",
    "mirror": "M12 3v18M8 7v10H2zM16 7v10h6z",
    "shoot": f"{_circle(12, 12, 7)}M12 2v6M12 16v6M2 12h6M16 12h6",
    "move": "M12 2v20M2 12h20M9 5l3-3l3 3M9 19l3 3l3-3M5 9l-3 3l3 3M19 9l3 3l-3 3",
    "turn": "M19 7a8.5 8.5 0 1 0 1.5 7M20 2v6h-6",
    "resize": "M4 20L20 4M13 4h7v7M4 13v7h7",
    "pose": f"{_circle(12, 4, 2)}M12 8v7M4 5l4 4h7l5 4M12 15l-4 7M12 15l5 2v5",
    "front": f"{_circle(12, 4, 2)}M12 8v7M6 14l2-5h8l2 5M9 22l3-7l3 7",
    "side": f"{_circle(13, 4, 2)}M12 8v7M7 13l5-4l3 3h3M7 22l5-7l4 3v4",
    "top": "M12 3v12M7 10l5 5l5-5M4 20h16",
    "frame": "M3 8V3h5M16 3h5v5M21 16v5h-5M8 21H3v-5M9 9h6v6H9z",
    "focus": f"M3 8V3h5M16 3h5v5M21 16v5h-5M8 21H3v-5{_circle(12, 12, 4)}",
    "shown": f"M2 12q10-14 20 0q-10 14-20 0{_circle(12, 12, 2.5)}",
    "hidden": "M2 10q10 11 20 0M6 14l-2 3M12 16v3M18 14l2 3",
    "match": f"M3 3h13v13H3z{_circle(15, 15, 7)}",
    "coverage": "M3 3h18v18H3zM3 12l9-9M3 21L21 3M12 21l9-9",
}


def icon(name: str) -> QIcon:
    """In the theme's colours."""
    return _icon(name, theme())


@cache
def _icon(name: str, look: Theme) -> QIcon:
    path, fill = (_FILLED[name], look.text) if name in _FILLED else (_OUTLINED[name], "none")
    stroke = f'stroke="{look.text}" stroke-width="2" stroke-linecap="round" stroke-linejoin="round"'
    svg = f'<svg viewBox="0 0 24 24"><path d="{path}" fill="{fill}" {stroke}/></svg>'
    drawing = QSvgRenderer(svg.encode())
    result = QIcon()
    for scale in (1, 2, 3):
        pixmap = QPixmap(SIZE * scale, SIZE * scale)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            drawing.render(painter)
        result.addPixmap(pixmap)
    return result
