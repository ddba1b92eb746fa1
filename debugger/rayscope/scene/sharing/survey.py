"""All that a report says of a character, and the audit's findings as briefs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from msgspec import structs

from rayscope.errors import InputError
from rayscope.findings import Unchecked
from rayscope.geometry.transforms import vec3
from rayscope.hits.audit import Audit, ZoneFinding, audit, audit_all_clips
from rayscope.hits.coverage import Coverage, coverage
from rayscope.hits.logged import LoggedShots
from rayscope.hits.match import has_mesh
from rayscope.hits.match_report import MatchReport, match_report
from rayscope.hits.targets import targets
from rayscope.hits.trace import trace
from rayscope.hits.verdict import verdict
from rayscope.hits.zone import Zone
from rayscope.progress import Progress, part_of, unwatched
from rayscope.rig.clip import Moment
from rayscope.scene.accepting import judged
from rayscope.scene.balancing import BalanceReport, scene_balance
from rayscope.scene.editing import LATEST_SHOT, at_moment, with_fired
from rayscope.scene.model import Scene
from rayscope.scene.opening import Opened
from rayscope.scene.resolve import Setup
from rayscope.scene.rig_tables import Shot
from rayscope.scene.sharing.briefs import Brief, Evidence, Facts, doubts, kind_title
from rayscope.scene.sharing.privacy import without_folders
from rayscope.scene.shot_log import compare_log
from rayscope.values import figure, figures

Part = TypeVar("Part")
MATCHED_FRAMES = 48
"""Over all clips. `match --all-clips` takes more, and longer."""
ZONE_HEADERS = ("#", "zone", "type", "shape", "size", "offset", "multiplier")


@dataclass(frozen=True, eq=False, kw_only=True)
class Survey:
    opened: Opened
    setup: Setup
    audit: Audit
    front: Coverage
    """In the scene's pose."""
    match: MatchReport | None
    balance: BalanceReport | None
    logged: LoggedShots | None
    unchecked: list[Unchecked]
    """Of all its parts."""
    warnings: list[str]
    rests_on: list[str]


def audited(setup: Setup, *, one_clip: bool = False, progress: Progress = unwatched) -> Audit:
    """Of every clip, or of the scene's own."""
    character, options = setup.character, setup.options()
    if one_clip:
        return judged(audit(character, setup.clip, options, progress), setup)
    return judged(audit_all_clips(character, options, progress), setup)


def survey(opened: Opened, setup: Setup, *, one_clip: bool = False, progress: Progress = unwatched) -> Survey:
    """A part that cannot be worked out is listed as not checked, and the rest stands."""
    scene, character, options = setup.scene, setup.character, setup.options()
    result = audited(setup, one_clip=one_clip, progress=part_of(progress, 0, 0.6))
    unchecked = list(result.unchecked)

    def attempt(name: str, lack: str, work: Callable[[], Part]) -> Part | None:
        try:
            if not lack:
                return work()
        except InputError as error:
            lack = str(error)
        unchecked.append(Unchecked(name, lack))
        return None

    match = attempt(
        "match",
        "these files show no mesh" * (not has_mesh(character)),
        lambda: match_report(
            setup.body, options, None, not one_clip, part_of(progress, 0.6, 0.9), MATCHED_FRAMES
        ),
    )
    balance = attempt(
        "balance",
        "the scene has no weapons under [balance]" * (not (scene.balance and scene.balance.weapons)),
        lambda: scene_balance(opened, setup, part_of(progress, 0.9, 0.95)),
    )
    logged = None
    if scene.shot_log:
        log, moment = opened.folder / scene.shot_log, (setup.clip, setup.time)
        logged = attempt(
            "game shots", "", lambda: compare_log(setup, log, moment, part_of(progress, 0.95, 1))
        )
    unchecked += [Unchecked(f"match of {each.kind}", each.why) for each in (match.unchecked if match else ())]
    unchecked += balance.unchecked if balance else ()
    files = [*setup.sources, *(opened.folder / name for name in scene.files), opened.path or Path()]
    warnings = (
        *setup.warnings,
        *result.warnings,
        *(text for part in (logged, balance) if part for text in part.warnings),
    )
    rests_on = (*character.rests_on, *(match.rests_on if match else ()))
    return Survey(
        opened=opened,
        setup=setup,
        audit=result,
        front=coverage(setup.body, -character.rig.forward + 0.0, options),
        match=match,
        balance=balance,
        logged=logged,
        unchecked=[Unchecked(each.kind, without_folders(each.why, files)) for each in unchecked],
        warnings=[without_folders(each, files) for each in dict.fromkeys(warnings)],
        rests_on=[without_folders(each, files) for each in dict.fromkeys(rests_on)],
    )


def moment_of(setup: Setup, finding: ZoneFinding) -> Moment:
    if finding.clip is None:
        return None, 0.0
    # The scene's own clip may be a blend.
    own = setup.clip and setup.clip.name == finding.clip
    clip = setup.clip if setup.clip and own else setup.character.rig.clip(finding.clip)
    return clip, clip.time_of(finding.frame)


def shot_of(finding: ZoneFinding) -> Shot | None:
    if not (finding.origin and finding.direction):
        return None
    origin, direction = vec3(finding.origin), vec3(finding.direction)
    return Shot(name=LATEST_SHOT, origin=origin, direction=direction, online=finding.online or None)


def showing(setup: Setup, finding: ZoneFinding) -> Scene:
    """The scene in the finding's pose, with its shot fired and its zones selected."""
    scene, place = at_moment(setup.scene, setup, moment_of(setup, finding)), 0
    if shot := shot_of(finding):
        scene, place = with_fired(scene, shot)
    else:
        scene = structs.replace(scene, shots=())
    return structs.replace(scene, view=structs.replace(scene.view, shot=place, zones=tuple(finding.zones)))


def pose_name(moment: Moment) -> str:
    clip, time = moment
    return f'frame {clip.frame_at(time)} of "{clip.name}"' if clip else "the reference pose"


def zone_cells(zone: Zone) -> tuple[str, ...]:
    """Under `ZONE_HEADERS`, with the values that the user edits."""
    values = {
        "radius": f"r {figure(zone.radius, 4)}",
        "height": f"h {figure(zone.height, 4)}",
        "size": f"±({figures(zone.size, 4)})",
    }
    size = ", ".join(values[key] for key in zone.solid.dimensions)
    size += f", ×{figure(zone.scale, 4)}" * (zone.scale != 1)
    group = zone.group is not None and f"{zone.group} {zone.format.groups.get(zone.group, '')}".strip()
    kind = "bounds" if zone.bounds else group or zone.type
    return (
        str(zone.index),
        zone.label,
        kind,
        zone.shape,
        size,
        figures(zone.offset, 4),
        figure(zone.multiplier),
    )


def judging(setup: Setup) -> Facts:
    """How a shot is judged."""
    options = setup.options()
    rule = targets(setup.body, options).rule
    radius = ", with radii read as squared" * setup.character.squared_radius
    return [
        ("Files", ", ".join(file.path.name for file in setup.files) or "none"),
        ("Test", f"{options.test}{radius}{', online' * bool(options.online)}"),
        ("Damage", f"{figure(rule.damage)} by the {rule.name} rule, against {figure(rule.health)} health"),
    ]


def audit_basis(setup: Setup, result: Audit) -> Facts:
    """What its findings rest on, and what was not checked."""
    basis = [*judging(setup), ("Swept", result.swept), *(("Rests on", each) for each in result.rests_on)]
    basis += doubts(result.unchecked, (*setup.warnings, *result.warnings))
    return [(name, without_folders(value, setup.sources)) for name, value in basis]


def audit_brief(setup: Setup, finding: ZoneFinding) -> Brief:
    character, moment = setup.character, moment_of(setup, finding)
    facts = [("Bare bones", ", ".join(finding.bones))] * bool(finding.bones)
    if shot := shot_of(finding):
        ray = f"from ({figures(shot.origin, 7)}) along ({figures(shot.direction, 7)})"
        outcome = verdict(trace(character.body(*moment), shot.ray(), setup.options(shot)))
        facts += [("Shot", ray + ", online" * bool(finding.online)), ("Result", outcome)]
    zones = [zone_cells(zone) for zone in character.zones if zone.index in finding.zones]
    return Brief(
        title=kind_title(finding.kind),
        place=pose_name(moment) if finding.clips or shot else "in every pose" if finding.zones else "",
        message=finding.message,
        cause=finding.cause,
        cause_title="What to change",
        facts=facts,
        evidence=[Evidence("Zones", ZONE_HEADERS, zones)] * bool(zones),
    )
