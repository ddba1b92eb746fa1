"""Posing a joint by hand, mapping unknown bones, and sockets."""

import dataclasses
from typing import Any

from msgspec.structs import replace

from rayscope.errors import nearest
from rayscope.hits.adjusting import joint_angles
from rayscope.scene.editing import free_name, spliced, with_joint, with_rig
from rayscope.scene.rig_tables import SocketSettings
from rayscope_ui.hits.panels.panel import Panel, same_words
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.widgets.controls import button, row
from rayscope_ui.widgets.fields import Choice, TextField, VectorField
from rayscope_ui.widgets.form import Form


class JointPanel(Panel):
    def __init__(self, model: ViewModel) -> None:
        super().__init__(model)
        self._form = form = Form("joint", self.document)
        self._bone = form.add(
            "bone", "Joint", Choice(), "The joint to pose. The Pose tool picks one in the view"
        )
        form.add("angles", "Angles", VectorField(3), "Pitch, yaw and roll in degrees, on top of the clip")
        form.edited.connect(self._edit)
        self._reset = button("joint_reset", "Reset all joints", "Remove all posing by hand", self._reset_all)
        self.arrange("joint", "Pose by hand", form, self._reset)

    def refresh(self) -> None:
        body, bone = self.model.snapshot.body, self.model.bone
        self._bone.set_options({None: "(none)"} | same_words(body.character.rig.skeleton.bones))
        self._form.show_values({"bone": None if bone is None else self.model.state.bone_name})
        self._form.show_row("angles", bone is not None)
        self._form.show_values({"angles": None if bone is None else joint_angles(body, bone)})
        self._reset.setVisible(bool(self.model.setup.settings.joints))

    def _edit(self, key: str, value: Any) -> None:
        if key == "bone":
            self.model.show(dataclasses.replace(self.model.state, bone_name=value, tool="pose"))
        elif self.model.state.bone_name:
            self.document.edit(
                with_joint(self.model.setup, self.model.state.bone_name, value), "Pose a joint"
            )

    def _reset_all(self) -> None:
        self.document.edit(with_rig(self.document.scene, joints={}), "Reset all joints")


class BoneMapPanel(Panel):
    """In sight only while a name is unknown or mapped."""

    def __init__(self, model: ViewModel) -> None:
        super().__init__(model)
        self._name = ""
        self._form = form = Form("map", self.document)
        self._names = form.add("name", "Name", Choice(), "A name that the zones use and the skeleton lacks")
        self._targets = form.add(
            "bone", "Stands for", Choice(), "The bone or socket to use. The nearest names come first"
        )
        form.edited.connect(self._edit)
        self.arrange("map", "Unknown bones", form, expanded=True)

    def refresh(self) -> None:
        character, mapped = self.model.setup.character, self.model.setup.settings.bone_map
        names = {name: f"{name} (left out)" for name in character.unknown_bones}
        names |= {name: f"{name} → {target}" for name, target in mapped.items() if name not in names}
        self.setVisible(bool(names))
        if not names:
            return
        self._name = self._name if self._name in names else next(iter(names))
        self._names.set_options(names)
        self._targets.set_options(
            self.bone_options("(left out)", nearest(self._name, character.rig.anchor_names))
        )
        self._form.show_values({"name": self._name, "bone": mapped.get(self._name, "")})

    def _edit(self, key: str, value: str) -> None:
        if key == "name":
            self._name = value
            self.refresh()
            return
        mapped = self.model.setup.settings.bone_map | {self._name: value}
        # Go on to the next name that is still unknown.
        self._name = "" if value else self._name
        bone_map = {name: target for name, target in mapped.items() if target}
        self.document.edit(with_rig(self.document.scene, bone_map=bone_map), "Map a bone")


class SocketPanel(Panel):
    def __init__(self, model: ViewModel) -> None:
        super().__init__(model)
        self._place = 0
        self._form = form = Form("socket", self.document)
        self._sockets = form.add("place", "Socket", Choice(), "The socket to edit")
        form.add("name", "Name", TextField(), "Zones and the head check can use it as a bone's name")
        self._bone = form.add("bone", "Bone", Choice(), "The bone that carries it")
        form.add("offset", "Offset", VectorField(3), "In the bone's space")
        form.add("rotation", "Rotation", VectorField(3), "Pitch, yaw and roll in degrees")
        form.edited.connect(self._edit)
        add = button("socket_add", "Add socket", "A named offset and rotation on a bone", self._add)
        self._delete = button(
            "socket_delete", "Delete", "Remove this socket", lambda: self._put("Delete a socket")
        )
        self.arrange("sockets", "Sockets", form, row(add, self._delete, None))

    def refresh(self) -> None:
        sockets = self.model.setup.settings.sockets
        self._form.setVisible(bool(sockets))
        self._delete.setVisible(bool(sockets))
        if sockets:
            self._place = min(self._place, len(sockets) - 1)
            self._sockets.set_options({place: socket.name for place, socket in enumerate(sockets)})
            self._bone.set_options(
                same_words([sockets[self._place].bone, *self.model.setup.character.rig.skeleton.bones])
            )
            self._form.show_values(sockets[self._place].given() | {"place": self._place})

    def _put(self, label: str, *new: SocketSettings) -> None:
        sockets = spliced(self.model.setup.settings.sockets, self._place, *new)
        self.document.edit(with_rig(self.document.scene, sockets=sockets), label)

    def _add(self) -> None:
        character = self.model.setup.character
        # A name that the zones use and the skeleton lacks is most often a socket's.
        name = next(iter(character.unknown_bones), free_name("socket", character.rig.anchor_names))
        self._place = len(character.rig.sockets)
        self._put(
            "Add a socket", SocketSettings(name=name, bone=character.rig.skeleton.bones[self.model.bone or 0])
        )

    def _edit(self, key: str, value: Any) -> None:
        if key == "place":
            self._place = value
            self.refresh()
        elif sockets := self.model.setup.settings.sockets:
            self._put(f"Change a socket's {key}", replace(sockets[self._place], **{key: value}))
