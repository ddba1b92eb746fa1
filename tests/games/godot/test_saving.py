from dataclasses import replace

import pytest

from rayscope.errors import InputError
from rayscope.scene import saving_back
from rayscope.scene.resolve import resolve
from rayscope.scene.zone_edits import with_fitted
from tests.formats.mesh_files import near
from tests.formats.rig_texts import write
from tests.games.godot.scenes import ENEMY, GUARD, HITBOX, guard_project, instancing, moved, reaches
from tests.games.saving import opened, saved


@pytest.fixture
def enemy(tmp_path):
    return write(tmp_path, "enemy.tscn", ENEMY)


def with_changes(zones, index, **values):
    return [replace(zone, **values) if zone.index == index else zone for zone in zones]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("index", "values", "old", "new"),
    [
        (0, {"radius": 0.125}, "radius = 10.0", "radius = 12.5"),
        (0, {"offset": (0, 0.1, 0.02)}, moved("0.0", 10, 0), moved("0.0", 10, 2)),
        (3, {"size": (0.15, 0.25, 0.1)}, "(0.3, 0.4, 0.2)", "(0.3, 0.5, 0.2)"),
        (3, {"rotation": (0, 90, 0)}, 'hips"]\nshape',
         'hips"]\ntransform = Transform3D(0, -1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0)\nshape'),
    ],
)  # fmt: skip
def test_only_what_changed_is_written(tmp_path, line_end, index, values, old, new):
    path = write(tmp_path, "a.tscn", ENEMY.replace("\n", line_end).encode())
    setup = opened(path)
    assert saving_back.plan(setup).patches == ()
    _, after, _ = saved(setup, with_changes(setup.character.zones, index, **values))
    assert path.read_bytes() == ENEMY.replace(old, new).replace("\n", line_end).encode()
    assert after.settings.zones == ()


def test_a_shared_shape_is_split_unless_all_its_zones_change_alike(enemy):
    setup = opened(enemy)
    zones = with_changes(setup.character.zones, 1, height=0.2)
    saved(setup, with_changes(zones, 2, height=0.2))
    assert enemy.read_text() == ENEMY.replace("height = 40.0", "height = 50.0")
    enemy.write_text(ENEMY)
    plan, after, _ = saved(setup, zones)
    assert [zone.height for zone in after.zone_set.zones[1:3]] == [0.2, 0.15]
    assert "shared" in plan.unsaved[0]
    assert 'id="CapsuleShape3D_zone"]\nmargin = 0.1\nradius = 5.0\nheight = 50.0' in enemy.read_text()


def test_a_new_zone_is_modelled_on_one_of_its_type_and_undo_takes_it_away(enemy):
    setup = opened(enemy)
    zones = setup.character.zones
    plan, after, undone = saved(setup, [*zones, replace(zones[0], index=4, name="Horn", offset=(0, 0.3, 0))])
    text = enemy.read_text()
    assert '[node name="Horn" type="Area3D" parent="Armature/Skeleton3D/Head" groups=["enemy"]]' in text
    assert 'from="Armature/Skeleton3D/Head/Horn" to="." method="hide"]' in text
    assert (after.body.solids.centres[4], after.settings.zones) == (near([0, 1.9, 0]), ())
    assert 'a copy of "Skeleton3D/Head/WeakSpot"' in plan.unsaved[0]
    assert reaches(undone.body) == near(reaches(setup.body))


def test_a_plain_zone_comes_and_goes_without_a_trace(enemy):
    setup = opened(enemy)
    zones = setup.character.zones
    _, after, undone = saved(setup, [*zones, replace(zones[1], index=4, shape="cylinder")])
    assert len(opened(enemy).character.zones) == 5
    saved(after, undone.character.zones)
    assert enemy.read_text() == ENEMY


def test_an_area_with_settings_outlives_its_zone_and_gets_it_back(enemy):
    setup = opened(enemy)
    _, after, undone = saved(setup, setup.character.zones[1:])
    assert ('"WeakSpot"' in enemy.read_text(), "SphereShape3D" in enemy.read_text()) == (True, False)
    assert ([zone.index for zone in after.character.zones], after.settings.zones) == ([0, 1, 2], ())
    saved(after, undone.character.zones)
    again = opened(enemy)
    assert (again.character.zones[3].name, reaches(again.body)) == (
        "WeakSpot",
        near(reaches(setup.body)[[1, 2, 3, 0]]),
    )


@pytest.mark.parametrize("index", [1, 3], ids=["attachment", "physical bone"])
def test_a_zone_moves_to_another_bone(enemy, index):
    setup = opened(enemy)
    zones = with_changes(setup.character.zones, index, bone="head", type="head")
    wanted = replace(setup.character, zones=tuple(zones)).body()
    _, after, _ = saved(setup, zones)
    assert (reaches(opened(enemy).body), after.settings.zones) == (near(reaches(wanted)), ())


def test_types_and_multipliers_stay_in_the_scene(enemy):
    setup = opened(enemy)
    plan, after, _ = saved(setup, with_changes(setup.character.zones, 0, multiplier=4, type="torso"))
    assert (plan.patches, len(plan.unsaved), after.character.zones[0].multiplier) == ((), 2, 4)


@pytest.mark.parametrize(
    "heir", [instancing(root="guard.tscn"), instancing("guard.tscn")], ids=["heir", "instance"]
)
def test_a_zone_of_another_scene_is_overridden_in_this_one(tmp_path, heir):
    base, path = guard_project(tmp_path), write(tmp_path, "enemies/heir.tscn", heir)
    setup = opened(path)
    plan, after, _ = saved(setup, with_changes(setup.character.zones, 0, radius=0.2))
    assert (opened(path).character.zones[0].radius, base.read_text()) == (0.2, GUARD)
    assert "comes from guard.tscn, which stays as it is" in plan.unsaved[0]
    assert path.read_text().endswith('Ranger/Skeleton3D/Head/Hitbox"]\n')
    saved(after, [])
    assert (opened(path).character.zones, opened(path).warnings, base.read_text()) == ((), (), GUARD)


def test_fitted_zones_are_instances_like_those_that_they_replace(tmp_path):
    path = guard_project(tmp_path)
    setup = opened(path)
    fitted = resolve(with_fitted(setup), setup.files)
    _, after, undone = saved(setup, fitted.character.zones)
    order = setup.zone_set.format.saved_indices(setup.zone_set, fitted.character.zones)
    assert reaches(opened(path).body)[[order[zone.index] for zone in fitted.body.zones]] == near(
        reaches(fitted.body)
    )
    assert path.read_text().count('instance=ExtResource("2_hitbox")') == len(after.body.zones) > 10
    assert (reaches(undone.body), (tmp_path / "hitbox.tscn").read_text()) == (
        near(reaches(setup.body)),
        HITBOX,
    )


def test_nothing_is_saved_over_files_that_changed(tmp_path):
    setup = opened(guard_project(tmp_path))
    write(tmp_path, "hitbox.tscn", HITBOX + "\n")
    with pytest.raises(InputError, match=r"hitbox\.tscn: it changed on disk"):
        saving_back.plan(setup)


def test_edit_takes_the_files_own_numbers(enemy, cli):
    report = cli("edit", enemy, "--zone", 1, "--set", "radius=7,5", "--json").report
    assert report["changes"][0] == {"key": "radius", "old": 5, "new": 7.5, "zone": 1}
    assert "+radius = 7.5\n+height = 40.0" in report["diff"]
    assert [zone.radius for zone in opened(enemy).character.zones[1:3]] == [0.075, 0.05]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("multiplier=2", "lives in Rayscope's scene"),
        ("size=1,2,3", "a SphereShape3D has no size"),
        ("radius=-1", "must be 0 or more"),
        ("bone=hed", 'did you mean "head"'),
    ],
)
def test_edit_refuses(enemy, cli, setting, message):
    result = cli("edit", enemy, "--zone", 0, "--set", setting)
    assert (result.exit_code, message in result.stderr, enemy.read_text()) == (2, True, ENEMY)
