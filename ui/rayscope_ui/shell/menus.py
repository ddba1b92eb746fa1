"""The menu bar, and with it the keyboard shortcuts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QMenuBar

from rayscope_samples import LIVE_SAMPLES, SAMPLES
from rayscope_ui.shell import dialogs
from rayscope_ui.shell.share_menu import ShareMenu
from rayscope_ui.tab import Tab
from rayscope_ui.theme import ThemeName
from rayscope_ui.widgets.controls import action, plain_menu_text
from rayscope_ui.widgets.keys import HELP_KEYS, RELOAD_KEYS, native_name

if TYPE_CHECKING:
    from rayscope_ui.shell.window import Window

_THEMES: dict[ThemeName | None, str] = {None: "As the &desktop", "light": "&Light", "dark": "Dar&k"}


class Menus(QObject):
    def __init__(self, window: "Window", bar: QMenuBar) -> None:
        super().__init__(window)
        self._window = window
        self._menus = {
            title: bar.addMenu(f"&{title}") for title in ("File", "Edit", "View", "Samples", "Help")
        }
        self._slots: dict[str, QAction] = {}
        self._from_tab: list[tuple[QMenu, QAction]] = []
        self._build_file(self._menus["File"])
        self._build_edit(self._menus["Edit"])
        self._build_view(self._menus["View"])
        for group, samples in SAMPLES.items():
            self._menus["Samples"].addSection(group)
            for name, title in samples.items():
                self._add(
                    self._menus["Samples"], f"sample_{name}", title, partial(window.files.open_sample, name)
                )
        self._menus["Samples"].addSection("Live")
        for name, (title, _) in LIVE_SAMPLES.items():
            self._add(
                self._menus["Samples"], f"sample_{name}", title, partial(window.watching.start_sample, name)
            )
        self._add(self._menus["Help"], "shortcuts", "&Keyboard shortcuts", self._list_shortcuts, HELP_KEYS)
        self._add(self._menus["Help"], "about", "&About Rayscope", self._about)
        window.document.changed.connect(self._show_history)

    def _add(self, menu: QMenu, name: str, text: str, act: Callable[[], object], keys: str = "") -> QAction:
        entry = action(self._window, name, text, act, keys)
        menu.addAction(entry)
        return entry

    def _build_file(self, menu: QMenu) -> None:
        files = self._window.files
        self._add(menu, "new", "&New scene", files.new, "Ctrl+N")
        self._add(menu, "open", "&Open…", files.choose_and_open, "Ctrl+O")
        self._recent = menu.addMenu("Open &recent")
        self._recent.aboutToShow.connect(self._list_recent)
        self._add(menu, "reload", "Re&load", files.reload, RELOAD_KEYS)
        self._add(menu, "listen", "Listen for a &game…", self._window.watching.choose_port)
        menu.addSeparator()
        self._add(menu, "save", "&Save scene", files.save, "Ctrl+S")
        self._add(menu, "save_as", "Save scene &as…", files.save_as, "Ctrl+Shift+S")
        self._slots["File"] = menu.addSeparator()
        self._add(menu, "export_screenshot", "&Export screenshot…", files.export_screenshot, "Ctrl+E")
        self._add(menu, "copy_screenshot", "&Copy screenshot", files.copy_screenshot, "Ctrl+Shift+C")
        ShareMenu(self._window, menu)
        menu.addSeparator()
        self._add(menu, "quit", "&Quit", self._window.close, "Ctrl+Q")

    def _build_edit(self, menu: QMenu) -> None:
        self._undo = self._add(menu, "undo", "&Undo", self._window.document.undo, "Ctrl+Z")
        self._redo = self._add(menu, "redo", "&Redo", self._window.document.redo, "Ctrl+Shift+Z; Ctrl+Y")
        menu.addSeparator()
        self._slots["Edit"] = menu.addSeparator()

    def _build_view(self, menu: QMenu) -> None:
        window = self._window
        self._add(menu, "pong", "&Pong", lambda: window.show_tab("pong"), "Ctrl+1")
        self._add(menu, "hits", "&Hitpoints", lambda: window.show_tab("hits"), "Ctrl+2")
        menu.addSeparator()
        self._add(menu, "play", "Pla&y or pause", lambda: window.tab().playback.toggle(), "Space")
        self._add(menu, "step_back", "Step &back", lambda: window.tab().playback.step(-1), ",")
        self._add(menu, "step_forward", "Step for&ward", lambda: window.tab().playback.step(1), ".")
        menu.addSeparator()
        self._add(menu, "frame_all", "&Frame all", lambda: window.tab().frame_all(), "F")
        self._slots["View"] = menu.addSeparator()
        themes, group = menu.addMenu("The&me"), QActionGroup(self)
        for name, text in _THEMES.items():
            entry = self._add(themes, f"theme_{name or 'desktop'}", text, partial(window.choose_theme, name))
            entry.setCheckable(True)
            entry.setChecked(window.preferences.get("theme") == name)
            group.addAction(entry)

    def show_tab(self, tab: Tab) -> None:
        for menu, entry in self._from_tab:
            menu.removeAction(entry)
        self._from_tab = []
        for title, entries in tab.menu_actions.items():
            self._menus[title].insertActions(self._slots[title], entries)
            self._from_tab += [(self._menus[title], entry) for entry in entries]

    def _show_history(self) -> None:
        document = self._window.document
        for entry, verb, label in (
            (self._undo, "&Undo", document.undo_label),
            (self._redo, "&Redo", document.redo_label),
        ):
            entry.setEnabled(label is not None)
            entry.setText(f"{verb}: {plain_menu_text(label)}" if label else verb)

    def _list_recent(self) -> None:
        self._recent.clear()
        for paths in self._window.preferences.recent:
            text = f"{', '.join(path.name for path in paths)}  –  {paths[0].parent}"
            self._recent.addAction(plain_menu_text(text), partial(self._window.files.open, paths))
        if self._recent.isEmpty():
            self._recent.addAction("Nothing yet").setEnabled(False)

    def _list_shortcuts(self) -> None:
        entries = [entry for menu in self._menus.values() for entry in menu.actions() if entry.shortcuts()]
        rows = [
            (" or ".join(map(native_name, entry.shortcuts())), entry.iconText().partition(":")[0])
            for entry in entries
        ]
        dialogs.show_list(self._window, "Keyboard shortcuts", "\n".join(map("\t".join, rows)))

    def _about(self) -> None:
        from importlib.metadata import version

        text = f"Rayscope {version('rayscope')}\n\nA visual debugger for ray-cast Pong and hitpoint zones."
        dialogs.show_note(self._window, text)
