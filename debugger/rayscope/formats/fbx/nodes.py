"""The nodes of an FBX file, which it calls models, and how their properties make a transform."""

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.fbx.document import Document, Object
from rayscope.formats.model_file import MOST_NODES, NodeTree
from rayscope.geometry.transforms import Floats, Indices, affine, axis_rotation, floats
from rayscope.rig.skeleton import Axis, depth_levels

CHANNELS = ("Lcl Translation", "Lcl Rotation", "Lcl Scaling")
"""The properties that clips drive."""

NO_BONES = "it has no bones, so every node is taken as one"

_BONES = ("LimbNode", "Limb", "Root")
_ORDERS = np.array([(0, 1, 2), (0, 2, 1), (1, 2, 0), (1, 0, 2), (2, 0, 1), (2, 1, 0)])
"""By `RotationOrder`, the axes in the order in which they turn."""
_UP: tuple[tuple[Axis, Axis], ...] = (("x", "-x"), ("y", "-y"), ("z", "-z"))
_SCALE_AFTER_TURN, _PLAIN, _WITHOUT_PARENT_SCALE = 0, 1, 2
"""The values of `InheritType`. The last is Maya's segment scale compensation."""
_LEAST_SCALE = 1e-12


def _turns(degrees: Floats, orders: Indices | None = None) -> Floats:
    """(nodes, 3) angles about X, Y and Z → (nodes, 3, 3)."""
    steps = np.stack([axis_rotation(axis, np.radians(degrees[:, axis])) for axis in range(3)])
    first, second, third = steps if orders is None else steps[_ORDERS[orders].T, np.arange(len(orders))]
    return floats(third @ second @ first)


def clusters(geometry: Object) -> list[tuple[Object, Object]]:
    """Each cluster of weights in its skin, with its bone."""
    skins = geometry.linked("Deformer", "Skin")[:1]
    found = (cluster for skin in skins for cluster in skin.linked("Deformer", "Cluster"))
    return [(cluster, bone) for cluster in found for bone in cluster.linked("Model")[:1]]


def file_axes(document: Document) -> Floats:
    settings = document.settings
    axes = floats(
        [
            np.eye(3)[int(settings.number(name, usual)) % 3]
            * (-1 if settings.number(f"{name}Sign", 1) < 0 else 1)
            for usual, name in enumerate(("CoordAxis", "UpAxis", "FrontAxis"))
        ]
    )
    return axes if np.linalg.det(axes) else np.eye(3)


class Nodes:
    def __init__(self, document: Document, warnings: list[str]) -> None:
        self.models = models = document.all("Model")
        if not 0 < len(models) <= MOST_NODES:
            raise InputError(f"it has {len(models):,} nodes for bones, and needs 1 to {MOST_NODES:,}")
        self.numbers = {model: node for node, model in enumerate(models)}
        self.geometries = {
            node: geometry
            for node, model in enumerate(models)
            for geometry in model.linked("Geometry", "Mesh")
        }
        parents = tuple(
            next((self.numbers[to] for to, driven in model.outputs if to.kind == "Model" and not driven), -1)
            for model in models
        )
        self._levels = [(level, np.array(parents)[level]) for level in depth_levels(parents)[1:]]
        self.channels = np.stack([self._vectors(name, name == "Lcl Scaling") for name in CHANNELS], axis=1)
        """(nodes, channels, 3), with no clip playing."""

        # The order and the turns before and after count only while rotation is "active".
        active = (self._numbers("RotationActive", 1) != 0) & (self._numbers("RotationSpaceForLimitOnly") == 0)
        orders = self._numbers("RotationOrder")
        self._orders = np.where(active & (orders > 0) & (orders < len(_ORDERS)), orders, 0).astype(np.intp)
        self._before = _turns(self._vectors("PreRotation") * active[:, None])
        self._after = _turns(self._vectors("PostRotation") * active[:, None]).swapaxes(1, 2)
        self.pivots, self._scale_pivot = self._vectors("RotationPivot"), self._vectors("ScalingPivot")
        self._outer = self._vectors("RotationOffset") + self.pivots
        self._inner = self._vectors("ScalingOffset") + self._scale_pivot - self.pivots
        self._inherits = self._numbers("InheritType", _PLAIN)
        self.geometric = affine(
            self._vectors("GeometricTranslation"),
            _turns(self._vectors("GeometricRotation")),
            self._vectors("GeometricScaling", 1),
        )
        """(nodes, 4, 4): moves a node's mesh, and not its children."""

        weighted = {bone for each in set(self.geometries.values()) for _, bone in clusters(each)}
        bones = [node for node, model in enumerate(models) if model.subtype in _BONES or model in weighted]
        if not bones:
            warnings.append(NO_BONES)
        settings = document.settings
        self.tree = NodeTree(
            names=tuple(model.name or f"node {node}" for node, model in enumerate(models)),
            parents=parents,
            local=self.local(self.channels),
            bones=tuple(bones or range(len(models))),
            meshes=tuple(self.geometries),
            up=_UP[int(settings.number("UpAxis", 1)) % 3][settings.number("UpAxisSign", 1) < 0],
            unit=(abs(settings.number("UnitScaleFactor", 1)) or 1) / 100,
        )

    def _vectors(self, name: str, default: float = 0) -> Floats:
        return floats([model.properties.numbers(name, *[default] * 3) for model in self.models])

    def _numbers(self, name: str, default: float = 0) -> Floats:
        return floats([model.properties.number(name, default) for model in self.models])

    def local(self, channels: Floats) -> Floats:
        """(nodes, channels, 3) → (nodes, 4, 4), each in its parent's space."""
        moves, angles, scales = channels.transpose(1, 0, 2)
        turns = self._before @ _turns(angles, self._orders) @ self._after
        pivoted = turns @ (self._inner - scales * self._scale_pivot)[..., None]
        local = affine(moves + self._outer + pivoted[..., 0], turns, scales)
        if (self._inherits != _PLAIN).any() and (scales != 1).any():
            self._inherit_scale(local, scales)
        return local

    def _inherit_scale(self, local: Floats, scales: Floats) -> None:
        """A node that is not plain turns without its parent's scale, and then may take it on its own axes."""
        own = np.where(np.abs(scales) < _LEAST_SCALE, 1, scales)
        taken = np.ones_like(scales)
        for nodes, parents in self._levels:
            kind = self._inherits[nodes, None]
            whole = np.clip(np.abs(own[parents] * taken[parents]), _LEAST_SCALE, 1 / _LEAST_SCALE)
            whole = np.copysign(whole, own[parents] * taken[parents])
            undone = np.where((kind == _SCALE_AFTER_TURN) | (kind == _WITHOUT_PARENT_SCALE), whole, 1)
            taken[nodes] = np.where(kind == _WITHOUT_PARENT_SCALE, taken[parents], undone)
            local[nodes, :3, :3] *= taken[nodes, None, :] / undone[:, :, None]
