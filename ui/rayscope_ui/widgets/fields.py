"""Fields for one value each. They emit `edited` for the user's changes only, never for `show_value`."""

import math
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox, QLineEdit, QWidget

from rayscope.errors import InputError
from rayscope.values import Vec2, figure, figures, parse_number, parse_vector
from rayscope_ui.theme import theme
from rayscope_ui.widgets.controls import restyle
from rayscope_ui.widgets.steering import WheelSteps

_DIGITS = 6
_WIDEST_POPUP = 480


class Mixed(Enum):
    """Shown for several things whose values differ."""

    MIXED = "mixed"


MIXED = Mixed.MIXED


class TextField(QLineEdit):
    """Takes its value on Enter or on leaving it. Escape puts the old one back."""

    edited = Signal(object)
    rejected = Signal(str)

    def __init__(self, placeholder: str = "") -> None:
        super().__init__()
        self._value: Any = None
        self._placeholder = placeholder
        self.editingFinished.connect(self.commit)

    def parsed(self, text: str) -> Any:
        return text

    def written(self, value: Any) -> str:
        return str(value)

    def show_value(self, value: Any, placeholder: str | None = None) -> None:
        typing = self.hasFocus() and self.isModified()
        if placeholder is not None:
            self._placeholder = placeholder
        self.setPlaceholderText(MIXED.value if value is MIXED else self._placeholder)
        if not (typing and value == self._value):
            self._value = value
            self._revert()

    def _revert(self) -> None:
        text = "" if self._value is None or self._value is MIXED else self.written(self._value)
        if text != self.text():
            cursor = self.cursorPosition() if self.hasFocus() else 0
            self.setText(text)
            self.setCursorPosition(cursor)
        self.setModified(False)
        restyle(self, "invalid", False)

    def commit(self) -> None:
        if not self.isModified():
            return
        try:
            value = self.parsed(self.text().strip())
        except InputError as error:
            restyle(self, "invalid", True)
            self.rejected.emit(f"{self.accessibleName()}: {error}")
            return
        self.setModified(False)
        self.edited.emit(value)
        self._revert()

    def event(self, event: QEvent) -> bool:
        # With nothing typed, undo and redo belong to the document.
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            history = event.matches(QKeySequence.StandardKey.Undo) or event.matches(
                QKeySequence.StandardKey.Redo
            )
            if history and not self.isModified():
                return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._revert()
            self.clearFocus()
        else:
            super().keyPressEvent(event)


def commit_typing() -> None:
    """A value that is typed but not yet entered counts when saving or closing."""
    if isinstance(field := QApplication.focusWidget(), TextField):
        field.commit()


class _Stepped(TextField):
    """Up, Down and, with focus, the wheel step the value; Shift makes the step a tenth."""

    def __init__(self, placeholder: str) -> None:
        super().__init__(placeholder)
        self._wheel = WheelSteps()

    def stepped(self, value: Any, steps: float) -> Any:
        raise NotImplementedError

    def _step(self, steps: int, modifiers: Qt.KeyboardModifier) -> None:
        self.commit()
        fine = modifiers & Qt.KeyboardModifier.ShiftModifier
        if steps and self._value is not None and self._value is not MIXED:
            self.edited.emit(self.stepped(self._value, steps * (0.1 if fine else 1)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._step(1 if event.key() == Qt.Key.Key_Up else -1, event.modifiers())
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            self._step(self._wheel.take(event), event.modifiers())
        else:
            event.ignore()


def _natural_step(size: float) -> float:
    """A tenth of the leading digit's place, so that it suits metres and inches alike."""
    return 10.0 ** (math.floor(math.log10(size)) - 1) if size > 1e-9 else 0.1


class NumberField(_Stepped):
    """With a placeholder it may be left empty, which is None."""

    def __init__(self, placeholder: str = "", *, whole: bool = False) -> None:
        super().__init__(placeholder)
        self._whole = whole

    def parsed(self, text: str) -> float | None:
        if not text and self._placeholder:
            return None
        number = parse_number(text)
        if self._whole and not number.is_integer():
            raise InputError(f'"{text}" is not a whole number')
        return int(number) if self._whole else number

    def written(self, value: float) -> str:
        return figure(value, _DIGITS)

    def stepped(self, value: float, steps: float) -> float:
        if self._whole:
            return value + int(math.copysign(1, steps))
        return round(value + steps * _natural_step(abs(value)), 9)


class VectorField(_Stepped):
    """Takes `1,2,3`, `1 2 3` or `(X=1,Y=2,Z=3)`. Steps change the number under the cursor."""

    def __init__(self, size: int, placeholder: str = "") -> None:
        super().__init__(placeholder)
        self._size = size

    def parsed(self, text: str) -> tuple[float, ...] | None:
        return None if not text and self._placeholder else parse_vector(text, self._size)

    def written(self, value: Iterable[float]) -> str:
        return figures(value, _DIGITS - 1)

    def stepped(self, value: tuple[float, ...], steps: float) -> tuple[float, ...]:
        place = self.text().count(",", 0, self.cursorPosition())
        step = steps * _natural_step(max(map(abs, value)))
        return tuple(round(part + step, 9) if at == place else part for at, part in enumerate(value))


def _paint_mark(widget: QWidget, tip: QPointF, left: Vec2, right: Vec2, ink: str) -> None:
    """An arrow or a tick: a control that the style sheet has flattened loses its own."""
    with QPainter(widget) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(ink), 1.5))
        painter.drawPolyline([tip + QPointF(*left), tip, tip + QPointF(*right)])


class Choice(QComboBox):
    """Its options map each value to its text."""

    edited = Signal(object)

    def __init__(self, options: Mapping[Any, str] | None = None) -> None:
        super().__init__()
        self._options: dict[Any, str] = {}
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(4)
        self.setMaxVisibleItems(20)
        self.set_options(options or {})
        self.activated.connect(lambda place: self.edited.emit(list(self._options)[place]))

    def set_options(self, options: Mapping[Any, str]) -> None:
        if list(options.items()) != list(self._options.items()):
            self._options = dict(options)
            self.clear()
            self.addItems(list(options.values()))

    def show_value(self, value: Any) -> None:
        self.setPlaceholderText(MIXED.value if value is MIXED else "")
        self.setCurrentIndex(list(self._options).index(value) if value in self._options else -1)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        _paint_mark(
            self, QPointF(self.width() - 11, self.height() / 2 + 2), (-3.5, -3.5), (3.5, -3.5), theme().muted
        )

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, _WIDEST_POPUP))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class Switch(QCheckBox):
    edited = Signal(object)

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(lambda: self.edited.emit(self.isChecked()))

    def show_value(self, value: object) -> None:
        self.setChecked(value is True)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.isChecked():
            _paint_mark(self, QPointF(6, self.height() / 2 + 3), (-3, -3), (5, -6), theme().canvas)


Field = TextField | Choice | Switch
