"""The sample character, and the script that makes it."""

import numpy as np
import pytest

from make_ranger import ranger
from rayscope.games.registry import read_asset
from rayscope.rig.clip import Playing
from rayscope.rig.skin import BoundSkin
from rayscope_samples import sample_path


def test_the_script_writes_the_sample():
    assert ranger() == sample_path("ranger.glb").read_bytes()


def test_its_clips_loop_with_a_foot_on_the_ground():
    file = read_asset(sample_path("ranger.glb"))
    assert [part.name for part in file.skin.parts if part.shown] == ["Body", "Helmet", "Pack"]
    assert ([clip.name for clip in file.clips], file.warnings) == (["idle", "walk", "crouch"], ())
    bound = BoundSkin(file.skin, file.skeleton)
    for clip in file.clips:
        playing = Playing(clip, file.skeleton)
        poses = np.array(
            [bound.pose(file.skeleton.in_world(playing.local(t))) for t in np.linspace(0, clip.duration, 12)]
        )
        assert np.abs(poses[..., 1].min(axis=1)).max() < 0.02
        assert np.abs(poses[0] - poses[-1]).max() < 1e-3


def test_a_denser_one_has_the_triangles_asked_for(tmp_path):
    (tmp_path / "dense.glb").write_bytes(ranger(60_000))
    parts = read_asset(tmp_path / "dense.glb").skin.parts
    assert sum(len(part.faces) for part in parts if part.shown) == pytest.approx(60_000, rel=0.05)
