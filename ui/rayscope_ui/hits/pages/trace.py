"""The selected shot against every zone: hits in order, the total, then the misses."""

from rayscope.hits.rules import Sum
from rayscope.hits.trace import Hit, Miss, Trace
from rayscope.values import counted, figure
from rayscope_ui.hits.colours import zone_colour, zone_kind
from rayscope_ui.hits.pages.page import NO_SHOT, NO_ZONES, Page, ZoneTable
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.theme import theme
from rayscope_ui.widgets.controls import fill
from rayscope_ui.widgets.table import Column, Row

_COLUMNS = (
    Column("Order", 64),
    Column("Bone", 100),
    Column("Type", 54),
    Column("Entry", 62, True, "The distance along the ray at which it enters the zone"),
    Column("Exit", 62, True, "The distance along the ray at which it leaves"),
    Column(
        "d² against r²",
        126,
        True,
        "The squared distance from the zone's centre to the ray, and its squared radius",
    ),
    Column("Multiplier", 78, True),
    Column("Damage", 70, True),
    Column("", 100),
)
_SQUARES_COLUMN = 5


class TracePage(Page):
    title = "Trace"

    def __init__(self, model: ViewModel) -> None:
        super().__init__(model)
        self._table = ZoneTable("trace_table", _COLUMNS, model)
        fill(self, self._table)

    def refresh(self) -> None:
        result = self.model.snapshot.trace
        self._table.empty_text = NO_SHOT if self.model.snapshot.targets.zones else NO_ZONES
        squares = self.model.snapshot.shows_squares
        self._table.setColumnHidden(_SQUARES_COLUMN, not squares)
        if result is None or not result.rule.zones:
            self._table.show_zones([])
            return
        hits = [
            (hit.zone, _hit_row(result, number, hit, squares)) for number, hit in enumerate(result.hits, 1)
        ]
        misses = [(miss.zone, _miss_row(result, miss, squares)) for miss in result.misses]
        self._table.show_zones([*hits, (None, _total_row(result)), *misses])


def _against(passing: Hit | Miss) -> str:
    squared = passing.distance_squared
    if passing.radius is None:
        return figure(squared, 4)
    return (
        f"{figure(squared, 4)} {'<' if squared < passing.radius**2 else '≥'} {figure(passing.radius**2, 4)}"
    )


def _note(result: Trace, passing: Hit | Miss, squares: bool, *notes: str) -> str:
    other = "distance" if result.options.test == "shape" else "shape"
    dispute = (
        f"≠ the {other} test {'misses' if isinstance(passing, Hit) else 'hits'}"
        if squares and passing.tests_disagree
        else ""
    )
    return "   " + "  ·  ".join(filter(None, (*notes, dispute)))


def _hit_row(result: Trace, number: int, hit: Hit, squares: bool) -> Row:
    if hit.energy_left is not None:
        note = f"{figure(hit.energy_left, 4)} J left" if hit.energy_left else "the round has stopped"
    else:
        note = "does not count" if result.rule.name != Sum.name and hit.multiplier and not hit.damage else ""
    numbers = (
        figure(hit.entry, 4),
        figure(hit.exit, 4),
        _against(hit),
        f"×{figure(hit.multiplier)}",
        figure(hit.damage),
    )
    cells = str(number), hit.zone.label, zone_kind(hit.zone), *numbers, _note(result, hit, squares, note)
    return Row(cells, swatch=zone_colour(hit.zone.type))


def _total_row(result: Trace) -> Row:
    shots = result.shots_to_kill
    note = f"   {counted(shots, 'shot')} to kill" if shots else "   no damage"
    rule = f"{result.rule.name} rule"
    return Row(
        (
            "Total",
            rule,
            "",
            "",
            "",
            "",
            "",
            figure(result.damage),
            f"{note}  ·  base damage {figure(result.rule.damage)}",
        ),
        bold=True,
    )


def _miss_row(result: Trace, miss: Miss, squares: bool) -> Row:
    note = _note(result, miss, squares, f"missed by {figure(miss.miss_by, 3)}")
    cells = "miss", miss.zone.label, zone_kind(miss.zone), "", "", _against(miss), "", "", note
    return Row(cells, theme().muted, zone_colour(miss.zone.type))
