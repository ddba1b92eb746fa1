"""The ball's launch and the field, as typed values. A flight and a rally share them."""

from typing import Any

from msgspec.structs import asdict, replace
from PySide6.QtWidgets import QWidget

from rayscope.scene.pong_tables import PongSettings
from rayscope_ui.document import Document
from rayscope_ui.widgets.controls import column, fill
from rayscope_ui.widgets.fields import NumberField, VectorField
from rayscope_ui.widgets.form import Form, Section


def pong_of(document: Document) -> PongSettings:
    return document.scene.pong or PongSettings()


def edit_pong(document: Document, label: str, **changes: Any) -> None:
    document.edit(replace(document.scene, pong=replace(pong_of(document), **changes)), label)


def relaunch(document: Document, key: str, value: Any, gesture: object = None) -> None:
    pong = pong_of(document)
    if value != getattr(pong, key):
        document.try_edit(
            lambda: replace(document.scene, pong=pong.relaunched(**{key: value})), f"Change {key}", gesture
        )


class LaunchPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        ball, field = Form("pong", document), Form("pong", document)
        ball.add("position", "Position", VectorField(2), "Where the ball starts: x, y. Or drag the ring")
        ball.add("direction", "Direction", VectorField(2), "Any length but zero. Or drag the arrow's head")
        ball.add("speed", "Speed", NumberField(), "Units per second. Or drag the bead on the arrow")
        field.add("field", "Size", VectorField(2), "Width, height. Or drag the field's corner")
        field.add(
            "radius", "Ball radius", NumberField(), "The centre turns this far from each wall and paddle"
        )
        field.add("timeout", "Timeout, s", NumberField(), "A flight that reaches no paddle ends after this")
        self._forms = ball, field
        self._sections = Section("pong_ball", "Ball", ball), Section("pong_field", "Field", field)
        for form in self._forms:
            form.edited.connect(lambda key, value: relaunch(document, key, value))
        fill(self, column(*self._sections))

    def show_settings(self, pong: PongSettings) -> None:
        for form in self._forms:
            form.show_values(asdict(pong))

    def serve_as(self, title: str, *, expanded: bool) -> None:
        self._sections[0].heading.setText(title)
        for section in self._sections:
            section.expand(expanded)
