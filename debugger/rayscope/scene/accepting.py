"""The audit's findings that a scene accepts."""

from collections.abc import Iterable, Iterator

from msgspec import UNSET
from msgspec.structs import replace

from rayscope.hits.audit.finding import NOTHING_CHECKED, Audit, ZoneFinding, listed
from rayscope.scene.editing import with_rig
from rayscope.scene.model import Scene
from rayscope.scene.overrides import _identities
from rayscope.scene.resolve import Setup
from rayscope.scene.rig_tables import AcceptedFinding, ZoneSettings
from rayscope.scene.zone_sets import named_set, set_key


def judged(result: Audit, setup: Setup) -> Audit:
    """With the accepted findings set apart, and a warning for each acceptance that matches nothing."""
    findings: list[ZoneFinding] = []
    accepted: list[ZoneFinding] = []
    for finding in result.findings:
        (accepted if accepting(setup, finding) else findings).append(finding)
    warnings = [*result.warnings, *map(stale_warning, stale(result, setup))]
    return replace(result, findings=findings, accepted=accepted, warnings=warnings)


def accepting(setup: Setup, finding: ZoneFinding) -> list[AcceptedFinding]:
    """The scene's entries that accept it."""
    return [entry for entry in _entries(setup) if _accepts(setup, entry, finding)]


def stale(result: Audit, setup: Setup) -> list[AcceptedFinding]:
    """The entries that match nothing, though this audit looked where they were seen."""
    not_swept = {"", *(clip.name for clip in setup.character.rig.clips)} - set(result.clips or [""])
    return [
        entry
        for entry in _entries(setup)
        if entry.seen_in not in not_swept
        and not any(each.kind == entry.kind for each in result.unchecked)
        and not any(_accepts(setup, entry, finding) for finding in (*result.findings, *result.accepted))
    ]


def stale_warning(entry: AcceptedFinding) -> str:
    if entry.kind == NOTHING_CHECKED:
        return f"the scene accepts {NOTHING_CHECKED}, which cannot be accepted"
    bones = dict.fromkeys([*(zone.rpartition(" #")[0] or zone for zone in entry.zones), *entry.bones])
    where = f" on {listed(bones)}" if bones else ""
    return f"the scene accepts a finding of {entry.kind}{where}, which this audit did not find"


def with_accepted(setup: Setup, findings: Iterable[ZoneFinding]) -> Scene:
    marks = _identities(setup.character.zones, True).written
    added = (
        AcceptedFinding(
            kind=each.kind,
            zones=tuple(marks[index] for index in each.zones),
            bones=tuple(each.bones),
            zone_set=set_key(setup.zone_set, setup.zone_sets),
            seen_in=None if each.clips is UNSET else each.clip or "",
        )
        for each in findings
        if each.kind != NOTHING_CHECKED
    )
    return with_rig(setup.scene, accepted=tuple(dict.fromkeys((*setup.settings.accepted, *added))))


def without_accepted(setup: Setup, entries: Iterable[AcceptedFinding]) -> Scene:
    gone = set(entries)
    return with_rig(setup.scene, accepted=tuple(each for each in setup.settings.accepted if each not in gone))


def _entries(setup: Setup) -> Iterator[AcceptedFinding]:
    """All but those of the files' other sets of zones."""
    for entry in setup.settings.accepted:
        owner = named_set(setup.zone_sets, entry.zone_set)
        if owner is None or owner.name == setup.zone_set.name:
            yield entry


def _accepts(setup: Setup, entry: AcceptedFinding, finding: ZoneFinding) -> bool:
    if entry.kind != finding.kind or entry.kind == NOTHING_CHECKED:
        return False
    # Marks of the zones as the scene leaves them hold through an edit, a move in the file and a save into it.
    identities = _identities(setup.character.zones, True)
    known = {identities.find(ZoneSettings(was=zone)) for zone in entry.zones}
    if finding.clips is UNSET:
        return known == set(finding.zones)
    # Another clip may show a part of the same fault. One that involves anything more is new.
    return known >= set(finding.zones) and set(entry.bones) >= set(finding.bones)
