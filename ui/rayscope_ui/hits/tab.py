"""The Hitpoints tab: it lays out the views, and keeps them in step with the document."""

import dataclasses

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QFocusEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from rayscope.errors import InputError
from rayscope.games.unreal2.pawn import RULES, pawn_of
from rayscope.hits.verdict import mismatch, same_outcome, verdict
from rayscope.scene.editing import at_moment, with_rig
from rayscope.scene.model import Scene
from rayscope.values import figure
from rayscope_ui.document import Document
from rayscope_ui.hits.balance_model import BalanceModel
from rayscope_ui.hits.beside import Beside
from rayscope_ui.hits.blend_bar import BlendBar
from rayscope_ui.hits.compare_model import CompareModel
from rayscope_ui.hits.export_action import ExportActions
from rayscope_ui.hits.layer_switches import LayerSwitches
from rayscope_ui.hits.match_strip import MatchStrip
from rayscope_ui.hits.pages.audit import AuditPage
from rayscope_ui.hits.pages.balance import BalancePage
from rayscope_ui.hits.pages.compare import ComparePage
from rayscope_ui.hits.pages.game import GamePage
from rayscope_ui.hits.pages.head import HeadPage
from rayscope_ui.hits.pages.page import Page
from rayscope_ui.hits.pages.trace import TracePage
from rayscope_ui.hits.pages.volley import VolleyPage
from rayscope_ui.hits.pages.zones import ZonesPage
from rayscope_ui.hits.panels.balance import CharactersPanel, TargetsPanel, WeaponsPanel
from rayscope_ui.hits.panels.bones import BoneMapPanel, JointPanel, SocketPanel
from rayscope_ui.hits.panels.compare import ComparePanel
from rayscope_ui.hits.panels.damage import DamagePanel
from rayscope_ui.hits.panels.head import CollisionPanel, HeadPanel
from rayscope_ui.hits.panels.mesh import MeshPanel
from rayscope_ui.hits.panels.panel import Panel, clip_options
from rayscope_ui.hits.panels.rig import RigPanel
from rayscope_ui.hits.panels.server import ServerPanel
from rayscope_ui.hits.panels.shots import ShotsPanel
from rayscope_ui.hits.panels.volley import VolleyPanel
from rayscope_ui.hits.panels.zone import ZonePanel
from rayscope_ui.hits.rail import HINTS, PROMPTS, Rail
from rayscope_ui.hits.strip import Strip
from rayscope_ui.hits.view_model import Tool, ViewModel, layers
from rayscope_ui.hits.viewport import Viewport
from rayscope_ui.hits.zone_actions import ZoneActions
from rayscope_ui.tab import Tab
from rayscope_ui.theme import SMALL_FONT_SIZE, font
from rayscope_ui.widgets.controls import Line, action, button, column, fill, plain_tip, row
from rayscope_ui.widgets.fields import Choice, Switch, commit_typing
from rayscope_ui.widgets.folding_pages import FoldingPages
from rayscope_ui.widgets.form import SidePanel
from rayscope_ui.widgets.keys import click_name
from rayscope_ui.widgets.notices import Notices
from rayscope_ui.widgets.timeline import Timeline

_HEIGHTS = (465, 201)
"""Of the stage and of the results, at 1280×720."""
_ROOMY = (1000, 560)
"""In less, the rail shows only icons."""
_LOW = 400
"""In less, the tables start folded."""


class HitsTab(Tab):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.model = model = ViewModel(self, document, self.playback)
        self.viewport = Viewport(model)
        self._balance, self._comparing = BalanceModel(model), CompareModel(model)
        self._zone_actions = ZoneActions(self, model)
        self._exports = ExportActions(self, model)
        self._notices = Notices("hits_warnings")
        self._shot_log: str | None = None
        self._awaits_shot = False
        """The Zones page stands in for the Trace page, which would be empty."""
        self._wanted_room: bool | None = None
        self._tool: Tool = model.state.tool
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        splitter.addWidget(self._build_stage())
        splitter.addWidget(self._build_pages())
        splitter.setStretchFactor(0, 4)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes(list(_HEIGHTS))
        fill(self, row((column(self._notices, (splitter, 1)), 1), self._build_panel(), spacing=0))
        self._build_menus()
        model.changed.connect(self.request_refresh)
        self._balance.changed.connect(self.request_refresh)
        self._comparing.changed.connect(self.request_refresh)
        self.playback.moved.connect(self._show_instant)
        self.viewport.camera_moved.connect(self._show_camera)

    def _build_stage(self) -> QWidget:
        self._rail, self._strip = Rail(self.model, self.viewport), Strip(self.model)
        self._match_strip = MatchStrip(self.model)
        self._verdict, self._server_verdict = Line(name="verdict"), Line(name="server_verdict")
        self._verdict.setFont(font(14, bold=True))
        self._server_verdict.setFont(font(14, bold=True))
        self._basis, self._blend = Line(name="rests_on"), BlendBar(self.model)
        self._basis.setFont(font(SMALL_FONT_SIZE + 1))
        self._layers = LayerSwitches(self.model)
        headline = row((self._verdict, 1), self._layers)
        verdicts = column(headline, self._server_verdict, self._basis, margins=(10, 5), spacing=2)
        self._beside = Beside(self.model, self.viewport)
        views = row((self.viewport, 1), (self._beside, 1), spacing=0)
        stage = row(self._rail, (column(verdicts, (views, 1)), 1), spacing=0)
        stage.setBackgroundRole(QPalette.ColorRole.Base)
        stage.setAutoFillBackground(True)
        self._clip = Choice()
        self._clip.setObjectName("clip")
        self._clip.setToolTip(plain_tip("The clip or pose"))
        self._clip.edited.connect(self._choose_clip)
        timeline = Timeline("hits", self.playback, self._describe_time, self._strip, self._match_strip)
        choosing = column(self._clip, None, margins=(0, 3))
        choosing.setMaximumWidth(140)
        self._time_row = row((choosing, 1), (timeline, 5), margins=(6, 0), spacing=0)
        return column((stage, 1), self._blend, self._time_row)

    def _build_pages(self) -> QWidget:
        model = self.model
        self._pages: dict[str, Page] = {
            "trace": TracePage(model),
            "head": HeadPage(model),
            "zones": ZonesPage(model, self.viewport),
            "volley": VolleyPage(model),
            "audit": AuditPage(model, self.viewport),
            "game": GamePage(model),
            "balance": BalancePage(model, self.viewport, self._balance),
            "compare": ComparePage(model, self._comparing),
        }
        model.pictured_by_page = {name: page.pictured for name, page in self._pages.items()}
        self._results = FoldingPages("hits_pages")
        for page in self._pages.values():
            self._results.addTab(page, page.title)
        self._results.currentChanged.connect(self._turn_page)
        return self._results

    def _build_panel(self) -> QWidget:
        model = self.model
        self._squared = Switch("Squared radius")
        self._squared.setObjectName("squared_radius")
        self._squared.setToolTip(
            plain_tip("Read PointRadius as the radius squared, as the struct's comment says it is")
        )
        self._squared.edited.connect(
            lambda on: self.document.edit(
                with_rig(self.document.scene, squared_radius=on), "Switch squared radius"
            )
        )
        self._save = button(
            "save_back",
            "Save into files…",
            "Write the changes into the game's own files, after a diff",
            self._save_back,
        )
        self._panels: dict[str, Panel] = {
            "map": BoneMapPanel(model),
            "weapons": WeaponsPanel(model, self._balance),
            "targets": TargetsPanel(model, self._balance),
            "characters": CharactersPanel(model, self.viewport, self._balance),
            "compare": ComparePanel(model, self._comparing),
            "shots": ShotsPanel(model),
            "volley": VolleyPanel(model),
            "zone": ZonePanel(model, self._zone_actions),
            "mesh": MeshPanel(model),
            "head": HeadPanel(model),
            "damage": DamagePanel(model),
            "collision": CollisionPanel(model),
            "server": ServerPanel(model),
            "joint": JointPanel(model),
            "sockets": SocketPanel(model),
            "rig": RigPanel(model),
        }
        return SidePanel(row(self._squared, None, self._save, margins=(6, 0)), *self._panels.values())

    def _build_menus(self) -> None:
        save_back = action(self, "save_back", "Save into &files…", self._save_back, "Ctrl+G")
        self.menu_actions = {
            "File": [save_back, *self._exports.file_menu],
            "Edit": self._zone_actions.edit_menu,
            "View": [*self._rail.menu_actions, *self._layers.menu_actions],
        }

    def focusInEvent(self, event: QFocusEvent) -> None:
        # A focus proxy would do this too, but would take the rail out of the Tab key's round.
        self.viewport.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._rail.set_compact(self.width() < _ROOMY[0] or self.height() < _ROOMY[1])
        self._fold_results()

    def _fold_results(self) -> None:
        """Where they would be empty or leave no picture. What the user folds or unfolds then stays."""
        is_empty = self.model.setup.character.is_bare and self.model.state.page in ("trace", "zones")
        wants_room = is_empty or self.height() < _LOW
        if wants_room != self._wanted_room:
            self._wanted_room = wants_room
            self._results.fold(wants_room)

    def restore(self, scene: Scene) -> None:
        model, character = self.model, self.document.setup.character
        model.restore()
        self._balance.restore()
        self._comparing.restore()
        self.viewport.restore(scene.view.camera)
        only_head = character.actor.checks_head and not character.zones
        self._awaits_shot = False
        if scene.view.page not in self._pages:
            self._awaits_shot = not (scene.shot_log or only_head or scene.shots)
            usual = "zones" if self._awaits_shot else "trace"
            self._open_page("game" if scene.shot_log else "head" if only_head else usual)
        self._shot_log, self._tool = scene.shot_log, model.state.tool
        wanted = {"zone": not only_head and model.state.page != "volley", "head": model.state.page == "head"}
        for name, panel in self._panels.items():
            panel.section.expand(
                wanted.get(name, name in ("map", "weapons", "targets", "compare", "shots", "volley"))
            )

    def _open_page(self, page: str) -> None:
        """Within a refresh, which shows it."""
        self.model.state = dataclasses.replace(self.model.state, page=page)

    def stamp(self, scene: Scene) -> Scene:
        model = self.model
        view = replace(
            scene.view,
            camera=self.viewport.settings,
            shot=model.shot_place or 0,
            zones=tuple(zone.index for zone in model.zones),
            page=model.state.page
            if not self._awaits_shot and (model.state.page != "trace" or scene.view.page or scene.shot_log)
            else None,
            **layers(model.state),
        )
        return at_moment(replace(scene, view=view), model.setup, model.moment)

    def views(self) -> dict[str, QWidget]:
        return {"viewport": self.viewport, **self._pages}

    def frame_all(self) -> None:
        self.viewport.frame_all()

    def refresh(self) -> None:
        model, setup = self.model, self.document.setup
        self.viewport.hold_still()
        model.follow_document()
        if setup.scene.shot_log != self._shot_log:
            self._shot_log = setup.scene.shot_log
            self._open_page("game" if self._shot_log else model.state.page)
        if self._awaits_shot and model.state.page == "zones" and setup.scene.shots:
            self._open_page("trace")
        self._awaits_shot &= model.state.page == "zones"
        self._fold_results()
        self._unfold_for_tool()
        self._time_row.setVisible(bool(setup.character.rig.clips))
        self._results.setCurrentWidget(self._pages[model.state.page])
        self._clip.set_options(clip_options(setup.character.rig))
        self._clip.show_value(model.clip.name if model.clip else "")
        self._squared.show_value(setup.settings.squared_radius)
        self._show_game()
        self._save.setEnabled(bool(setup.settings.zones or setup.settings.actor.given()))
        self._layers.refresh()
        self._rail.refresh()
        self._strip.refresh()
        self._match_strip.refresh()
        self._blend.refresh()
        self._zone_actions.refresh()
        self._balance.follow()
        self._show_panels()
        for place, page in enumerate(self._pages.values()):
            self._results.setTabText(place, page.title + page.mark)
        self._beside.refresh()
        warnings = dict.fromkeys((*setup.warnings_in(model.clip), *self._pages[model.state.page].warnings))
        self._notices.show_warnings([self.document.short(warning) for warning in warnings])
        self.show_hint(HINTS[model.state.tool].format(several=click_name("Ctrl")))
        self._show_instant()

    def _show_panels(self) -> None:
        page = self.model.state.page
        self._panels["shots"].setVisible(page != "balance")
        for panel in self._panels.values():
            if panel.page:
                panel.setVisible(panel.page == page)
            if panel.page in (None, page):
                panel.refresh()

    def _show_game(self) -> None:
        """Controls that only some games have are in sight only for those."""
        setup = self.model.setup
        character, has_class = setup.character, self.model.snapshot.has_class
        heads = has_class and RULES[pawn_of(character).rules].checks_head
        self._squared.setVisible(character.squared_radius or (has_class and character.format.may_be_squared))
        self._save.setVisible(setup.zone_file is not None)
        self._panels["collision"].setVisible(has_class)
        self._panels["head"].setVisible(heads)
        with QSignalBlocker(self._results):
            self._results.setTabVisible(
                list(self._pages).index("head"), heads or self.model.state.page == "head"
            )
        self._basis.show_text(
            f"Rests on {'; '.join(character.rests_on)}" if character.rests_on else "", "muted"
        )
        self._basis.setVisible(bool(character.rests_on))

    def _unfold_for_tool(self) -> None:
        """A tool that is taken up brings the numbers that it changes into sight."""
        before, self._tool = self._tool, self.model.state.tool
        posing = self._tool == "pose"
        if before != self._tool and (before == "pose" or self._tool != "shoot"):
            self._panels["joint"].section.expand(posing)
            self._panels["zone"].section.expand(not posing)

    def _show_instant(self) -> None:
        """All that moves with the playhead."""
        snapshot = self.model.snapshot
        self.viewport.hold_still()
        self.viewport.follow()
        self.viewport.update()
        self._balance.follow()
        self._comparing.follow()
        page = self._pages[self.model.state.page]
        page.refresh()
        result, server = snapshot.trace, snapshot.server_trace
        self._server_verdict.setVisible(snapshot.server_body is not None)
        if not server:
            self._server_verdict.show_text("")
        if headline := page.headline():
            self._verdict.show_text(*headline)
        elif result is None:
            bare = snapshot.body.character.is_bare and self.model.state.tool != "pose"
            self._verdict.show_text(
                "No zones yet: press “Fit zones”" if bare else PROMPTS[self.model.state.tool], "muted"
            )
        elif self.model.state.page == "volley" and snapshot.volley:
            self._verdict.show_text(f"{figure(snapshot.volley.damage)} damage from the volley")
        else:
            text = "  ·  ".join((verdict(result), *result.warnings))
            self._verdict.show_text(
                f"Client: {text}" if server else text,
                "warning" if result.warnings or mismatch(result) else "",
            )
        if result and server:
            same = same_outcome(server, result)
            self._server_verdict.show_text(f"Server: {verdict(server)}", "muted" if same else "bad")

    def _show_camera(self) -> None:
        if self.model.state.page == "zones":
            self._pages["zones"].refresh()

    def _describe_time(self, time: float) -> str:
        clip = self.model.clip
        return (
            f"frame {clip.frame_at(time)} / {clip.frames - 1}  ·  {time:.2f} s"
            if clip
            else "choose a clip to play"
        )

    def _choose_clip(self, name: str) -> None:
        rig = self.model.setup.character.rig
        try:
            # A sequence's file is parsed when it first plays, so this is where a damaged one shows.
            rig.pose(clip := rig.clip(name) if name else None)
        except InputError as error:
            self.document.refuse(str(error))
        else:
            self.model.go_to((clip, 0.0))

    def _turn_page(self, place: int) -> None:
        before, page = self.model.state.page, list(self._pages)[place]
        if page != before:
            self.model.switch(page=page)
            if page == "head":
                self._panels["head"].section.expand()
            if "volley" in (before, page):
                self.frame_all()

    def _save_back(self) -> None:
        from rayscope_ui.hits.save_back import save_into_files

        commit_typing()
        save_into_files(self, self.document, self.stamp)


def create(document: Document) -> Tab:
    return HitsTab(document)
