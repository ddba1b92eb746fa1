import ctypes
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtGui import QImage

from rayscope.errors import InputError
from rayscope_samples import sample_path
from rayscope_ui.capture.baseline import PLATFORM, compare
from rayscope_ui.capture.images import load_png, save_png, to_pixels
from rayscope_ui.capture.screenshot import MADE_WITH, made_with
from rayscope_ui.qt_setup import INSTALL_LINE, require_qt

PROGRAM = Path(sys.executable).with_name("rayscope")
pytestmark = pytest.mark.usefixtures("qapp")


@pytest.mark.parametrize("tab", ["pong", "hits"])
def test_the_pixels_depend_on_nothing_around_them(tmp_path, tab):
    odd = {
        "QT_SCALE_FACTOR": "2", "QT_FONT_DPI": "144", "QT_STYLE_OVERRIDE": "Windows",
        "LC_ALL": "ar_EG.UTF-8", "LANG": "de_DE.UTF-8", "FONTCONFIG_FILE": "/etc/fonts/fonts.conf",
        "XDG_CONFIG_HOME": str(tmp_path / "config"), "PYTHONHASHSEED": "7", "QT_QPA_PLATFORM": "xcb",
    }  # fmt: skip
    (tmp_path / "config/Rayscope").mkdir(parents=True)
    (tmp_path / "config/Rayscope/Rayscope.conf").write_text("[General]\ntheme=dark\n")
    pictures = []
    for folder, environment in ((tmp_path / "a", {}), (tmp_path / "much longer é", odd)):
        folder.mkdir()
        shutil.copy(sample_path("soldier"), folder)
        # A warning names the file, and must not bring its folder onto the screen.
        (folder / "Soldier.uc").write_text(sample_path("Soldier.uc").read_text().replace("lfoot", "hoof7x"))
        source = folder / "soldier.toml" if environment else "soldier.toml"
        command = [PROGRAM, "render", source, "--tab", tab, "-o", folder / "out.png"]
        subprocess.run(command, check=True, cwd=folder, env=os.environ | environment, capture_output=True)
        pictures.append((folder / "out.png").read_bytes())
    assert pictures[0] == pictures[1]


def test_moving_one_zone_fails_a_baseline_and_says_where(cli, soldier, tmp_path):
    render = (
        "render",
        soldier,
        "--view",
        "viewport",
        "-o",
        tmp_path / "out/now.png",
        "--baseline",
        tmp_path / "base.png",
    )
    assert cli(*render).exit_code == 1
    assert cli(*render, "--update").exit_code == 0
    assert cli(*render).exit_code == 0
    assert cli("edit", tmp_path / "Soldier.uc", "--zone", "12", "--set", "offset=5,3,0").exit_code == 0

    result = cli(*render, "--json")
    left, top, right, bottom = result.report["baseline"]["region"]
    assert result.exit_code == 1
    assert max(right - left, bottom - top) < 80
    marked = (to_pixels(load_png(tmp_path / "out/now.diff.png")) == (255, 0, 160, 255)).all(axis=2)
    assert (
        marked.sum()
        == marked[top : bottom + 1, left : right + 1].sum()
        == result.report["baseline"]["differing"]
        > 0
    )

    assert cli(*render, "--tolerance", "0.01").exit_code == 0
    assert not (tmp_path / "out/now.diff.png").exists()


def test_a_failure_names_the_size_and_the_qt_of_the_baseline(cli, tmp_path):
    other = QImage(10, 10, QImage.Format.Format_RGB32)
    other.fill(0)
    other.setText(MADE_WITH, "Qt 5.0 on Plan9")
    save_png(other, tmp_path / "base.png")
    result = cli("render", "-o", tmp_path / "a.png", "--baseline", tmp_path / "base.png", "--tolerance", "1")
    assert result.exit_code == 1
    assert "The baseline is 10x10" in result.stdout
    assert "Qt 5.0 on Plan9" in result.stdout


@pytest.mark.parametrize(
    "options", [("--frame", "20"), ("--clip", "prone"), ("--theme", "dark"), ("--size", "1400x800")]
)
def test_each_option_changes_the_picture(cli, tmp_path, options):
    cli("render", "-o", tmp_path / "a.png")
    assert cli("render", "-o", tmp_path / "b.png", *options).exit_code == 0
    assert load_png(tmp_path / "a.png") != load_png(tmp_path / "b.png")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--view", "nothing"), "viewport"),
        (("--size", "10x10"), "size"),
        (("--size", "99999x720"), "size"),
        (("--frame", "99"), "frame 99"),
        (("--update",), "--baseline"),
        (("absent.uc",), "absent.uc"),
    ],
)
def test_bad_input_writes_nothing(cli, tmp_path, options, words):
    result = cli("render", "-o", tmp_path / "a.png", *options)
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert words in result.stderr


def test_a_log_that_cannot_be_read_is_bad_input(cli, tmp_path):
    (tmp_path / "prices.csv").write_text("item,price\ntea,3\n")
    result = cli("render", tmp_path / "prices.csv", "-o", tmp_path / "a.png")
    assert result.exit_code == 2
    assert "prices.csv" in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs libraries from the system")
def test_a_missing_library_is_named_with_the_install_line(monkeypatch):
    def missing(_):
        raise OSError("libEGL.so.1: cannot open shared object file")

    monkeypatch.setattr(ctypes, "CDLL", missing)
    with pytest.raises(InputError, match=r"libEGL\.so\.1") as raised:
        require_qt()
    assert INSTALL_LINE in str(raised.value)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_the_window_says_so_and_does_not_abort():
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    done = subprocess.run(
        [PROGRAM],
        capture_output=True,
        text=True,
        env={k: v for k, v in os.environ.items() if k not in hidden},
        timeout=60,
    )
    assert done.returncode == 2
    assert "no display" in done.stderr or INSTALL_LINE in done.stderr


def test_a_baseline_never_replaces_a_file_that_is_not_a_picture(cli, soldier, tmp_path):
    result = cli("render", soldier, "-o", tmp_path / "a.png", "--baseline", soldier, "--update")
    assert (result.exit_code, "soldier.toml: this is not a PNG" in result.stderr) == (2, True)
    assert soldier.read_bytes() == sample_path("soldier").read_bytes()
    assert not (tmp_path / "a.png").exists()


def picture(colour, made_with):
    image = QImage(4, 4, QImage.Format.Format_RGB32)
    image.fill(colour)
    image.setText(MADE_WITH, made_with)
    return image


@pytest.mark.parametrize(("name", "update"), [("a.png", False), ("a.diff.png", False), ("a.diff.png", True)])
def test_neither_the_picture_nor_its_diff_takes_the_baselines_place(tmp_path, name, update):
    save_png(picture(0, made_with()), tmp_path / name)
    with pytest.raises(InputError, match="would overwrite the baseline"):
        compare(picture(255, made_with()), tmp_path / name, tmp_path / "a.png", update=update)
    assert load_png(tmp_path / name).pixelColor(0, 0).name() == "#000000"


def test_each_platform_keeps_its_own_baseline(tmp_path):
    shared, actual = tmp_path / "baselines/a.png", tmp_path / "a.png"
    save_png(picture(0, "Qt 6 on Plan9 arm"), shared)
    theirs = shared.read_bytes()
    assert compare(picture(0, made_with()), shared, actual).passed
    assert f"adds a.{PLATFORM}.png" in compare(picture(9, made_with()), shared, actual).message
    for colour in (9, 255):
        compare(picture(colour, made_with()), shared, actual, update=True)
        assert compare(picture(colour, made_with()), shared, actual).passed
    assert {path.name for path in shared.parent.iterdir()} == {"a.png", f"a.{PLATFORM}.png"}
    assert shared.read_bytes() == theirs


def test_one_platform_needs_only_one_baseline(tmp_path):
    for colour in (0, 255):
        compare(picture(colour, made_with()), tmp_path / "base.png", tmp_path / "a.png", update=True)
    assert [path.name for path in tmp_path.iterdir()] == ["base.png"]
