"""Saving into the game's files: the diff first, then the write."""

import os
from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QColor, QSyntaxHighlighter
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QWidget

from rayscope.errors import InputError
from rayscope.formats.patch import Patch, apply_patches
from rayscope.games.file_format import SavePlan
from rayscope.games.registry import read_asset
from rayscope.scene import saving_back
from rayscope.scene.model import Scene
from rayscope_ui.document import Document
from rayscope_ui.shell import dialogs
from rayscope_ui.shell.own_copy import save_own_copy
from rayscope_ui.theme import theme
from rayscope_ui.widgets.controls import Label, column, fill

_MOST_UNSAVED = 6


class _DiffColours(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        look = theme()
        heading = text.startswith(("+++ ", "--- ", "@@"))
        ink = look.muted if heading else {"+": look.green, "-": look.red}.get(text[:1], look.text)
        self.setFormat(0, len(text), QColor(ink))


def _scene_holds_changes(document: Document) -> bool:
    saved = document.saved_setup
    return bool(document.path and saved and (saved.settings.zones or saved.settings.actor.given()))


def _described(patch: Patch, document: Document) -> str:
    """Its whole path, since one tree may hold dozens of files of one name."""
    readers = [file.path for file in document.setup.files if patch.path in file.sources]
    path = os.path.normpath(patch.path.absolute())
    included = readers and patch.path not in readers
    return f"{path}\n{readers[0].name} includes this file, and other models may too." if included else path


class DiffDialog(QDialog):
    def __init__(self, parent: QWidget, plan: SavePlan, document: Document) -> None:
        super().__init__(parent)
        self.setWindowTitle("Save into files")
        self.resize(900, 440)
        diff = QPlainTextEdit("\n".join(patch.diff() for patch in plan.patches), readOnly=True)
        diff.setObjectName("diff")
        diff.setTabChangesFocus(True)
        self._colours = _DiffColours(diff.document())
        notes = [
            *plan.unsaved[:_MOST_UNSAVED],
            *(["… and more of the same."] if plan.unsaved[_MOST_UNSAVED:] else []),
        ]
        if document.is_sample:
            notes.append("This is a sample, so you will be asked where to keep your own copy of it.")
        elif _scene_holds_changes(document):
            notes.append("The scene is saved too, since the changes that it holds move into the files.")
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        lines = [_described(patch, document) for patch in plan.patches]
        what = "values" if any(patch.listing for patch in plan.patches) else "lines"
        heading = Label(
            "\n".join([f"These {what} will change, and nothing else.", *lines]), name="diff_files", wrap=True
        )
        footing = [Label("\n".join(notes), "warning", wrap=True)] if notes else []
        fill(self, column(heading, (diff, 1), *footing, buttons, margins=(12, 12), spacing=10))
        buttons.button(QDialogButtonBox.StandardButton.Save).setFocus()


def save_into_files(parent: QWidget, document: Document, stamped: Callable[[Scene], Scene]) -> None:
    try:
        plan = saving_back.plan(document.setup)
        if not plan.patches:
            dialogs.show_note(
                parent,
                "\n".join(
                    ["There is no change that the game's files could hold.", *plan.unsaved[:_MOST_UNSAVED]]
                ),
            )
            return
        with dialogs.temporary(DiffDialog(parent, plan, document)) as dialog:
            if not dialog.exec():
                return
        own_copy = None
        if document.is_sample and document.path:
            own_copy = dialogs.choose_target(parent, "Save your own copy", Path.cwd() / document.path.name)
            if own_copy is None:
                return
            save_own_copy(document, own_copy, stamped(document.scene))
            plan = saving_back.plan(document.setup)
        before, save_scene = document.setup, own_copy or _scene_holds_changes(document)
        apply_patches(plan.patches)
        files = tuple(read_asset(file.path, file.encoding) for file in before.files)
        unchanged = saving_back.without_changes(document.first_scene)
        document.rebase(files, saving_back.Rebase(before, files), unchanged)
        if save_scene and document.path:
            # Or it would keep these values as overrides, and hide later edits of the files.
            document.save(document.path, stamped(document.scene))
    except InputError as error:
        dialogs.show_error(parent, str(error))
        return
    document.noted.emit(f"Saved into {' and '.join(patch.path.name for patch in plan.patches)}")
