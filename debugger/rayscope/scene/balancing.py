"""An arsenal against one or more characters: the table, its targets, and its CSV."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from msgspec import Struct, structs

from rayscope.errors import InputError
from rayscope.findings import Unchecked
from rayscope.hits.balance import ShotsShare, parts
from rayscope.hits.coverage import Coverage, coverage
from rayscope.hits.options import TraceOptions
from rayscope.progress import Progress, unwatched
from rayscope.scene.balance_tables import BalanceSettings, BalanceTarget, Weapon
from rayscope.scene.opening import Opened, open_files
from rayscope.scene.resolve import Setup
from rayscope.values import Vec3, counted, name_matches

_ROUNDING = 1e-9


class TargetResult(Struct, frozen=True):
    shots: int
    share: float
    reached: float
    """The share on which it takes that many shots."""
    met: bool


class BalanceRow(Struct, frozen=True):
    character: str
    weapon: str
    damage: float
    type: str
    area: float
    shots: list[ShotsShare]
    targets: list[TargetResult]

    @property
    def met(self) -> bool:
        return all(each.met for each in self.targets)

    def meets(self, target: BalanceTarget) -> bool:
        return _judged(target, self.shots).met

    @property
    def summary(self) -> str:
        """Such as `2 (25%), 3 (75%)`."""
        names = [(str(each.count or "never"), each.share) for each in self.shots]
        return (
            names[0][0]
            if len(names) == 1
            else ", ".join(f"{name} ({percent(share)})" for name, share in names)
        )


class BalanceReport(Struct, frozen=True):
    rows: list[BalanceRow]
    missed: list[str]
    """A sentence for each target that a row misses, or that no row was held to."""
    unchecked: list[Unchecked]
    """Each part that a target names and a character does not show."""
    warnings: list[str]
    """About the characters' files."""
    rests_on: list[str]


def percent(share: float) -> str:
    """Never 0% or 100% for a share that is neither."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def describe(target: BalanceTarget) -> str:
    whose = "" if target.weapons == "*" else f" for {target.weapons}"
    return f"{target.type}: {target.shots}, on {percent(target.share)} of it{whose}"


def holds_for(target: BalanceTarget, weapon: str, zone_type: str) -> bool:
    return target.type == zone_type and name_matches(weapon, target.weapons)


def character_name(opened: Opened) -> str:
    return (opened.path or Path(next(iter(opened.scene.files), "character"))).stem


@dataclass(frozen=True, eq=False)
class Arsenal:
    settings: BalanceSettings
    folder: Path
    """What its paths are relative to."""
    own: Setup
    """The scene that holds it, whose rounds its weapons may name."""

    @cached_property
    def weapons(self) -> list[Weapon]:
        """With the damage that their files give."""
        from rayscope.games.unreal2.bullet import bullet_damage

        names = [weapon.name.casefold() for weapon in self.settings.weapons]
        if not names:
            raise InputError("there is no weapon: give --weapon NAME=DAMAGE, or add one under [balance]")
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f'two weapons are called "{repeated}"')
        encoding = self.own.settings.encoding
        return [
            structs.replace(each, damage=bullet_damage(self.folder / each.file, encoding))
            if each.file and each.damage is None
            else each
            for each in self.settings.weapons
        ]

    def with_own(self, name: str) -> list[tuple[str, Setup]]:
        """The scene's own character, unless the scene only gathers others."""
        return [(name, self.own)] if self.own.files or not self.settings.characters else []

    def others(self) -> list[tuple[str, Setup]]:
        opened = (open_files([self.folder / name]) for name in self.settings.characters)
        return [(character_name(each), each.setup()) for each in opened]

    def options(self, setup: Setup, weapon: Weapon) -> TraceOptions:
        """The character's own rule and health hold, and nothing of the weapon in its `[trace]`."""
        own = {"damage": weapon.damage, "round": weapon.round, "head_multiplier": weapon.head_multiplier}
        scene = structs.replace(
            setup.scene,
            trace=structs.replace(setup.scene.trace, **own),
            rounds=setup.scene.rounds + self.own.scene.rounds,
        )
        return replace(setup, scene=scene).options()

    def coverage(self, setup: Setup, weapon: Weapon) -> Coverage:
        direction: Vec3 | None = self.settings.direction
        return coverage(setup.body, direction or -setup.character.rig.forward, self.options(setup, weapon))

    def table(self, characters: Sequence[tuple[str, Setup]], progress: Progress = unwatched) -> BalanceReport:
        rows: list[BalanceRow] = []
        missed: list[str] = []
        unused = dict.fromkeys(self.settings.targets)
        pairs = [(name, setup, weapon) for name, setup in told_apart(characters) for weapon in self.weapons]
        for done, (name, setup, weapon) in enumerate(pairs):
            progress(done / len(pairs))
            result = self.coverage(setup, weapon)
            if not result.silhouette:
                raise InputError(f"{name} has no zone that a shot could hit; fit some first")
            for zone_type, area, shots in parts(result):
                held = [each for each in self.settings.targets if holds_for(each, weapon.name, zone_type)]
                row = BalanceRow(
                    name,
                    weapon.name,
                    result.rule.damage,
                    zone_type,
                    area,
                    shots,
                    [_judged(each, shots) for each in held],
                )
                rows.append(row)
                unused = {each: None for each in unused if each not in held}
                missed += [
                    f"{weapon.name} on {name}'s {zone_type} takes {row.summary}, and should take "
                    f"{counted(each.shots, 'shot')} on {percent(each.share)} of it"
                    for each in row.targets
                    if not each.met
                ]
        missed += [
            f'the target "{describe(each)}" holds for no weapon and part that there is' for each in unused
        ]
        shown = {(row.character, row.type) for row in rows}
        wanted = dict.fromkeys(each.type for each in self.settings.targets if each not in unused)
        unchecked = [
            Unchecked("target", f"{name} shows no {part} from this side")
            for name, _ in told_apart(characters)
            for part in wanted
            if (name, part) not in shown
        ]
        warnings = dict.fromkeys(each for _, setup in characters for each in setup.warnings)
        rests_on = dict.fromkeys(each for _, setup in characters for each in setup.character.rests_on)
        side = "the direction given" if self.settings.direction else "the front"
        return BalanceReport(rows, missed, unchecked, [*warnings], [f"one pose, seen from {side}", *rests_on])


def told_apart(characters: Sequence[tuple[str, Setup]]) -> list[tuple[str, Setup]]:
    names = [name for name, _ in characters]
    return [
        (f"{name} ({names[: at + 1].count(name)})" if name in names[:at] else name, setup)
        for at, (name, setup) in enumerate(characters)
    ]


def _judged(target: BalanceTarget, shots: list[ShotsShare]) -> TargetResult:
    reached = sum(each.share for each in shots if each.count == target.shots)
    return TargetResult(target.shots, target.share, reached, reached >= target.share - _ROUNDING)


def scene_balance(opened: Opened, setup: Setup, progress: Progress = unwatched) -> BalanceReport:
    arsenal = Arsenal(opened.scene.balance or BalanceSettings(), opened.folder, setup)
    return arsenal.table([*arsenal.with_own(character_name(opened)), *arsenal.others()], progress)


def balance_csv(report: BalanceReport) -> bytes:
    """A row for each count of shots. The mark before it tells a spreadsheet that it is UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["character", "weapon", "damage", "type", "area", "shots", "share", "target", "met"])
    for row in report.rows:
        wanted = " ".join(str(each.shots) for each in row.targets)
        met = "" if not row.targets else "yes" if row.met else "no"
        start = [
            _as_text(row.character),
            _as_text(row.weapon),
            f"{row.damage:g}",
            row.type,
            f"{row.area:.6g}",
        ]
        writer.writerows(
            [*start, each.count or "never", f"{each.share:.4f}", wanted, met] for each in row.shots
        )
    return text.getvalue().encode("utf-8-sig")


def _as_text(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{name}" if name.lstrip()[:1] in (*"=+-@",) or name[:1] in (*"\t\r",) else name
