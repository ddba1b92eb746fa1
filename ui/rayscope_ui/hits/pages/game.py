"""The game's own shots beside our trace of them."""

from functools import partial

from msgspec.structs import replace

from rayscope.geometry.transforms import vec3
from rayscope.hits.logged import ComparedShot, LoggedShots
from rayscope.rig.clip import Moment
from rayscope.scene.editing import LATEST_SHOT, with_rig, with_trace
from rayscope.scene.rig_tables import Shot
from rayscope.scene.shot_log import compare_log
from rayscope_ui.hits.pages.page import Page
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.jobs import Job
from rayscope_ui.shell import dialogs
from rayscope_ui.theme import theme
from rayscope_ui.widgets.controls import Line, button, column, fill, row
from rayscope_ui.widgets.job_bar import JobBar
from rayscope_ui.widgets.table import Column, ResultTable, Row

_COLUMNS = (
    Column("Agrees", 66),
    Column("Line", 48, True),
    Column("Frame", 54, True),
    Column("   The game", 200),
    Column("Our trace"),
)
_INVITATION = (
    "Drop a CSV of the shots that your game logged, to see where it and our trace disagree.\n"
    "Columns: origin_x, _y, _z and direction_x, _y, _z; and frame, zone and damage if you have them."
)


class GamePage(Page):
    title = "Game shots"

    def __init__(self, model: ViewModel) -> None:
        super().__init__(model)
        self._job = Job(self)
        self._moment: Moment = None, 0.0
        self._follows_playhead = False
        """Whether some row names no time of its own."""
        self._comparison: LoggedShots | None = None
        self._rows: list[ComparedShot] = []
        self._table = ResultTable("game_table", _COLUMNS)
        self._table.chosen.connect(self._show_shot)
        self._settings = ResultTable("game_settings", (Column("Setting", 210), Column("Agree", 60, True)))
        self._settings.setFixedWidth(300)
        self._settings.chosen.connect(self._use_setting)
        self._verdict = Line(name="game_verdict")
        self._close = button(
            "game_close", "Close", "Take the log of shots out of the scene", lambda: self._use(None)
        )
        choose = button("game_open", "Open…", "Choose a CSV of logged shots", self._choose)
        self._status = row((self._verdict, 1), choose, self._close, margins=(8, 3))
        progress = JobBar("game", "Tracing the game's shots…", self._job)
        progress.cancelled.connect(lambda: self._show_nothing("Cancelled. Press F5 to try again."))
        self._job.failed.connect(lambda message: self._show_nothing(model.document.short(message)))
        self._job.busy_changed.connect(self._status.setHidden)
        fill(self, column(progress, self._status, (row((self._table, 1), self._settings, spacing=1), 1)))

    def refresh(self) -> None:
        setup = self.model.setup
        name = setup.scene.shot_log
        self._close.setVisible(name is not None)
        (clip, time), moment = self._moment, self.model.moment
        self._moment = moment
        if name is None or clip is not moment[0] or (time != moment[1] and self._follows_playhead):
            self._job.drop()
        if name is None:
            self._show_nothing(_INVITATION)
            return
        question = name, setup.settings, setup.files, setup.options(), self.model.document.reloads
        self._job.ask(
            question, partial(compare_log, setup, self.model.document.folder / name, moment), self._show
        )

    def _choose(self) -> None:
        for path in dialogs.choose_files(self, "Open a log of shots", self.model.document.folder)[:1]:
            self._use(str(path))

    def _use(self, name: str | None) -> None:
        self.model.document.edit(replace(self.model.setup.scene, shot_log=name), "Change the log of shots")

    def _show_nothing(self, why: str) -> None:
        self._comparison, self._rows, self._follows_playhead = None, [], False
        self._table.empty_text = why
        self._table.show_rows([])
        self._settings.hide()
        self._verdict.show_text("")

    def _show(self, comparison: LoggedShots) -> None:
        self._comparison = comparison
        rows = self._rows = sorted(comparison.rows, key=lambda each: each.agrees is not False)
        self._table.show_lazily(len(rows), lambda place: _row(rows[place]))
        self._table.select_rows(())
        self._follows_playhead = any(each.shot.frame is None and each.shot.time is None for each in rows)
        text = "  ".join((comparison.verdict, *map(self.model.document.short, comparison.warnings)))
        self._verdict.show_text(text, "warning" if comparison.disagreeing else "good")
        self._settings.setVisible(bool(comparison.judged))
        self._settings.show_rows(
            [
                Row(
                    (each.label, f"{each.agreeing:,}"),
                    tip="Click to use this setting",
                    bold=each == comparison.best,
                )
                for each in comparison.settings
            ]
        )
        self._settings.select_rows([comparison.settings.index(comparison.current)])

    def _use_setting(self, places: list[int]) -> None:
        if self._comparison and places:
            setting = self._comparison.settings[places[0]]
            scene = with_trace(self.model.setup.scene, None, "test", setting.test)
            self.model.document.edit(
                with_rig(scene, squared_radius=setting.squared_radius), f"Use the {setting.label}"
            )

    def _show_shot(self, places: list[int]) -> None:
        if places and not self._job.busy:
            chosen = self._rows[places[0]]
            ray = chosen.shot.ray
            # Going to a row's own pose is no reason to trace them all again.
            self._moment = chosen.clip, chosen.time
            self.model.go_to(self._moment)
            length = ray.length if ray.length < float("inf") else None
            self.model.fire(
                Shot(name=LATEST_SHOT, origin=vec3(ray.origin), direction=vec3(ray.direction), length=length)
            )


def _row(compared: ComparedShot) -> Row:
    mark = {True: "✓ yes", False: "✗ no", None: ""}[compared.agrees]
    frame = compared.clip.frame_at(compared.time) if compared.clip else 0
    cells = mark, str(compared.shot.line), str(frame), f"   {compared.shot.said}", compared.found
    return Row(cells, theme().red if compared.agrees is False else "")
