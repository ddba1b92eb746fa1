"""The directions that the checks shoot from."""

import math

import numpy as np

from rayscope.geometry.transforms import Floats, normalised
from rayscope.rig.rig import Rig

SIDES = ("front", "front left", "left", "back left", "back", "back right", "right", "front right")


def level(rig: Rig) -> Floats:
    """(8, 3): the way that a level shot flies from each of the `SIDES`."""
    angles = np.arange(len(SIDES))[:, None] * math.tau / len(SIDES)
    return np.asarray(np.sin(angles) * rig.rightward - np.cos(angles) * rig.forward).round(12)


def all_round(count: int) -> Floats:
    """(count + 6, 3) unit directions, spread evenly, with those of the axes."""
    heights = 1 - (2 * np.arange(count) + 1) / count
    angles, rings = np.arange(count) * math.pi * (3 - math.sqrt(5)), np.sqrt(1 - heights**2)
    return np.vstack(
        [np.eye(3), -np.eye(3), np.column_stack([rings * np.cos(angles), rings * np.sin(angles), heights])]
    )


def across(axes: Floats, forward: Floats, up: Floats, count: int) -> Floats:
    """(k, 3) unit axes → (k, count, 3) lines square to each, the most nearly head-on one first."""
    first = -forward + 1e-3 * np.cross(forward, up) - 1e-6 * up
    first = normalised(first - (axes @ first)[:, None] * axes)
    angles = np.arange(count)[:, None] * math.pi / count
    return normalised(np.cos(angles) * first[:, None] + np.sin(angles) * np.cross(axes, first)[:, None])
