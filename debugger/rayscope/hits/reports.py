"""The JSON of the commands, which is also what the API gives."""

import math
from collections.abc import Iterator

from msgspec import UNSET, Struct, UnsetType, structs

from rayscope.hits.actor import HeadCheck
from rayscope.hits.audit import Audit
from rayscope.hits.character import Body
from rayscope.hits.coverage import Coverage
from rayscope.hits.logged import Agreement, LoggedShots
from rayscope.hits.strategies import Work, strategy_work
from rayscope.hits.trace import MeshHit, Passing, Trace
from rayscope.hits.volley import Volley
from rayscope.hits.zone import Zone
from rayscope.rig.blend import Blend

Vector = list[float]


class ZoneName(Struct):
    index: int
    bone: str
    type: str


def _named(zone: Zone) -> tuple[int, str, str]:
    return zone.index, zone.bone, zone.type


class PosedZone(ZoneName):
    """Its stored values, and where it is in this pose."""

    name: str
    shape: str
    group: int | None
    centre: Vector
    axes: list[Vector]
    multiplier: float
    bounds: bool
    radius: float
    height: float
    size: Vector
    scale: float
    offset: Vector
    rotation: Vector


def zones_report(body: Body) -> list[PosedZone]:
    solids = body.worn
    return [
        PosedZone(
            *_named(zone), zone.name, zone.shape, zone.group, centre.tolist(), axes.T.tolist(),
            zone.multiplier, zone.bounds, zone.radius, zone.height, list(zone.size), zone.scale,
            list(zone.offset), list(zone.rotation),
        )
        for zone, centre, axes in zip(body.character.worn, solids.centres, solids.axes, strict=True)
    ]  # fmt: skip


class Bone(Struct):
    name: str
    parent: str | None
    position: Vector


class BlendParameter(Struct):
    name: str
    start: float
    end: float


class ClipReport(Struct):
    name: str
    frames: int
    rate: float
    blend: list[BlendParameter] | UnsetType = UNSET


class MeshPart(Struct):
    name: str
    triangles: int
    shown: bool
    group: str | None


class MeshReport(Struct):
    triangles: int
    parts: list[MeshPart]


class PoseReport(Struct):
    bones: list[Bone]
    zones: list[PosedZone]
    clips: list[ClipReport]
    mesh: MeshReport | None
    up: str
    stand_in: bool
    rests_on: list[str]


def pose_report(body: Body) -> PoseReport:
    character = body.character
    rig, mesh, names = character.rig, character.mesh, character.rig.skeleton.bones
    bones = zip(names, rig.skeleton.bone_parents, body.pose.positions.tolist(), strict=True)
    blends = (
        [BlendParameter(*each) for each in clip.parameters] if isinstance(clip, Blend) else UNSET
        for clip in rig.clips
    )
    parts = zip(mesh.skin.parts, mesh.shown, strict=True) if mesh else ()
    return PoseReport(
        [Bone(name, names[parent] if parent >= 0 else None, position) for name, parent, position in bones],
        zones_report(body),
        [
            ClipReport(clip.name, clip.frames, clip.rate, blend)
            for clip, blend in zip(rig.clips, blends, strict=True)
        ],
        MeshReport(
            len(mesh.faces), [MeshPart(part.name, len(part.faces), on, part.group) for part, on in parts]
        )
        if mesh
        else None,
        rig.up,
        rig.stand_in,
        list(character.rests_on),
    )


class HeadReport(Struct):
    hit: bool
    centre: Vector | None
    distance_squared: float | None
    threshold: float | None
    branch: str | None
    checked: bool
    rests_on: list[str] | UnsetType = UNSET


def head_report(check: HeadCheck, rests_on: list[str] | UnsetType = UNSET) -> HeadReport:
    centre, threshold = (
        (check.sphere.centre.tolist(), check.sphere.radius**2) if check.sphere else (None, None)
    )
    return HeadReport(
        check.hit, centre, check.distance_squared, threshold, check.branch, check.checked, rests_on
    )


class PassingReport(ZoneName):
    distance_squared: float
    radius: float | None
    tests_disagree: bool


class HitReport(PassingReport):
    entry: float
    exit: float
    multiplier: float
    damage: float
    energy_left: float | None


class MissReport(PassingReport):
    miss_by: float


class TraceReport(Struct):
    hits: list[HitReport]
    misses: list[MissReport]
    damage: float
    shots_to_kill: int | None
    test: str
    rule: str
    headshot: HeadReport | None
    mesh: MeshHit | None
    warnings: list[str]
    rests_on: list[str]
    server: "TraceReport | UnsetType" = UNSET


def trace_report(result: Trace, server: Trace | None = None) -> TraceReport:
    def passing(each: Passing) -> tuple[int, str, str, float, float | None, bool]:
        return *_named(each.zone), each.distance_squared, each.radius, each.tests_disagree

    return TraceReport(
        [
            HitReport(*passing(hit), hit.entry, hit.exit, hit.multiplier, hit.damage, hit.energy_left)
            for hit in result.hits
        ],
        [MissReport(*passing(miss), miss.miss_by) for miss in result.misses],
        result.damage,
        result.shots_to_kill,
        result.options.test,
        result.rule.name,
        head_report(result.headshot) if result.headshot else None,
        result.mesh,
        list(result.warnings),
        list(result.body.character.rests_on),
        trace_report(server) if server else UNSET,
    )


class GameVerdict(Struct):
    zone: int | str | None
    damage: float | None


class LoggedShotReport(TraceReport, kw_only=True):
    line: int
    game: GameVerdict
    agrees: bool | None


class LoggedShotsSummary(Struct):
    judged: int
    agreeing: int
    settings: list[Agreement]
    best: Agreement | None


def logged_summary(log: LoggedShots) -> LoggedShotsSummary:
    return LoggedShotsSummary(
        log.judged, log.current.agreeing, list(log.settings), log.best if log.judged else None
    )


def logged_reports(log: LoggedShots) -> Iterator[LoggedShotReport]:
    for row, result in zip(log.rows, log.traces(), strict=True):
        traced, game = trace_report(result), GameVerdict(row.shot.zone, row.shot.damage)
        yield LoggedShotReport(*structs.astuple(traced), line=row.shot.line, game=game, agrees=row.agrees)


class ZoneCoverage(ZoneName):
    name: str
    area: float
    share: float
    damage: float
    shots_to_kill: int | None


class LegendEntry(Struct):
    colour: str
    label: str


class CoverageReport(Struct):
    zones: list[ZoneCoverage]
    silhouette: float
    overlap_area: float
    mean_damage: float
    size: int
    side: float
    centre: Vector
    direction: Vector
    right: Vector
    up: Vector
    rests_on: list[str]
    legend: list[LegendEntry] | UnsetType = UNSET


def coverage_report(result: Coverage) -> CoverageReport:
    rule, grid = result.rule, result.grid
    rows = enumerate(
        zip(rule.zones, result.areas.tolist(), result.shares.tolist(), rule.alone.tolist(), strict=True)
    )
    right, down, direction = grid.axes
    return CoverageReport(
        [
            ZoneCoverage(*_named(zone), zone.name, area, share, damage, rule.shots_to_kill(damage, row))
            for row, (zone, area, share, damage) in rows
        ],
        result.silhouette, result.overlap_area, result.mean_damage, grid.size, grid.side,
        grid.centre.tolist(), direction.tolist(), right.tolist(), (-down).tolist(),
        list(rule.character.rests_on),
    )  # fmt: skip


class ZoneWounds(ZoneName):
    pellets: int
    damage: float


class BodyWounds(Struct):
    offset: Vector
    damage: float
    pellets: int
    killed: bool
    zones: list[ZoneWounds]


class Pellet(Struct):
    direction: Vector
    stop: float | None
    damage: float


class VolleyReport(Struct):
    damage: float
    rule: str
    bodies: list[BodyWounds]
    pellets: list[Pellet]
    strategies: list[Work]
    rests_on: list[str]


def volley_report(volley: Volley) -> VolleyReport:
    rule = volley.targets.rule
    bodies = []
    for at, (damage, count) in enumerate(
        zip(volley.body_damage.tolist(), volley.body_pellets.tolist(), strict=True)
    ):
        zones = zip(
            rule.zones, volley.zone_pellets[at].tolist(), volley.zone_damage[at].tolist(), strict=True
        )
        wounds = [ZoneWounds(*_named(zone), hits, paid) for zone, hits, paid in zones if hits]
        bodies.append(BodyWounds(volley.offsets[at].tolist(), damage, count, damage >= rule.health, wounds))
    pellets = zip(
        volley.directions.tolist(), volley.stops.tolist(), volley.paid.sum(axis=(0, 1)).tolist(), strict=True
    )
    return VolleyReport(
        volley.damage,
        rule.name,
        bodies,
        [Pellet(direction, stop if stop < math.inf else None, damage) for direction, stop, damage in pellets],
        list(strategy_work(volley)),
        list(rule.character.rests_on),
    )


def audit_report(result: Audit) -> Audit:
    """In the JSON, a finding's `message` ends with what to change."""
    findings, accepted = (
        [structs.replace(each, message=f"{each.message} {each.cause}".strip()) for each in listed]
        for listed in (result.findings, result.accepted)
    )
    return structs.replace(result, findings=findings, accepted=accepted)
