"""The hitboxes that the model compiler makes for a script that has no `$hbox`."""

from collections.abc import Mapping

import numpy as np

from rayscope.games.valve.hbox import Hbox
from rayscope.geometry.transforms import vec3
from rayscope.rig.skeleton import Skeleton, depth_levels
from rayscope.rig.skin import BoundSkin, Skin

_THINNEST = 1.0
"""A box must be thicker than this along every axis."""
_DECIMALS = 2


def automatic_boxes(skeleton: Skeleton, skin: Skin, hit_groups: Mapping[str, int]) -> list[Hbox]:
    """Round each bone's origin, its children's and its vertices, in every choice of every body group.

    A bone that `hit_groups` lacks is in its parent's group.
    """
    mesh, world = BoundSkin(skin, skeleton, [True] * len(skin.parts)), skeleton.in_world(skeleton.rest)
    # The compiler drops the bones that neither hold a vertex nor lead to one that does.
    kept, groups = np.zeros(len(world) + 1, bool), [0] * (len(world) + 1)
    kept[mesh.vertex_bones] = True
    order = np.concatenate(depth_levels(skeleton.parents)).tolist()
    for bone in reversed(order):
        kept[skeleton.parents[bone]] |= kept[bone]
    for bone in order:
        groups[bone] = hit_groups.get(skeleton.names[bone].casefold(), groups[skeleton.parents[bone]])
    owners = np.concatenate([mesh.vertex_bones, np.where(kept[:-1], skeleton.parents, -1)])
    points = np.concatenate([mesh.pose(world), world[:, :3, 3]])[owners >= 0]
    owners = owners[owners >= 0]
    local = np.einsum("nw,nwl->nl", points - world[owners, :3, 3], world[owners, :3, :3])
    low, high = np.zeros((2, len(world), 3))
    np.minimum.at(low, owners, local)
    np.maximum.at(high, owners, local)
    return [
        Hbox(
            group=groups[bone],
            bone=name,
            min=vec3(low[bone].round(_DECIMALS)),
            max=vec3(high[bone].round(_DECIMALS)),
        )
        for bone, name in enumerate(skeleton.bones)
        if (high[bone] - low[bone] > _THINNEST).all()
    ]
