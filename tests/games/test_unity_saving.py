import random
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rayscope.errors import InputError
from rayscope.formats.patch import apply_patches
from rayscope.scene import saving_back
from rayscope.scene.resolve import resolve
from rayscope.scene.zone_edits import with_fitted, with_zones
from tests.games.saving import opened, saved
from tests.games.unity_files import BASE, UNPACKED, add, add_model, disagreements, instance, on_model

DIRECTIONS = np.random.default_rng(0).normal(size=(12, 3))
DIRECTIONS /= np.linalg.norm(DIRECTIONS, axis=1, keepdims=True)
PREFABS = {
    "unpacked": UNPACKED,
    "mirrored": UNPACKED.replace("{x: 2, y: 2, z: 2}", "{x: -2, y: 2, z: 2}"),
    "uneven": UNPACKED.replace("{x: 2, y: 2, z: 2}", "{x: 1, y: 2, z: 3}"),
    "on a model": on_model(),
    "before 2022": on_model(None),
    "variant": instance(900, BASE, 0, [(32, "m_Radius", 0.07)], []),
}


def project(folder, name):
    add_model(folder)
    add(folder, "Base.prefab", UNPACKED)
    return add(folder, "Prefabs/A.prefab", PREFABS[name], "c" * 32)


def reaches(setup):
    """How far each zone reaches in some directions, which tells its solid however it is described."""
    rows = np.einsum("zdk,dk->zd", setup.body.solids.farthest(DIRECTIONS), DIRECTIONS)
    return rows[np.lexsort(rows.round(2).T)]


def changed_lines(patch):
    return [line for line in patch.diff().splitlines()[2:] if line[0] in "+-"]


def at_random(setup, chance):
    """Its zones, each kept, deleted or changed in some way, and a few more."""
    zones, bones = setup.character.zones, setup.character.rig.skeleton.bones

    def number():
        return round(chance.uniform(0.05, 0.3), 3)

    def changed(zone):
        sizes = {"radius": number(), "height": number(), "size": (number(), number(), number())}
        ways = [
            {"offset": (number(), -number(), number())},
            sizes,
            sizes | {"shape": chance.choice(["box", "capsule", "sphere"])},
            {"rotation": chance.choice([(0, 90, 0), (90, 0, 90), (20, 30, 40)])},
            {"bone": chance.choice(bones)},
        ]
        return replace(
            zone,
            **{key: each for way in chance.sample(ways, chance.randrange(4)) for key, each in way.items()},
        )

    kept = [changed(zone) for zone in zones if zone.index == 0 or chance.random() < 0.75]
    return kept + [
        replace(changed(chance.choice(zones)), index=len(zones) + each) for each in range(chance.randrange(3))
    ]


def assert_saves(path, chance):
    setup, faults = opened(path), disagreements(path)
    zones = at_random(setup, chance)
    wanted = reaches(resolve(with_zones(setup, zones), setup.files))
    _, after, undone = saved(setup, zones)
    assert disagreements(path) <= faults
    assert_allclose(reaches(opened(path)), wanted, atol=2e-5)
    assert_allclose(reaches(after), wanted, atol=2e-5)
    assert not saving_back.plan(after).patches
    assert_allclose(reaches(undone), reaches(setup), atol=2e-5)


@pytest.mark.parametrize("name", PREFABS)
def test_any_changes_are_saved_into_a_sound_file(tmp_path, name):
    path, chance = project(tmp_path, name), random.Random(name)
    base = (tmp_path / "Assets/Base.prefab").read_bytes()
    assert not disagreements(path)
    for _ in range(6):
        assert_saves(path, chance)
    assert (tmp_path / "Assets/Base.prefab").read_bytes() == base


def test_a_change_is_one_number_in_the_objects_own_units(tmp_path):
    setup = opened(project(tmp_path, "unpacked"))
    zones = [
        replace(zone, radius=0.25) if zone.bone == "Head" and not zone.name else zone
        for zone in setup.character.zones
    ]
    plan, after, _ = saved(setup, zones)
    assert changed_lines(plan.patches[0]) == ["-  m_Radius: 0.05", "+  m_Radius: 0.125"]
    assert '@@ "Head"' in plan.patches[0].diff()
    assert not plan.unsaved
    assert not after.settings.zones


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("name", ["unpacked", "on a model", "variant"])
def test_a_turned_zone_gets_a_child_that_undo_takes_away_again(tmp_path, name, line_end):
    path = project(tmp_path, name)
    path.write_bytes(before := path.read_bytes().replace(b"\n", line_end))
    setup = opened(path)
    zones = setup.character.zones
    turned = replace(zones[0], index=9, shape="box", size=(0.1, 0.2, 0.3), rotation=(0, 30, 0))
    plan, after, undone = saved(setup, [*zones, turned])
    assert f'"{turned.bone} Collider"' in plan.unsaved[0]
    assert not after.settings.zones
    assert path.read_bytes().count(b"\n") == path.read_bytes().count(line_end)
    assert path.read_bytes().count(b"m_IsTrigger: 1") == before.count(b"m_IsTrigger: 1") + 1
    assert saving_back.plan(undone).patches[0].after == before


def test_a_variant_overrides_and_removes(tmp_path):
    setup = opened(project(tmp_path, "variant"))
    spine, head, arm, _ = setup.character.zones
    plan, _, _ = saved(setup, [spine, replace(head, radius=0.2), replace(arm, height=0.36)])
    assert [line for line in changed_lines(plan.patches[0]) if "objectReference" not in line] == [
        "-      value: 0.07",
        "+      value: 0.1",
        "-    m_RemovedComponents: []",
        f"+    - target: {{fileID: 42, guid: {BASE}, type: 3}}",
        "+      propertyPath: m_Height",
        "+      value: 0.4",
        "+    m_RemovedComponents:",
        f"+    - {{fileID: 52, guid: {BASE}, type: 3}}",
    ]


def test_a_script_keeps_its_collider_through_a_fit_and_loses_a_deleted_one(tmp_path):
    path = project(tmp_path, "unpacked")
    setup = opened(path)
    saved(setup, resolve(with_fitted(setup), setup.files).character.zones)
    assert "weakSpot: {fileID: 32}" in path.read_text("utf-8")
    plan, _, _ = saved(opened(path), [])
    assert "clears 1 reference" in plan.unsaved[0]
    assert "weakSpot: {fileID: 0}" in path.read_text("utf-8")
    assert not disagreements(path)


def test_what_a_prefab_cannot_hold_stays_in_the_scene(tmp_path):
    setup = opened(project(tmp_path, "unpacked"))
    spine, head, *rest = setup.character.zones
    plan, after, _ = saved(setup, [replace(spine, bone="tail"), replace(head, multiplier=3), *rest])
    assert not plan.patches
    assert all(words in " ".join(plan.unsaved) for words in ("multiplier", 'no bone "tail"'))
    assert {("tail", 1), ("Head", 3)} <= {(zone.bone, zone.multiplier) for zone in after.character.zones}


def test_nothing_is_saved_once_its_model_has_changed(tmp_path):
    setup = opened(project(tmp_path, "on a model"))
    add_model(tmp_path, globalScale=50)
    with pytest.raises(InputError, match=r"Arm\.fbx\.meta: it changed on disk"):
        apply_patches(saving_back.plan(setup).patches)


def test_edit(cli, tmp_path):
    path = project(tmp_path, "unpacked")
    result = cli("edit", path, "--zone", 2, "--set", "m_Height=0,5", "--set", "direction=z", "--json")
    assert [(each["key"], each["old"], each["new"]) for each in result.report["changes"]] == [
        ("height", 0.3, 0.5),
        ("direction", 1, 2),
    ]
    assert "m_Height: 0.5\n  m_Direction: 2" in path.read_text("utf-8")
    assert "its keys are size, center" in cli("edit", path, "--zone", 0, "--set", "radius=1").stderr
