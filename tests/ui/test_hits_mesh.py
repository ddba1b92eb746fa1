"""The character under its zones: the picture, its switches, the match map and the faces of a box."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from rayscope.geometry.transforms import floats
from rayscope.hits.adjusting import with_face_moved
from rayscope.hits.match import match
from rayscope.scene.opening import open_files
from rayscope_samples import sample_path
from rayscope_ui.capture.images import to_pixels
from rayscope_ui.capture.screenshot import grab
from rayscope_ui.hits.camera import Camera
from rayscope_ui.hits.colours import zone_colour
from rayscope_ui.hits.match_painting import seen_score
from rayscope_ui.hits.picture import framed, picture_image
from rayscope_ui.hits.snapshot import Picture, Snapshot
from rayscope_ui.shell.application import application
from rayscope_ui.theme import apply_theme
from tests.formats.mesh_files import SMD_MESH
from tests.hits.figures import still_life
from tests.ui.driving import LEFT, answering, choose, click, drag, press, reach
from tests.ui.hits_driving import centre_of, click_at, handle, pixel_of, text


@pytest.fixture
def ranger(open_window, tmp_path):
    shutil.copy(sample_path("ranger.glb"), tmp_path)
    return open_window(tmp_path / shutil.copy(sample_path("ranger"), tmp_path))


def painted(tmp_path, scene, ratio=1, **layers):
    """From the front and with no window: the image, and where a world point lies in it."""
    application(pinned=True)
    apply_theme("light")
    shutil.copy(sample_path("ranger.glb"), tmp_path)
    (tmp_path / "scene.toml").write_text(f'version = 1\n[rig]\nfiles = ["ranger.glb"]\n{scene}')
    setup = open_files([tmp_path / "scene.toml"]).setup()
    picture = Picture(snapshot=Snapshot(setup, (None, 0), None), **layers)
    camera = framed(picture, Camera(setup.character.rig, 0, 0, np.zeros(3), 1, (300, 300)))
    image = picture_image(picture, camera, ratio)
    return image, lambda *point: image.pixelColor(
        *(camera.project(floats(point)) * ratio).astype(int).tolist()
    )


def slab(kind, depth, size=(0.06, 0.06, 0.01)):
    """A box at the height 1.35 on the ranger's chest."""
    values = f'type = "{kind}"\nshape = "box"\nsize = {list(size)}\noffset = [0.08, 0.1, {depth}]'
    return f'[[rig.zones]]\nbone = "Chest"\n{values}\n'


def test_the_zone_that_is_entered_first_is_on_top_though_its_centre_is_farther(tmp_path):
    _, at = painted(tmp_path, slab("head", 0, (0.06, 0.06, 0.5)) + slab("torso", 0.3), draw_mesh=False)
    assert at(0.1, 1.33, 0).hue() == pytest.approx(zone_colour("head").hue(), abs=4)


def test_a_zone_tints_the_mesh_strongly_from_in_front_and_faintly_from_within(tmp_path):
    bare, within, before = (
        painted(tmp_path, scene)[1](0.07, 1.33, 0).saturation()
        for scene in ("", slab("head", 0), slab("head", 0.3))
    )
    assert bare + 30 < within < before - 40


@pytest.mark.parametrize("scale", [1e-4, 100, 1e6])
def test_the_body_looks_the_same_in_any_unit(tmp_path, scale):
    metres, other = (
        to_pixels(painted(tmp_path, f"[rig.actor]\ndraw_scale = {each}\n")[0]).astype(int)
        for each in (1, scale)
    )
    assert np.abs(metres - other).max() < 40


def test_at_twice_the_scaling_it_is_the_same_picture_with_finer_and_smooth_edges(tmp_path):
    once, twice = (to_pixels(painted(tmp_path, "", ratio)[0])[..., 1].astype(float) for ratio in (1, 2))
    assert np.abs(twice.reshape(300, 2, 300, 2).mean(axis=(1, 3)) - once).mean() < 1.5
    # Down the outside of an arm, the first pixel that is not background takes many shades.
    edge = [row[row < 255][0] for row in twice[180:260]]
    assert np.ptp(edge) > 100


def test_the_window_shows_what_the_picture_paints_without_one(ranger):
    press(ranger, "W")
    press(ranger, "Esc")
    alone = picture_image(ranger.tab().model.picture, ranger.widget("viewport").camera)
    assert (to_pixels(grab(ranger, "viewport")) == to_pixels(alone)).all()


def test_the_switches_change_the_picture_and_are_kept_in_the_scene(ranger, open_window):
    pictures = [grab(ranger, "viewport")]
    parts = reach(ranger, "mesh_parts")
    on_pack = parts.visualItemRect(parts.item(2)).center()
    for switch in (
        lambda: click(ranger, "draw_zones"),
        lambda: QTest.mouseClick(parts.viewport(), LEFT, pos=on_pack),
        lambda: press(ranger, "M"),
    ):
        switch()
        pictures.append(grab(ranger, "viewport"))
        assert pictures[-1] not in pictures[:-1]
    press(ranger, "Ctrl+S")
    reopened = open_window(ranger.document.path)
    assert reopened.document.scene.rig.hide == ("Pack",)
    assert grab(reopened, "viewport") == pictures[-1]


def test_a_body_group_shows_one_choice_or_is_blank(open_window, tmp_path):
    for name in ("trunk", "gun[1]", "knife"):
        (tmp_path / f"{name}.smd").write_text(SMD_MESH)
    (tmp_path / "a.qc").write_text(
        '$body b trunk\n$bodygroup weapon {\nstudio "gun[1]"\nstudio knife\nblank\n}'
    )
    window = open_window(tmp_path / "a.qc")
    for place, shown in ((1, (True, False, True)), (2, (True, False, False)), (0, (True, True, False))):
        choose(window, "mesh_group_0", window.widget("mesh_group_0").itemText(place))
        assert window.document.setup.character.mesh.shown == shown
        assert window.widget("mesh_group_0").currentIndex() == place
    assert not window.document.is_modified


def test_a_click_on_the_pack_starts_outside_it_and_says_that_it_has_no_zone(ranger):
    ranger.widget("viewport").look_from(90, 0)
    click_at(ranger, floats((0, 1.3, -0.25)))
    assert text(ranger, "verdict").startswith("Hits the character (Pack), but no zone")
    assert ranger.tab().model.snapshot.trace.mesh.entry > 0.5


def test_the_match_map_follows_the_camera_and_a_dragged_zone(ranger):
    def colours_and_shares():
        pixels = to_pixels(grab(ranger, "viewport"))[:, 320:, :3].astype(int)
        score = seen_score(ranger.tab().model.snapshot, viewport.camera)
        return (pixels[..., 2] - pixels[..., 0] > 45).sum(), score

    viewport = ranger.widget("viewport")
    choose(ranger, "clip", "reference pose")
    for keys in ("W", "X", "2"):
        press(ranger, keys)
    blue, before = colours_and_shares()
    snapshot = ranger.tab().model.snapshot
    assert before.body.overlap == pytest.approx(
        match(snapshot.body, (1, 0, 0), snapshot.options).score.body.overlap
    )
    click_at(ranger, centre_of(ranger, "Head"))
    start = pixel_of(ranger, centre_of(ranger, "Head"))
    drag(viewport, start, start + QPoint(80, 0))
    more_blue, after = colours_and_shares()
    added = (after.body.zones_only - before.body.zones_only) * viewport.camera.scale**2
    assert (after.head.overlap, more_blue - blue) == (0, pytest.approx(added, rel=0.2))


def test_a_click_on_the_worst_frame_goes_there(ranger):
    click(ranger, "match")
    choose(ranger, "match_part", "Head")
    strip = ranger.widget("match_strip")
    place, label = next(iter(strip.labels().values()))
    frame = int(re.search(r"frame (\d+)", label)[1])
    assert strip.areas[frame].overlap == min(each.overlap for each in strip.areas.values())
    assert f"Frame {frame}, the head" in strip.describe(frame)
    press(ranger, ".")
    QTest.mouseClick(strip, LEFT, pos=place.center().toPoint() + QPoint(25, 0))
    assert text(ranger, "hits_time").startswith(f"frame {frame} /")
    click(ranger, "coverage")
    assert not (strip.isVisible() or ranger.widget("match").isChecked())


def test_the_selected_zone_is_framed_by_a_key(ranger):
    press(ranger, "W")
    click_at(ranger, centre_of(ranger, "Head"))
    press(ranger, "Shift+F")
    viewport = ranger.widget("viewport")
    assert (pixel_of(ranger, centre_of(ranger, "Head")) - viewport.rect().center()).manhattanLength() <= 3
    assert 0.3 < viewport.camera.height < 0.6
    press(ranger, "Esc")
    assert not ranger.widget("frame_zone").isEnabled()


def test_dragging_a_face_changes_one_number_of_the_hitbox(open_window, tmp_path):
    lines = '$definebone "a" "" 0 0 30 0 0 0\n$hbox 1 "a" -4.37 -3.013 -2 5.123456 3 2.5\n'
    (file := tmp_path / "box.qc").write_text(lines)
    window = open_window(file)
    for keys in ("R", "Ctrl+A"):
        press(window, keys)
    grip = handle(window, "-X")
    drag(window.widget("viewport"), *(pixel_of(window, grip.points[0] - (far, 0, 0)) for far in (0, 2)))
    with answering("Save"):
        click(window, "save_back")
    low, *rest = file.read_text().split()[-6:]
    assert (float(low), rest) == (pytest.approx(-6.37, abs=0.3), lines.split()[-5:])


@pytest.mark.parametrize("distance", [1.5, -0.7, -100])
def test_the_opposite_face_of_a_turned_and_scaled_box_stays(distance):
    character = still_life({"shape": "box", "size": (1, 2, 3), "rotation": (20, 35, -50), "scale": 2})
    before = character.body()
    after = replace(
        character, zones=(with_face_moved(before, character.zones[0], 1, -1, distance, 3),)
    ).body()
    axis = before.solids.axes[0, :, 1]
    old, new = (each.solids.farthest(np.array([axis, -axis]))[0] @ axis for each in (before, after))
    assert new == pytest.approx([old[0], old[1] - max(distance, -7.84)], abs=1e-6)
