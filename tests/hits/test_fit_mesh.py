"""Fitting to a mesh. Coordinates differ between machines, so these test scores and what a designer needs."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest

from rayscope.errors import InputError
from rayscope.geometry.transforms import affine
from rayscope.hits.audit import audit, audit_all_clips
from rayscope.hits.character import Character
from rayscope.hits.fit.fitting import fit
from rayscope.hits.fit.options import FitOptions
from rayscope.hits.fit.poses import choose_poses
from rayscope.hits.fit.segments import segments
from rayscope.hits.match import Score, mean_match
from rayscope.hits.mirror import twin_zones
from rayscope.hits.options import TraceOptions
from rayscope.hits.zone import Zone
from rayscope.hits.zone_types import new_group
from rayscope.progress import Cancelled, unwatched
from rayscope.rig.clip import Clip
from rayscope.rig.rig import Rig
from rayscope.rig.skeleton import Skeleton
from rayscope.rig.skin import BoundSkin, Part, Skin, Weights
from tests.hits.figures import FORMATS, dog, from_corpus, jointed, sample
from tests.hits.test_odd_skeletons import odd_skeleton

CORNERS = np.array(list(product((-1, 1), repeat=3)))
SIDES = [(0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5)]
FACES = np.array([triangle for a, b, c, d in SIDES for triangle in ((a, b, c), (a, c, d))])
BOXES = FitOptions(shapes=("box",))


def of_blocks(skeleton, blocks, **values):
    """Each block is its bone, its centre in the world and its half edges."""
    vertices = np.concatenate([CORNERS * half + centre for _, centre, half in blocks]).astype(float)
    faces = np.concatenate([FACES + 8 * place for place in range(len(blocks))])
    weights = Weights.table(np.repeat([bone for bone, _, _ in blocks], 8))
    skin = Skin.of([Part.in_rest_pose("blocks", vertices, faces, weights, skeleton)])
    return Character(rig=Rig(skeleton=skeleton, up="z"), mesh=BoundSkin(skin, skeleton), **values)


def crate(**values):
    """On a bone with a scale, which sizes the mesh and no zone."""
    skeleton = Skeleton(("crate",), (-1,), affine([(0, 0, 5)], np.eye(3), (0.01, 0.01, 0.01)))
    return of_blocks(skeleton, [(0, (1, 0, 9), (3, 2, 4))], **values)


def walking_score(character):
    clip = character.rig.clip("walk")
    bodies = [character.body(clip, clip.duration * share) for share in (0.13, 0.57)]
    return Score.mean([mean_match(body, TraceOptions(), size=128) for body in bodies])


@cache
def fitted_ranger():
    character = sample("ranger.glb")
    fitted = fit(character, FitOptions())
    return replace(character, zones=fitted.zones), fitted


def test_the_ranger_is_matched_as_the_report_says():
    character, fitted = fitted_ranger()
    score = walking_score(character)
    assert score.body.overlap >= 0.88
    assert score.head.overlap >= 0.8
    assert fitted.report.match.overlap == pytest.approx(score.body.overlap, abs=0.02)
    assert (fitted.report.unseen_frames, fitted.warnings) == (12, ())


def test_the_rangers_zones_could_be_shipped():
    character, _ = fitted_ranger()
    types = {zone.bone: zone.type for zone in character.zones}
    limbs = {"UpperArm": "arm", "LowerArm": "arm", "Hand": "hand", "UpperLeg": "leg", "LowerLeg": "leg"}
    for side, (bone, zone_type) in product(("Left", "Right"), (limbs | {"Foot": "foot"}).items()):
        assert types[side + bone] == zone_type
    assert (types["Head"], types["Chest"], len(character.zones) <= 20) == ("head", "torso", True)
    for zone in character.zones:
        assert all(round(each, 3) == each for each in (zone.radius, zone.height, *zone.size, *zone.offset))
        assert all(angle.is_integer() for angle in zone.rotation)
    # The ranger's left is +X. Twins reach equally far in mirrored directions.
    solids, ways = character.body().solids, np.random.default_rng(0).normal(size=(20, 3))
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    left, right = (np.einsum("nmw,mw->nm", solids.farthest(each), each) for each in (ways, ways * (-1, 1, 1)))
    for index, twin in twin_zones(character).items():
        assert left[index - 1] == pytest.approx(right[twin.index - 1], abs=0.004)
    assert not audit(character, None, TraceOptions()).findings


def test_plain_boxes_on_numbered_bones_have_their_hit_groups():
    ranger = sample("ranger.glb")
    names = ranger.rig.skeleton.names
    numbered = replace(ranger.rig.skeleton, names=tuple(f"Bone{at:02}" for at in range(len(names))))
    clips = [
        replace(clip, nodes=tuple(numbered.names[names.index(each)] for each in clip.nodes), source=None)
        for clip in ranger.rig.clips
    ]
    character = replace(
        ranger, rig=replace(ranger.rig, skeleton=numbered, clips=tuple(clips)), format=FORMATS["hitbox"]
    )
    fitted = fit(character, FitOptions(compiler="goldsrc"))
    assert {(zone.shape, zone.rotation) for zone in fitted.zones} == {("box", (0, 0, 0))}
    assert walking_score(replace(character, zones=fitted.zones)).body.overlap >= 0.85
    groups = {names[numbered.find(zone.bone)]: new_group(character, zone) for zone in fitted.zones}
    bones = ("Head", "Chest", "Hips", "LeftHand", "RightUpperArm", "LeftFoot", "RightLowerLeg")
    assert [groups[bone] for bone in bones] == [1, 2, 3, 4, 5, 6, 7]
    assert fitted.report.rests_on[-1].endswith(f"that Bone{names.index('Head'):02} is the head")


def test_refitting_mends_the_chosen_zones_and_keeps_what_they_mean():
    character, _ = fitted_ranger()
    spoiled = {
        zone.index: replace(zone, shape="sphere", radius=0.02, offset=(1, 1, 1), multiplier=7, name="mine")
        for zone in character.zones
        if zone.bone == "Head" or zone.bone.endswith("UpperArm")
    }
    zones = [spoiled.get(zone.index, zone) for zone in character.zones]
    options = FitOptions(shapes=("capsule",))
    fitted = fit(replace(character, zones=tuple(zones)), options, list(spoiled.values()))
    assert {(z.index, z.shape, z.multiplier, z.name) for z in fitted.zones} == {
        (at, "capsule", 7, "mine") for at in spoiled
    }
    assert fitted.report.match.overlap >= 0.88
    assert fitted.report.head.overlap >= 0.8
    assert len({(zone.radius, zone.height) for zone in fitted.zones if zone.type == "arm"}) == 1


def test_a_crate_gets_its_own_box_each_time():
    fitted = fit(crate(), FitOptions())
    (zone,) = fitted.zones
    assert (zone.shape, zone.rotation) == ("box", (0, 0, 0))
    assert [*zone.size, *zone.offset] == pytest.approx([3, 2, 4, 1, 0, 4], abs=0.1)
    assert fitted.report.unseen_frames == 0
    assert "no clip plays" in fitted.report.rests_on[0]
    assert fit(crate(), FitOptions()).zones == fitted.zones


def test_generosity_trades_air_for_misses():
    options = (FitOptions(shapes=("capsule",), max_zones=1, generosity=each) for each in (-1, 0, 1))
    tight, usual, generous = (fit(crate(), each).report.match for each in options)
    assert tight.mesh_only > usual.mesh_only > generous.mesh_only
    assert tight.zones_only < usual.zones_only < generous.zones_only
    assert usual.overlap > max(tight.overlap, generous.overlap)


def test_a_spare_zone_goes_where_it_helps_unless_it_would_pay_twice():
    blocks = [(0, (0, 0, 5), (1, 1, 5)), (0, (4, 0, 9), (3, 1, 1))]
    gallows = of_blocks(jointed({"post": ("", (0, 0, 0))}), blocks)
    fitted = fit(gallows, BOXES)
    assert (len(fitted.zones), fitted.report.match.overlap > 0.93) == (2, True)
    (summed,) = fit(replace(gallows, format=FORMATS["hitpoint"]), FitOptions()).zones
    assert (summed.shape, summed.rotation) == ("cylinder", (0, 0, 0))


def test_spare_zones_reach_every_leg_of_one_segment():
    legs = [(0, (x, y, 3), (0.4, 0.4, 3)) for x in (-9, 0, 9) for y in (-7, 7)]
    table = of_blocks(jointed({"top": ("", (0, 0, 7))}), [(0, (0, 0, 8), (10, 8, 2)), *legs])
    fitted = fit(table, replace(BOXES, max_zones=7))
    assert (len(fitted.zones), fitted.report.match.overlap > 0.88) == (7, True)


def test_twins_follow_a_mesh_that_lies_beside_its_skeleton():
    joints = {"Hips": ("", (0, 0, 9)), "LeftUpLeg": ("Hips", (0, 2, 8)), "RightUpLeg": ("Hips", (0, -2, 8))}
    blocks = [(0, (0, 3, 10), (2, 3, 2)), (1, (0, 5, 5), (1, 1, 3)), (2, (0, 1, 5), (1, 1, 3))]
    fitted = fit(of_blocks(jointed(joints), blocks), replace(BOXES, max_zones=3))
    assert fitted.report.match.overlap > 0.93
    assert fitted.zones[1].size == fitted.zones[2].size


def test_a_zone_that_no_mesh_follows_is_left_with_a_warning():
    skeleton = jointed({"body": ("", (0, 0, 0)), "marker": ("body", (0, 0, 9))})
    zone = Zone(index=1, bone="marker", shape="sphere", radius=1)
    fitted = fit(of_blocks(skeleton, [(0, (0, 0, 0), (1, 1, 1))], zones=(zone,)), FitOptions(), [zone])
    assert (fitted.zones, fitted.warnings) == (
        (),
        ("zone 1 stays as it is: marker holds nothing to fit it to",),
    )


def test_few_of_many_clips_are_read_and_a_damaged_one_is_left_out():
    rig, read = crate().rig, set()

    def travelling(number):
        def sample(time):
            read.add(number)
            if number == 250:
                raise InputError("a key is missing")
            return affine([(number, time, 0)], np.eye(3))

        return Clip(f"clip {number}", 30, 2, ("crate",), sample)

    poses = choose_poses(replace(rig, clips=tuple(map(travelling, range(500)))), unwatched)
    fitted, judged = ({tuple(pose.positions[0]) for pose in each} for each in (poses.fitted, poses.judged))
    assert (len(fitted), len(judged), fitted & judged) == (33, 12, set())
    assert (len(read), max(np.diff(sorted({0, *read, 499}))) < 30) == (45, True)
    assert poses.warnings == ('the fit leaves out the clip "clip 250": a key is missing',)


def test_progress_rises_and_the_fit_can_be_cancelled():
    shares = []

    def progress(share):
        shares.append(share)
        if share > 0.8:
            raise Cancelled

    with pytest.raises(Cancelled):
        fit(crate(), BOXES, progress=progress)
    assert shares == sorted(shares)


@pytest.mark.parametrize(
    ("most", "parts"),
    [
        (1, "trunk"),
        (2, "trunk head"),
        (6, "trunk head thigh upper_arm"),
        (10, "trunk head thigh calf upper_arm forearm"),
    ],
)
def test_with_few_zones_the_trunk_the_head_and_the_limbs_roots_keep_theirs(most, parts):
    rig = Rig(skeleton=dog(), up="z")
    found = segments(rig, np.full(20, 1 / 20), most)
    assert {"trunk" if each.part in ("pelvis", "spine", "chest") else each.part for each in found} == {
        *parts.split()
    }
    assert sorted(bone for each in found for side in each.sides for bone in side.bones) == list(range(20))


def test_a_nameless_body_keeps_its_zone_however_many_legs_it_has():
    joints = {"root": ("", (0, 0, 0))}
    for pair, (side, y) in product("abcd", (("L", 1), ("R", -1))):
        joints[f"thigh_{pair}.{side}"] = "root", (ord(pair) - 98, y, 4)
        joints[f"shin_{pair}.{side}"] = f"thigh_{pair}.{side}", (ord(pair) - 98, 4 * y, 0)
    found = segments(Rig(skeleton=jointed(joints), up="z"), np.array([0.68, *[0.02] * 16]), 9)
    assert [each.part for each in found if 0 in each.bones] == ["spine"]


def test_any_skeleton_is_cut_into_segments_that_hold_all_of_its_surface():
    for seed in range(150):
        dice = np.random.default_rng(seed)
        rig, most = Rig(skeleton=odd_skeleton(dice), up="z"), int(dice.integers(1, 9))
        shares = dice.random(len(rig.skeleton.bones)) * dice.integers(2, size=len(rig.skeleton.bones))
        sides = [side for each in segments(rig, shares / (shares.sum() or 1), most) for side in each.sides]
        held = [bone for side in sides for bone in side.bones]
        assert (len(sides) <= most, len(held)) == (True, len(set(held))), seed
        assert shares[held].sum() == pytest.approx(shares.sum()), seed


def test_a_real_animal(shared):
    report = fit(from_corpus(shared, "fox"), FitOptions()).report
    assert (report.match.overlap >= 0.87, report.head.overlap >= 0.7) == (True, True)


def test_the_trunks_zone_is_on_the_spine_though_a_scarf_holds_more():
    joints = {"Spine": ("", (0, 0, 5)), "Head": ("Spine", (0, 0, 9)), "Scarf": ("Spine", (1, 0, 8))}
    cut = segments(Rig(skeleton=jointed(joints), up="z"), np.array([0.01, 0.97, 0.02]), 20)
    assert {segment.bone: segment.bones for segment in cut} == {0: (0, 2), 1: (1,)}


def test_a_clip_for_other_bone_axes_is_left_out_and_one_for_other_lengths_is_not():
    character, _ = fitted_ranger()
    own = character.rig.skeleton
    # The same joints in the same places, with every bone's axes turned about a diagonal.
    turn = affine((0, 0, 0), np.roll(np.eye(3), 1, axis=0))
    rests = {"turned": turn.T @ own.rest @ turn, "taller": own.rest.copy()}
    rests["taller"][:, :3, 3] *= 1.5
    clips = [
        Clip(name, 30, 0.1, own.names, lambda _, rest=rest: rest, replace(own, rest=rest))
        for name, rest in rests.items()
    ]
    character = replace(character, rig=replace(character.rig, clips=tuple(clips)))
    poses, swept = choose_poses(character.rig, unwatched), audit_all_clips(character, TraceOptions())
    assert (poses.clips, swept.clips) == (1, ["taller"])
    for (warning,) in (poses.warnings, swept.warnings):
        assert '"turned"' in warning
        assert "bones have other axes" in warning
