"""The test, the damage rule and the round, with rounds of the user's own."""

from typing import Any, get_args

from msgspec.structs import replace

from rayscope.hits.options import Test
from rayscope.hits.rules import RULES, Energy
from rayscope.scene.editing import with_own_round, with_rig, with_round, with_trace
from rayscope.scene.rig_tables import RoundSettings
from rayscope.values import figure
from rayscope_ui.hits.panels.panel import Panel, in_words, same_words
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.widgets.controls import button, row
from rayscope_ui.widgets.fields import Choice, NumberField, TextField
from rayscope_ui.widgets.form import Form

_TEST_TIP = "shape: the ray crosses the solid.\ndistance: d² < r², as the head check does it."
_RULE_TIP = (
    "sum: every zone crossed pays.\nfirst: the nearest pays.\nhighest: the largest multiplier pays.\n"
    "energy: the round slows from zone to zone."
)


class DamagePanel(Panel):
    def __init__(self, model: ViewModel) -> None:
        super().__init__(model)
        self._form = form = Form("trace", self.document)
        form.add("test", "Test", Choice(same_words(get_args(Test))), _TEST_TIP)
        self._rule = form.add("rule", "Rule", Choice(), _RULE_TIP)
        self._damage = form.add(
            "damage",
            "Damage",
            NumberField("100"),
            "Of one shot, before the multiplier. Empty: the round's, or 100",
        )
        form.add(
            "health",
            "Health",
            NumberField("the class's"),
            "Counts shots to kill against this, in place of the class's Health",
        )
        self._round = form.add(
            "round", "Round", Choice(), "Gives the damage and, for the energy rule, the energy"
        )
        self._head = form.add(
            "head_multiplier",
            "On a head",
            NumberField("1.1"),
            "The weapon's HeadShotDamageMult. Empty: the round's",
        )
        form.edited.connect(self._edit)
        self._game = Form("rig", self.document)
        self._tables = self._game.add(
            "multipliers",
            "Multipliers",
            Choice(),
            "The game, and not the file, says what each hit group pays",
        )
        self._game.edited.connect(
            lambda _, table: self.document.edit(
                with_rig(self.document.scene, multipliers=table), "Change the multipliers"
            )
        )

        self._own = own = Form("round", self.document)
        own.add("name", "Name", TextField(), "What --round calls it")
        own.add("diameter", "Diameter", NumberField(), "In mm")
        own.add("mass", "Mass", NumberField(), "In grams")
        own.add("speed", "Speed", NumberField(), "In m/s")
        own.add("expansion", "Expansion", NumberField(), "Multiplies the energy that each area takes")
        own.add("damage", "Damage", NumberField(), "At full energy")
        own.add(
            "head_multiplier",
            "On a head",
            NumberField(),
            "Multiplies the damage to a head, under the energy rule",
        )
        own.add("cross_section", "Cross-section", NumberField("π d²/4"), "In mm²")
        own.edited.connect(self._edit_round)
        add = button("round_add", "New round", "A round of your own, starting from this one", self._add_round)
        self._delete = button(
            "round_delete", "Delete round", "Remove this round from the scene", self._delete_round
        )
        self.arrange("damage", "Test and damage", self._game, form, own, row(add, self._delete, None))

    def _own_round(self) -> RoundSettings | None:
        fired = self.model.snapshot.options.round
        return next((each for each in self.document.scene.rounds if fired and each.name == fired.name), None)

    def refresh(self) -> None:
        snapshot, own = self.model.snapshot, self._own_round()
        options = snapshot.options
        usual = snapshot.setup.character.format.rule
        self._rule.set_options({None: f"usual ({usual})"} | same_words(RULES))
        self._round.set_options({None: "none"} | same_words(snapshot.setup.rounds))
        self._form.show_values(vars(options) | {"round": options.round and options.round.name})
        self._damage.show_value(options.damage, figure(snapshot.targets.rule.damage))
        rule, chosen = snapshot.targets.rule, snapshot.setup.settings.multipliers
        self._head.show_value(options.head_multiplier, figure(rule.round.head_multiplier))
        self._form.show_row("head_multiplier", isinstance(rule, Energy) or rule.name not in RULES)
        for key in ("test", "rule"):
            self._form.show_row(key, rule.name in RULES)
        first, *others = [*snapshot.setup.character.format.multiplier_tables] or [""]
        self._game.setVisible(bool(first))
        self._tables.set_options(
            {None: "the scene's own"} if isinstance(chosen, dict) else {None: first} | same_words(others)
        )
        self._tables.show_value(chosen if chosen in others else None)
        self._own.setVisible(own is not None)
        self._delete.setVisible(own is not None)
        if own:
            self._own.show_values({key: getattr(own, key) for key in self._own.fields})

    def _edit(self, key: str, value: Any) -> None:
        self.document.edit(
            with_trace(self.document.scene, self.model.shot_place, key, value), f"Change the {key}"
        )

    def _add_round(self) -> None:
        snapshot = self.model.snapshot
        scene = with_own_round(snapshot.setup, snapshot.targets.rule.round)
        self.document.edit(
            with_trace(scene, self.model.shot_place, "round", scene.rounds[-1].name), "Add a round"
        )

    def _edit_round(self, key: str, value: Any) -> None:
        if own := self._own_round():
            changed = replace(own, **{key: value})
            self.document.try_edit(
                lambda: with_round(self.model.setup, own, changed), f"Change a round's {in_words(key)}"
            )

    def _delete_round(self) -> None:
        if own := self._own_round():
            self.document.edit(with_round(self.model.setup, own, None), "Delete a round")
