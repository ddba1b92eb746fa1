"""The window goes on while files are read and written, and loses nothing that is done meanwhile."""

import threading

import pytest
from PySide6.QtCore import QTimer

from rayscope.scene import writing
from rayscope_ui.shell import file_actions
from tests.formats.rig_texts import write
from tests.ui.driving import answering, press, type_into
from tests.ui.hits_driving import rows, text
from tests.ui.test_hits_balance import BONE, FRONT


@pytest.fixture
def meanwhile(monkeypatch):
    """Holds up a function, as a slow disk would, until the user has done something in the window."""

    def hold(module, name, act):
        real, acted = getattr(module, name), threading.Event()

        def slow(*arguments, **named):
            assert acted.wait(20)
            return real(*arguments, **named)

        def user():
            try:
                act()
            finally:
                acted.set()

        monkeypatch.setattr(module, name, slow)
        QTimer.singleShot(0, user)

    return hold


def test_an_edit_during_a_save_stays_unsaved_and_the_window_stays_open(open_window, soldier, meanwhile):
    window = open_window(soldier)
    type_into(window, "zone_radius", "7.25")

    def act():
        assert text(window, "status") == "Saving soldier.toml…"
        type_into(window, "zone_radius", "8.75")
        assert not window.close()

    meanwhile(writing, "write_scene", act)
    assert window.files.save()
    assert "radius = 7.25" in soldier.read_text()
    assert (text(window, "title"), text(window, "zone_radius")) == ("soldier.toml – not saved", "8.75")
    press(window, "Ctrl+Z")
    assert text(window, "title") == "soldier.toml"


def test_an_edit_during_an_opening_is_asked_about(open_window, soldier, meanwhile, tmp_path):
    window = open_window(soldier)
    meanwhile(file_actions, "take_in", lambda: type_into(window, "zone_radius", "7"))
    with answering("Cancel"):
        window.files.open([write(tmp_path, "plate.qc", BONE + FRONT)])
    assert text(window, "title") == "soldier.toml – not saved"


def test_an_edit_stays_when_a_file_joins_the_scene_meanwhile(open_window, soldier, meanwhile, tmp_path):
    window = open_window(soldier)
    meanwhile(file_actions, "take_in", lambda: type_into(window, "zone_radius", "7"))
    header = "origin_x,origin_y,origin_z,direction_x,direction_y,direction_z\n"
    window.files.open([write(tmp_path, "shots.csv", header + "90,0,80,-1,0,0\n")])
    window.wait_until_idle()
    assert (text(window, "zone_radius"), len(rows(window, "game_table"))) == ("7", 1)


def test_no_pin_is_shown_to_hold_before_it_is_checked(open_window, tmp_path):
    write(tmp_path, "plate.qc", BONE + FRONT)
    pin = "[[shots]]\norigin = [9, 5, 5]\ndirection = [-1, 0, 0]\nexpect = {damage = 1}\n"
    window = open_window()
    window.files.open([write(tmp_path, "pins.toml", '[rig]\nfiles = ["plate.qc"]\n' + pin * 20)])
    assert {row[1] for row in rows(window, "shots")} == {"✗ broken", "checking"}
    window.wait_until_idle()
    assert {row[1] for row in rows(window, "shots")} == {"✗ broken"}
