from dataclasses import replace

import numpy as np
import pytest

from rayscope.errors import InputError
from rayscope.geometry.transforms import affine
from rayscope.hits.character import Character
from rayscope.hits.match import Areas, match, mean_match
from rayscope.hits.match_report import match_report
from rayscope.hits.options import TraceOptions
from rayscope.hits.over_clip import worst_frames
from rayscope.hits.zone import Zone
from rayscope.rig.clip import Clip
from rayscope.rig.rig import Rig
from rayscope.rig.skin import BoundSkin, Part, Skin, Weights
from tests.hits.figures import jointed

OPTIONS = TraceOptions()
ALONG_X = (1, 0, 0)


def cutout(*zones, head="head", clips=(), shown=True):
    """Flat in the plane x = 0: a body 4 wide and 6 tall, and above it a head of 2 by 2."""
    skeleton = jointed({"pelvis": ("", (0, 0, 3)), head: ("pelvis", (0, 0, 7))})
    corners = [(0, y * w, z) for w, *ends in ((2, 0, 6), (1, 6, 8)) for z in ends for y in (-1, 1)]
    faces = np.array([[0, 1, 2], [1, 2, 3], [4, 5, 6], [5, 6, 7]])
    part = Part.in_rest_pose(
        "card", np.array(corners, float), faces, Weights.table([0] * 4 + [1] * 4), skeleton
    )
    return Character(
        rig=Rig(skeleton=skeleton, up="z", front="x", clips=clips),
        zones=tuple(Zone(index=index, **zone) for index, zone in enumerate(zones)),
        mesh=BoundSkin(Skin.of([part]), skeleton, [shown]),
    )


TRUNK = {"bone": "pelvis", "type": "torso", "shape": "box", "size": (1, 2, 3)}
BALL = {"bone": "head", "type": "head", "shape": "sphere", "radius": 1}


def three(areas):
    return areas.both, areas.mesh_only, areas.zones_only


def test_the_areas_are_those_worked_by_hand():
    score = match(cutout(TRUNK | {"offset": (0, 1, 0)}, BALL).body(), ALONG_X, OPTIONS).score
    assert three(score.body) == pytest.approx((18 + np.pi, 10 - np.pi, 6), abs=0.1)
    assert score.body.overlap == pytest.approx((18 + np.pi) / 34, abs=0.004)
    assert three(score.head) == pytest.approx((np.pi, 4 - np.pi, 0), abs=0.03)


def test_only_a_head_zone_covers_the_head():
    score = match(cutout(TRUNK, BALL | {"type": "torso", "radius": 2}).body(), ALONG_X, OPTIONS).score
    assert (score.body.mesh_only, score.head.overlap) == (0, 0)


def test_the_mean_is_over_half_a_turn():
    # The card's width shrinks with the cosine of each of 0°, 30° … 150°.
    width = np.abs(np.cos(np.radians(np.arange(0, 180, 30)))).mean()
    assert three(mean_match(cutout().body(), OPTIONS).body) == pytest.approx((0, 28 * width, 0), rel=0.01)


def test_without_a_known_head_it_is_not_checked():
    report = match_report(cutout(TRUNK, head="spine").body(), OPTIONS, ALONG_X)
    assert (report.head, [each.kind for each in report.unchecked]) == (None, ["the head"])


def test_it_says_why_there_is_nothing_to_compare():
    for character, words in ((cutout(shown=False), "hidden"), (replace(cutout(), mesh=None), "no mesh")):
        with pytest.raises(InputError, match=words):
            match_report(character.body(), OPTIONS)


def test_each_clip_names_its_worst_frame_and_a_damaged_one_is_unchecked():
    def swelling(time):
        return affine([(0, 0, 4)], np.eye(3), [2 - abs(time - 0.4)] * 3)

    def damaged(_time):
        raise InputError("a key is cut short")

    clips = Clip("swell", 10, 1.0, ("head",), swelling), Clip("bad", 10, 1.0, ("head",), damaged)
    report = match_report(cutout(TRUNK, BALL, clips=clips).body(), OPTIONS, ALONG_X, all_clips=True)
    (clip,) = report.clips
    assert (clip.name, clip.measured, [each.frame for each in clip.worst]) == ("swell", 11, [4])
    assert clip.worst[0].head.overlap == pytest.approx(np.pi / 16, abs=0.01)
    assert [(each.kind, each.why) for each in report.unchecked] == [('the clip "bad"', "a key is cut short")]


def test_the_worst_frames_are_separate_dips():
    overlaps = [0.8, 0.9, 0.52, 0.5, 0.5, 0.9, 0.85, 0.9, 0.7]
    scores = {2 * place: Areas.of(each, 1 - each, 0) for place, each in enumerate(overlaps)}
    assert worst_frames(scores) == [6, 16, 0]
