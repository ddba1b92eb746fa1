from dataclasses import replace

import numpy as np
import pytest

from rayscope.errors import InputError
from rayscope.geometry.transforms import affine, angles_matrix
from rayscope.rig.skeleton import Skeleton
from rayscope.rig.skin import BoundSkin, Part, Skin, Weights


def chain(*names, **keys):
    """Each node one unit above the one before."""
    rest = affine([(0, 0, 1)] * len(names), np.eye(3))
    return Skeleton(names, tuple(range(-1, len(names) - 1)), rest, **keys)


def triangle(skeleton, joints, amounts=1.0, name="body"):
    corners = np.array([[1.0, 0, 1], [1, 0, 2], [1, 0, 3]])
    return Part.in_rest_pose(name, corners, np.array([[0, 1, 2]]), Weights.table(joints, amounts), skeleton)


def bent(skeleton, node):
    """With one node rolled by a quarter turn, which takes +Z to -Y."""
    local = skeleton.rest.copy()
    local[node, :3, :3] = angles_matrix((0, 0, 90))
    return skeleton.in_world(local)


def test_vertices_blend_their_bones_by_weights_that_need_not_add_up():
    skeleton = chain("hip", "chest")
    part = triangle(skeleton, [[0, 1], [1, 1], [0, 1]], [[0, 0], [5, 0], [1, 3]])
    bound = BoundSkin(Skin((part,)), skeleton)
    assert bound.pose(bent(skeleton, 1)) == pytest.approx(np.array([[1, 0, 1], [1, 0, 2], [1, -0.75, 2.25]]))
    assert bound.vertex_bones.tolist() == [0, 1, 1]
    assert bound.warnings == ()


def test_a_skin_binds_by_name_and_a_lacking_bone_rides_on_its_parent():
    skin = Skin((triangle(chain("hip", "chest", "head"), [0, 1, 2]),))
    other = Skeleton(("CHEST", "Hip"), (1, -1), chain("a", "b").rest)
    bound = BoundSkin(skin, other)
    assert bound.pose(bent(other, 0)) == pytest.approx(np.array([[1, 0, 1], [1, 0, 2], [1, -1, 2]]))
    assert bound.vertex_bones.tolist() == [1, 0, 0]
    assert 'lacks 1 bone of it ("head")' in bound.warnings[0]


def test_on_a_strange_skeleton_the_mesh_stands_as_it_was_until_its_nodes_are_renamed():
    part = triangle(chain("hip", "chest"), [0, 1, 1])
    other = chain("Bip hip", "Bip chest")
    strange = BoundSkin(Skin((part,)), other)
    assert strange.pose(bent(other, 1)) == pytest.approx(part.vertices)
    assert "lacks 2 bones" in strange.warnings[0]
    renamed = BoundSkin(Skin((part,)).with_nodes_renamed("Bip {}".format), other)
    assert renamed.pose(bent(other, 1))[2] == pytest.approx([1, -1, 2])
    assert renamed.warnings == ()


def test_joined_skins_number_their_parts_and_show_the_chosen_ones():
    skeleton = chain("hand", "sword", carriers=1)
    one = Skin((triangle(skeleton, [1, 1, 1]),))
    skin = Skin.joined([one, None, one.as_choice("gun", "weapons", shown=False), one])
    assert [(part.name, part.group) for part in skin.parts] == [
        ("body", None), ("gun", "weapons"), ("body (2)", None),
    ]  # fmt: skip
    bound = BoundSkin(skin, skeleton)
    assert (bound.face_parts.tolist(), bound.faces.tolist()) == ([0, 2], [[0, 1, 2], [3, 4, 5]])
    assert bound.vertex_bones.tolist() == [0] * 6
    assert BoundSkin(skin, skeleton, [False, True, False]).face_parts.tolist() == [1]
    assert BoundSkin(skin, skeleton, [False] * 3).pose(bent(skeleton, 0)).shape == (0, 3)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"faces": np.array([[0, 1, 3]])}, "a triangle names a vertex"),
        ({"weights": Weights.table([0, 0, 2])}, "a weight names a bone"),
        ({"vertices": np.full((3, 3), np.nan)}, "not a number"),
    ],
)
def test_a_damaged_part_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        replace(triangle(chain("hip"), [0, 0, 0]), **change)
