import os
import random
import struct
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rayscope.errors import InputError
from rayscope.games.registry import read_asset
from rayscope.scene import saving_back
from tests.formats.rig_texts import write
from tests.formats.test_mesh_mutations import mutated
from tests.games.mdl_files import BOXES, goldsrc, sequence_file, source
from tests.games.saving import opened, saved

HALF = 0.5**0.5


@pytest.fixture
def model(tmp_path):
    write(tmp_path, "Arm01.MDL", sequence_file())
    return write(tmp_path, "arm.mdl", goldsrc())


def differing(patch):
    assert len(patch.before) == len(patch.after)
    return {
        at // 4 for at, (old, new) in enumerate(zip(patch.before, patch.after, strict=True)) if old != new
    }


def test_goldsrc_bones_hitboxes_and_body_groups(model):
    setup = opened(model)
    assert not setup.warnings
    assert [path.name for path in setup.sources] == ["arm.mdl", "Arm01.MDL"]
    assert [(zone.bone, zone.type) for zone in setup.body.zones] == [("arm", "arm"), ("hand", "arm")]
    assert_allclose(setup.body.solids.centres, [(1.5, 0, 0), (3.3, 0, 0)])
    assert_allclose(setup.body.vertices, [(0, 0, 0), (0, 1, 0), (3, 0, 0), (3, 1, 0)])
    assert setup.character.mesh.faces.tolist() == [[0, 1, 2], [1, 2, 3]]
    assert opened(model, show=("sleeve/fan",)).character.mesh.faces.tolist() == [[0, 1, 2], [0, 2, 3]]


@pytest.mark.parametrize(
    ("moment", "heading"),
    [
        ({"clip": "wave"}, (1, 0)),
        ({"clip": "wave", "frame": 1}, (HALF, HALF)),
        ({"clip": "wave", "frame": 3}, (HALF, HALF)),
        ({"clip": "wave", "time": 0.4}, (0, 1)),
        ({"clip": "aim"}, (1, 0)),
        ({"clip": "aim", "blend": (-45,)}, (HALF, -HALF)),
        ({"clip": "far"}, (0, -1)),
    ],
)
def test_sequences_face_as_the_bone_table_does(model, moment, heading):
    assert_allclose(opened(model, **moment).body.pose.positions[1, :2] / 3, heading, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "data", "warning"),
    [
        ("old01.mdl", sequence_file(), ""),
        ("other.mdl", b"", "arm01.mdl is not beside the model"),
        ("arm01.mdl", goldsrc(), "arm01.mdl is not a file of sequences"),
        ("arm01.mdl", sequence_file().replace(b"\x18", b"\x0c"), "compiled with another one"),
    ],
)
def test_the_file_of_sequences(tmp_path, name, data, warning):
    write(tmp_path, name, data)
    asset = read_asset(write(tmp_path, "arm.mdl", goldsrc()))
    assert [warning in each for each in asset.warnings] == [True] * bool(warning)
    assert len(asset.clips) == 3 - bool(warning)


@pytest.mark.parametrize(
    ("version", "shape", "centre"), [(49, "capsule", (2.7, 0, 0)), (48, "box", (3, 0.3, 0))]
)
def test_source_has_angles_and_capsules_only_in_its_last_version(tmp_path, version, shape, centre):
    setup = opened(write(tmp_path, "a.mdl", source(version, (0, 90, 0, 2))))
    assert [(each.name, len(each.zones)) for each in setup.zone_sets] == [("main", 2), ("spare", 1)]
    assert (setup.body.zones[1].shape, setup.body.zones[1].name) == (shape, "palm")
    assert_allclose(setup.body.solids.centres[1], centre, atol=1e-6)
    assert setup.character.format.turns == (version == 49)
    assert saving_back.plan(setup) == saving_back.SavePlan()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"IDST" + struct.pack("<i", 37), "has version 37"),
        (sequence_file(), "holds only sequences"),
        (b"IDST\n".ljust(180, b"\0") + b"\1".ljust(64, b"\0"), "holds only textures"),
        (b"IDPO", "Quake"),
        (b"", "not a GoldSrc or Source model"),
        (goldsrc()[:300], "its bones lie outside the file"),
        (goldsrc([(7, 0, (0, 0, 0), (1, 1, 1))]), "hitbox 0 is on bone 7"),
        (goldsrc([(0, 0, (0, 0, 0), (1, 1, 1))] * 4097), "more than 4,096 hitboxes"),
    ],
    ids=range(8),
)
def test_refusals(tmp_path, data, cause):
    with pytest.raises(InputError, match=f"a.mdl: .*{cause}"):
        read_asset(write(tmp_path, "a.mdl", data))


def test_the_shield_is_no_part_of_a_player(tmp_path):
    setup = opened(write(tmp_path, "a.mdl", goldsrc([*BOXES * 10, (1, 8, (0, 0, 0), (9, 9, 1))])))
    assert [(each.name, len(each.zones)) for each in setup.zone_sets] == [("default", 20), ("shield", 21)]
    assert setup.zone_sets[1].zones[-1].type == "none"
    assert "shield" in setup.warnings[-1]


def test_a_save_changes_only_the_values_and_can_be_undone(model):
    setup = opened(model)
    arm, hand = setup.character.zones
    plan, after, undone = saved(setup, [arm, replace(hand, size=(0.8, 0.5, 2))])
    assert len(differing(plan.patches[0])) == 2
    assert plan.patches[0].diff().splitlines()[-2:] == [
        '-hitbox 1  "hand"  group 4  min -0.5 -0.5 -0.5  max 1.1 0.5 0.5',
        '+hitbox 1  "hand"  group 4  min -0.5 -0.5 -2  max 1.1 0.5 2',
    ]
    assert not plan.unsaved
    assert not after.settings.zones
    assert saving_back.plan(undone).patches[0].after == goldsrc()


def test_an_added_zone_takes_the_record_of_a_deleted_one_on_its_bone(model):
    setup = opened(model)
    arm, hand = setup.character.zones
    capsule = replace(hand, index=2, shape="capsule", radius=1, height=2, rotation=(0, 90, 0))
    plan, after, undone = saved(setup, [capsule, replace(hand, index=3), replace(hand, index=4)])
    assert "will lack these, which stay in the scene: hand, hand." in plan.unsaved[0]
    assert "will still have these: arm." in plan.unsaved[1]
    assert after.zone_set.zones[0] == arm
    assert_allclose(after.zone_set.zones[1].size, (1, 3, 1))
    assert [zone.size[1] for zone in after.character.zones] == [3, 0.5, 0.5]
    assert {(zone.bone, zone.size) for zone in undone.character.zones} == {
        ("arm", arm.size),
        ("hand", hand.size),
    }


def test_what_a_source_model_cannot_hold_stays_in_the_scene(tmp_path):
    setup = opened(write(tmp_path, "a.mdl", source(48)))
    arm, hand = setup.character.zones
    plan, after, _ = saved(setup, [replace(arm, rotation=(0, 30, 0)), replace(hand, bone="finger")])
    assert not plan.patches
    assert all(
        words in " ".join(plan.unsaved) for words in ("cannot turn a box", 'poses "finger" for shots only')
    )
    assert [(zone.bone, zone.rotation[1]) for zone in after.character.zones] == [("arm", 30), ("finger", 0)]


def test_edit(cli, tmp_path, model):
    newest = write(tmp_path, "a.mdl", source())
    assert cli("edit", newest, "--zone", 1, "--set", "radius=2.5", "--set", "group=1").exit_code == 0
    zone = opened(newest).body.zones[1]
    assert (zone.shape, zone.radius, zone.type) == ("capsule", 2.5, "head")
    for setting, cause in (
        ("radius=2", "only boxes"),
        ("bone=hend", '"hand"'),
        ("name=x", "names cannot change"),
    ):
        assert cause in cli("edit", model, "--zone", 0, "--set", setting).stderr
    assert model.read_bytes() == goldsrc()


@pytest.mark.parametrize("data", [goldsrc(), source(rest=(0, 90, 0, 2))], ids=["goldsrc", "source"])
def test_mutations(tmp_path, data):
    chance, rounds, refused = random.Random(1), int(os.environ.get("RAYSCOPE_MUTATIONS", 150)), 0
    for _ in range(rounds):
        try:
            setup = opened(write(tmp_path, "a.mdl", mutated(data, chance)))
            assert np.isfinite(setup.body.vertices).all()
            for clip in setup.character.rig.clips:
                assert np.isfinite(setup.character.body(clip, 0.25).solids.centres).all()
            saving_back.plan(setup)
        except InputError as error:
            assert "\n" not in str(error)
            refused += 1
    assert 0 < refused < rounds
