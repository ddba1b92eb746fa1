from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from rayscope.errors import InputError
from rayscope.hits.audit import audit
from rayscope.hits.character import Character
from rayscope.hits.fit import fit_zones
from rayscope.hits.fit.fitting import fit
from rayscope.hits.fit.options import FitOptions
from rayscope.hits.options import TraceOptions
from rayscope.rig.anatomy import major_bones
from rayscope.rig.names import side_of
from rayscope.rig.rig import Rig
from tests.hits.figures import CORPUS, FORMATS, dog, from_corpus, jointed, sample, still_life


def fitted(rig, kind, squared=False):
    character = Character(rig=rig, format=FORMATS[kind], squared_radius=squared)
    return replace(character, zones=fit_zones(character, 1))


def faults(character, clip=None):
    return [
        each.message
        for each in audit(character, clip, TraceOptions()).findings
        if each.kind != "head_blocked"
    ]


@pytest.mark.parametrize("kind", ["hitpoint", "hitbox", "area"])
def test_the_standin_gets_sound_zones(kind):
    rig = sample("Soldier.uc").rig
    character = fitted(rig, kind)
    assert [zone.index for zone in character.zones] == list(range(1, len(character.zones) + 1))
    assert not faults(character, rig.clip("walk"))
    assert not any(any(zone.rotation) for zone in character.zones)
    body = character.body()
    head = [zone.type for zone in body.zones].index("head")
    assert body.solids.centres[head] == pytest.approx((0, 0, 103), abs=3)
    assert body.solids.sizes[head, 1] == pytest.approx(6.5, abs=1)


@pytest.mark.parametrize("kind", ["hitpoint", "area"])
def test_placing_scaling_and_squaring_give_the_same_body(kind):
    rig = sample("Soldier.uc").rig
    plain = fitted(rig, kind).body().solids
    other = fitted(replace(rig, scale=2.0, position=(100, 0, 0), yaw=180), kind, squared=True).body().solids
    np.testing.assert_allclose(other.sizes, 2 * plain.sizes, atol=1.1)
    np.testing.assert_allclose(other.centres, plain.centres * (-2, -2, 2) + (100, 0, 0), atol=1.1)


def test_an_animal_without_names():
    character = fitted(Rig(skeleton=dog(), up="z"), "scene")
    types = Counter(zone.type for zone in character.zones)
    assert [types[name] for name in ("head", "arm", "hand", "leg", "foot")] == [1, 4, 2, 4, 2]
    assert not faults(character)


def test_a_plain_chain_is_all_body():
    snake = jointed({f"b{n}": (f"b{n - 1}" if n else "", (n, 0, 0)) for n in range(6)})
    body = fitted(Rig(skeleton=snake, up="z"), "scene").body()
    assert not body.solids.distances(np.linspace((0, 0, 0), (5, 0, 0), 40)).min(axis=0).round(9).any()


def test_a_bare_skeleton_is_held_to_the_options():
    character = Character(rig=sample("Soldier.uc").rig, format=FORMATS["hitbox"])
    usual, generous = (fit(character, FitOptions(generosity=each)) for each in (0, 1))
    assert usual.zones == fit_zones(character, 1)
    assert usual.report.match is None
    assert all(wide.radius > zone.radius for zone, wide in zip(usual.zones, generous.zones, strict=True))
    boxes = fit(character, FitOptions(compiler="goldsrc", max_zones=9)).zones
    assert {(zone.shape, zone.rotation) for zone in boxes} == {("box", (0, 0, 0))}
    sides = Counter(side_of(zone.bone) for zone in boxes)
    assert (len(boxes) in (8, 9), sides["left"], boxes[0].type) == (True, sides["right"], "head")
    shrunk = replace(usual.zones[0], radius=1.0, multiplier=9.0)
    refitted = fit(replace(character, zones=(shrunk,)), FitOptions(), [shrunk]).zones
    assert refitted == (replace(usual.zones[0], multiplier=9.0),)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"shapes": ("cube",)}, 'no shape "cube"'),
        ({"shapes": ("capsule",), "compiler": "GoldSrc"}, "GoldSrc cannot hold a capsule, only a box"),
        ({"compiler": "goldsource"}, 'did you mean "goldsrc"'),
        ({"max_zones": 0}, "1 to 100"),
        ({"generosity": 2}, "-1 to 1"),
    ],
)
def test_options_that_cannot_be_met_are_refused(values, cause):
    with pytest.raises(InputError, match=cause):
        fit(Character(rig=sample("Soldier.uc").rig, format=FORMATS["hitbox"]), FitOptions(**values))


def test_a_single_point_is_refused():
    with pytest.raises(InputError, match="no bones of any length"):
        fit_zones(still_life(), 0)


@pytest.mark.parametrize("name", CORPUS)
@pytest.mark.parametrize("kind", ["hitpoint", "scene"])
def test_every_real_rig_gets_sound_zones(shared, name, kind):
    rig = from_corpus(shared, name).rig
    character = fitted(rig, kind)
    body = character.body()
    assert len(body.zones) <= 24
    assert [zone.type for zone in body.zones].count("head") == 1
    assert not faults(character)
    joints = body.pose.positions[major_bones(rig.skeleton)]
    assert body.solids.distances(joints).min(axis=0).max() < 0.01 * body.solids.enclosure[1]
