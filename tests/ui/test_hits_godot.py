"""From a bare model to a Godot scene, and back into it, in the window."""

import shutil

from rayscope_samples import sample_path
from tests.formats.mesh_files import near
from tests.formats.rig_texts import write
from tests.games.godot.scenes import ENEMY, reaches
from tests.games.saving import opened
from tests.ui.driving import answering, click, click_row, drop, press, trigger, type_into
from tests.ui.hits_driving import text


def test_drop_fit_and_export(open_window, tmp_path):
    window, scene = open_window("soldier"), tmp_path / "ranger.tscn"
    drop(window, shutil.copy(sample_path("ranger.glb"), tmp_path))
    with answering("OK") as said:
        trigger(window, "export_godot")
    assert "Fit makes some" in said[0]
    trigger(window, "zone_fit")
    with answering(scene, "OK") as said:
        trigger(window, "export_godot")
    assert "zones to ranger.tscn" in said[1]
    assert "no project.godot" in said[1]
    assert reaches(opened(scene).body) == near(reaches(window.document.setup.body))


def test_the_diff_before_saving_and_undo_after_it(open_window, tmp_path):
    scene = write(tmp_path, "enemy.tscn", ENEMY)
    window = open_window(scene)
    click_row(window, "zones_table", 0)
    type_into(window, "zone_radius", "0.12")
    with answering("Save") as said:
        click(window, "save_back")
    assert "-radius = 10.0\n+radius = 12.0" in said[0]
    press(window, "Ctrl+Z")
    assert (text(window, "zone_radius"), window.document.is_modified) == ("0.1", True)
    with answering("Save"):
        click(window, "save_back")
    assert scene.read_text() == ENEMY
