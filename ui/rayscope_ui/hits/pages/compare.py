"""What differs from an earlier version or another character: shots, zones, and each part's area."""

from collections.abc import Sequence
from dataclasses import replace

from rayscope.scene.checking import shot_title
from rayscope.scene.comparing import CompareReport, ZoneChange, growth, moment_like
from rayscope.values import counted, figure
from rayscope_ui.hits.compare_model import CompareModel
from rayscope_ui.hits.pages.page import Page
from rayscope_ui.hits.picture import side_by_side
from rayscope_ui.hits.snapshot import Ghost, Picture, still
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.theme import theme
from rayscope_ui.widgets.controls import Line, Tone, column, fill
from rayscope_ui.widgets.table import Column, ResultTable, Row

_COLUMNS = (Column("", 60), Column("Which", 120), Column("Before", 160), Column("Now"))
_WIDEST_COLUMN = 370
_NOTICEABLE = 0.005
"""An area changes by less than this share when only the map's pixels have shifted."""


class ComparePage(Page):
    title = "Compare"

    def __init__(self, model: ViewModel, comparing: CompareModel) -> None:
        super().__init__(model)
        self._comparing = comparing
        self._shown: object = None
        self._table = ResultTable("compare_table", _COLUMNS)
        self._table.chosen.connect(self._select)
        self._basis = Line(name="compare_rests_on")
        self._basis.setContentsMargins(8, 3, 8, 3)
        self._basis.setFixedHeight(self._basis.fontMetrics().height() + 6)
        fill(self, column((self._table, 1), self._basis))

    @property
    def warnings(self) -> Sequence[str]:
        return self._comparing.result.old.warnings if self._comparing.result else ()

    def refresh(self) -> None:
        comparing, result = self._comparing, self._comparing.result
        if failure := comparing.job.failure:
            self._table.empty_text = self.model.document.short(str(failure))
        else:
            same = "Nothing differs. Change a zone, or choose another file on the right."
            self._table.empty_text = same if result else "Comparing…"
        if self._shown != (result, theme()):
            self._shown, rows = (result, theme()), self._rows(result.report) if result else []
            self._table.show_rows(rows)
            self._table.widen(rows, _WIDEST_COLUMN, from_scratch=True)
        basis = f"Rests on {'; '.join(result.report.rests_on)}." if result else ""
        self._basis.show_text("Comparing…" if result and comparing.job.busy else basis, "muted")

    def _zones(self, report: CompareReport) -> list[ZoneChange]:
        """On another skeleton, every zone would be listed as new or gone."""
        return report.zones if self._comparing.can_overlay else []

    def _rows(self, report: CompareReport) -> list[Row]:
        """The shots first, since they are what a player would notice."""
        rows = [Row(("Shot", each.name, each.before, each.after), theme().amber) for each in report.shots]
        rows += [Row(("Zone", each.label, each.before, each.after)) for each in self._zones(report)]
        rows += [
            Row(
                (
                    "Area",
                    each.type,
                    figure(each.before, 4),
                    f"{figure(each.after, 4)}  {growth(each)}".strip(),
                )
            )
            for each in report.types
            if abs(each.after - each.before) > _NOTICEABLE * each.before
        ]
        if report.damage_changed_area and self._comparing.can_overlay:
            rows.append(Row(("Area", "whose damage differs", "", figure(report.damage_changed_area, 4))))
        return rows

    def _select(self, places: list[int]) -> None:
        if not (places and self._comparing.result):
            return
        report, place = self._comparing.result.report, places[0]
        if place < len(report.shots):
            names = [shot_title(shot, at) for at, shot in enumerate(self.model.setup.scene.shots)]
            if report.shots[place].name in names:
                self.model.select_shot(names.index(report.shots[place].name))
        else:
            changes = self._zones(report)[place - len(report.shots) :][:1]
            self.model.select_zones(each.index for each in changes if each.index is not None)

    def headline(self) -> tuple[str, Tone] | None:
        if not self._comparing.result:
            return None
        report = self._comparing.result.report
        zones = f"{counted(len(report.zones), 'zone')} changed" if report.zones else "no zone changed"
        zones = zones if self._comparing.can_overlay else "another skeleton"
        shots = f"{len(report.shots)} of {counted(report.shots_compared, 'shot')} changed"
        against = self._comparing.name_of(self._comparing.source)
        text = f"Against {against}: {zones}  ·  {shots if report.shots_compared else 'no shot to compare'}"
        return text, "warning" if report.shots else ""

    def pictured(self, picture: Picture) -> Picture:
        comparing, result = self._comparing, self._comparing.result
        if not result:
            return picture
        moment = moment_like(result.old, picture.snapshot.moment) or (result.old.clip, result.old.time)
        if comparing.side_by_side:
            old = replace(picture, snapshot=still(result.old, moment), selected=(), posing=False, match=None)
            return side_by_side(
                replace(picture, name="Now"),
                replace(old, name=f"Before: {comparing.name_of(comparing.source)}"),
            )
        indices = frozenset(each.old_index for each in result.report.zones if each.old_index is not None)
        return replace(picture, before=Ghost(still(result.old, moment), indices))
