"""The game's own shots beside our trace of them."""

import dataclasses

import numpy as np
from msgspec.structs import replace

from rayscope.geometry.transforms import vec3
from rayscope.hits.logged import ComparedShot, LoggedShots
from rayscope.hits.marks import Marks, marks_of
from rayscope.rig.clip import Moment
from rayscope.scene.editing import LATEST_SHOT, with_rig, with_trace
from rayscope.scene.rig_tables import Shot
from rayscope.scene.shot_log import compare_log
from rayscope_ui.hits.body_painting import body_middle, body_size
from rayscope_ui.hits.live_shots import LiveShots
from rayscope_ui.hits.pages.page import Page
from rayscope_ui.hits.snapshot import Picture, Snapshot
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.jobs import Job
from rayscope_ui.shell import dialogs
from rayscope_ui.theme import theme
from rayscope_ui.widgets.controls import Line, Tone, button, column, fill, row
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
    "Drop a CSV of your game's shots, or press Listen, to see where it and our trace disagree.\n"
    "Columns: origin_x, _y, _z and direction_x, _y, _z; and frame, zone and damage if you have them."
)
_WAITING = (
    "Send each shot to {url}, as in\n"
    '{{"origin": [0, 1.5, 4], "direction": [0, 0, -1], "clip": "walk", "time": 0.4, "zone": "Head"}}'
)


class GamePage(Page):
    title = "Game shots"

    def __init__(self, model: ViewModel) -> None:
        super().__init__(model)
        self._job = Job(self)
        self._game = LiveShots(self, model)
        self._game.traced.connect(self._show_live)
        self._game.failed.connect(self._show_nothing)
        self._live = self._game.live
        self._was_live = False
        self._marks: Marks | None = None
        self._chosen: tuple[ComparedShot, Snapshot] | None = None
        """A shot that is shown in its own pose, without becoming part of the scene."""
        self._chosen_over: tuple[Moment, Shot | None] = (None, 0.0), None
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
        self._open = choose
        self._status = row((self._verdict, 1), choose, self._close, margins=(8, 3))
        progress = JobBar("game", "Tracing the game's shots…", self._job)
        progress.cancelled.connect(lambda: self._show_nothing("Cancelled. Press F5 to try again."))
        self._job.failed.connect(lambda message: self._show_nothing(model.document.short(message)))
        self._job.busy_changed.connect(self._status.setHidden)
        fill(self, column(progress, self._status, (row((self._table, 1), self._settings, spacing=1), 1)))

    def refresh(self) -> None:
        setup = self.model.setup
        name = setup.scene.shot_log
        is_live = self._game.has_shots
        self._close.setVisible(name is not None and not is_live)
        self._open.setVisible(not is_live)
        if is_live:
            self._job.drop()
            self._game.catch_up()
            return
        if self._was_live:
            self._show_nothing("")
        (clip, time), moment = self._moment, self.model.moment
        self._moment = moment
        if name is None or clip is not moment[0] or (time != moment[1] and self._follows_playhead):
            self._job.drop()
        if name is None:
            listener = self._live.listener if self._live.is_receiving else None
            self._show_nothing(_WAITING.format(url=listener.url) if listener else _INVITATION)
            return
        question = name, setup.settings, setup.files, setup.options(), self.model.document.reloads
        path = self.model.document.folder / name
        self._job.ask(
            question, lambda progress: _marked(compare_log(setup, path, moment, progress)), self._show
        )

    def _show_live(self, comparison: LoggedShots, marks: Marks) -> None:
        live, before = self._live, self._comparison.rows if self._comparison and self._was_live else ()
        known, chosen = {each.shot for each in before}, self._pictured_shot and self._pictured_shot[0].shot
        self._show((comparison, marks))
        new = [each for each in comparison.rows if each.agrees is False and each.shot not in known]
        pauses = live.following and live.pauses and bool(new)
        if live.following:
            chosen = (new[0] if pauses else comparison.rows[-1]).shot
        for place in [at for at, each in enumerate(self._rows) if each.shot is chosen]:
            self._table.select_rows([place], scroll=pauses)
            self._show_shot([place]) if pauses else self._picture(self._rows[place])

    def _picture(self, row: ComparedShot) -> None:
        before = self.model.picture.snapshot.body
        snapshot = Snapshot(self.model.setup, (row.clip, row.time), _as_shot(row))
        self._chosen, self._chosen_over = (row, snapshot), (self.model.moment, self.model.shot)
        if np.linalg.norm(body_middle(snapshot.body) - body_middle(before)) > body_size(before) / 4:
            self.model.outgrown.emit()
        self.model.changed.emit()

    @property
    def _pictured_shot(self) -> tuple[ComparedShot, Snapshot] | None:
        """Until the user scrubs, fires or edits."""
        model, chosen = self.model, self._chosen
        holds = chosen and chosen[1].setup is model.setup and self._chosen_over == (model.moment, model.shot)
        return chosen if holds else None

    def pictured(self, picture: Picture) -> Picture:
        shown, comparison = self._pictured_shot, self._comparison
        fits = comparison and comparison.character.rig.skeleton is self.model.setup.character.rig.skeleton
        picture = dataclasses.replace(picture, marks=self._marks if fits else None)
        return dataclasses.replace(picture, snapshot=shown[1], selected=()) if shown else picture

    def headline(self) -> tuple[str, Tone] | None:
        if (shown := self._pictured_shot) is None:
            return None
        row = shown[0]
        said = f"the game says {row.shot.said}; " * bool(row.shot.said)
        text = f"Line {row.shot.line:,}: {said}our trace: {row.found}"
        return (f"✗ {text}", "bad") if row.agrees is False else (text, "")

    def _choose(self) -> None:
        for path in dialogs.choose_files(self, "Open a log of shots", self.model.document.folder)[:1]:
            self._use(str(path))

    def _use(self, name: str | None) -> None:
        self.model.document.edit(replace(self.model.setup.scene, shot_log=name), "Change the log of shots")

    def _show_nothing(self, why: str) -> None:
        self._comparison, self._rows, self._follows_playhead = None, [], False
        self._marks = self._chosen = None
        self._was_live = False
        self._table.empty_text = why
        self._table.show_rows([])
        self._settings.hide()
        self._verdict.show_text("")

    def _show(self, result: tuple[LoggedShots, Marks]) -> None:
        self._comparison, self._marks = comparison, _ = result
        self._chosen, self._was_live = None, self._game.has_shots
        newest_first = -1 if self._was_live else 1
        rows = self._rows = sorted(comparison.rows[::newest_first], key=lambda each: each.agrees is not False)
        self._table.show_lazily(len(rows), lambda place: _row(rows[place]))
        self._table.select_rows(())
        self._follows_playhead = any(
            each.shot.frame is None and each.shot.time is None and not each.shot.bones for each in rows
        )
        text = "  ".join((comparison.verdict, *map(self.model.document.short, comparison.warnings)))
        if self._was_live and (first := comparison.rows[0].shot.line) > len(rows):
            text = f"From line {first:,} on: {text}"
        self._verdict.show_text(text, "warning" if comparison.disagreeing else "good")
        is_a_choice = self.model.snapshot.shows_squares or comparison.best != comparison.current
        self._settings.setVisible(bool(comparison.judged) and is_a_choice)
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
        self.model.changed.emit()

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
            if self._was_live:
                self._live.follow(False)
            if not chosen.shot.bones:
                # Going to a row's own pose is no reason to trace them all again.
                self._moment = chosen.clip, chosen.time
                self.model.go_to(self._moment)
                self.model.fire(_as_shot(chosen))
            if self._was_live or chosen.shot.bones:
                self._picture(chosen)


def _marked(comparison: LoggedShots) -> tuple[LoggedShots, Marks]:
    return comparison, marks_of(comparison)


def _as_shot(compared: ComparedShot) -> Shot:
    ray = compared.shot.ray
    length = ray.length if ray.length < float("inf") else None
    return Shot(name=LATEST_SHOT, origin=vec3(ray.origin), direction=vec3(ray.direction), length=length)


def _row(compared: ComparedShot) -> Row:
    mark = {True: "✓ yes", False: "✗ no", None: ""}[compared.agrees]
    frame = compared.clip.frame_at(compared.time) if compared.clip else 0
    pose = "bones" if compared.shot.bones else str(frame)
    cells = mark, str(compared.shot.line), pose, f"   {compared.shot.said}", compared.found
    return Row(cells, theme().red if compared.agrees is False else "")
