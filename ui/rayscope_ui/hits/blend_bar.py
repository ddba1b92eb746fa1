"""A slider for each parameter of a blended clip. It is in sight only while such a clip is chosen."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from rayscope.rig.blend import Blend, blended
from rayscope.values import figure, rounded
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.widgets.controls import Label, fill, plain_tip, row

_STEPS = 120


class BlendBar(QWidget):
    def __init__(self, model: ViewModel) -> None:
        super().__init__()
        self._model = model
        self._rows = [self._slider(name) for name in ("blend", "blend_2")]
        fill(self, row(*((each, 1) for each, _, _ in self._rows), margins=(6, 2), spacing=12))

    def _slider(self, name: str) -> tuple[QWidget, Label, QSlider]:
        caption, slider = Label(name=f"{name}_value"), QSlider(Qt.Orientation.Horizontal)
        caption.setFixedWidth(140)
        slider.setMaximum(_STEPS)
        slider.setObjectName(name)
        slider.setToolTip(
            plain_tip("The sequence blends several animations: choose the mix, such as the aim")
        )
        slider.actionTriggered.connect(lambda: self._move(slider))
        return row(caption, (slider, 1)), caption, slider

    def refresh(self) -> None:
        clip = self._model.clip
        self.setVisible(isinstance(clip, Blend))
        shown = list(zip(clip.parameters, clip.values, strict=True)) if isinstance(clip, Blend) else []
        for place, (widget, _, _) in enumerate(self._rows):
            widget.setVisible(place < len(shown))
        for (_, caption, slider), (parameter, value) in zip(self._rows, shown, strict=False):
            caption.show_text(f"Blend {parameter.name}: {figure(value, 3)}")
            slider.setValue(round(parameter.share(value) * _STEPS))

    def _move(self, moved: QSlider) -> None:
        clip, time = self._model.moment
        if isinstance(clip, Blend):
            values = [
                rounded(each.start + (each.end - each.start) * slider.sliderPosition() / _STEPS)
                if slider is moved
                else value
                for (_, _, slider), each, value in zip(self._rows, clip.parameters, clip.values, strict=False)
            ]
            self._model.go_to((blended(self._model.setup.character.rig.clip(clip.name), values), time))
