"""Asks what to record."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from rayscope_ui.capture.take import DEFAULT_FPS, DEFAULT_SECONDS, Take
from rayscope_ui.playback import Playback
from rayscope_ui.shell.dialogs import temporary
from rayscope_ui.widgets.controls import Label
from rayscope_ui.widgets.fields import Choice

_SPEEDS = {0.1: "0.1×", 0.25: "0.25×", 0.5: "0.5×", 1.0: "1×", 2.0: "2×", 4.0: "4×"}
_LENGTHS = (3.0, DEFAULT_SECONDS, 30.0)


def _parts(playback: Playback, *, has_finding: bool, turns: bool) -> dict[str, dict[str, float]]:
    """Each part that can be recorded, the likeliest first, with its values for a `Take`."""
    whole, parts = playback.duration, dict[str, dict[str, float]]()
    if has_finding:
        parts["The selected finding"] = {}
    if 0 < whole <= _LENGTHS[-1]:
        parts[f"The whole timeline, {whole:.1f} s"] = {"start": 0.0, "seconds": whole}
    for length in _LENGTHS:
        if playback.time + length < whole:
            parts[f"{length:g} s from the playhead"] = {"start": playback.time, "seconds": length}
    if whole > _LENGTHS[-1] >= whole - playback.time > 0:
        parts["From the playhead to the end"] = {"start": playback.time, "seconds": whole - playback.time}
    if whole > _LENGTHS[-1] and playback.time >= whole:
        parts[f"The last {DEFAULT_SECONDS:g} s"] = {"seconds": DEFAULT_SECONDS}
    if turns:
        parts["A turn round the character"] = {"turn": 360.0}
    return parts


def ask_for_take(
    parent: QWidget, playback: Playback, picture: str, *, has_finding: bool, turns: bool
) -> tuple[Take, bool] | None:
    """With whether it is of the finding. `picture` names the tab's main view."""
    parts = _parts(playback, has_finding=has_finding, turns=turns)
    views = {"The picture": picture, "The whole window": None}
    with temporary(QDialog(parent)) as dialog:
        dialog.setWindowTitle("Record an animation")
        dialog.setMinimumWidth(360)
        part, view = Choice({name: name for name in parts}), Choice({name: name for name in views})
        speed = Choice(_SPEEDS)
        speed.show_value(playback.speed if playback.speed in _SPEEDS else 1.0)
        layout = QFormLayout(dialog)
        for name, label, field in (
            ("part", "Record", part),
            ("view", "Show", view),
            ("speed", "Speed", speed),
        ):
            field.setObjectName(f"record_{name}")
            field.setAccessibleName(label)
            layout.addRow(Label(label, "muted"), field)
        layout.addRow(
            Label(f"A GIF of {DEFAULT_FPS} frames a second, at the window's present size.", "muted")
        )
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Record…", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        buttons.accepted.connect(dialog.accept)
        buttons.rejected.connect(dialog.reject)
        layout.addRow(buttons)
        if not dialog.exec():
            return None
        values = parts[part.currentText()]
        take = Take(
            view=views[view.currentText()],
            speed=list(_SPEEDS)[speed.currentIndex()],
            **{key: values.get(key) for key in ("start", "seconds", "turn")},  # type: ignore[arg-type]
        )
        return take, not values
