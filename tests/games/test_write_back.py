import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rayscope.errors import InputError
from rayscope.formats.patch import Change, apply_patches
from rayscope.games.registry import read_asset
from rayscope.games.unreal2.zone_formats import HITPOINT_FORMAT, uc_line
from rayscope.games.valve.qc_writer import hbox_line
from rayscope.geometry.transforms import angles_matrix
from rayscope.hits.zone import Zone
from rayscope.scene import saving_back
from rayscope.scene.editing import with_rig
from rayscope.scene.model import Scene
from rayscope.scene.resolve import resolve
from rayscope.scene.rig_tables import ActorSettings
from rayscope.scene.zone_edits import with_value
from rayscope.scene.zone_sets import named_set, with_multipliers, zone_sets
from tests.formats.rig_texts import ENCODINGS, QC, UC, encoded, read, write, zones_in

LINE_ENDS = st.sampled_from(["\n", "\r\n"])
SIZES = st.integers(1, 10**8).map(lambda number: number / 10**6)
NUMBERS = st.integers(-(10**5), 10**5).map(lambda number: number / 1000)
VECTORS = st.tuples(NUMBERS, NUMBERS, NUMBERS)
BONES = st.sampled_from(["head", "Bip01 L Arm", "rig:Hips", "a//b", "x,y)"])
HITPOINT_VALUES = {
    "radius": SIZES,
    "height": SIZES,
    "scale": SIZES,
    "multiplier": SIZES,
    "offset": VECTORS,
    "bone": BONES,
    "type": st.sampled_from(["none", "head", "foot"]),
}
ACTOR_VALUES = {
    "health": st.integers(1, 5000),
    "head_bone": BONES,
    "head_height": NUMBERS,
    "online_offset": VECTORS,
    "extended_collision": st.just(True),
}
HEADER = "class Child extends Guard;\ndefaultproperties"
CHILDREN = [
    "class Child extends Guard;",
    "class Child extends Guard; // no line end",
    HEADER + "{}",
    HEADER + " { Hitpoints(1)=(); Health=3 }\n",
    HEADER + "\n{\n  hitpoints[1] = (pointbone=neck, pointscale= ) /* a\n*/}\n",
    HEADER + "\n{\n Hitpoints(1)=(PointOffset=(Y=1,), // why\n )\nHeadBone=\n}",
    HEADER + "\n{\nHitpoints(1)=\nHitpoints(1).PointOffset.X=4\nHeadHeight=1,5\n}",
    HEADER + "\n{\nHitpoints=((PointRadius=1),(PointOffset=,PointBone='a'))\n}",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("edits")


def plan_save(file, zones, actor, name):
    zone_set, _ = with_multipliers(named_set(zone_sets([file]), name), None)
    character = replace(resolve(Scene(), ()).character, zones=tuple(zones))
    return zone_set.format.plan_save(file, zone_set, character, actor)


def edit_zone(path, index, settings):
    file = read_asset(path)
    return file.zone_sets[0].format.edit(file, file.zone_sets[0], index, settings)


def edit_class_values(path, settings):
    return HITPOINT_FORMAT.edit_actor(read_asset(path), settings)


def saved(file, zones, actor=None, **options):
    apply_patches(plan_save(file, zones, actor or {}, **options).patches)
    return read_asset(file.path)


def assert_only_change(path, text, old, encoding, line_end, value):
    """The file's bytes are those of `text`, but for one number where `old` was."""
    before, after = text.split(old)
    codec, data = ENCODINGS[encoding][0], path.read_bytes()
    start, end = encoded(before, encoding, line_end), after.replace("\n", line_end).encode(codec)
    assert data.startswith(start)
    assert data.endswith(end)
    written = data[len(start) : -len(end)].decode(codec)
    assert re.fullmatch(r"-?\d+\.\d+", written)
    assert float(written) == value


@pytest.mark.parametrize("encoding", ENCODINGS)
@settings(max_examples=30)
@given(line_end=LINE_ENDS, value=st.floats(0, 1e9), key=st.sampled_from(["radius", "scale"]))
def test_a_class_edit_changes_only_its_value(folder, encoding, line_end, value, key):
    file = read(folder, "Guard.uc", encoded(UC, encoding, line_end))
    apply_patches(edit_zone(file.path, 1, [(key, repr(value))]))
    assert_only_change(file.path, UC, {"radius": "6.5", "scale": "1.25"}[key], encoding, line_end, value)
    assert zones_in(read_asset(file.path), "hitpoints") == (
        zones_in(file, "hitpoints")[0],
        replace(zones_in(file, "hitpoints")[1], **{key: value}),
    )


@pytest.mark.parametrize("encoding", ENCODINGS)
@settings(max_examples=30)
@given(line_end=LINE_ENDS, value=NUMBERS)
def test_a_script_edit_changes_only_its_value(folder, encoding, line_end, value):
    path = write(folder, "guard.qc", encoded(QC, encoding, line_end))
    apply_patches(edit_zone(path, 0, [("min", f"-1 {value} -3")]))
    assert_only_change(path, QC, "-2.00", encoding, line_end, value)
    assert zones_in(read_asset(path), "default")[0].offset[1] == pytest.approx((value + 2) / 2)


@pytest.mark.parametrize("child", CHILDREN)
@settings(max_examples=25)
@given(
    changes=st.fixed_dictionaries({}, optional=HITPOINT_VALUES),
    added=st.lists(st.fixed_dictionaries(HITPOINT_VALUES), max_size=2),
    actor=st.fixed_dictionaries({}, optional=ACTOR_VALUES),
)
def test_a_child_class_reads_back_as_wanted(folder, child, changes, added, actor):
    parent = write(folder, "Guard.uc", UC)
    file = read(folder, "Child.uc", child)
    zones = (zones_in(file, "hitpoints")[0], replace(zones_in(file, "hitpoints")[1], **changes))
    zones += tuple(
        Zone(index=5 + place, format=HITPOINT_FORMAT, **values) for place, values in enumerate(added)
    )
    after = saved(file, zones, actor, name="hitpoints")
    assert zones_in(after, "hitpoints") == zones
    assert {"head_height": 0, "online_offset": (0, 0, 0)} | after.actor == (
        {"head_height": 0, "online_offset": (0, 0, 0)} | file.actor | actor
    )
    assert parent.read_bytes() == UC.encode()
    assert not plan_save(after, zones, actor, name="hitpoints").patches


def outline(zone):
    """What a solid is, however its rotation is written: its centre, its axes as lines, and its radius."""
    size = np.array(zone.unscaled_size(squared_radius=False)) * zone.scale
    axes = angles_matrix(zone.rotation) * (size if zone.shape == "box" else size * (1, 0, 0))
    return [*zone.offset, *np.abs(axes).ravel(), 0 if zone.shape == "box" else size[1]]


@given(
    index=st.integers(0, 3),
    changes=st.fixed_dictionaries(
        {"radius": SIZES, "size": st.tuples(SIZES, SIZES, SIZES)},
        optional={
            "shape": st.sampled_from(["box", "capsule", "sphere"]),
            "height": SIZES,
            "offset": VECTORS,
            "rotation": VECTORS,
            "scale": st.just(2.0),
            "bone": BONES,
            "name": st.sampled_from(["", "left glove"]),
        },
    ),
)
def test_a_hitbox_reads_back_as_wanted(folder, index, changes):
    file = read(folder, "guard.qc", QC)
    zones = list(zones_in(file, "default"))
    zones[index : index + 1] = [replace(zones[index % 3], index=index, **changes)]
    for wanted, got in zip(zones, zones_in(saved(file, zones, name="default"), "default"), strict=True):
        assert (got.bone, got.name, got.type) == (wanted.bone, wanted.name, wanted.type)
        assert outline(got) == pytest.approx(outline(wanted), abs=1e-5)
    untouched = [line for place, line in enumerate(QC.splitlines()) if place != 5 + index]
    assert set(untouched) <= set(file.path.read_text("utf-8").splitlines())


def changed_lines(plan):
    return [line for patch in plan.patches for line in patch.diff().splitlines()[2:] if line[0] in "+-"]


def test_an_override_holds_only_what_changed(tmp_path):
    write(tmp_path, "Guard.uc", UC)
    file = read(tmp_path, "Child.uc", b"class Child extends Guard;\r\n")
    head = replace(zones_in(file, "hitpoints")[1], offset=(2, 0, 1 / 3))
    (patch,) = plan_save(file, [head], {"health": 300.0, "head_radius": 7.0}, name="hitpoints").patches
    assert patch.after.decode().split("\r\n") == [
        *("class Child extends Guard;", "", "defaultproperties", "{"),
        "    Hitpoints(1)=(PointOffset=(Z=0.333333))",
        '    Hitpoints(0)=(PointBone="")',
        *("    Health=300", "}", ""),
    ]
    assert patch.changes[1:] == (Change("bone", "spine", "", 0), Change("Health", 250, 300))


@pytest.mark.parametrize(
    ("old", "new"),
    [("7", "8"), ("7.000000", "8.000000"), ("7.f", "8.f"), ("7,0", "8,0"), ('"7.0"', '"8.0"'), ("1e1", "8")],
)
def test_a_number_keeps_its_style(tmp_path, old, new):
    path = write(tmp_path, "A.uc", f"headradius = {old} // 7")
    assert edit_class_values(path, [("HeadRadius", "8")])[0].after.decode() == f"headradius = {new} // 7"


def test_areas_are_added_retyped_and_removed(tmp_path):
    file = read(tmp_path, "Guard.uc", UC)
    head, body = zones_in(file, "areas")
    zones = (replace(body, type="head"), replace(body, index=2, radius=3.0))
    after = saved(file, zones, name="areas")
    assert zones_in(after, "areas") == zones
    assert zones_in(after, "hitpoints") == zones_in(file, "hitpoints")
    assert zones_in(saved(after, [head], name="areas"), "areas") == (head,)


def test_a_moved_hitbox_keeps_its_order_and_angles(tmp_path):
    file = read(tmp_path, "guard.qc", QC)
    belly, sleeve, head = zones_in(file, "default")
    zones = [belly, replace(sleeve, height=4.0), replace(head, size=(2.0, 1.0, 1.0))]
    assert changed_lines(plan_save(file, zones, {}, name="default"))[2:] == [
        '+$hbox 4 "L arm" 2 -1 0 2 7 0 0 90 0 1.5 "sleeve"',
        '+$hbox 1 "root" 5 1 -1 1 -1 1 10 20 30 -1',
    ]


def test_hitboxes_come_and_go_in_the_file_that_holds_them(tmp_path):
    boxes = write(tmp_path, "boxes.qci", "$hbox 0 a 0 0 0 1 1 1 // stays\r\n  $HBox 0 b 0.0 0 0 1 1 1")
    file = read(tmp_path, "a.qc", "$include boxes.qci\n$hboxset other\n$hbox 0 c 0 0 0 1 1 1\n")
    foot = Zone(index=2, bone="R Foot", type="leg", shape="box", size=(1, 2, 3), multiplier=0.75)
    plan = plan_save(file, [foot], {}, name="default")
    assert ([patch.path for patch in plan.patches], plan.unsaved) == ([boxes], ())
    apply_patches(plan.patches)
    assert boxes.read_bytes().split() == b'// stays $HBox 7 "R Foot" -1.0 -2.0 -3.0 1.0 2.0 3.0'.split()


@pytest.mark.parametrize(
    ("script", "origin"),
    [
        ("$definevariable far 4\n$hbox 0 a 0 0 0 $far$ 1 1", r"the variable \$far\$"),
        ("$definemacro Box far \\\\\n$hbox 0 a 0 0 0 $far$ 1 1\n$Box 4", r"the macro \$Box"),
    ],
)
def test_values_of_macros_and_variables_are_refused(tmp_path, script, origin):
    with pytest.raises(InputError, match=f"line 2: this value comes from {origin}"):
        edit_zone(write(tmp_path, "a.qc", script), 0, [("max", "5,1,1")])


def test_what_a_format_cannot_hold_is_listed(tmp_path):
    script = read(tmp_path, "guard.qc", QC)
    setup = resolve(Scene(), [script])
    scene = with_rig(
        with_value(setup, setup.character.zones[:1], "multiplier", 3.0), actor=ActorSettings(health=5)
    )
    plan = saving_back.plan(resolve(scene, [script]))
    assert plan.patches == ()
    assert ["×3" in plan.unsaved[0], "health" in plan.unsaved[1]] == [True, True]
    file = read(tmp_path, "Guard.uc", UC)
    plan = plan_save(
        file,
        [zones_in(file, "hitpoints")[0], replace(zones_in(file, "hitpoints")[1], rotation=(0, 9, 0))],
        {},
        name="hitpoints",
    )
    assert plan.patches == ()
    assert "Zone 1 (head): a .uc file holds no rotation" in plan.unsaved[0]


def test_a_file_changed_meanwhile_is_not_written(tmp_path):
    parent = write(tmp_path, "Guard.uc", UC)
    file = read(tmp_path, "Child.uc", "class Child extends Guard;")
    patches = edit_class_values(file.path, [("Health", "1")]) + edit_class_values(parent, [("Health", "1")])
    write(tmp_path, "Guard.uc", UC + "// later")
    with pytest.raises(InputError, match=r"Guard\.uc: it changed on disk"):
        apply_patches(patches)
    with pytest.raises(InputError, match=r"Guard\.uc: it changed on disk"):
        plan_save(file, [], {}, name="hitpoints")
    assert file.path.read_text() == "class Child extends Guard;"


def test_a_failed_write_leaves_every_file_as_it_was(tmp_path):
    paths = [write(tmp_path, name, UC) for name in ("A.uc", "B.uc")]
    patches = [patch for path in paths for patch in edit_class_values(path, [("Health", "1")])]
    paths[1].chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        apply_patches(patches)
    assert [path.read_bytes() for path in sorted(tmp_path.iterdir())] == [UC.encode()] * 2


def test_a_letter_that_the_encoding_lacks_is_refused(tmp_path):
    path = write(tmp_path, "A.uc", encoded(UC, "cp1251"))
    with pytest.raises(InputError, match="has no letter '頭'"):
        edit_class_values(path, [("HeadBone", "頭")])


def test_any_zone_copies_as_a_line(tmp_path):
    head = zones_in(read(tmp_path, "Guard.uc", UC), "hitpoints")[1]
    assert zones_in(read(tmp_path, "Line.uc", uc_line(head)), "hitpoints") == (head,)
    # Radius 6.5 × 1.25, and a whole length of 2 × 8 × 1.25 with the caps.
    assert hbox_line(head) == '$hbox 1 "head" 0.125 0 -1 3.875 0 -1 0 0 0 8.125'
    belly, sleeve, _ = zones_in(read(tmp_path, "guard.qc", QC), "default")
    assert hbox_line(belly) == '$hbox 3 "root" -1 -2 -3 3 2 3'
    assert uc_line(sleeve, squared_radius=True).startswith("Hitpoints(1)=(PointRadius=2.25,PointHeight=4.5,")
