"""Our solids as MuJoCo's geoms, whose axis is Z where ours is X."""

import mujoco
import numpy as np

GEOM_TYPES = {
    "cylinder": mujoco.mjtGeom.mjGEOM_CYLINDER,
    "box": mujoco.mjtGeom.mjGEOM_BOX,
    "capsule": mujoco.mjtGeom.mjGEOM_CAPSULE,
    "sphere": mujoco.mjtGeom.mjGEOM_SPHERE,
}


def geom(solids, row):
    """The type, position, (3, 3) axes and size of one solid."""
    shape, size = solids.shapes[row].name, solids.sizes[row]
    peer_size = size[[1, 2, 0]] if shape == "box" else np.array([size[1], size[0], 0.0])
    return GEOM_TYPES[shape], solids.centres[row], solids.axes[row][:, [1, 2, 0]], peer_size


def first_surface(solids, row, origin, direction):
    """How far a ray goes to the solid's surface, or NaN."""
    kind, position, axes, size = geom(solids, row)
    distance = mujoco.mju_rayGeom(position, axes.ravel(), size, origin, direction, kind)
    return distance if distance >= 0 else np.nan


class World:
    """The solids as one model, each on a body of its own as on a skeleton."""

    def __init__(self, solids):
        spec = mujoco.MjSpec()
        for row in range(len(solids)):
            kind, position, axes, size = geom(solids, row)
            quaternion = np.empty(4)
            mujoco.mju_mat2Quat(quaternion, axes.ravel())
            spec.worldbody.add_body(pos=position, quat=quaternion).add_geom(type=kind, size=size)
        self.model = spec.compile()
        self.data = mujoco.MjData(self.model)
        mujoco.mj_forward(self.model, self.data)

    def cast(self, origin, directions):
        """Rays from one point: each one's first solid or -1, and the distance."""
        count = len(directions)
        rows, distances = np.empty(count, np.int32), np.empty(count)
        mujoco.mj_multiRay(
            self.model,
            self.data,
            origin,
            directions.ravel(),
            None,
            True,
            -1,
            rows,
            distances,
            None,
            count,
            mujoco.mjMAXVAL,
        )
        return rows, distances
