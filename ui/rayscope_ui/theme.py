"""The light and dark looks: colours, the packaged font and the style sheet."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import fontpkg_inter
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

ThemeName = Literal["light", "dark"]

FONT_SIZE = 13
SMALL_FONT_SIZE = 11
_BOLD = 620


@dataclass(frozen=True, kw_only=True)
class Theme:
    name: ThemeName
    window: str
    canvas: str
    """Behind pictures, tables and fields."""
    text: str
    muted: str
    line: str
    """Borders and grids."""
    raised: str
    """Buttons, and whatever is hovered."""
    accent: str
    selection: str
    green: str
    red: str
    amber: str
    violet: str
    teal: str
    clay: str
    clay_shadow: str
    """A character's mesh, in full light and in none."""


LIGHT = Theme(
    name="light", window="#f3f4f7", canvas="#ffffff", text="#1c2230", muted="#626b7e", line="#d8dce4",
    raised="#e6e9ef", accent="#2563eb", selection="#dbe7fd", green="#16863f", red="#d92d2d",
    amber="#b26a00", violet="#7c4ddc", teal="#0b8793", clay="#f1efec", clay_shadow="#3d4350",
)  # fmt: skip
DARK = Theme(
    name="dark", window="#1d2129", canvas="#14171d", text="#e4e8f0", muted="#97a0b3", line="#333a48",
    raised="#2b313d", accent="#6ba0ff", selection="#263a5e", green="#4ccb7c", red="#ff6b6b",
    amber="#f2b344", violet="#b195fa", teal="#43c6d1", clay="#e2e3e7", clay_shadow="#22262f",
)  # fmt: skip


def theme() -> Theme:
    """The theme in use."""
    app = QApplication.instance()
    return DARK if app and app.property("rayscope_theme") == "dark" else LIGHT


def colour(name: str | QColor, alpha: float = 1.0) -> QColor:
    result = QColor(name)
    result.setAlphaF(alpha)
    return result


@cache
def _family() -> str:
    # `fontpkg.path` would first go through every installed package.
    upright = next(file for file in fontpkg_inter.ROOT.rglob("*.ttf") if "Italic" not in file.name)
    return QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFont(str(upright)))[0]


def font(size: int = FONT_SIZE, *, bold: bool = False, figures: bool = False) -> QFont:
    """With `figures`, all digits have one width, so that columns line up and counters keep still."""
    result = QFont(QApplication.font())
    result.setPixelSize(size)
    if bold:
        result.setWeight(QFont.Weight.Medium)
        result.setVariableAxis(QFont.Tag("wght"), _BOLD)
    if figures:
        result.setFeature(QFont.Tag("tnum"), 1)
    return result


def apply_font(*, pinned: bool) -> None:
    """`pinned` draws only the packaged font, in the same pixels on every machine."""
    base = QFont(_family())
    base.setPixelSize(FONT_SIZE)
    base.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    if pinned:
        strategy = QFont.StyleStrategy
        base.setStyleStrategy(
            strategy.PreferAntialias | strategy.NoSubpixelAntialias | strategy.NoFontMerging
        )
    QApplication.setFont(base)


def apply_theme(name: ThemeName) -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    if app.property("rayscope_theme") == name:
        return
    app.setProperty("rayscope_theme", name)
    look = theme()
    palette = QPalette(QColor(look.raised), QColor(look.window))
    role = QPalette.ColorRole
    for roles, value in (
        ((role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText), look.text),
        ((role.Base, role.ToolTipBase), look.canvas),
        ((role.AlternateBase,), look.window),
        ((role.PlaceholderText,), look.muted),
        ((role.Highlight,), look.selection),
        ((role.Link, role.Accent), look.accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(value))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, colour(look.muted, 0.6))
    app.setPalette(palette)


def style_sheet() -> str:
    """For a window. On the application, it would be applied anew at each step of nesting a widget."""
    return _STYLE.format_map(vars(theme()))


_STYLE = """
QToolTip {{ color: {text}; background: {canvas}; border: 1px solid {line}; padding: 4px; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QMenuBar {{ background: transparent; }}
QMenuBar::item {{ padding: 5px 9px; border-radius: 4px; background: transparent; }}
QMenuBar::item:selected {{ background: {raised}; }}
#header, #live_bar {{ border-bottom: 1px solid {line}; }}
#side_panel {{ border: none; border-left: 1px solid {line}; }}
#pong_modes {{ border: 1px solid {line}; border-radius: 6px; background: {canvas}; }}
QStatusBar {{ border-top: 1px solid {line}; }}
QStatusBar::item {{ border: none; }}
QSplitter::handle {{ background: {line}; }}
QLabel[tone="muted"] {{ color: {muted}; }}
QLabel[tone="good"] {{ color: {green}; }}
QLabel[tone="bad"] {{ color: {red}; }}
QLabel[tone="warning"] {{ color: {amber}; }}
QLineEdit {{ border: 1px solid {line}; border-radius: 4px; padding: 2px 4px; background: {canvas}; }}
QLineEdit:focus {{ border-color: {accent}; }}
QLineEdit:disabled {{ background: {window}; }}
QLineEdit[invalid="true"] {{ border-color: {red}; }}
QComboBox {{ border: 1px solid {line}; border-radius: 4px; padding: 2px 0 2px 6px; background: {canvas}; }}
QComboBox:focus {{ border-color: {accent}; }}
QComboBox:disabled {{ background: {window}; }}
QComboBox::drop-down {{ border: none; width: 18px; }}
QComboBox {{ combobox-popup: 0; selection-background-color: {selection}; selection-color: {text}; }}
QCheckBox::indicator {{ width: 12px; height: 12px; border: 1px solid {muted}; border-radius: 3px; }}
QCheckBox::indicator:checked {{ border-color: {accent}; background: {accent}; }}
QCheckBox:focus {{ color: {accent}; }}
QPushButton {{ border: 1px solid {line}; border-radius: 4px; padding: 3px 10px; background: {canvas}; }}
QPushButton:hover {{ background: {raised}; }}
QPushButton:disabled {{ background: {window}; }}
QPushButton:focus, QPushButton:default {{ border-color: {accent}; }}
QToolButton {{ border: 1px solid transparent; border-radius: 4px; padding: 2px 3px; background: none; }}
QToolButton:hover {{ background: {raised}; }}
QToolButton:checked {{ background: {selection}; }}
QToolButton:focus {{ border-color: {accent}; }}
QToolButton[heading="true"] {{ padding: 1px 3px; }}
QToolButton[heading="true"]:checked {{ background: transparent; }}
QTabWidget::pane {{ border: none; border-top: 1px solid {line}; }}
QTabBar::tab {{ padding: 5px 11px; color: {muted}; border: none; border-bottom: 2px solid transparent; }}
QTabBar::tab:hover {{ color: {text}; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QTabBar::tab:selected:focus {{ background: {selection}; }}
#tabs::tab {{ padding: 7px 22px; }}
QTableView, QPlainTextEdit {{ border: none; background: {canvas}; }}
QListView, QTableView[boxed="true"] {{ border: 1px solid {line}; border-radius: 4px; background: {canvas}; }}
QHeaderView {{ background: {canvas}; }}
QHeaderView::section {{
    color: {muted}; background: {canvas}; border: none; border-bottom: 1px solid {line}; padding: 2px 4px;
}}
QSlider::groove:horizontal {{ height: 4px; border-radius: 2px; background: {line}; }}
QSlider::sub-page:horizontal {{ border-radius: 2px; background: {accent}; }}
QSlider::handle:horizontal {{ width: 12px; margin: -4px 0; border-radius: 6px; background: {accent}; }}
QSlider::handle:horizontal:focus {{ background: {text}; }}
QSlider::handle:horizontal:disabled, QSlider::sub-page:horizontal:disabled {{ background: {line}; }}
QProgressBar {{ border: none; border-radius: 3px; background: {line}; max-height: 6px; }}
QProgressBar::chunk {{ border-radius: 3px; background: {accent}; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 10px; }}
QScrollBar:horizontal {{ height: 10px; }}
QScrollBar::handle {{ background: {line}; border-radius: 3px; margin: 2px; min-width: 6px; min-height: 6px; }}
QScrollBar::handle:vertical {{ min-height: 24px; }}
QScrollBar::handle:horizontal {{ min-width: 24px; }}
QScrollBar::handle:hover {{ background: {muted}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
"""
