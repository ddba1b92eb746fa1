"""What a newcomer meets: only what applies, controls that stay put, and a window that fits."""

import shutil

import pytest
from PySide6.QtCore import QPoint

from rayscope_samples import sample_path
from tests.formats.rig_texts import write
from tests.ui.driving import choose, click, type_into
from tests.ui.hits_driving import centre_of, click_at, hits, rows, text
from tests.ui.test_hits_balance import BONE, FRONT, HEAD


def headings(window, name):
    table = window.widget(name)
    shown = (at for at in range(table.model().columnCount()) if not table.isColumnHidden(at))
    return [table.model().headerData(at, table.horizontalHeader().orientation()) for at in shown]


def test_a_trial_shot_moves_nothing_and_is_no_unsaved_work_until_it_is_named(open_window):
    window = open_window("Soldier.uc")
    names = ("viewport", "hits_slider", "zone", "zone_radius", "section_damage")

    def places():
        return [(each.mapTo(window, QPoint()), each.size()) for each in map(window.widget, names)]

    before = places()
    assert window.widget("zones_table").isVisible()
    click_at(window, centre_of(window, "head"))
    assert (hits(window)[0], window.widget("trace_table").isVisible()) == ("head", True)
    assert places() == before
    assert "not saved" not in text(window, "title")
    type_into(window, "shot_name", "mine")
    assert "not saved" in text(window, "title")


def test_squares_show_only_where_a_game_compares_them(open_window, tmp_path):
    window = open_window("ranger")
    assert "d² against r²" not in headings(window, "trace_table")
    assert not any(window.widget(name).isVisible() for name in ("squared_radius", "zone_radii", "zone_scale"))
    choose(window, "trace_test", "distance")
    assert "d² against r²" in headings(window, "trace_table")
    boxes = open_window(write(tmp_path, "plates.qc", BONE + FRONT + HEAD))
    assert not {"r", "r²"} & {*headings(boxes, "zones_table")}
    assert not boxes.widget("hits_slider").isVisible()


def test_a_monsters_head_sphere_is_worked_out_before_any_shot(open_window):
    assert rows(open_window("Monster.uc"), "head_table")[1][1].endswith("(7 · 1.1 · 1)² = 59.29")


def test_a_new_type_offers_its_multiplier(open_window):
    window = open_window("soldier")
    offer = window.widget("zone_type_multiplier")
    assert not offer.isVisible()
    choose(window, "zone_type", "head")
    assert (text(window, "zone_multiplier"), offer.text()) == ("0.3", "Use ×3")
    click(window, "zone_type_multiplier")
    assert (text(window, "zone_multiplier"), offer.isVisible()) == ("3", False)


def test_the_tables_are_folded_until_there_are_zones(open_window):
    window = open_window("ranger.glb")
    assert window.widget("hits_pages").height() < 40
    click(window, "zone_add")
    assert window.widget("hits_pages").height() > 150
    click(window, "hits_pages_fold")
    assert window.widget("viewport").height() > 500


@pytest.mark.parametrize("size", [(960, 500), (683, 384)], ids=["1080p at 200%", "1366x768 at 200%"])
def test_a_small_window_keeps_its_picture_and_its_timeline(open_window, size):
    window = open_window("soldier", size=size)
    assert window.size().toTuple() == size
    assert window.widget("hits_slider").width() > 250
    assert window.widget("viewport").height() > 170


def test_the_last_files_are_offered_until_one_is_opened(open_window, tmp_path):
    monster = tmp_path / "R&D.uc"
    shutil.copy(sample_path("Monster.uc"), monster)
    window = open_window()
    window.preferences.remember([monster])
    window.preferences.remember([tmp_path / "gone.toml"])
    window.offer_recent()
    click(window, "recent_1")
    assert (text(window, "title"), window.widget("recent_bar").isVisible()) == ("R&D.uc", False)
