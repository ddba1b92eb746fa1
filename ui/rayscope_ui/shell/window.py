"""The main window: the header, the two tabs and the status line."""

import time
from pathlib import Path
from typing import cast

from msgspec.structs import replace
from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QMainWindow,
    QMenuBar,
    QSizePolicy,
    QStackedWidget,
    QTabBar,
    QWidget,
)

from rayscope.errors import suggestion
from rayscope.scene.model import Scene
from rayscope.scene.model import Tab as TabName
from rayscope_ui.document import Document
from rayscope_ui.jobs import Job, any_busy
from rayscope_ui.live.actions import LiveActions
from rayscope_ui.shell.faults import guard_handlers
from rayscope_ui.shell.file_actions import FileActions
from rayscope_ui.shell.menus import Menus
from rayscope_ui.shell.preferences import Preferences
from rayscope_ui.shell.recent_bar import RecentBar
from rayscope_ui.tab import Tab, tab_module
from rayscope_ui.theme import ThemeName, apply_theme, font, style_sheet
from rayscope_ui.widgets.controls import Line, Tone, ToolButton, column, row
from rayscope_ui.widgets.icons import icon

TABS: dict[TabName, str] = {"pong": "Pong", "hits": "Hitpoints"}
DEFAULT_SIZE = (1280, 720)
_STATUS_MS = 12_000


class Window(QMainWindow):
    def __init__(self, preferences: Preferences) -> None:
        guard_handlers()
        super().__init__()
        self.preferences = preferences
        self._tabs: dict[TabName, Tab] = {}
        self.apply_theme()
        self.document = Document(self)
        self.files = FileActions(self)
        self.watching = LiveActions(self)
        self._stack = QStackedWidget()
        self._centre = column((self._stack, 1))
        self.setCentralWidget(self._centre)

        self._tab_bar = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self._tab_bar.setObjectName("tabs")
        self._tab_bar.setFont(font(bold=True))
        for title in TABS.values():
            self._tab_bar.addTab(title)
        self._tab_bar.currentChanged.connect(lambda place: self.show_tab(list(TABS)[place]))
        menu_bar = QMenuBar()
        self.menus = Menus(self, menu_bar)
        self._title = Line(name="title")
        self._title.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        header = row(
            (column(None, menu_bar, None), 1),
            self._tab_bar,
            (row((self._title, 1), self.watching.button), 1),
            margins=(8, 0),
        )
        header.setObjectName("header")
        self.setMenuWidget(header)

        self._status = Line(name="status")
        self._status.setContentsMargins(8, 0, 0, 0)
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().addWidget(self._status, 1)
        self._status_timer = QTimer(self, singleShot=True, interval=_STATUS_MS)
        self._status_timer.timeout.connect(self._show_hint)

        self.document.opened.connect(lambda: self.show_tab(self.document.scene.first_tab))
        self.document.changed.connect(self._show_document)
        self.document.refused.connect(lambda text: self._say(text[:1].upper() + text[1:], "bad"))
        self.document.noted.connect(self._say)
        self.document.doing_changed.connect(self._show_doing)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.apply_theme)
        self.setAcceptDrops(True)
        self.setWindowIcon(icon("shoot"))
        self.resize(QSize(*DEFAULT_SIZE).boundedTo(self.screen().availableSize()))
        if geometry := preferences.get("geometry"):
            self.restoreGeometry(geometry)

    @property
    def tab_name(self) -> TabName:
        return list(TABS)[self._tab_bar.currentIndex()]

    def tab(self, name: TabName | None = None) -> Tab:
        """The tab of that name, or the one in front. Each is built on first use, to start sooner."""
        name = name or self.tab_name
        if name not in self._tabs:
            module = tab_module(name)
            guard_handlers()
            tab: Tab = module.create(self.document)
            self._tabs[name] = tab
            self._stack.addWidget(tab)
            tab.hint_changed.connect(self._show_hint)
        return self._tabs[name]

    def show_tab(self, name: TabName) -> None:
        self._tab_bar.blockSignals(True)
        self._tab_bar.setCurrentIndex(list(TABS).index(name))
        self._tab_bar.blockSignals(False)
        tab = self.tab(name)
        for each in self._tabs.values():
            # A stack needs the room of its largest page, unless the hidden one gives up its claim.
            policy = QSizePolicy.Policy.Preferred if each is tab else QSizePolicy.Policy.Ignored
            each.setSizePolicy(policy, policy)
        self._stack.setCurrentWidget(tab)
        tab.setFocus()
        self.menus.show_tab(tab)
        self._show_hint()

    def offer_recent(self) -> None:
        """Until something is opened."""
        bar = RecentBar(self.preferences.recent, self.files.open, self.files.choose_and_open)
        cast(QBoxLayout, self._centre.layout()).insertWidget(0, bar)
        self.document.opened.connect(bar.hide)

    def widget(self, name: str) -> QWidget:
        """The widget with this object name, on either tab."""
        for tab in (self.tab_name, *TABS):
            self.tab(tab)
            if found := self.findChild(QWidget, name):
                return found
        names = [child.objectName() for child in self.findChildren(QWidget)]
        raise LookupError(f'there is no widget "{name}"{suggestion(name, names, count=3)}')

    def wait_until_idle(self, timeout: float = 600.0) -> None:
        """For tests and screenshots: returns once no job runs and no event waits."""
        deadline = time.monotonic() + timeout
        QGuiApplication.processEvents()
        while any_busy(self):
            if time.monotonic() > deadline:
                raise TimeoutError(f"the window is still busy after {timeout:g} s")
            time.sleep(0.002)
            QGuiApplication.processEvents()
        QGuiApplication.processEvents()

    def event(self, event: QEvent) -> bool:
        # Space plays, except on a control that it would press.
        overriding = event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent)
        if overriding and event.key() == Qt.Key.Key_Space and isinstance(self.focusWidget(), QAbstractButton):  # type: ignore[attr-defined]
            event.accept()
            return True
        return super().event(event)

    def pause(self) -> None:
        for tab in self._tabs.values():
            tab.playback.pause()

    def stamped_scene(self) -> Scene:
        scene = self.document.scene
        for tab in self._tabs.values():
            scene = tab.stamped(scene)
        unnamed = replace(scene, view=replace(scene.view, tab=None))
        named = replace(scene, view=replace(scene.view, tab=self.tab_name))
        return unnamed if unnamed.first_tab == self.tab_name and not scene.view.tab else named

    def choose_theme(self, name: ThemeName | None) -> None:
        """None follows the desktop."""
        self.preferences.set("theme", name)
        self.apply_theme()

    def apply_theme(self) -> None:
        chosen = self.preferences.get("theme")
        desktop_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        apply_theme("dark" if chosen == "dark" or (desktop_dark and chosen != "light") else "light")
        if self.styleSheet() != style_sheet():
            self.setStyleSheet(style_sheet())
        for button in self.findChildren(ToolButton):
            button.renew_icon()
        for tab in self._tabs.values():
            tab.request_refresh()

    def _say(self, text: str, tone: Tone = "") -> None:
        self._status.show_text(text, tone)
        self._status_timer.start()

    def _show_hint(self) -> None:
        self._status_timer.stop()
        if doing := self.document.doing:
            self._status.show_text(f"{doing[0].upper()}{doing[1:]}…")
        else:
            self._status.show_text(self.tab().hint, "muted")

    def _show_doing(self) -> None:
        self.setCursor(Qt.CursorShape.BusyCursor) if self.document.doing else self.unsetCursor()
        self._show_hint()

    def _show_document(self) -> None:
        document = self.document
        files = [document.path] if document.path else map(Path, document.scene.files)
        name = ", ".join(path.name for path in files) or "Untitled"
        name += " (sample)" * document.is_sample + " – not saved" * document.is_modified
        self._title.show_text(name, "muted")
        self.setWindowTitle(f"{name} – Rayscope")
        if self._status.property("tone") == "bad":
            self._show_hint()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.acceptProposedAction()
        # A question asked during the drop would hang the program that the files came from.
        QTimer.singleShot(0, self, lambda: self.files.open(paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self.files.may_discard() and self.watching.may_discard()):
            event.ignore()
            return
        self.preferences.set("geometry", self.saveGeometry())
        self.shut_down()

    def shut_down(self) -> None:
        """Stops all that runs by itself, without a question."""
        self.document.close()
        for job in self.findChildren(Job):
            job.cancel()
        self.hide()
