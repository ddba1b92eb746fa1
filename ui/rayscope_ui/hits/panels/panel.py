"""What the sections have in common."""

from collections.abc import Iterable

from PySide6.QtWidgets import QWidget

from rayscope.rig.rig import Rig
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.widgets.controls import fill
from rayscope_ui.widgets.form import Section


class Panel(QWidget):
    page: str | None = None
    """The one page that it is in sight with, if it belongs to one."""

    def __init__(self, model: ViewModel) -> None:
        super().__init__()
        self.model, self.document = model, model.document

    def arrange(self, name: str, title: str, *content: QWidget, expanded: bool = False) -> None:
        self.section = Section(name, title, *content, expanded=expanded)
        fill(self, self.section)

    def refresh(self) -> None:
        raise NotImplementedError

    def bone_options(self, none: str, current: Iterable[str] = ()) -> dict[str, str]:
        """Every bone and socket, after the names in use that stand for one or for none."""
        known = self.model.setup.character.rig.anchor_names
        return {"": none} | {name: name for name in (*current, *known) if name}


def in_words(key: str) -> str:
    return key.replace("_", " ")


def same_words(values: Iterable[str]) -> dict[str, str]:
    """Options that are shown as they are."""
    return {value: value for value in values}


def clip_options(rig: Rig) -> dict[str, str]:
    return ({} if rig.stand_in else {"": "reference pose"}) | same_words(clip.name for clip in rig.clips)
