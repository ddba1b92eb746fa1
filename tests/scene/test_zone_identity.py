"""A scene's change stays with its zone however the file is edited, or else is applied to nothing."""

import random

import pytest

from rayscope.games.registry import read_asset
from rayscope.scene import zone_edits
from rayscope.scene.opening import open_files
from rayscope.scene.resolve import resolve
from tests.formats.rig_texts import write

BONES = '$definebone a "" 0 0 0 0 0 0\n$definebone b "" 0 0 9 0 0 0\n'


def script(folder, *boxes):
    """Each box is its bone and its length."""
    return write(
        folder, "a.qc", BONES + "".join(f"$hbox 0 {bone} 0 0 0 {2 * size} 1 1\n" for bone, size in boxes)
    )


def reopened(scene, path):
    setup = resolve(scene, [read_asset(path)])
    return [(zone.bone, zone.size[0], zone.multiplier) for zone in setup.character.zones], setup.warnings


def marked(path, index):
    setup = open_files([path]).setup()
    return zone_edits.with_value(setup, [setup.character.zones[index]], "multiplier", 9)


def test_a_deletion_that_was_saved_deletes_nothing_more(tmp_path):
    setup = open_files([script(tmp_path, ("a", 1), ("a", 2), ("a", 2), ("b", 3))]).setup()
    scene = zone_edits.without(setup, setup.character.zones[1:2])
    assert reopened(scene, script(tmp_path, ("a", 1), ("a", 2), ("b", 3))) == (
        [("a", 1, 1), ("a", 2, 1), ("b", 3, 1)],
        (),
    )


def test_a_change_follows_its_zone_to_another_place_and_through_an_edit(tmp_path):
    scene = marked(script(tmp_path, ("b", 1), ("a", 2), ("a", 3)), 2)
    assert reopened(scene, script(tmp_path, ("a", 3)))[0] == [("a", 3, 9)]
    assert reopened(scene, script(tmp_path, ("a", 2), ("a", 7)))[0] == [("a", 2, 1), ("a", 7, 9)]


def test_a_change_whose_zone_is_gone_is_kept_and_applied_to_nothing(tmp_path):
    scene = marked(script(tmp_path, ("a", 1), ("a", 2)), 0)
    path = script(tmp_path, ("a", 2), ("a", 3))
    zones, (warning,) = reopened(scene, path)
    assert (zones, "not applied" in warning) == ([("a", 2, 1), ("a", 3, 1)], True)
    setup = resolve(scene, [read_asset(path)])
    assert scene.rig.zones[0] in zone_edits.without(setup, setup.character.zones[:1]).rig.zones


@pytest.mark.parametrize("seed", range(40))
def test_a_change_never_lands_on_another_zone_that_was_there(tmp_path, seed):
    dice = random.Random(seed)
    boxes = [(dice.choice("ab"), size) for size in range(1, 7)]
    scene = marked(script(tmp_path, *boxes), chosen := dice.randrange(6))
    later = dice.sample(boxes, dice.randint(1, 6))
    zones, _ = reopened(scene, script(tmp_path, *later))
    assert [zone[:2] for zone in zones if zone[2] == 9] == [box for box in later if box == boxes[chosen]]


def test_an_added_zone_does_not_take_over_one_that_the_file_gains(tmp_path):
    setup = open_files([script(tmp_path, ("a", 1))]).setup()
    scene, _ = zone_edits.with_duplicates(setup, setup.character.zones)
    zones, (warning,) = reopened(scene, script(tmp_path, ("a", 1), ("b", 5)))
    assert (zones, "now have a zone 1" in warning) == ([("a", 1, 1), ("b", 5, 1), ("a", 1, 1)], True)


def test_a_hitbox_named_by_its_number_alone_is_named_in_a_warning(tmp_path):
    script(tmp_path, ("a", 1), ("b", 2))
    scene = write(tmp_path, "s.toml", '[rig]\nfiles = ["a.qc"]\n[[rig.zones]]\nindex = 1\ndeleted = true\n')
    setup = open_files([scene]).setup()
    assert (len(setup.character.zones), "1 (b)" in setup.warnings[0]) == (1, True)


def test_a_hitpoint_that_moved_to_another_bone_loses_its_change(tmp_path):
    line = "Hitpoints(1)=(PointRadius=1,PointHeight=1,PointScale=1,PointBone={},DamageMultiplier=1)"
    scene = marked(write(tmp_path, "A.uc", line.format("head")), 0)
    assert reopened(scene, write(tmp_path, "A.uc", line.format("HEAD")))[0][0][2] == 9
    assert reopened(scene, write(tmp_path, "A.uc", line.format("spine")))[0][0][2] == 1
