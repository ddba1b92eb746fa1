"""The balance table as the window holds it: worked out on a thread, with one cell chosen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import structs
from PySide6.QtCore import QObject, Signal

from rayscope.progress import Progress
from rayscope.scene.balance_tables import BalanceSettings
from rayscope.scene.balancing import Arsenal, BalanceReport, BalanceRow, character_name, told_apart
from rayscope.scene.resolve import Setup
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.jobs import Job

Named = tuple[str, Setup]


@dataclass(frozen=True, eq=False)
class Balance:
    arsenal: Arsenal
    characters: dict[str, Setup]
    """By their names in the report."""
    others: Sequence[Named]
    report: BalanceReport


class BalanceModel(QObject):
    changed = Signal()

    def __init__(self, model: ViewModel) -> None:
        super().__init__(model)
        self._model, self._document = model, model.document
        self.job = Job(self)
        self.job.failed.connect(lambda _: self._show(None))
        self.result: Balance | None = None
        self._others_read: object = None
        self._cell: tuple[str, str, str] | None = None
        self._weapon_place = 0

    @property
    def settings(self) -> BalanceSettings:
        return self._document.scene.balance or BalanceSettings()

    @property
    def weapon_place(self) -> int | None:
        weapons = self.settings.weapons
        return min(self._weapon_place, len(weapons) - 1) if weapons else None

    @property
    def cell(self) -> BalanceRow | None:
        rows = self.result.report.rows if self.result else ()
        return next((row for row in rows if (row.character, row.weapon, row.type) == self._cell), None)

    def restore(self) -> None:
        self.job.drop()
        self.result, self._cell, self._weapon_place = None, None, 0

    def choose(self, weapon_place: int | None = None, cell: BalanceRow | None = None) -> None:
        self._weapon_place = self._weapon_place if weapon_place is None else weapon_place
        self._cell = (cell.character, cell.weapon, cell.type) if cell else None
        self.changed.emit()

    def edit(self, label: str, **values: Any) -> bool:
        settings = structs.replace(self.settings, **values)
        scene = structs.replace(
            self._document.scene, balance=None if settings == BalanceSettings() else settings
        )
        return self._document.edit(scene, label)

    def follow(self) -> None:
        """In the playhead's pose, which is the one that a save gives to `rayscope check`."""
        model, document, settings = self._model, self._document, self.settings
        if not (settings.weapons and (settings.targets or model.state.page == "balance")):
            self.job.drop()
            self.result = None
            return
        (clip, time), read = model.moment, (settings.characters, document.folder, document.reloads)
        others = self.result.others if self.result and read == self._others_read else None
        own = character_name(document.source), replace(model.setup, clip=clip, time=time)
        self.job.ask(
            (model.setup, model.moment),
            partial(_balance, settings, document.folder, own, others),
            partial(self._show, others_read=read),
        )

    def _show(self, result: Balance | None, others_read: object = None) -> None:
        self.result, self._others_read = result, others_read
        self.changed.emit()


def _balance(
    settings: BalanceSettings, folder: Path, own: Named, others: Sequence[Named] | None, progress: Progress
) -> Balance:
    arsenal = Arsenal(settings, folder, own[1])
    others = arsenal.others() if others is None else others
    characters = told_apart([*arsenal.with_own(own[0]), *others])
    return Balance(arsenal, dict(characters), others, arsenal.table(characters, progress))
