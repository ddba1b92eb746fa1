"""Binary FBX. Expected values are worked out by hand, or from Autodesk's product of matrices."""

import json
import struct
import zlib

import numpy as np
import pytest

from rayscope.errors import InputError
from rayscope.formats.fbx import open_fbx, read_fbx
from rayscope.geometry.polygons import triangulated
from rayscope.geometry.transforms import affine, rotation_about
from tests.formats.fbx_files import AUTOMATIC, BY_HAND, HELD, LINEAR, Fbx, Raw, arm
from tests.formats.mesh_files import near, posed
from tests.formats.rig_texts import positions, write


@pytest.fixture
def read(tmp_path):
    return lambda fbx: read_fbx(write(tmp_path, "a.fbx", fbx if isinstance(fbx, bytes) else fbx.data()))


@pytest.mark.parametrize(("version", "packed"), [(7400, False), (7500, True)])
def test_a_skinned_arm_with_a_sword(read, version, packed):
    file = read(arm().data(version, packed))
    skeleton = file.skeleton
    assert (skeleton.bones, file.warnings, file.is_animation) == (("arm", "hand"), (), False)
    assert [(clip.name, clip.duration, clip.frames) for clip in file.clips] == [("mixamo.com", 1, 31)]
    assert [(part.name, part.shown) for part in file.skin.parts] == [("body", True), ("sword", False)]
    assert skeleton.in_world(skeleton.bind)[1, :3, 3] == near([2, 0, 0])
    assert posed(file)[0] == near([[1, 0, 0], [2.5, 0, 0], [3, 1, 0]])
    # The quad's last corner has no weights, and stays with the mesh's node.
    assert posed(file, 1)[1:] == near(
        [[[0, 1, 0], [-1, 3, 0], [0, 1, 0]], [[0, 5, 1], [-2, 3, 1], [0, 3, 3]]]
    )


def test_an_animation_without_a_mesh_plays_on_the_model(read):
    file = read(arm(with_mesh=False))
    assert (file.skin, file.is_animation) == (None, True)
    assert positions(read(arm()).skeleton, file.clips[0], 1)[1] == near([0, 3, 0])


def test_the_whole_tree_with_the_axes_and_unit(tmp_path):
    fbx = arm()
    fbx.node("marker", 101, "Null", Lcl_Translation=(0, 7, 0))
    fbx.settings = {"UpAxis": 2, "UnitScaleFactor": 2.54, "TimeMode": 11}
    opened = open_fbx(write(tmp_path, "a.fbx", fbx.data()))
    tree = opened.tree
    assert tree.names == ("Armature", "arm", "hand", "body", "sword", "marker")
    assert (tree.parents, tree.meshes, tree.local[5, 1, 3]) == ((-1, 0, 1, -1, 2, 1), (3, 4), 7)
    assert (tree.unit, opened.asset.skeleton.up, opened.asset.clips[0].rate) == (0.0254, "z", 24)


def move(vector):
    return affine(vector, np.eye(3))


def turn(degrees, order="XYZ"):
    matrix = np.eye(3)
    for axis in map("XYZ".index, order):
        matrix = rotation_about(np.eye(3)[axis], np.radians(degrees[axis])) @ matrix
    return affine((0, 0, 0), matrix)


@pytest.mark.parametrize(("number", "order"), list(enumerate(["XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX"])))
def test_every_part_of_a_transform(read, number, order):
    t, r_off, r_pivot, pre, r, post, s_off, s_pivot, s = np.random.default_rng(number).uniform(1, 90, (9, 3))
    fbx = Fbx()
    fbx.template = {"RotationActive": 0, "PostRotation": post, "Lcl_Translation": (9, 9, 9)}
    values = {"Lcl_Translation": t, "Lcl_Rotation": r, "PreRotation": pre, "RotationOrder": number}
    pivots = {
        "RotationOffset": r_off,
        "RotationPivot": r_pivot,
        "ScalingOffset": s_off,
        "ScalingPivot": s_pivot,
    }
    fbx.node("active", RotationActive=1, Lcl_Scaling=s, **values, **pivots)
    fbx.node("not active", **values)
    turning = move(r_off) @ move(r_pivot) @ turn(pre) @ turn(r, order) @ turn(post).T @ move(-r_pivot)
    scaling = move(s_off) @ move(s_pivot) @ np.diag([*s, 1]) @ move(-s_pivot)
    assert read(fbx).skeleton.rest == near([move(t) @ turning @ scaling, move(t) @ turn(r)])


@pytest.mark.parametrize(("inherits", "tip"), [(0, [2, 2, 0]), (1, [2, 3, 0]), (2, [2, 1, 0])])
def test_the_three_ways_to_inherit_scale(read, inherits, tip):
    fbx = Fbx()
    parent = fbx.node("parent", Lcl_Scaling=(2, 3, 1))
    child = fbx.node(
        "child", parent, Lcl_Translation=(1, 0, 0), Lcl_Rotation=(0, 0, 90), InheritType=inherits
    )
    fbx.node("tip", child, Lcl_Translation=(1, 0, 0))
    assert positions(read(fbx).skeleton)[2] == near(tip)


HALVES = np.array([5000, 5000], "<u2").view("<f4")[0]


@pytest.mark.parametrize(
    ("keys", "flags", "data", "time", "value"),
    [
        ({0: 0, 2: 8}, LINEAR, (0, 0, 0, 0), 0.5, 2),
        ({0: 0, 2: 8}, HELD, (0, 0, 0, 0), 1.9, 0),
        ({0: 0, 2: 8}, HELD | 0x100, (0, 0, 0, 0), 0.1, 8),
        # t³, whose slopes are 0 and 12.
        ({0: 0, 2: 8}, BY_HAND, (0, 12, 0, 0), 1.5, 1.5**3),
        # Flat handles that reach halfway. A quarter along the Bézier, it is at (19/64, 10/64) of the span.
        ({0: 0, 2: 8}, BY_HAND | 0x3000000, (0, 0, HALVES, 0), 2 * 19 / 64, 8 * 10 / 64),
        # A Catmull-Rom spline follows a parabola exactly.
        ({0: 0, 1: 1, 2: 4, 3: 9}, AUTOMATIC, (0, 0, 0, 0), 1.25, 1.25**2),
        ({0: 0, 1: 5, 2: 5, 3: 0}, AUTOMATIC | 0x4000, (0, 0, 0, 0), 1.5, 5),
    ],
)
def test_curves(read, keys, flags, data, time, value):
    fbx = Fbx()
    fbx.key(
        fbx.take("clip"),
        fbx.node("bone", Lcl_Translation=(1, 1, 1)),
        "Lcl Translation",
        "Y",
        keys,
        flags,
        data,
    )
    file = read(fbx)
    assert file.clips[0].duration == max(keys)
    assert positions(file.skeleton, file.clips[0], time)[0] == near([1, value, 1])


def test_blend_shapes_are_set_as_saved_and_what_is_passed_over_is_told(read):
    fbx = Fbx()
    node = fbx.node("face", subtype="Mesh")
    shapes = fbx.add("Deformer", "", "BlendShape", to=fbx.mesh(node, np.eye(3), [(0, 1, 2)]))
    channel = fbx.add("Deformer", "", "BlendShapeChannel", [("DeformPercent", 50.0)], shapes)
    fbx.add(
        "Geometry", "", "Shape", [("Indexes", np.array([2], "i4")), ("Vertices", np.full(3, 2.0))], channel
    )
    layer = fbx.take("talk", 0, 1)
    fbx.key(layer, channel, "DeformPercent", "DeformPercent", {0: 50, 1: 100})
    for each in (layer, fbx.add("AnimationLayer", "", to=layer - 1)):
        fbx.key(each, node, "Lcl Scaling", "X", {0: 1})
    fbx.add("Constraint", "aim")
    file = read(fbx)
    assert posed(file)[0, 2] == near([1, 1, 2])
    assert [warning.split("a.fbx: ")[1] for warning in file.warnings] == [
        "it has no bones, so every node is taken as one",
        "its constraints are not applied; bake them into the keys",
        'blend shapes stay still in the clip "talk"',
        'only the first layer plays in the clip "talk"',
    ]


@pytest.mark.parametrize("start", range(8))
@pytest.mark.parametrize("way", [1, -1])
def test_a_concave_polygon_is_cut_within_its_outline(start, way):
    shape_of_u = np.array([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)], float)
    vertices = np.insert(shape_of_u, 1, 5, axis=1)
    faces = triangulated(vertices, np.array([0, 1, *np.roll(np.arange(8), start)[::way]]), np.array([2, 8]))
    a, b, c = vertices[faces.T]
    assert (len(faces), np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2) == (6, 7)


def packed_zeros(count, stored):
    data = zlib.compress(bytes(stored))
    return Raw(struct.pack("<c3I", b"d", count, 1, len(data)) + data)


@pytest.mark.parametrize(
    ("field", "cause"),
    [
        (("Vertices", packed_zeros(3 << 29, 8)), "more than 128 MB"),
        (("Vertices", packed_zeros(3 << 20, 24 << 20)), "32 times its size"),
        (("Vertices", packed_zeros(9, 1 << 20)), "corrupt at byte"),
        (("Vertices", np.array([0, np.nan, 0])), "rows of 3 numbers"),
        (("Vertices", np.zeros(3)), "names a vertex"),
    ],
)
def test_a_damaged_or_swollen_mesh_leaves_the_rest(read, field, cause):
    fbx = arm()
    next(each for each in fbx.objects if each[0] == "Geometry")[-1][0] = field
    file = read(fbx)
    assert ([part.name for part in file.skin.parts], len(file.clips)) == (["sword"], 1)
    (warning,) = file.warnings
    assert 'the mesh of "body" is left out' in warning
    assert cause in warning


def test_a_damaged_curve_names_its_file_and_clip(read):
    fbx = Fbx()
    fbx.key(fbx.take("walk", 0, 1), fbx.node("bone"), "Lcl Scaling", "X", {1: 1, 0: 1})
    with pytest.raises(InputError, match=r'a\.fbx: the clip "walk" is damaged: .*backwards'):
        read(fbx).clips[0].sample(0)


def chain(length, closed=False):
    fbx = Fbx()
    for place in range(length):
        fbx.node("bone", 99 + (place or length * closed))
    return fbx


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"; FBX 7.4.0 project file\nFBXHeaderExtension:  {", "ASCII FBX"),
        (arm().data(6100), r"FBX 6\.1"),
        (b"glTF", "not a binary FBX"),
        (arm().data()[:-200], "cut short"),
        (chain(600), "nest more than 512"),
        (chain(3, closed=True), "own ancestor"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_real_files_agree_with_ufbx(shared):
    cases = json.loads((shared / "answers" / "engines.json").read_text())
    cases = [case for case in cases if case["args"][0] == "pose" and case["args"][1].endswith(".fbx")]
    assert cases
    for case in cases:
        file, options = read_fbx(shared / case["args"][1]), dict(zip(*[iter(case["args"])] * 2, strict=True))
        clip = {clip.name: clip for clip in file.clips}.get(options.get("--clip"))
        found = positions(file.skeleton, clip, float(options.get("--time", 0)))
        for bone in case["expect"]["bones"]["$has"]:
            assert found[file.skeleton.find(bone["name"])] == pytest.approx(
                bone["position"], abs=case["tolerance"]
            )
        if mesh := case["expect"].get("mesh"):
            assert len(posed(file)) == mesh["triangles"]


def test_a_named_encoding_is_only_for_names_that_are_not_utf_8(tmp_path):
    fbx = Fbx()
    fbx.node("ręka")
    fbx.node("????")
    path = write(tmp_path, "a.fbx", fbx.data().replace(b"????", "ręka".encode("cp1250")))
    assert read_fbx(path, "cp1250").skeleton.bones == ("ręka", "ręka")
