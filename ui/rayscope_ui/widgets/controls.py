"""Small controls. Labels and tooltips show their text as it is, never as markup."""

import html
from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLabel, QPushButton, QToolButton, QVBoxLayout, QWidget

from rayscope_ui.widgets import icons

Tone = Literal["", "muted", "good", "bad", "warning"]


def plain_tip(text: str) -> str:
    """A tooltip has no plain-text mode, so it is given as escaped HTML, which also wraps it."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def plain_menu_text(text: str) -> str:
    return text.replace("&", "&&")


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Sets a property that the style sheet selects on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().polish(widget)


def keep_room(widget: QWidget) -> None:
    """Its neighbours stay where they are when it is shown or hidden."""
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    widget.setSizePolicy(policy)


class Label(QLabel):
    def __init__(self, text: str = "", tone: Tone = "", *, name: str = "", wrap: bool = False) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self.show_text(text, tone)

    def show_text(self, text: str, tone: Tone = "") -> None:
        self.setText(text)
        restyle(self, "tone", tone)


class Line(Label):
    """One line that takes the room it is given: too long, it ends in … and the tooltip has it all."""

    def show_text(self, text: str, tone: Tone = "") -> None:
        super().show_text(text, tone)
        self.setToolTip(plain_tip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, room.width())
        with QPainter(self) as painter:
            painter.drawText(room, int(self.alignment()) | Qt.TextFlag.TextSingleLine, text)


class ToolButton(QToolButton):
    """An icon, text or both. The window renews its icon when the theme changes."""

    def __init__(
        self,
        name: str,
        tip: str,
        act: Callable[[], object] | None = None,
        *,
        icon_name: str = "",
        text: str = "",
    ) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setToolTip(plain_tip(tip))
        self.setAccessibleName(text or tip)
        self.setText(text)
        self.setIconSize(QSize(icons.SIZE, icons.SIZE))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if text and icon_name:
            self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._icon_name = ""
        self.show_icon(icon_name)
        if act:
            self.clicked.connect(lambda: act())

    def show_icon(self, icon_name: str) -> None:
        if icon_name != self._icon_name:
            self._icon_name = icon_name
            self.renew_icon()

    def renew_icon(self) -> None:
        if self._icon_name:
            self.setIcon(icons.icon(self._icon_name))


def action(parent: QWidget, name: str, text: str, act: Callable[[], object], keys: str = "") -> QAction:
    """A menu entry. `keys` may list several shortcuts, with `; ` between them."""
    result = QAction(text, parent)
    result.setObjectName(f"action_{name}")
    result.setShortcuts(QKeySequence.listFromString(keys) if keys else [])
    result.triggered.connect(lambda: act())
    return result


def button(name: str, text: str, tip: str, act: Callable[[], object]) -> QPushButton:
    result = QPushButton(text)
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    result.setObjectName(name)
    result.setToolTip(plain_tip(tip))
    result.clicked.connect(lambda: act())
    return result


Item = QWidget | tuple[QWidget, int] | None
"""A widget, a widget with its stretch, or a spring."""


def _filled(layout: QBoxLayout, items: tuple[Item, ...], margins: tuple[int, int], spacing: int) -> QWidget:
    holder = QWidget()
    holder.setLayout(layout)
    layout.setContentsMargins(*margins, *margins)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, tuple):
            layout.addWidget(*item)
        else:
            layout.addWidget(item)
    return holder


def row(*items: Item, margins: tuple[int, int] = (0, 0), spacing: int = 4) -> QWidget:
    return _filled(QHBoxLayout(), items, margins, spacing)


def column(*items: Item, margins: tuple[int, int] = (0, 0), spacing: int = 0) -> QWidget:
    return _filled(QVBoxLayout(), items, margins, spacing)


def fill(parent: QWidget, child: QWidget) -> None:
    """Makes `child` the whole content of `parent`."""
    layout = QVBoxLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.addWidget(child)
