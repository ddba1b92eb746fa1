"""Make this shot hit. One bone at the origin has the world's axes, so the least change is known by hand."""

import numpy as np
import pytest

from rayscope.errors import InputError
from rayscope.scene.checking import shot_differences
from rayscope.scene.make_hit import make_hit
from rayscope.scene.opening import open_files
from rayscope.scene.resolve import resolve
from tests.formats.rig_texts import write
from tests.hits.figures import SAMPLES

BVH = """HIERARCHY
ROOT root
{
OFFSET 0 0 0
CHANNELS 3 Xposition Yposition Zposition
}
MOTION
Frames: 2
Frame Time: 0.1
0 0 0
0 -4 0
"""
BALL = 'shape = "sphere"\nradius = 10'
MISS, HIT = "expect = { damage = 0 }", "expect = { damage = 100 }"


def shot(name, y, z=0, more=""):
    """Along +X."""
    return f'[[shots]]\nname = "{name}"\norigin = [-100, {y}, {z}]\ndirection = [1, 0, 0]\n{more}\n'


def scene(folder, zones, *shots, rig=""):
    write(folder, "a.bvh", BVH)
    tables = "".join(f'[[rig.zones]]\nbone = "root"\n{zone}\n' for zone in zones)
    text = f'version = 1\n[rig]\nfiles = ["a.bvh"]\n{rig}\n{tables}{"".join(shots)}'
    return open_files([write(folder, "a.toml", text)]).setup()


def mended(setup, place=0, row=0):
    """Checked through the scene that it gives."""
    made = make_hit(setup, place, setup.character.hittable[row])
    after = resolve(made.scene, setup.files)
    assert any(hit.zone == made.after and hit.damage for hit in after.trace(after.scene.shots[place]).hits)
    assert not any(shot_differences(after, each) for at, each in enumerate(after.scene.shots) if at != place)
    return made


@pytest.mark.parametrize(
    ("zone", "aim", "gap"),
    [
        (BALL, (12, 0), 2),
        ('shape = "box"\nsize = [5, 10, 3]', (13, 7), 5),
        ('shape = "capsule"\nradius = 4\nheight = 6\nrotation = [0, 90, 0]', (9, 4), 1),
        ('shape = "cylinder"\nradius = 2\nheight = 3\nscale = 2\nrotation = [0, 90, 0]', (7.5, 1), 1.5),
    ],
)
def test_the_surface_goes_as_far_as_the_shot_missed_by(tmp_path, zone, aim, gap):
    made = mended(scene(tmp_path, [zone], shot("it", *aim)))
    assert made.distance == pytest.approx(gap, rel=0.01)
    assert (made.avoided, made.own_pin_breaks) == (None, False)


def test_it_grows_on_one_side_and_tells_the_values(tmp_path):
    made = mended(scene(tmp_path, [BALL], shot("it", 12, more=MISS), shot("far side", -9.9, more=HIT)))
    assert made.lines == [
        "Grew root by 2",
        "radius: 10 → 11",
        "offset: 0, 0, 0 → 0, 1, 0",
        "This shot's own pin needs renewing",
    ]


def test_a_squared_radius_grows_as_its_square(tmp_path):
    setup = scene(tmp_path, ['shape = "sphere"\nradius = 100'], shot("it", 12), rig="squared_radius = true")
    assert mended(setup).after.radius == pytest.approx(121, abs=0.5)


def test_it_moves_where_growing_would_break_a_pin(tmp_path):
    made = mended(
        scene(tmp_path, [BALL], shot("it", 12), shot("above", 1, 10.2, MISS), shot("below", 1, -10.2, MISS))
    )
    assert (made.after.radius, made.avoided) == (10, "above")
    assert made.after.offset == pytest.approx((0, 2, 0), abs=0.05)


def test_it_goes_round_a_pin_by_the_least_that_brute_force_finds(tmp_path):
    made = mended(scene(tmp_path, [BALL], shot("it", 12), shot("beside", 10.5, 4, MISS)))
    # Every circle that touches the shot: its radius, and the side on which its centre lies.
    radii, angles = np.meshgrid(np.linspace(10, 14, 200), np.linspace(0, 2 * np.pi, 3000))
    y, z = 12 + radii * np.cos(angles), radii * np.sin(angles)
    least = (np.hypot(y, z) + radii - 10)[np.hypot(y - 10.5, z - 4) > radii].min()
    assert made.distance == pytest.approx(least, rel=0.02)


def test_it_names_the_pin_that_is_in_the_way(tmp_path):
    shots = shot("it", 14), shot("between", 12, more=MISS), shot("middle", 0, more=HIT)
    with pytest.raises(InputError, match=r'no move or growth of root .* pin of "between" or "middle"'):
        mended(scene(tmp_path, [BALL], *shots))


def test_a_pin_that_is_broken_already_binds_nothing(tmp_path):
    setup = scene(tmp_path, [BALL], shot("it", 12), shot("broken", 0, more=MISS))
    assert make_hit(setup, 0, setup.character.zones[0]).distance == pytest.approx(2)


def test_the_shots_own_pose_and_test_decide(tmp_path):
    assert mended(scene(tmp_path, [BALL], shot("it", 12, more="frame = 1"))).distance == pytest.approx(6)
    long = 'shape = "capsule"\nradius = 4\nheight = 20\nrotation = [0, 90, 0]'
    made = mended(scene(tmp_path, [long], shot("it", 7, more='test = "distance"')))
    assert (made.distance, made.after.height) == (pytest.approx(3), 20)


def test_a_zone_behind_another_has_to_get_in_front(tmp_path):
    shield = 'name = "shield"\nshape = "box"\nsize = [1, 5, 5]\noffset = [-12, 0, 0]\nmultiplier = 2'
    assert mended(scene(tmp_path, [BALL, shield], shot("it", 0))).distance == pytest.approx(3, rel=0.01)
    with pytest.raises(InputError, match="under the highest rule shield takes this shot"):
        mended(scene(tmp_path, [BALL, shield], shot("it", 0, more='rule = "highest"')))
    with pytest.raises(InputError, match="counts for root already"):
        mended(scene(tmp_path, [BALL, shield], shot("it", 0, more='rule = "sum"')))


def test_a_shot_that_the_game_drops_cannot_be_mended(tmp_path):
    text = f'version = 1\n[rig]\nfiles = ["{(SAMPLES / "Soldier.uc").as_posix()}"]\n{shot("it", 500, 100)}'
    with pytest.raises(InputError, match="misses the bounds"):
        mended(open_files([write(tmp_path, "a.toml", text)]).setup())
