"""Shots to kill for each weapon against each part of the body. A cell shows where on the body."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from PySide6.QtWidgets import QAbstractItemView

from rayscope.errors import InputError
from rayscope.formats.files import replace_file
from rayscope.geometry.transforms import floats
from rayscope.scene.balancing import BalanceRow, balance_csv, character_name, percent
from rayscope.scene.resolve import Setup
from rayscope.values import counted, figure
from rayscope_ui.hits.balance_model import BalanceModel
from rayscope_ui.hits.pages.page import Page
from rayscope_ui.hits.picture import side_by_side
from rayscope_ui.hits.snapshot import PartMap, Picture, still
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.hits.viewport import Viewport
from rayscope_ui.shell import dialogs
from rayscope_ui.theme import theme
from rayscope_ui.widgets.controls import Line, Tone, button, column, fill, row
from rayscope_ui.widgets.job_bar import JobBar
from rayscope_ui.widgets.table import Column, ResultTable, Row

_LEADING = (Column("Character", 70), Column("Weapon", 70), Column("Damage", 64, True))
_PART_TIP = "Shots to kill where the nearest zone is of this type, with each count's share of that area"
_NO_WEAPON = "Add a weapon on the right, to see how many of its shots kill on each part of the body."
_WIDEST_COLUMN = 190
_MOST_COUNTS = 2


class BalancePage(Page):
    title = "Balance"

    def __init__(self, model: ViewModel, viewport: Viewport, balance: BalanceModel) -> None:
        super().__init__(model)
        self._viewport, self._balance = viewport, balance
        self._shown: object = None
        self._shot = model.shot
        self._lines: list[dict[int, BalanceRow]] = []
        """For each line of the table, its cells by column."""
        self._table = ResultTable("balance_table", _LEADING)
        self._table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self._table.keep_colours()
        self._table.chosen.connect(self._choose)
        self._summary = Line(name="balance_summary")
        self._summary.setContentsMargins(8, 0, 0, 0)
        self._export = button("balance_export", "Export CSV…", "Save the table", self._save)
        working = JobBar("balance", "Balancing", balance.job)
        working.cancelled.connect(self.refresh)
        balance.job.busy_changed.connect(self._summary.setHidden)
        foot = row((self._summary, 1), (working, 1), self._export, margins=(4, 0))
        foot.setFixedHeight(working.sizeHint().height())
        fill(self, column((self._table, 1), foot))

    @property
    def mark(self) -> str:
        result = self._balance.result
        missed = len(result.report.missed) if result else 0
        return f": {missed} missed" if missed else ": not checked" * bool(self._balance.job.failure)

    @property
    def warnings(self) -> Sequence[str]:
        return self._balance.result.report.warnings if self._balance.result else ()

    def refresh(self) -> None:
        balance, result = self._balance, self._balance.result
        shot_before, self._shot = self._shot, self.model.shot
        if shot_before != self._shot and balance.cell:
            balance.choose()
        failure = balance.job.failure
        self._table.empty_text = (
            self.model.document.short(str(failure))
            if failure
            else _NO_WEAPON * (not balance.settings.weapons)
        )
        if self._shown != (result, theme()):
            self._shown = result, theme()
            self._show_rows(result.report.rows if result else [])
        cell = balance.cell
        found = [(at, place) for at, line in enumerate(self._lines) for place in line if line[place] is cell]
        self._table.select_cell(*found[0]) if found else self._table.select_rows([])
        self._export.setEnabled(bool(result) and not balance.job.was_cancelled)
        self._summary.show_text(*self._summed_up())

    def _summed_up(self) -> tuple[str, Tone]:
        result, targets = self._balance.result, self._balance.settings.targets
        if self._balance.job.was_cancelled:
            return "Cancelled: the table is out of date until the next change.", "warning"
        if result is None:
            return "", ""
        missed, basis = result.report.missed, f"Rests on {'; '.join(result.report.rests_on)}."
        rest = [*(f"Not checked: {each.why}." for each in result.report.unchecked), basis]
        if missed:
            return "\n".join([f"✗ {len(missed)} missed:", *(f"{each}." for each in missed), *rest]), "bad"
        if result.report.unchecked:
            return "\n".join(["No target is missed.", *rest]), "warning"
        return (f"✓ Every target is met. {basis}", "good") if targets else (basis, "muted")

    def _show_rows(self, rows: list[BalanceRow]) -> None:
        types = list(dict.fromkeys(each.type for each in rows))
        lines = [list(line) for _, line in groupby(rows, lambda each: (each.character, each.weapon))]
        self._lines = [{len(_LEADING) + types.index(each.type): each for each in line} for line in lines]
        parts = [Column(f"   {each}", 60, tip=_PART_TIP) for each in types]
        shown = [_row(line, len(types)) for line in self._lines]
        self._table.set_columns([*_LEADING, *parts, Column("", 1)])
        self._table.show_rows(shown)
        self._table.setColumnHidden(0, len({each.character for each in rows}) < 2)
        self._table.widen(shown, _WIDEST_COLUMN, from_scratch=True)

    def _choose(self) -> None:
        balance, result = self._balance, self._balance.result
        for index in self._table.selectedIndexes() if result else ():
            line = self._lines[index.row()]
            names = [weapon.name for weapon in balance.settings.weapons]
            weapon, cell = next(iter(line.values())).weapon, line.get(index.column())
            is_first = balance.cell is None
            balance.choose(names.index(weapon) if weapon in names else None, cell)
            if cell:
                self._look_as_the_table_does(reframe=is_first)

    def _look_as_the_table_does(self, *, reframe: bool) -> None:
        camera, direction = self._viewport.camera, self._balance.settings.direction
        wanted = camera.looking_along(floats(direction or -camera.rig.forward))
        if reframe or abs(wanted.yaw - camera.yaw) + abs(wanted.pitch - camera.pitch) > 0.01:
            self._viewport.look_from(wanted.yaw, wanted.pitch)

    def headline(self) -> tuple[str, Tone] | None:
        if not (cell := self._balance.cell):
            is_idle = self._balance.result and not self.model.shot
            return ("Click a cell to see where on the body it is", "muted") if is_idle else None
        counts = ", ".join(
            f"{counted(each.count, 'shot') if each.count else 'never'} on {percent(each.share)}"
            for each in cell.shots
        )
        wanted = "".join(
            f"  ·  {'✓' if each.met else '✗'} target: {each.shots} on {percent(each.share)}"
            for each in cell.targets
        )
        return f"{cell.weapon} on {cell.character}'s {cell.type}: {counts}{wanted}", "" if cell.met else "bad"

    def pictured(self, picture: Picture) -> Picture:
        cell, result = self._balance.cell, self._balance.result
        if not (cell and result):
            return picture
        weapon = next(each for each in result.arsenal.weapons if each.name == cell.weapon)

        other = result.characters[cell.character]
        counts = frozenset(
            each.count
            for row in result.report.rows
            if (row.weapon, row.type) == (cell.weapon, cell.type)
            and result.characters[row.character] in (other, result.arsenal.own)
            for each in row.shots
            if each.count
        )

        def mapped(base: Picture, setup: Setup) -> Picture:
            part = PartMap(cell.type, result.arsenal.options(setup, weapon), counts)
            return replace(base, coverage="shots_to_kill", match=None, part=part, collision=False)

        own = mapped(replace(picture, shooting=False), result.arsenal.own)
        if other is result.arsenal.own:
            return own
        beside = Picture(snapshot=still(other, (other.clip, other.time)), name=cell.character)
        own = replace(own, name=character_name(self.model.document.source))
        return side_by_side(own, mapped(beside, other))

    def _save(self) -> None:
        document, result = self.model.document, self._balance.result
        folder = Path.cwd() if document.is_sample else document.folder
        if result and (path := dialogs.choose_target(self, "Export the table", folder / "balance.csv")):
            try:
                replace_file(path, balance_csv((self._balance.result or result).report))
            except InputError as error:
                dialogs.show_error(self, str(error))
            else:
                document.noted.emit(f"Exported {path.name}")


def _row(line: dict[int, BalanceRow], parts: int) -> Row:
    first, places = next(iter(line.values())), range(len(_LEADING), len(_LEADING) + parts)
    texts = (_cell_text(line[place]) if place in line else "" for place in places)
    return Row(
        (first.character, first.weapon, figure(first.damage), *texts, ""),
        cell_colours={
            at: theme().green if cell.met else theme().red for at, cell in line.items() if cell.targets
        },
    )


def _cell_text(cell: BalanceRow) -> str:
    """Many counts are given as their range: a click tells them all."""
    least, most = (each.count or "never" for each in (cell.shots[0], cell.shots[-1]))
    usual = max(cell.shots, key=lambda each: each.share)
    many = f"{least}–{most}, mostly {usual.count or 'never'}" if usual.share > 0.5 else f"{least}–{most}"
    mark = "" if not cell.targets else "✓ " if cell.met else "✗ "
    return f"   {mark}{cell.summary if len(cell.shots) <= _MOST_COUNTS else many}"
