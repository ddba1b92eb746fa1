"""Beside the Balance page: its weapons, its targets and its characters."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace

from rayscope.errors import InputError
from rayscope.geometry.transforms import vec3
from rayscope.hits.rules import RULES, Energy
from rayscope.scene.balance_tables import BalanceTarget, Weapon
from rayscope.scene.balancing import describe, holds_for
from rayscope.scene.editing import free_name, spliced
from rayscope.values import figure
from rayscope_ui.hits.balance_model import BalanceModel
from rayscope_ui.hits.panels.panel import Panel, in_words, same_words
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.hits.viewport import Viewport
from rayscope_ui.shell import dialogs
from rayscope_ui.theme import theme
from rayscope_ui.widgets.controls import ToolButton, button, column, row
from rayscope_ui.widgets.fields import Choice, NumberField, TextField, VectorField
from rayscope_ui.widgets.form import Form
from rayscope_ui.widgets.table import Column, Row, ShortList


class WeaponsPanel(Panel):
    page = "balance"

    def __init__(self, model: ViewModel, balance: BalanceModel) -> None:
        super().__init__(model)
        self._balance = balance
        self._chooser = Choice()
        self._chooser.setObjectName("weapon")
        self._chooser.edited.connect(balance.choose)
        self._delete = ToolButton("weapon_delete", "Delete this weapon", self._remove, icon_name="delete")
        self._form = form = Form("weapon", self.document)
        form.add("name", "Name", TextField(), "Targets pick weapons by their names")
        self._damage = form.add("damage", "Damage", NumberField(), "Of one shot, before the multiplier")
        self._round = form.add(
            "round", "Round", Choice(), "Gives the energy, and the damage if that is empty"
        )
        form.add(
            "head_multiplier", "On a head", NumberField("the round's"), "The weapon's HeadShotDamageMult"
        )
        form.edited.connect(self._edit)
        self._choosing = row((self._chooser, 1), self._delete)
        adding = row(
            button("weapon_add", "Add a weapon", "With a damage that you type", self._add),
            button("weapon_open", "From a .uc…", "With the Damage of a bullet's class", self._add_files),
            None,
        )
        self.arrange("weapons", "Weapons", adding, self._choosing, form, expanded=True)

    def refresh(self) -> None:
        weapons, place, result = (
            self._balance.settings.weapons,
            self._balance.weapon_place,
            self._balance.result,
        )
        self._choosing.setVisible(bool(weapons))
        self._form.setVisible(bool(weapons))
        if place is None:
            return
        weapon, rule = weapons[place], self.model.snapshot.targets.rule
        self._chooser.set_options({at: each.name for at, each in enumerate(weapons)})
        self._chooser.show_value(place)
        self._round.set_options({None: "none"} | same_words(self.model.setup.rounds))
        self._form.show_values({key: getattr(weapon, key) for key in self._form.fields})
        found = [
            figure(row.damage) for row in (result.report.rows if result else ()) if row.weapon == weapon.name
        ]
        source = Path(weapon.file).name if weapon.file else weapon.round
        self._damage.show_value(weapon.damage, ", from ".join([*found[:1], source]) if source else "")
        pays_heads = isinstance(rule, Energy) or rule.name not in RULES
        self._form.show_row("round", isinstance(rule, Energy) or weapon.round is not None)
        self._form.show_row("head_multiplier", pays_heads or weapon.head_multiplier is not None)

    def _append(self, *added: Weapon) -> None:
        weapons = self._balance.settings.weapons
        for weapon in added:
            names = [each.name.casefold() for each in weapons]
            is_taken = weapon.name.casefold() in names
            weapons += (
                replace(weapon, name=free_name(weapon.name.casefold(), names)) if is_taken else weapon,
            )
        if self._balance.edit("Add a weapon", weapons=weapons):
            self._balance.choose(len(weapons) - 1)

    def _add(self) -> None:
        name = free_name("weapon", [weapon.name for weapon in self._balance.settings.weapons])
        self._append(Weapon(name=name, damage=self.model.snapshot.targets.rule.damage))
        field = self._form.fields["name"]
        field.setFocus()
        assert isinstance(field, TextField)
        field.selectAll()

    def _add_files(self) -> None:
        from rayscope.games.unreal2.bullet import bullet_damage

        paths = dialogs.choose_files(self, "Add weapons", self.document.folder, "Bullets' classes (*.uc)")
        try:
            for path in paths:
                bullet_damage(path, self.model.setup.settings.encoding)
        except InputError as error:
            dialogs.show_error(self, str(error))
            return
        if paths:
            self._append(*(Weapon(name=path.stem, file=str(path.absolute())) for path in paths))

    def _edit(self, key: str, value: Any) -> None:
        settings, place = self._balance.settings, self._balance.weapon_place
        if place is None:
            return
        old, targets = settings.weapons[place], settings.targets
        try:
            if key == "name":
                taken = [each.name.casefold() for each in spliced(settings.weapons, place)]
                if value.casefold() in ("", *taken):
                    raise InputError(f'a weapon needs a name of its own, and "{value}" is not one')
                targets = tuple(
                    replace(each, weapons=value) if each.weapons == old.name else each for each in targets
                )
            weapons = spliced(settings.weapons, place, replace(old, **{key: value}))
        except InputError as error:
            self.document.refuse(str(error))
        else:
            self._balance.edit(f"Change a weapon's {in_words(key)}", weapons=weapons, targets=targets)

    def _remove(self) -> None:
        if (place := self._balance.weapon_place) is not None:
            self._balance.edit("Delete a weapon", weapons=spliced(self._balance.settings.weapons, place))


class TargetsPanel(Panel):
    page = "balance"

    def __init__(self, model: ViewModel, balance: BalanceModel) -> None:
        super().__init__(model)
        self._balance, self._place = balance, 0
        self._list = ShortList("targets", (Column("Target"),))
        self._list.empty_text = "Such as: the torso takes 3 shots, on 95% of it."
        self._list.chosen.connect(self._choose)
        add = ToolButton("target_add", "Add a target, for the chosen cell's part", self._add, icon_name="add")
        self._delete = ToolButton("target_delete", "Delete this target", self._remove, icon_name="delete")
        self._form = form = Form("target", self.document)
        self._type = form.add("type", "Part", Choice(), "The type of the nearest zone")
        form.add("shots", "Shots to kill", NumberField(whole=True), "Exactly so many")
        form.add("share", "On at least, %", NumberField(), "Of that part's area")
        form.add("weapons", "Weapons", TextField("all"), "A name, or a pattern such as rifle*")
        form.edited.connect(self._edit)
        self.arrange(
            "targets", "Targets", row((self._list, 1), column(add, self._delete, None)), form, expanded=True
        )

    def refresh(self) -> None:
        targets = self._balance.settings.targets
        self._place = max(min(self._place, len(targets) - 1), 0)
        self._list.show_rows([self._row(target) for target in targets])
        self._list.select_rows([self._place] if targets else [])
        self._delete.setEnabled(bool(targets))
        self._form.setVisible(bool(targets))
        if targets:
            target, character = targets[self._place], self.model.setup.character
            self._type.set_options(same_words([*character.format.types, target.type]))
            weapons = "" if target.weapons == "*" else target.weapons
            self._form.show_values(
                target.given() | {"share": round(target.share * 100, 9), "weapons": weapons}
            )

    def _row(self, target: BalanceTarget) -> Row:
        if not (result := self._balance.result):
            return Row((describe(target),))
        met = [row.meets(target) for row in result.report.rows if holds_for(target, row.weapon, row.type)]
        is_met = bool(met) and all(met)
        return Row((f"{'✓' if is_met else '✗'} {describe(target)}",), "" if is_met else theme().red)

    def _choose(self, places: list[int]) -> None:
        self._place = places[0] if places else self._place
        self.refresh()

    def _add(self) -> None:
        """As things stand in the chosen cell, or else on the torso."""
        result, targets = self._balance.result, self._balance.settings.targets
        rows = sorted(result.report.rows if result else (), key=lambda row: row.type != "torso")
        target = BalanceTarget(type="torso", shots=3)
        if cell := self._balance.cell or next(iter(rows), None):
            usual = max(cell.shots, key=lambda each: each.share).count
            target = replace(target, type=cell.type, shots=usual or 1)
        self._place = len(targets)
        self._balance.edit("Add a target", targets=(*targets, target))

    def _edit(self, key: str, value: Any) -> None:
        if key == "share" and not 0 < value <= 100:
            self.document.refuse("a target's share must be above 0%, and at most 100%")
        elif targets := self._balance.settings.targets:
            value = round(value / 100, 11) if key == "share" else "*" if value == "" else value
            changed = replace(targets[self._place], **{key: value})
            self._balance.edit(f"Change a target's {key}", targets=spliced(targets, self._place, changed))

    def _remove(self) -> None:
        self._balance.edit("Delete a target", targets=spliced(self._balance.settings.targets, self._place))


class CharactersPanel(Panel):
    page = "balance"

    def __init__(self, model: ViewModel, viewport: Viewport, balance: BalanceModel) -> None:
        super().__init__(model)
        self._balance = balance
        self._list = ShortList("characters", (Column("Character"),))
        self._list.empty_text = "Other characters can join the table."
        add = ToolButton(
            "character_add", "Add scenes or game files, a character each", self._add, icon_name="add"
        )
        self._remove = ToolButton(
            "character_remove", "Take it out of the table", self._take_out, icon_name="remove"
        )
        self._form = form = Form("balance", self.document)
        form.add("direction", "Shots fly", VectorField(3, "at the front"), "The direction of the rays")
        form.edited.connect(lambda _, direction: self._aim(direction))
        from_view = button(
            "balance_from_view",
            "Shoot from this view",
            "Work the table out along the camera's direction",
            lambda: self._aim(vec3(viewport.camera.sight.round(4))),
        )
        listing = row((self._list, 1), column(add, self._remove, None))
        self.arrange("characters", "Characters and direction", listing, form, row(from_view, None))

    def refresh(self) -> None:
        settings = self._balance.settings
        self._list.show_rows([Row((Path(name).name,), tip=name) for name in settings.characters])
        self._list.select_rows(self._list.selected_rows() or range(len(settings.characters))[-1:])
        self._remove.setEnabled(bool(settings.characters))
        self._form.show_values({"direction": settings.direction})

    def _aim(self, direction: Any) -> None:
        if direction and not any(direction):
            self.document.refuse("a direction cannot be zero")
        else:
            self._balance.edit("Change the table's direction", direction=direction)

    def _add(self) -> None:
        if paths := dialogs.choose_files(self, "Add characters", self.document.folder):
            names = (*self._balance.settings.characters, *(str(path.absolute()) for path in paths))
            self._balance.edit(f"Add {paths[0].name} to the table", characters=names)

    def _take_out(self) -> None:
        for place in self._list.selected_rows():
            self._balance.edit(
                "Take out a character", characters=spliced(self._balance.settings.characters, place)
            )
