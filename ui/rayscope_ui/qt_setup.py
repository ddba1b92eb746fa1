"""What must happen before Qt loads. This module itself imports no Qt."""

import ctypes
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from rayscope.errors import InputError

_OFFSCREEN_PACKAGES = (
    "libegl1 libgl1 libfontconfig1 libfreetype6 libdbus-1-3 libglib2.0-0 libxkbcommon0 libx11-6"
)
_XCB = "cursor0 icccm4 image0 keysyms1 randr0 render0 render-util0 shape0 shm0 sync1 util1 xfixes0 xkb1"
_X11_PACKAGES = "libx11-xcb1 libxkbcommon-x11-0 " + " ".join(f"libxcb-{name}" for name in _XCB.split())
INSTALL_LINE = f"sudo apt-get install {_OFFSCREEN_PACKAGES} {_X11_PACKAGES}"
_HOW_QT_LOADS = ("QT_API", "QT_PLUGIN_PATH")


def pin_environment() -> None:
    """Draw offscreen, whatever the machine's fonts, scaling, style and desktop are."""
    for name in [name for name in os.environ if name.startswith("QT_") and name not in _HOW_QT_LOADS]:
        del os.environ[name]
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    # The offscreen platform warns of each window feature that it lacks.
    os.environ["QT_LOGGING_RULES"] = "default.warning=false"
    os.environ["FONTCONFIG_FILE"] = str(Path(__file__).with_name("no_fonts.conf"))
    os.environ.pop("FREETYPE_PROPERTIES", None)


def require_qt() -> None:
    """Name the missing library or display. Qt itself would abort, and blame xcb-cursor for either."""
    spec = find_spec("PySide6")
    if sys.platform != "linux" or spec is None or spec.origin is None:
        return
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    plugin = (
        Path(spec.origin).parent
        / "Qt/plugins/platforms"
        / f"libq{'xcb' if platform == 'xcb' else 'offscreen'}.so"
    )
    try:
        if plugin.exists():
            ctypes.CDLL(str(plugin))
    except OSError as error:
        raise InputError(
            f"Qt lacks a system library ({error}). On Debian or Ubuntu:", details=INSTALL_LINE
        ) from None
    if platform == "xcb" and not _display_answers():
        raise InputError("there is no display for the window. `rayscope render` draws it without one")


def _display_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    if failed:
        xcb.xcb_disconnect(connection)
    # A good connection stays open: an X server resets when its last client leaves.
    return not failed
