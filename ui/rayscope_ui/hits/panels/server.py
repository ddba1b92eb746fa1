"""The server's pose: older than the client's, or of another clip."""

from typing import Any

from msgspec.structs import replace

from rayscope.scene.editing import with_rig
from rayscope.scene.rig_tables import ServerSettings
from rayscope_ui.hits.panels.panel import Panel, clip_options
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.widgets.fields import Choice, NumberField, Switch
from rayscope_ui.widgets.form import Form

_FIRST_AGE = 0.1


class ServerPanel(Panel):
    def __init__(self, model: ViewModel) -> None:
        super().__init__(model)
        self._form = form = Form("server", self.document)
        form.add(
            "shown",
            "",
            Switch("Show the server's pose"),
            "Draw it as a ghost, and trace the shot against both",
        )
        form.add("age", "Age", NumberField(), "Seconds by which the server's pose lags")
        self._clip = form.add("clip", "Clip", Choice(), "What the server plays")
        form.edited.connect(self._edit)
        self.arrange("server", "Server pose", form)

    def refresh(self) -> None:
        setup = self.model.setup
        server = setup.settings.server
        self._clip.set_options({None: "the client's"} | clip_options(setup.character.rig))
        self._form.show_values(
            {"shown": server is not None, "age": server and server.age, "clip": server and server.clip}
        )
        for key in ("age", "clip"):
            self._form.show_row(key, server is not None)

    def _edit(self, key: str, value: Any) -> None:
        server = self.model.setup.settings.server or ServerSettings(age=_FIRST_AGE)
        changed = (server if value else None) if key == "shown" else replace(server, **{key: value})
        self.document.edit(with_rig(self.document.scene, server=changed), "Change the server's pose")
