import mujoco
import numpy as np
import pytest

from rayscope.geometry import transforms

DICE = np.random.default_rng(0)
QUATERNIONS = transforms.normalised(np.vstack([DICE.normal(size=(30, 4)), np.eye(4)]))
ANGLES = np.vstack([DICE.uniform(-180, 180, (30, 3)), [(90, 20, 30), (-90, 20, 30)]])


def peer_matrix(wxyz):
    matrix = np.empty(9)
    mujoco.mju_quat2Mat(matrix, wxyz)
    return matrix.reshape(3, 3)


def test_quaternions_agree_with_mujoco():
    matrices = np.array([peer_matrix(np.roll(each, 1)) for each in QUATERNIONS])
    np.testing.assert_allclose(transforms.quaternion_matrix(QUATERNIONS), matrices, atol=1e-12)
    alike = np.sum(transforms.matrix_quaternion(matrices) * QUATERNIONS, axis=1)
    np.testing.assert_allclose(np.abs(alike), 1)


def test_angles_agree_with_mujoco():
    for pitch, yaw, roll in ANGLES:
        quaternion = np.empty(4)
        mujoco.mju_euler2Quat(quaternion, np.radians([yaw, pitch, roll]), "zyx")
        matrix = peer_matrix(quaternion)
        np.testing.assert_allclose(transforms.angles_matrix((pitch, yaw, roll)), matrix, atol=1e-12)
        np.testing.assert_allclose(
            transforms.angles_matrix(transforms.matrix_angles(matrix)), matrix, atol=1e-7
        )


def test_slerp_agrees_with_mujoco():
    for start, end in zip(QUATERNIONS[:15], QUATERNIONS[15:30], strict=True):
        turn, between = np.empty(3), np.roll(start, 1)
        mujoco.mju_subQuat(turn, np.roll(end, 1), between)
        mujoco.mju_quatIntegrate(between, turn, 0.3)
        ours = transforms.quaternion_matrix(transforms.slerp(start, end, 0.3))
        np.testing.assert_allclose(ours, peer_matrix(between), atol=1e-9)


@pytest.mark.parametrize("end", [(0, 0, 1), (0, 0, -1), (1, 2, -3)])
def test_rotation_between_lands_on_its_target(end):
    turn = transforms.rotation_between((0, 0, 1), end)
    np.testing.assert_allclose(turn[:, 2], end / np.linalg.norm(end), atol=1e-12)
    assert np.linalg.det(turn) == pytest.approx(1)


def test_perpendiculars_are_right_and_up():
    right, up = transforms.perpendiculars(np.array([0.0, 1, 0]))
    assert (right.tolist(), up.tolist()) == ([1, 0, 0], [0, 0, 1])
    view = np.array([*transforms.perpendiculars(np.array([0.0, 0, -1])), (0, 0, 1)])
    assert np.linalg.det(view) == pytest.approx(1)


def test_without_scale_leaves_the_rotation():
    turns = transforms.quaternion_matrix(QUATERNIONS)
    np.testing.assert_allclose(transforms.without_scale(turns * (2, 0.5, 3)), turns, atol=1e-12)
