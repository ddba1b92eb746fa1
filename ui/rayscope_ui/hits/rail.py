"""The buttons beside the viewport: tools, standard views and the maps."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QPalette
from PySide6.QtWidgets import QGridLayout, QScrollArea, QSizePolicy, QWidget

from rayscope.hits.match import has_mesh
from rayscope_ui.hits.coverage_image import TITLES
from rayscope_ui.hits.view_model import Tool, ViewModel
from rayscope_ui.hits.viewport import Viewport
from rayscope_ui.widgets.controls import ToolButton, action, column, plain_tip
from rayscope_ui.widgets.fields import Choice

_NAVIGATION = "Drag to orbit, right-drag to pan, wheel to zoom."
_SELECTING = "Click a zone to select it, again for the one behind, {several} for several."
HINTS: dict[Tool, str] = {
    "shoot": f"Click the body to fire, and drag a ray by its ends. {_NAVIGATION}",
    "move": f"{_SELECTING} Drag its centre or an axis to move it. {_NAVIGATION}",
    "turn": f"{_SELECTING} Drag a ring to turn it. {_NAVIGATION}",
    "resize": f"{_SELECTING} Drag a round grip to resize it, or a square to move one face. {_NAVIGATION}",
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
_WIDTH, _COMPACT_WIDTH = 116, 68
_VIEWS = {"front": (0, 0, "1"), "side": (90, 0, "2"), "top": (0, 90, "3")}
_PARTS = {"body": "Body", "head": "Head"}
_COVERAGE_TIPS = "Coverage: where shots from this direction land", "What the map's colours show"
_MATCH_TIPS = (
    "Match: where the zones and the character's mesh disagree. It needs a mesh",
    "All zones against the whole mesh, or those of the type head against the head alone",
)


class Rail(QScrollArea):
    """In a small window it shows two columns of icons, and in a still smaller one it scrolls."""

    def __init__(self, model: ViewModel, viewport: Viewport) -> None:
        super().__init__()
        self._model = model
        self._entries: dict[str, QAction] = {}
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._tools = {
            tool: self._button(f"tool_{tool}", tool.title(), tip, tool, key, partial(model.switch, tool=tool))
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
        tip = "Frame the selected zone"
        self._frame_zone = self._button(
            "frame_zone", "Frame zone", tip, "focus", "Shift+F", viewport.frame_zones
        )
        self._maps = {
            "coverage": self._map("coverage", "coverage_colours", TITLES, "C", *_COVERAGE_TIPS),
            "match": self._map("match", "match_part", _PARTS, "X", *_MATCH_TIPS),
        }
        for button in (*self._tools.values(), *(button for button, _ in self._maps.values())):
            button.setCheckable(True)
            self._entries[button.objectName()].setCheckable(True)
        self._groups: list[list[QWidget]] = [
            list(self._tools.values()),
            [*views, self._frame_zone],
            [widget for pair in self._maps.values() for widget in pair],
        ]
        holders = [QWidget() for _ in self._groups]
        self._grids = [QGridLayout(holder) for holder in holders]
        content = column(*holders, None, margins=(4, 2), spacing=8)
        content.setBackgroundRole(QPalette.ColorRole.Base)
        self.setWidget(content)
        self._is_compact: bool | None = None
        self.set_compact(False)

    def set_compact(self, compact: bool) -> None:
        if compact == self._is_compact:
            return
        self._is_compact, styles = compact, Qt.ToolButtonStyle
        self.setFixedWidth(_COMPACT_WIDTH if compact else _WIDTH)
        for grid, widgets in zip(self._grids, self._groups, strict=True):
            grid.setContentsMargins(0, 0, 0, 0)
            grid.setSpacing(0)
            buttons = [widget for widget in widgets if isinstance(widget, ToolButton)]
            for place, widget in enumerate(widgets):
                grid.removeWidget(widget)
                if compact and widget in buttons:
                    grid.addWidget(widget, *divmod(buttons.index(widget), 2))
                else:
                    grid.addWidget(widget, place, 0, 1, 2)
            for button in buttons:
                button.setToolButtonStyle(
                    styles.ToolButtonIconOnly if compact else styles.ToolButtonTextBesideIcon
                )

    def _button(
        self, name: str, text: str, tip: str, icon: str, key: str, act: Callable[[], object]
    ) -> ToolButton:
        button = ToolButton(name, f"{tip} ({key})" if key else tip, act, icon_name=icon, text=f" {text}")
        button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        if key:
            self._entries[name] = action(self, name, tip.partition(":")[0], act, key)
        return button

    def _map(
        self, name: str, choice_name: str, options: Mapping[Any, str], key: str, tip: str, choice_tip: str
    ) -> tuple[ToolButton, Choice]:
        """Its choice keeps its value while the map is off, so the map comes back as it was."""
        choice = Choice(options)
        choice.setObjectName(choice_name)
        choice.setToolTip(plain_tip(choice_tip))
        choice.edited.connect(partial(self._show_map, name))

        def toggle() -> None:
            is_on = getattr(self._model.state, name)
            self._show_map(name, None if is_on else list(options)[choice.currentIndex()])

        return self._button(name, name.title(), tip, name, key, toggle), choice

    def _show_map(self, name: str, value: str | None) -> None:
        """One takes the place of the other."""
        self._model.switch(**dict.fromkeys(self._maps) | {name: value})

    @property
    def menu_actions(self) -> list[QAction]:
        return list(self._entries.values())

    def refresh(self) -> None:
        model = self._model
        checked = {button: tool == model.state.tool for tool, button in self._tools.items()}
        for name, (button, choice) in self._maps.items():
            value = model.match if name == "match" else model.state.coverage
            checked[button] = value is not None
            choice.setVisible(value is not None)
            if value:
                choice.show_value(value)
        for button, on in checked.items():
            button.setChecked(on)
            self._entries[button.objectName()].setChecked(on)
        usable = {
            self._frame_zone: bool(model.zones),
            self._maps["match"][0]: has_mesh(model.setup.character),
        }
        for button, on in usable.items():
            button.setEnabled(on)
            self._entries[button.objectName()].setEnabled(on)
        self._maps["match"][0].setVisible(bool(model.setup.character.mesh))
