"""The scene: the document that users save."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from rayscope.scene.balance_tables import BalanceSettings
from rayscope.scene.keys import KeyPath
from rayscope.scene.log import LogSettings
from rayscope.scene.pong_tables import PongSettings, RallyTable
from rayscope.scene.rig_tables import (
    RigSettings,
    RoundSettings,
    Shot,
    TraceSettings,
    VolleySettings,
)
from rayscope.scene.table import Table
from rayscope.scene.view import Tab as Tab
from rayscope.scene.view import ViewSettings

VERSION = 1


class Scene(Table, frozen=True, kw_only=True):
    version: int = VERSION
    pong: PongSettings | None = None
    rally: RallyTable | None = None
    log: LogSettings | None = None
    rig: RigSettings | None = None
    trace: TraceSettings = TraceSettings()
    shots: tuple[Shot, ...] = ()
    shot_log: str | None = None
    """A CSV of the game's own shots."""
    rounds: tuple[RoundSettings, ...] = ()
    volley: VolleySettings | None = None
    balance: BalanceSettings | None = None
    view: ViewSettings = ViewSettings()

    @property
    def files(self) -> tuple[str, ...]:
        """Every file that it refers to."""
        return tuple(name for _, name in self.file_keys())

    def file_keys(self) -> Iterator[tuple[KeyPath, str]]:
        for key, table in (("rig", self.rig), ("log", self.log)):
            for place, name in enumerate(table.files if table else ()):
                yield (key, "files", place), name
        if self.shot_log:
            yield ("shot_log",), self.shot_log
        balance = self.balance or BalanceSettings()
        for place, name in enumerate(balance.characters):
            yield ("balance", "characters", place), name
        for place, weapon in enumerate(balance.weapons):
            if weapon.file:
                yield ("balance", "weapons", place, "file"), weapon.file

    def with_files(self, rename: Callable[[str], str]) -> "Scene":
        """The same scene with each file's path rewritten."""
        rig = self.rig and replace(self.rig, files=tuple(map(rename, self.rig.files)))
        log = self.log and replace(self.log, files=tuple(map(rename, self.log.files)))
        balance = self.balance and replace(
            self.balance,
            characters=tuple(map(rename, self.balance.characters)),
            weapons=tuple(
                replace(each, file=each.file and rename(each.file)) for each in self.balance.weapons
            ),
        )
        return replace(
            self, rig=rig, log=log, balance=balance, shot_log=self.shot_log and rename(self.shot_log)
        )

    @property
    def first_tab(self) -> Tab:
        has_pong = self.pong or self.rally or self.log
        return self.view.tab or ("pong" if has_pong and not (self.rig or self.shots) else "hits")
