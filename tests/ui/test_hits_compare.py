"""The Compare page, on flat plates whose areas are worked out by hand."""

import numpy as np
from pytest import approx

from rayscope_samples import sample_path
from rayscope_ui.hits.picture import camera_beside
from tests.formats.rig_texts import write
from tests.ui.driving import answering, choose, click, click_row, type_into
from tests.ui.hits_driving import pixel_of, rows, text
from tests.ui.test_hits_balance import BONE, FRONT, HEAD, SCENE

CROWN = '[[shots]]\nname = "crown"\norigin = [9, 5, 24]\ndirection = [-1, 0, 0]\n[view]\npage = "compare"\n'


def has_ghost_at(window, point):
    """Its dashes are the only violet."""
    image, pixel = window.widget("viewport").grab().toImage(), pixel_of(window, point)
    near = (image.pixelColor(pixel.x() + x, pixel.y() + y) for x in range(-6, 7) for y in range(-2, 3))
    return any(250 < colour.hue() < 270 and colour.saturation() > 90 for colour in near)


def test_a_lowered_head_shows_its_ghost_its_area_and_the_shot_that_now_misses(open_window, tmp_path):
    write(tmp_path, "plates.qc", BONE + FRONT + HEAD)
    window = open_window(write(tmp_path, "man.toml", SCENE + CROWN))
    click(window, "view_front")
    assert (rows(window, "compare_table"), has_ghost_at(window, (1, 5, 25))) == ([], False)
    type_into(window, "zone_size", "0.5 2 1")
    assert text(window, "verdict") == "Against the last save: 1 zone changed  ·  1 of 1 shot changed"
    shot, zone, area, _ = rows(window, "compare_table")
    assert (shot[1], "400 damage" in shot[2], shot[3]) == ("crown", True, "Missed root by 0.5")
    assert zone[2:] == ["size 0.5, 2, 2.5", "size 0.5, 2, 1"]
    assert [float(cell.split()[0]) for cell in area[2:]] == approx([20, 8], rel=0.03)
    assert has_ghost_at(window, (1, 5, 25))
    choose(window, "zone", "0")
    click_row(window, "compare_table", 1)
    assert window.widget("zone").currentText().startswith("1")


def test_another_character_stands_beside_at_one_scale(open_window, tmp_path):
    write(tmp_path, "plates.qc", BONE + FRONT + HEAD)
    window = open_window(write(tmp_path, "man.toml", SCENE + CROWN))
    with answering(sample_path("Soldier.uc")):
        click(window, "compare_open")
    assert text(window, "verdict").startswith("Against Soldier.uc: another skeleton")
    picture, camera = window.tab().model.picture, window.widget("viewport").camera
    other = camera_beside(picture, camera, camera.pixels)
    assert (window.widget("beside").isVisible(), other.scale) == (True, camera.scale)
    joints = other.project(picture.beside.snapshot.body.pose.positions)
    assert np.all((joints >= 0) & (joints <= camera.pixels))

    with answering(write(tmp_path, "broken.toml", "rig = 3")):
        click(window, "compare_open")
    assert "broken.toml" in window.widget("compare_table").empty_text
    assert not window.widget("beside").isVisible()
