"""The buttons beside the viewport: tools, standard views and the coverage map."""

import dataclasses
from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QPalette
from PySide6.QtWidgets import QSizePolicy, QWidget

from rayscope.scene.view import CoverageColours
from rayscope_ui.hits.coverage_image import TITLES
from rayscope_ui.hits.view_model import Tool, ViewModel
from rayscope_ui.hits.viewport import Viewport
from rayscope_ui.widgets.controls import ToolButton, action, column, fill, plain_tip
from rayscope_ui.widgets.fields import Choice

_NAVIGATION = "Drag to orbit, right-drag to pan, wheel to zoom."
_SELECTING = "Click a zone to select it, again for the one behind, {several} for several."
HINTS: dict[Tool, str] = {
    "shoot": f"Click the body to fire, and drag a ray by its ends. {_NAVIGATION}",
    "move": f"{_SELECTING} Drag its centre or an axis to move it. {_NAVIGATION}",
    "turn": f"{_SELECTING} Drag a ring to turn it. {_NAVIGATION}",
    "resize": f"{_SELECTING} Drag a grip to resize it. {_NAVIGATION}",
    "pose": f"Click a joint, and drag a ring to turn it. {_NAVIGATION}",
}
PROMPTS: dict[Tool, str] = {
    "shoot": "Click the body to fire a shot",
    "move": "Click a zone, and drag a grip to move it",
    "turn": "Click a zone, and drag a ring to turn it",
    "resize": "Click a zone, and drag a grip to resize it",
    "pose": "Click a joint, and drag a ring to turn it",
}
"""In the verdict's place, while there is no shot."""
_TOOLS: dict[Tool, tuple[str, str]] = {
    "shoot": ("Q", "Shoot"),
    "move": ("W", "Move zones"),
    "turn": ("E", "Turn zones"),
    "resize": ("R", "Resize zones"),
    "pose": ("T", "Pose joints"),
}
_VIEWS = {"front": (0, 0, "1"), "side": (90, 0, "2"), "top": (0, 90, "3")}


class Rail(QWidget):
    def __init__(self, model: ViewModel, viewport: Viewport) -> None:
        super().__init__()
        self._model = model
        self._entries: dict[str, QAction] = {}
        self._last_colours: CoverageColours = "zone"
        self.setFixedWidth(112)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self._tools = {
            tool: self._button(f"tool_{tool}", tool.title(), tip, tool, key, partial(self._take_up, tool))
            for tool, (key, tip) in _TOOLS.items()
        }
        views = [
            self._button(
                f"view_{name}",
                name.title(),
                f"View from the {name}",
                name,
                key,
                partial(viewport.look_from, yaw, pitch),
            )
            for name, (yaw, pitch, key) in _VIEWS.items()
        ]
        views.append(
            self._button(
                "frame_all",
                "Frame all",
                "Show the whole body (F)",
                "frame",
                "",
                viewport.frame_all,
            )
        )
        tip = "Coverage: where shots from this direction land"
        self._coverage = self._button("coverage", "Coverage", tip, "coverage", "C", self._toggle_coverage)
        self._colours = Choice(TITLES)
        self._colours.setObjectName("coverage_colours")
        self._colours.setToolTip(plain_tip("What the map's colours show"))
        self._colours.edited.connect(
            lambda colours: model.show(dataclasses.replace(model.state, coverage=colours))
        )
        for button in (*self._tools.values(), self._coverage):
            button.setCheckable(True)
            self._entries[button.objectName()].setCheckable(True)
        groups = (
            column(*self._tools.values()),
            column(*views),
            column(self._coverage, self._colours, spacing=2),
        )
        fill(self, column(*groups, None, margins=(4, 2), spacing=10))

    def _button(
        self, name: str, text: str, tip: str, icon: str, key: str, act: Callable[[], object]
    ) -> ToolButton:
        button = ToolButton(name, f"{tip} ({key})" if key else tip, act, icon_name=icon, text=f" {text}")
        button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        if key:
            self._entries[name] = action(self, name, tip.partition(":")[0], act, key)
        return button

    @property
    def menu_actions(self) -> list[QAction]:
        return list(self._entries.values())

    def _take_up(self, tool: Tool) -> None:
        self._model.show(dataclasses.replace(self._model.state, tool=tool))

    def _toggle_coverage(self) -> None:
        self._model.show(
            dataclasses.replace(
                self._model.state, coverage=None if self._model.state.coverage else self._last_colours
            )
        )

    def refresh(self) -> None:
        checked = {button: tool == self._model.state.tool for tool, button in self._tools.items()}
        for button, on in (checked | {self._coverage: self._model.state.coverage is not None}).items():
            button.setChecked(on)
            self._entries[button.objectName()].setChecked(on)
        self._last_colours = self._model.state.coverage or self._last_colours
        self._colours.setVisible(self._model.state.coverage is not None)
        self._colours.show_value(self._model.state.coverage)
