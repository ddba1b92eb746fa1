"""The head check's inputs, and the class's own values: the head, the collision size and health."""

from typing import Any

from rayscope.errors import InputError
from rayscope.games.unreal2.head_check import MELEE_SCALE, head_sphere, online_offset_for
from rayscope.games.unreal2.pawn import RULES, pawn_of
from rayscope.games.unreal2.uc_fields import ACTOR_PROPERTIES
from rayscope.hits.options import TraceOptions
from rayscope.scene.editing import with_actor, with_trace
from rayscope.scene.model import Scene
from rayscope_ui.hits.panels.panel import Panel, in_words
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.widgets.controls import button
from rayscope_ui.widgets.fields import Choice, Field, NumberField, Switch, VectorField
from rayscope_ui.widgets.form import Form


class _ActorPanel(Panel):
    def actor_form(self, *rows: tuple[str, str, Field, str]) -> Form:
        self._form = Form("actor", self.document)
        for key, label, field, tip in rows:
            self._form.add(
                key, label, field, f"{ACTOR_PROPERTIES[key].name}: {tip}" if key in ACTOR_PROPERTIES else tip
            )
        self._form.edited.connect(self._edit)
        return self._form

    def _edit(self, key: str, value: Any) -> None:
        self.document.edit(
            with_actor(self.model.setup, **{key: value}),
            f"Change {ACTOR_PROPERTIES[key].name if key in ACTOR_PROPERTIES else key}",
        )

    def refresh(self) -> None:
        self._form.show_values(vars(self.model.setup.character.actor))


class HeadPanel(_ActorPanel):
    def __init__(self, model: ViewModel) -> None:
        super().__init__(model)
        self._inputs = inputs = Form("head", self.document)
        inputs.add(
            "online",
            "",
            Switch("Online"),
            "A dedicated server tests a fixed sphere while the monster only walks, and upright",
        )
        inputs.add("decapitated", "", Switch("Decapitated"), "A body without a head takes no head shot")
        inputs.add(
            "additional_scale",
            "Extra scale",
            NumberField(),
            f"AdditionalScale (A): 1 for bullets, {MELEE_SCALE} for melee",
        )
        inputs.edited.connect(self._judge)
        self._bone = Choice()
        values = self.actor_form(
            ("head_bone", "Head bone", self._bone, "the bone or socket that the sphere follows"),
            ("head_radius", "Radius", NumberField(), "the sphere's, before the scales"),
            ("head_height", "Height", NumberField(), "how far the centre lies along the bone's X"),
            ("head_scale", "Scale", NumberField(), "multiplies the radius and the height"),
            (
                "online_offset",
                "Online offset",
                VectorField(3),
                "the online sphere's centre, from the actor's location",
            ),
            (
                "head_health",
                "Head health",
                NumberField(),
                "the damage at which the head comes off. 0: it never does",
            ),
            ("online_scale", "Online scale", NumberField(), "multiplies the radius online"),
        )
        tip = "Set OnlineHeadshotOffset to where the head is in this pose"
        self._centre = button("head_centre", "Put the online sphere on the head", tip, self._centre_online)
        self.arrange("head", "Head check", inputs, values, self._centre)

    def refresh(self) -> None:
        snapshot = self.model.snapshot
        pawn = pawn_of(snapshot.body.character)
        self._bone.set_options(self.bone_options("(none)", [pawn.head_bone]))
        super().refresh()
        self._inputs.show_values(vars(snapshot.options))
        self._centre.setVisible(snapshot.options.online and bool(pawn.bones))

    def _judge(self, key: str, value: Any) -> None:
        scene = with_trace(self.document.scene, self.model.shot_place, key, value)
        self.document.edit(scene, f"Change {in_words(key)}")

    def _centre_online(self) -> None:
        def centred() -> Scene:
            body = self.model.snapshot.body
            pawn = pawn_of(body.character)
            if isinstance(sphere := head_sphere(pawn, body, TraceOptions()), str):
                raise InputError(sphere)
            return with_actor(
                self.model.setup, online_offset=online_offset_for(pawn, body.character, sphere.centre)
            )

        self.document.try_edit(centred, "Change OnlineHeadshotOffset")


class CollisionPanel(_ActorPanel):
    def __init__(self, model: ViewModel) -> None:
        super().__init__(model)
        values = self.actor_form(
            (
                "rules",
                "Rules",
                Choice({name: name.replace("-", " ") for name in RULES}),
                "Whose code judges a shot. The class's ancestors tell",
            ),
            ("health", "Health", NumberField(), "what shots to kill are counted against"),
            ("draw_scale", "Draw scale", NumberField(), "scales the skeleton and the areas"),
            ("pre_pivot", "Pre-pivot", VectorField(3), "moves the mesh against the actor"),
            ("collision_radius", "Radius", NumberField(), "of the upright cylinder round the actor"),
            (
                "collision_height",
                "Height",
                NumberField(),
                "half its height, and the height of the actor's location",
            ),
            ("extended_collision", "", Switch("Extended collision"), "a second cylinder, for a tall body"),
            (
                "extended_offset",
                "Offset",
                VectorField(3),
                "the second cylinder's centre, from the actor's location",
            ),
            ("extended_radius", "Radius", NumberField(), "of the second cylinder"),
            ("extended_height", "Height", NumberField(), "half the second cylinder's height"),
        )
        self.arrange("collision", "Health and collision", values)

    def refresh(self) -> None:
        super().refresh()
        for key in ("extended_offset", "extended_radius", "extended_height"):
            self._form.show_row(key, pawn_of(self.model.setup.character).extended_collision)
