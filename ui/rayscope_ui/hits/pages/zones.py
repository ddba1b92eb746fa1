"""Every zone: what it pays alone, and its share of the silhouette before and after the changes."""

from functools import lru_cache

from rayscope.geometry.transforms import floats, vec3
from rayscope.hits.coverage import coverage
from rayscope.hits.options import TraceOptions
from rayscope.hits.reports import coverage_report
from rayscope.hits.zone import Zone
from rayscope.rig.clip import Moment
from rayscope.scene.resolve import Setup
from rayscope.values import Vec3, figure
from rayscope_ui.hits.colours import zone_colour, zone_kind
from rayscope_ui.hits.pages.page import NO_ZONES, Page, ZoneTable
from rayscope_ui.hits.snapshot import Snapshot
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.hits.viewport import Viewport
from rayscope_ui.theme import theme
from rayscope_ui.widgets.controls import fill
from rayscope_ui.widgets.table import Column, Row

_COLUMNS = (
    Column("Zone", 62),
    Column("Bone", 100),
    Column("Type", 54),
    Column("Shape", 68),
    Column("r", 54, True, "The radius in use"),
    Column("r²", 60, True),
    Column("Multiplier", 78, True),
    Column("Damage", 68, True, "Of a shot that crosses this zone alone"),
    Column("Shots to kill", 90, True),
    Column("Share", 64, True, "Of the silhouette from the camera's direction, where this zone is met first"),
    Column("   Since saving", 100, tip="The share and the damage of the saved state → those of now"),
)
_RADIUS_COLUMN = 4
_MAP_SIZE = 256
_NOTICEABLE = 0.002
"""A share changes by less than this when only the map's pixels have shifted."""

Figures = dict[int, tuple[float, float, int | None]]
"""By a zone's index: its share, its damage and its shots to kill."""


class ZonesPage(Page):
    title = "Zones"

    def __init__(self, model: ViewModel, viewport: Viewport) -> None:
        super().__init__(model)
        self._viewport = viewport
        self._setup: Setup | None = None
        self._saved: Setup | None = None
        self._table = ZoneTable("zones_table", _COLUMNS, model)
        self._table.empty_text = NO_ZONES
        fill(self, self._table)

    def refresh(self) -> None:
        snapshot, sight = self.model.snapshot, vec3(self._viewport.camera.sight)
        if snapshot.setup is not self._setup:
            self._setup, saved = snapshot.setup, self.model.document.saved_setup
            if not (
                saved
                and self._saved
                and (saved.settings, saved.files) == (self._saved.settings, self._saved.files)
            ):
                self._saved = saved
        now = before = _figures(snapshot.setup, snapshot.moment, sight, snapshot.options)
        if (saved := self._saved) and saved.settings != snapshot.setup.settings:
            clip, time = snapshot.moment
            same_clip = next(
                (each for each in saved.character.rig.clips if clip and each.name == clip.name), None
            )
            before = _figures(saved, (same_clip, time), sight, snapshot.options)
        zones = snapshot.body.character.zones or snapshot.targets.zones
        any_round = any(zone.solid.is_round for zone in zones)
        self._table.setColumnHidden(_RADIUS_COLUMN, not any_round)
        self._table.setColumnHidden(_RADIUS_COLUMN + 1, not (any_round and snapshot.shows_squares))
        self._table.show_zones([(zone, _row(snapshot, zone, now, before)) for zone in zones])


@lru_cache(maxsize=2)
def _figures(setup: Setup, moment: Moment, sight: Vec3, options: TraceOptions) -> Figures:
    """Kept for now and for the saved state: a drag changes only one, and panning or selecting neither."""
    body = setup.character.body(*moment)
    result = coverage(body, floats(sight), options, _MAP_SIZE)
    return {
        each.index: (each.share, each.damage, each.shots_to_kill) for each in coverage_report(result).zones
    }


def _row(snapshot: Snapshot, zone: Zone, now: Figures, before: Figures) -> Row:
    character = snapshot.body.character
    radius = character.size(zone)[1] if character.zones else snapshot.targets.solids.sizes[zone.index, 1]
    radii = (figure(radius, 4), figure(radius**2, 4)) if zone.solid.is_round else ("", "")
    cells = str(zone.index), zone.label, zone_kind(zone), zone.shape, *radii
    if zone.index not in now:
        why = "the bounds" if zone.bounds else "switched off" if zone.switched_off else "unknown bone"
        return Row((*cells, "", "", "", "", f"   {why}"), theme().muted, zone_colour(zone.type))
    share, damage, shots = now[zone.index]
    paid = f"×{figure(zone.multiplier)}", figure(damage), f"{shots:,}" if shots else "never", f"{share:.1%}"
    return Row(
        (*cells, *paid, "   " + _change(before.get(zone.index), share, damage)), swatch=zone_colour(zone.type)
    )


def _change(before: tuple[float, float, int | None] | None, share: float, damage: float) -> str:
    if before is None:
        return "new"
    shares = f"{before[0]:.1%} → {share:.1%}" if abs(share - before[0]) >= _NOTICEABLE else ""
    damages = f"damage {figure(before[1])} → {figure(damage)}" if damage != before[1] else ""
    return ", ".join(filter(None, (shares, damages)))
