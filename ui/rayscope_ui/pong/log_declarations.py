"""The fields in which the user declares the game. Each offers what the log shows."""

from collections.abc import Iterable
from functools import partial
from typing import Any, get_args

from msgspec.structs import asdict, replace
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit

from rayscope.pong.diagnosis.kinds import KINDS
from rayscope.pong.diagnosis.results import LogAnalysis
from rayscope.pong.recording import Anchor, Axis, Box, WallRule
from rayscope.scene.log import LogSettings
from rayscope.values import figures, parse_vector, rounded
from rayscope_ui.document import Document
from rayscope_ui.pong.logs import kind_text
from rayscope_ui.widgets.fields import Choice, NumberField, Switch, TextField, VectorField
from rayscope_ui.widgets.form import Form
from rayscope_ui.widgets.icons import icon

_UNKNOWN = "not declared"
_WORDS = {"walls": get_args(Axis), "wall_rule": get_args(WallRule), "paddle_anchor": get_args(Anchor)}


def log_of(document: Document) -> LogSettings:
    return document.scene.log or LogSettings()


def edit_log(document: Document, label: str = "", **changes: Any) -> None:
    label = label or f"Change the log's {next(iter(changes)).replace('_', ' ')}"
    document.try_edit(lambda: replace(document.scene, log=replace(log_of(document), **changes)), label)


class _BoxesField(TextField):
    def parsed(self, text: str) -> tuple[tuple[float, ...], ...]:
        return tuple(parse_vector(part.strip(), 4) for part in text.split(";") if part.strip())

    def written(self, value: Iterable[Box]) -> str:
        return "; ".join(figures(box, 5) for box in value)


class Declarations(Form):
    def __init__(self, document: Document) -> None:
        super().__init__("log", document)
        self._offered: dict[str, Any] = {}
        self._takers: dict[str, QAction] = {}
        pair, number = partial(VectorField, 2, _UNKNOWN), partial(NumberField, _UNKNOWN)
        self.add("walls", "Walls on", Choice(), "The axis on which the walls turn the ball")
        self.add("limits", "Wall limits", pair(), "Where the logged point turns at the walls: low, high")
        self.add("wall_rule", "Wall rule", Choice(), "How it turns there, keeping all its speed")
        self.add("paddles", "Paddle lines", pair(), "Where it turns at the paddles: low, high")
        self.add("paddle_size", "Paddle size", number(), "Its length. It reaches half that plus the radius")
        self.add("paddle_anchor", "Logged point", Choice(), "Of a paddle. The top is the lesser edge")
        tip = "Where the ball may bounce off anything: x0, y0, x1, y1. Put a semicolon before the next"
        self.add("obstacles", "Obstacles", _BoxesField(_UNKNOWN), tip)
        self.add("speed", "Speed", number(), "Units a second")
        self.add("field", "Field size", pair(), "Width, height. It gives the limits, more softly")
        self.add("radius", "Ball radius", number(), "It counts with the field's size, and with the paddle's")
        self.add("prediction", "Prediction", Choice(), "The field with where your bot expects the ball")
        self.add("ignore", "Ignore", Choice(), "Kinds to leave out. Choose one again to bring it back")
        self.add("strict", "", Switch("Strict"), "Warnings, and checks that could not run, fail `check` too")
        self.edited.connect(self._declare)
        for key, field in self.fields.items():
            if isinstance(field, TextField):
                self._takers[key] = taker = QAction(field, toolTip="Declare this value, which the log shows")
                taker.setObjectName(f"action_declare_{key}")
                taker.triggered.connect(lambda _=False, key=key: self._declare(key, self._offered[key]))
                field.addAction(taker, QLineEdit.ActionPosition.TrailingPosition)

    def _declare(self, key: str, value: Any) -> None:
        if key == "ignore":
            ignored = log_of(self._document).ignore
            value = tuple(kind for kind in KINDS if (kind in ignored) != (kind == value))
        edit_log(self._document, **{key: value})

    def show_game(self, log: LogAnalysis | None) -> None:
        settings = log_of(self._document)
        self._offered = _inferred(log) if log else {}
        for key, field in self.fields.items():
            given, offered = getattr(settings, key), self._offered.get(key)
            if isinstance(field, TextField):
                field.show_value(given, field.written(offered) if offered else _UNKNOWN)
                self._takers[key].setIcon(icon("add"))
                self._takers[key].setVisible(bool(offered) and not given)
            elif isinstance(field, Choice):
                field.set_options(self._options(key, settings, log))
        self.show_values(asdict(settings) | {"ignore": None})

    def _options(self, key: str, settings: LogSettings, log: LogAnalysis | None) -> dict[str | None, str]:
        if key == "ignore":
            ignored = ", ".join(kind.replace("_", " ") for kind in settings.ignore)
            marked = {kind: "✓ " * (kind in settings.ignore) + kind_text(kind) for kind in KINDS}
            return {None: ignored or "nothing"} | marked
        given, offered, names = getattr(settings, key), self._offered.get(key), _WORDS.get(key, ())
        if log and key in ("walls", "prediction"):
            fields = log.recording.fields
            names = fields.axes if key == "walls" else (*fields.predictions, *fields.available)
        usual = _UNKNOWN
        if offered and not given:
            usual = f"none; {offered}?" if key == "prediction" else f"{offered} (as seen)"
        return {None: usual} | {name: name for name in (*names, given) if name}


def _inferred(log: LogAnalysis) -> dict[str, Any]:
    track = log.game.track
    speed = rounded(track.step / track.tick) if log.fits and track.timed else None
    return log.declared() | {"speed": speed, "prediction": next(iter(log.recording.fields.predictions), None)}
