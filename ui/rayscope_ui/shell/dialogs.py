"""Questions and messages. Their text is always plain."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QMessageBox, QPlainTextEdit, QWidget

from rayscope_ui.widgets.controls import column, fill

Dialog = TypeVar("Dialog", bound=QDialog)


@contextmanager
def temporary(dialog: Dialog) -> Iterator[Dialog]:
    """A dialog that does not stay behind as its parent's child."""
    try:
        yield dialog
    finally:
        dialog.deleteLater()


def _box(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "Rayscope", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box


def show_error(parent: QWidget, text: str, details: str = "") -> None:
    with temporary(_box(parent, QMessageBox.Icon.Warning, text)) as box:
        box.setDetailedText(details)
        box.exec()


def show_note(parent: QWidget, text: str) -> None:
    with temporary(_box(parent, QMessageBox.Icon.NoIcon, text)) as box:
        box.exec()


def show_list(parent: QWidget, title: str, text: str) -> None:
    """Text that may be too long for a message box: it scrolls, and can be copied."""
    with temporary(QDialog(parent)) as dialog:
        dialog.setWindowTitle(title)
        dialog.resize(560, 420)
        lines = QPlainTextEdit(readOnly=True, plainText=text, tabChangesFocus=True, tabStopDistance=190)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(dialog.reject)
        fill(dialog, column((lines, 1), buttons, margins=(12, 12), spacing=10))
        dialog.exec()


def ask(parent: QWidget, text: str, answers: Sequence[str]) -> str:
    """The chosen answer. The first is the default, and Escape gives the last."""
    roles = QMessageBox.ButtonRole
    with temporary(_box(parent, QMessageBox.Icon.Question, text)) as box:
        kinds = [roles.AcceptRole, *[roles.DestructiveRole] * (len(answers) - 2), roles.RejectRole]
        buttons = [box.addButton(answer, kind) for answer, kind in zip(answers, kinds, strict=True)]
        box.setDefaultButton(buttons[0])
        box.setEscapeButton(buttons[-1])
        box.exec()
        clicked = box.clickedButton()
        return next((a for a, button in zip(answers, buttons, strict=True) if button is clicked), answers[-1])


def _chosen(dialog: QFileDialog) -> list[Path]:
    with temporary(dialog):
        return [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []


def choose_files(
    parent: QWidget, title: str, folder: Path, filters: str = "All files (*)", *, several: bool = True
) -> list[Path]:
    dialog = QFileDialog(parent, title, str(folder), filters)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles if several else QFileDialog.FileMode.ExistingFile)
    return _chosen(dialog)


def choose_target(parent: QWidget, title: str, suggested: Path) -> Path | None:
    """Where to save a file of the suggested one's kind. A file of another kind is never the answer."""
    suffix = suggested.suffix.lstrip(".")
    while True:
        dialog = QFileDialog(parent, title, str(suggested.parent), f"{suffix.upper()} files (*.{suffix})")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffix)
        dialog.selectFile(suggested.name)
        path = next(iter(_chosen(dialog)), None)
        if path is None or path.suffix.lower() == suggested.suffix.lower():
            return path
        show_error(parent, f"{path.name} was not written: the name must end in .{suffix}.")
