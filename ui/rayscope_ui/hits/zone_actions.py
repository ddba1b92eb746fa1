"""What can be done to the selected zones, from the panel and from the menus."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QWidget

from rayscope.hits.fit.options import FitOptions
from rayscope.hits.zone import Zone
from rayscope.scene import zone_edits
from rayscope.values import counted
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.hits.zone_work import ZoneWork
from rayscope_ui.widgets.controls import action
from rayscope_ui.widgets.fields import commit_typing
from rayscope_ui.widgets.keys import ADD_KEYS, DELETE_KEYS

if TYPE_CHECKING:
    from rayscope.hits.fit.fitting import Fit
    from rayscope.scene.make_hit import MadeHit

_MOST_LINES = 3
"""Of a fit's outcome. Its tooltip has every warning."""


class ZoneActions:
    def __init__(self, parent: QWidget, model: ViewModel) -> None:
        self._parent, self._model, self._document = parent, model, model.document

        def entry(name: str, text: str, act: Callable[[], object], keys: str = "") -> QAction:
            return action(parent, name, text, act, keys)

        self._fit_options = FitOptions()
        self.fitting = ZoneWork("fit", "Fitting", model, lambda scene: scene.rig)
        self.making_hit = ZoneWork("make_hit", "Searching", model, lambda scene: scene)
        self._make_hit = entry("shot_make_hit", "Ma&ke this shot hit", self.make_hit)
        self._on_selection = [
            entry("zone_refit", "Refi&t selected zones", self.refit),
            entry("zone_duplicate", "&Duplicate zone", self.duplicate, "Ctrl+D"),
            entry("zone_mirror", "&Mirror zone", self.mirror, "Ctrl+M; Ctrl+Shift+M"),
            entry("zone_delete", "De&lete zone", self.delete, DELETE_KEYS),
            entry("copy_uc", "Copy zone as a .u&c line", self._copy_uc),
            entry("copy_hbox", "Copy zone as a $&hbox line", self._copy_hbox),
        ]
        self.edit_menu = [
            entry("zone_fit", "&Fit zones", self.fit),
            entry("zone_add", "&Add zone", self.add, ADD_KEYS),
            entry("select_all", "&Select all zones", self._select_all, "Ctrl+A"),
            *self._on_selection,
            self._make_hit,
        ]

    def refresh(self) -> None:
        for entry in self._on_selection:
            entry.setEnabled(bool(self._model.zones))
        self._make_hit.setEnabled(self.can_make_hit)

    @property
    def can_make_hit(self) -> bool:
        return self._model.shot is not None and len(self._model.zones) == 1

    def add(self) -> None:
        model = self._model
        bone = model.state.bone_name if model.bone is not None else None
        model.edit_zones(lambda: zone_edits.with_new_zone(model.setup, bone), "Add a zone")

    @property
    def fit_options(self) -> FitOptions:
        """They last while the window does, as far as the open files can hold what they ask for."""
        return self._fit_options.within(self._model.setup.character.format)

    @fit_options.setter
    def fit_options(self, options: FitOptions) -> None:
        self._fit_options = options

    def fit(self, only: Sequence[Zone] = ()) -> None:
        from rayscope.hits.fit.fitting import fit

        commit_typing()
        self.fitting.start(partial(fit, self._model.setup.character, self.fit_options, only), self._take_fit)

    def refit(self) -> None:
        self.fit(self._model.zones)

    def _take_fit(self, fitted: "Fit") -> None:
        model, report = self._model, fitted.report
        replaced = sum(not zone.bounds for zone in model.setup.character.zones) * fitted.is_whole
        selected = [] if fitted.is_whole else [zone.index for zone in model.zones]
        verb = "Fit" if fitted.is_whole else "Refit"
        if not model.edit_zones(
            lambda: (zone_edits.with_fitted(model.setup, fitted), selected), f"{verb} zones"
        ):
            return
        if fitted.is_whole:
            model.outgrown.emit()
        instead = f" in place of {replaced}. Undo brings those back" if replaced else ""
        self._document.noted.emit(f"{verb}ted {counted(len(fitted.zones), 'zone')}{instead}")
        basis = f"Rests on {'; '.join(report.rests_on)}"
        lines = [report.summary or basis, *(f"Warning: {each}" for each in fitted.warnings)]
        self.fitting.say("\n".join(lines[:_MOST_LINES]), "muted", "\n".join([basis, *lines[1:]]))

    def make_hit(self) -> None:
        from rayscope.scene.make_hit import make_hit

        model = self._model
        commit_typing()
        model.playback.pause()
        if model.shot_place is not None and model.zones:
            work = partial(make_hit, model.setup, model.shot_place, model.zones[-1], model.moment)
            self.making_hit.start(work, self._take_hit)

    def _take_hit(self, made: "MadeHit") -> None:
        model = self._model
        if model.edit_zones(lambda: (made.scene, [made.after.index]), "Make a shot hit"):
            if model.shot and model.shot.has_own_pose:
                model.go_to(model.setup.moment(model.shot))
            self._document.noted.emit(made.lines[0])
            self.making_hit.say("\n".join(made.lines))

    def duplicate(self) -> None:
        model = self._model
        model.edit_zones(lambda: zone_edits.with_duplicates(model.setup, model.zones), "Duplicate a zone")

    def mirror(self) -> None:
        model = self._model
        if model.edit_zones(lambda: zone_edits.with_mirrored(model.setup, model.zones), "Mirror a zone"):
            self._document.noted.emit(f"Mirrored onto {', '.join(zone.label for zone in model.zones)}")

    def delete(self) -> None:
        model = self._model
        model.edit_zones(lambda: (zone_edits.without(model.setup, model.zones), []), "Delete a zone")

    def _select_all(self) -> None:
        self._model.select_zones(zone.index for zone in self._model.snapshot.body.zones)

    def _copy_uc(self) -> None:
        from rayscope.games.unreal2.zone_formats import uc_line

        self._copy(uc_line)

    def _copy_hbox(self) -> None:
        from rayscope.games.valve.qc_writer import hbox_line

        self._copy(hbox_line)

    def _copy(self, line: Callable[[Zone, bool], str]) -> None:
        squared = self._model.setup.character.squared_radius
        lines = [line(zone, squared) for zone in self._model.zones]
        QApplication.clipboard().setText("\n".join(lines))
        self._document.noted.emit(f"Copied {lines[0] if len(lines) == 1 else counted(len(lines), 'line')}")
