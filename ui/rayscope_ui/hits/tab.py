"""The Hitpoints tab: it lays out the views, and keeps them in step with the document."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QFocusEvent, QPalette
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from rayscope.hits.verdict import same_outcome, verdict
from rayscope.scene.editing import at_moment, with_rig
from rayscope.scene.model import Scene
from rayscope.values import figure
from rayscope_ui.document import Document
from rayscope_ui.hits.bench import Bench, Tool
from rayscope_ui.hits.pages.audit import AuditPage
from rayscope_ui.hits.pages.game import GamePage
from rayscope_ui.hits.pages.head import HeadPage
from rayscope_ui.hits.pages.page import Page
from rayscope_ui.hits.pages.trace import TracePage
from rayscope_ui.hits.pages.volley import VolleyPage
from rayscope_ui.hits.pages.zones import ZonesPage
from rayscope_ui.hits.panels.bones import BoneMapPanel, JointPanel, SocketPanel
from rayscope_ui.hits.panels.damage import DamagePanel
from rayscope_ui.hits.panels.head import CollisionPanel, HeadPanel
from rayscope_ui.hits.panels.panel import Panel, clip_options
from rayscope_ui.hits.panels.rig import RigPanel
from rayscope_ui.hits.panels.server import ServerPanel
from rayscope_ui.hits.panels.shots import ShotsPanel
from rayscope_ui.hits.panels.volley import VolleyPanel
from rayscope_ui.hits.panels.zone import ZonePanel
from rayscope_ui.hits.rail import HINTS, PROMPTS, Rail
from rayscope_ui.hits.strip import Strip
from rayscope_ui.hits.viewport import Viewport
from rayscope_ui.hits.zone_actions import ZoneActions
from rayscope_ui.tab import Tab
from rayscope_ui.theme import font
from rayscope_ui.widgets.controls import Line, action, button, column, fill, plain_tip, row
from rayscope_ui.widgets.fields import Choice, Switch, commit_typing
from rayscope_ui.widgets.form import SidePanel
from rayscope_ui.widgets.notices import Notices
from rayscope_ui.widgets.timeline import Timeline

_RESULTS_HEIGHT = 206


class HitsTab(Tab):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.bench = bench = Bench(self, document, self.playback)
        self.viewport = Viewport(bench)
        self._zone_actions = ZoneActions(self, bench)
        self._notices = Notices("hits_warnings")
        self._shot_log: str | None = None
        self._tool: Tool = bench.tool
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        splitter.addWidget(self._build_stage())
        splitter.addWidget(self._build_pages())
        splitter.setStretchFactor(0, 4)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([2 * _RESULTS_HEIGHT, _RESULTS_HEIGHT])
        fill(self, row((column(self._notices, (splitter, 1)), 1), self._build_panel(), spacing=0))
        self._build_menus()
        bench.changed.connect(self.request_refresh)
        self.playback.moved.connect(self._show_instant)
        self.viewport.camera_moved.connect(self._show_camera)

    def _build_stage(self) -> QWidget:
        self._rail, self._strip = Rail(self.bench, self.viewport), Strip(self.bench)
        self._verdict, self._server_verdict = Line(name="verdict"), Line(name="server_verdict")
        self._verdict.setFont(font(14, bold=True))
        self._server_verdict.setFont(font(14, bold=True))
        verdicts = column(self._verdict, self._server_verdict, margins=(10, 5), spacing=2)
        stage = row(self._rail, (column(verdicts, (self.viewport, 1)), 1), spacing=0)
        stage.setBackgroundRole(QPalette.ColorRole.Base)
        stage.setAutoFillBackground(True)
        self._clip = Choice()
        self._clip.setObjectName("clip")
        self._clip.setToolTip(plain_tip("The clip or pose"))
        self._clip.setFixedWidth(140)
        self._clip.edited.connect(self._choose_clip)
        timeline = Timeline("hits", self.playback, self._describe_time, self._strip)
        return column(
            (stage, 1),
            row(column(self._clip, None, margins=(0, 3)), (timeline, 1), margins=(6, 0), spacing=0),
        )

    def _build_pages(self) -> QWidget:
        bench = self.bench
        self._pages: dict[str, Page] = {
            "trace": TracePage(bench),
            "head": HeadPage(bench),
            "zones": ZonesPage(bench, self.viewport),
            "volley": VolleyPage(bench),
            "audit": AuditPage(bench, self.viewport),
            "game": GamePage(bench),
        }
        self._results = QTabWidget()
        self._results.setObjectName("hits_pages")
        for page in self._pages.values():
            self._results.addTab(page, page.title)
        self._results.currentChanged.connect(self._turn_page)
        return self._results

    def _build_panel(self) -> QWidget:
        bench = self.bench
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
            "Write the changes into the .uc or .qc, after a diff",
            self._save_back,
        )
        self._panels: dict[str, Panel] = {
            "map": BoneMapPanel(bench),
            "shots": ShotsPanel(bench),
            "volley": VolleyPanel(bench),
            "zone": ZonePanel(bench, self._zone_actions),
            "head": HeadPanel(bench),
            "damage": DamagePanel(bench),
            "collision": CollisionPanel(bench),
            "server": ServerPanel(bench),
            "joint": JointPanel(bench),
            "sockets": SocketPanel(bench),
            "rig": RigPanel(bench),
        }
        return SidePanel(row(self._squared, None, self._save, margins=(6, 0)), *self._panels.values())

    def _build_menus(self) -> None:
        self._toggles: dict[str, QAction] = {}
        for name, text, keys in (
            ("all_bones", "All bo&nes", "B"),
            ("collision", "B&ounds and collision", "O"),
        ):
            self._toggles[name] = action(self, name, text, partial(self._toggle, name), keys)
            self._toggles[name].setCheckable(True)
        save_back = action(self, "save_back", "Save into &files (.uc, .qc)…", self._save_back, "Ctrl+G")
        self.menu_actions = {
            "File": [save_back, self._zone_actions.export],
            "Edit": self._zone_actions.edit_menu,
            "View": [*self._rail.menu_actions, *self._toggles.values()],
        }

    def focusInEvent(self, event: QFocusEvent) -> None:
        # A focus proxy would do this too, but would take the rail out of the Tab key's round.
        self.viewport.setFocus()

    def restore(self, scene: Scene) -> None:
        bench, character = self.bench, self.document.setup.character
        bench.restore()
        self.viewport.restore(scene.view.camera)
        only_head = character.actor.has_head_settings and not character.zones
        if scene.view.page not in self._pages:
            bench.page = "game" if scene.shot_log else "head" if only_head else "trace"
        self._shot_log, self._tool = scene.shot_log, bench.tool
        wanted = {"zone": not only_head and bench.page != "volley", "head": bench.page == "head"}
        for name, panel in self._panels.items():
            panel.section.expand(wanted.get(name, name in ("map", "shots", "volley")))

    def stamp(self, scene: Scene) -> Scene:
        bench = self.bench
        view = replace(
            scene.view,
            camera=self.viewport.settings,
            shot=bench.shot_place or 0,
            zones=tuple(zone.index for zone in bench.zones),
            page=bench.page if bench.page != "trace" or scene.view.page or scene.shot_log else None,
            coverage=bench.coverage,
            all_bones=bench.all_bones,
            collision=bench.collision,
        )
        return at_moment(replace(scene, view=view), bench.setup, bench.moment)

    def views(self) -> dict[str, QWidget]:
        return {"viewport": self.viewport, **self._pages}

    def frame_all(self) -> None:
        self.viewport.frame_all()

    def refresh(self) -> None:
        bench, setup = self.bench, self.document.setup
        self.viewport.hold_still()
        bench.follow_document()
        if setup.scene.shot_log != self._shot_log:
            self._shot_log = setup.scene.shot_log
            bench.page = "game" if self._shot_log else bench.page
        self._unfold_for_tool()
        self._results.setCurrentWidget(self._pages[bench.page])
        self._clip.set_options(clip_options(setup.character.rig))
        self._clip.show_value(bench.clip.name if bench.clip else "")
        self._squared.show_value(setup.settings.squared_radius)
        self._save.setVisible(setup.zone_set.file is not None)
        self._save.setEnabled(bool(setup.settings.zones or setup.settings.actor.given()))
        for name, toggle in self._toggles.items():
            toggle.setChecked(getattr(bench, name))
        self._rail.refresh()
        self._strip.refresh()
        self._zone_actions.refresh()
        for panel in self._panels.values():
            panel.refresh()
        self._notices.show_warnings([self.document.short(warning) for warning in setup.warnings])
        self.show_hint(HINTS[bench.tool])
        self._show_instant()

    def _unfold_for_tool(self) -> None:
        """A tool that is taken up brings the numbers that it changes into sight."""
        before, self._tool = self._tool, self.bench.tool
        posing = self._tool == "pose"
        if before != self._tool and (before == "pose" or self._tool != "shoot"):
            self._panels["joint"].section.expand(posing)
            self._panels["zone"].section.expand(not posing)

    def _show_instant(self) -> None:
        """All that moves with the playhead."""
        snapshot = self.bench.snapshot
        self.viewport.hold_still()
        self.viewport.follow()
        self.viewport.update()
        self._pages[self.bench.page].refresh()
        result, server = snapshot.trace, snapshot.server_trace
        self._server_verdict.setVisible(server is not None)
        if result is None:
            bare = snapshot.is_bare and self.bench.tool != "pose"
            self._verdict.show_text(
                "No zones yet: press “Fit zones”" if bare else PROMPTS[self.bench.tool], "muted"
            )
        elif self.bench.page == "volley" and snapshot.volley:
            self._verdict.show_text(f"{figure(snapshot.volley.damage)} damage from the volley")
        else:
            text = "  ·  ".join((verdict(result), *result.warnings))
            self._verdict.show_text(
                f"Client: {text}" if server else text, "warning" if result.warnings else ""
            )
        if result and server:
            same = same_outcome(server, result)
            self._server_verdict.show_text(f"Server: {verdict(server)}", "muted" if same else "bad")

    def _show_camera(self) -> None:
        if self.bench.page == "zones":
            self._pages["zones"].refresh()

    def _describe_time(self, time: float) -> str:
        clip = self.bench.clip
        return f"frame {clip.frame_at(time)} / {clip.frames - 1}  ·  {time:.2f} s" if clip else "frame 0 / 0"

    def _toggle(self, name: str) -> None:
        self.bench.show(**{name: not getattr(self.bench, name)})

    def _choose_clip(self, name: str) -> None:
        self.bench.go_to((self.bench.setup.character.rig.clip(name) if name else None, 0.0))

    def _turn_page(self, place: int) -> None:
        before, page = self.bench.page, list(self._pages)[place]
        if page != before:
            self.bench.show(page=page)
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
