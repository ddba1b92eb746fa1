"""The audit of a character with a mesh, hit groups and several clips."""

from dataclasses import replace

import pytest

from rayscope.games.valve.qc_writer import SCRIPT_FORMAT
from rayscope.hits.audit import audit, audit_all_clips, sweep
from rayscope.hits.character import Character
from rayscope.hits.zone import Zone
from rayscope.progress import Cancelled
from rayscope.rig.rig import Rig
from rayscope.scene.opening import open_files
from tests.hits.box_man import man, regrouped, reshaped, write_man
from tests.hits.figures import dog
from tests.hits.test_audit import PLAIN, found, shown

SHORT_THIGHS = reshaped("L Thigh", (-3, -3, -12, 3, 3, 0)) | reshaped("R Thigh", (-3, -3, -12, 3, 3, 0))
THICK_CALF = reshaped("L Calf", (-3, -5, -18, 3, 5, 0))
TALL_CHEST = reshaped("Spine", (-8, -5, 0, 8, 5, 25))
PACK = {"pack": (2, "Spine", (-6, 4, 0, 6, 16, 18))}
WAIST = {"waist": (3, "Pelvis", (-5, -3, 0, 5, 3, 15))}


def kinds(character):
    return [each.kind for each in found(character, None, PLAIN)]


def test_the_box_man_is_sound_and_fully_checked(tmp_path):
    result = audit(man(tmp_path), None, PLAIN)
    assert (result.findings, result.unchecked) == ([], [])


def test_a_gap_is_where_the_character_is(tmp_path):
    character = man(tmp_path, SHORT_THIGHS)
    assert kinds(character) == ["gap", "gap"]
    for finding in found(character, None, PLAIN):
        result = shown(character, finding)
        assert result.mesh
        assert not result.hits
    assert kinds(man(tmp_path, SHORT_THIGHS, flesh=SHORT_THIGHS)) == []


@pytest.mark.parametrize(
    ("boxes", "flesh", "bones"),
    [
        ({"Head": None}, {}, {"Head"}),
        ({"L Hand": None, "R Hand": None}, {}, {"L Hand", "R Hand"}),
        ({"L Forearm": None, "L Hand": None}, {}, {"L Forearm", "L Hand"}),
        ({}, PACK, {"Spine"}),
    ],
)
def test_an_uncovered_part_is_one_finding_with_a_shot_that_looks_like_a_hit(tmp_path, boxes, flesh, bones):
    character = man(tmp_path, boxes, flesh)
    (finding,) = found(character, None, PLAIN)
    result = shown(character, finding)
    assert (finding.kind, set(finding.bones), result.hits) == ("uncovered", bones, ())
    assert result.mesh


def test_a_missing_zone_between_two_others_is_reported_once(tmp_path):
    assert kinds(man(tmp_path, {"L Forearm": None})) == ["gap"]


def test_a_zone_in_the_air_is_shown_by_a_hit_on_nothing(tmp_path):
    character = man(tmp_path, PACK)
    (finding,) = found(character, None, PLAIN)
    result = shown(character, finding)
    assert (finding.kind, finding.zones, result.mesh) == ("in_the_air", [13], None)
    assert [hit.zone.index for hit in result.hits] == [13]
    # The pack's box reaches 12 behind the back.
    assert float(finding.message.split("up to ")[1].split()[0]) == pytest.approx(12, abs=1.2)


def test_a_zone_for_a_hidden_part_is_not_in_the_air(tmp_path):
    assert kinds(man(tmp_path, PACK, hidden=[PACK["pack"][1:]])) == []


def test_twins_may_differ_as_the_mesh_does_and_at_the_hands(tmp_path):
    assert kinds(man(tmp_path, THICK_CALF)) == ["asymmetry"]
    assert kinds(man(tmp_path, THICK_CALF, flesh=THICK_CALF)) == []
    assert kinds(man(tmp_path, reshaped("L Hand", (0, -3.5, -3.5, 9, 3.5, 3.5)), mesh=False)) == []


@pytest.mark.parametrize("mesh", [True, False])
def test_only_a_zone_that_swallows_the_head_blocks_it(tmp_path, mesh):
    character = man(tmp_path, TALL_CHEST, mesh=mesh)
    (finding,) = found(character, None, PLAIN)
    assert (finding.kind, finding.zones, shown(character, finding).damage) == ("head_blocked", [2, 1], 100)
    helmet = {"helmet": (10, "Head", (-5, -5, 3, 5, 5, 11))}
    hump = {"hump": (2, "Spine", (-8, 3.5, 10, 8, 10, 30))}
    assert kinds(man(tmp_path, helmet, mesh=mesh)) == kinds(man(tmp_path, hump, hump, mesh=mesh)) == []


def test_a_collar_that_really_hides_the_head_does_not_block_it(tmp_path):
    assert kinds(man(tmp_path, TALL_CHEST, flesh=TALL_CHEST)) == []


@pytest.mark.parametrize(
    ("groups", "zones", "remedy"),
    [
        ({"Head": 0}, [2], "Give zone 2 group 1."),
        ({"L Forearm": 5, "R Forearm": 4}, [4, 9], "Give zone 4 group 4; zone 9 group 5."),
        ({"R Calf": 5}, [12], "Give zone 12 group 7."),
        ({"Spine": 1}, [1], "Give zone 1 group 2."),
    ],
)
def test_a_group_that_contradicts_its_bone(tmp_path, groups, zones, remedy):
    character = man(tmp_path, regrouped(groups))
    (finding,) = found(character, None, PLAIN)
    assert (finding.kind, finding.zones, finding.cause) == ("wrong_group", zones, remedy)
    assert shown(character, finding).hits[0].zone.index == zones[0]


def test_armour_and_a_generic_trunk_contradict_nothing(tmp_path):
    assert kinds(man(tmp_path, regrouped({"Spine": 10, "Pelvis": 0}))) == []
    assert kinds(man(tmp_path, regrouped({"Spine": 8}))) == []


@pytest.mark.parametrize(("left", "swapped"), [(6, []), (7, [[1, 2, 3, 4]])])
def test_a_beasts_head_tells_its_sides_where_no_name_does(left, swapped):
    # It faces +X, so its left is +Y, where the bones 9 and 15 are.
    skeleton, groups = dog(), {5: 1, 9: left, 12: 13 - left, 15: left, 18: 13 - left}
    zones = tuple(
        Zone(index=index, format=SCRIPT_FORMAT, bone=skeleton.bones[bone], shape="sphere", radius=0.5)
        for index, bone in enumerate(groups)
    )
    typed = zip(zones, groups.values(), strict=True)
    zones = tuple(replace(zone, group=group, type=SCRIPT_FORMAT.type_of(group)) for zone, group in typed)
    findings = found(Character(rig=Rig(skeleton=skeleton, up="z"), zones=zones), None, PLAIN)
    assert [each.zones for each in findings if each.kind == "wrong_group"] == swapped


def test_all_clips_give_each_fault_once_at_its_worst(tmp_path):
    clips = {"idle": (0, 0), "reach": (0, 4, 0), "stretch": (0, 3, 8, 3)}
    character = man(tmp_path, regrouped({"Head": 0}), WAIST, clips)
    result = audit_all_clips(character, PLAIN)
    group, gap = result.findings
    assert (group.kind, gap.kind, gap.clip, gap.frame, gap.clips) == ("wrong_group", "gap", "stretch", 2, 2)
    assert "in 2 of 3 clips" in gap.message
    assert result.swept == "9 frames of 3 clips"
    assert not shown(character, gap).hits


def test_many_frames_are_sampled_and_it_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(sweep, "MOST_FRAMES", 10)
    character = man(tmp_path, clips={"short": (0, 0), "long": (0,) * 50}, mesh=False)
    assert audit_all_clips(character, PLAIN).swept == "10 of the 52 frames of 2 clips"


def test_a_damaged_clip_is_named_and_the_others_are_audited(tmp_path):
    script = write_man(tmp_path, clips={"idle": (0,), "broken": (0, 7, 0)})
    path = tmp_path / "broken.smd"
    path.write_text(path.read_text().replace("1 0 0 13", "1 0 0 1x"))
    result = audit_all_clips(open_files([script]).setup().character, PLAIN)
    assert result.clips == ["idle"]
    assert result.warnings[0].startswith('clip "broken" is not audited')


def test_all_clips_report_progress_and_can_be_cancelled(tmp_path):
    character, shares = man(tmp_path, clips={"idle": (0, 0), "reach": (0, 4)}), []
    audit_all_clips(character, PLAIN, shares.append)
    assert (shares, shares[-1]) == (sorted(shares), 1)

    def cancel(_):
        raise Cancelled

    with pytest.raises(Cancelled):
        audit_all_clips(character, PLAIN, cancel)
