"""A small writer of binary FBX, for these tests."""

import struct
import zlib

import numpy as np

SECOND = 46_186_158_000
LINEAR, HELD, BY_HAND, AUTOMATIC = 0x4, 0x2, 0x408, 0x2108


class Raw(bytes):
    """A value that is already encoded."""


def _value(value, packed):
    match value:
        case Raw():
            return value
        case int():
            return struct.pack("<cq", b"L", value)
        case float():
            return struct.pack("<cd", b"D", value)
        case str():
            return struct.pack("<cI", b"S", len(value.encode())) + value.encode()
    code = {"int32": b"i", "int64": b"l", "float32": b"f", "float64": b"d"}[value.dtype.name]
    data = zlib.compress(value.tobytes()) if packed else value.tobytes()
    return struct.pack("<c3I", code, value.size, packed, len(data)) + data


def _records(records, at, head, packed):
    """Each record is its name, its values and, in a list, its children."""
    data = b""
    for name, *values in records:
        children = values.pop() if values and isinstance(values[-1], list) else None
        body = b"".join(_value(value, packed) for value in values)
        start = at + len(data) + head.size + len(name) + len(body)
        inner = _records(children, start, head, packed) if children else b""
        data += (
            head.pack(start + len(inner), len(values), len(body), len(name)) + name.encode() + body + inner
        )
    return data + bytes(head.size)


def properties(**values):
    """An underscore in a name is a space."""
    rows = [
        ("P", name.replace("_", " "), "", "", "", *(map(float, value) if np.ndim(value) else [value]))
        for name, value in values.items()
    ]
    return ("Properties70", rows)


def _columns(x):
    return np.array([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, 0, 1], float)


class Fbx:
    def __init__(self):
        self.objects, self.connections = [], []
        self.settings, self.template = {}, {}

    def add(self, kind, name, subtype="", fields=(), to=0, driving=None):
        number = len(self.objects) + 100
        self.objects.append((kind, number, f"{name}\0\1{kind}", subtype, list(fields)))
        self.connect(number, to, driving)
        return number

    def connect(self, source, target, driving=None):
        self.connections.append(
            ("C", "OP", source, target, driving) if driving else ("C", "OO", source, target)
        )

    def node(self, name, parent=0, subtype="LimbNode", **values):
        return self.add("Model", name, subtype, [properties(**values)], parent)

    def mesh(self, node, vertices, polygons):
        corners = [corner for polygon in polygons for corner in (*polygon[:-1], ~polygon[-1])]
        fields = [("Vertices", np.array(vertices, float)), ("PolygonVertexIndex", np.array(corners, "i4"))]
        return self.add("Geometry", "", "Mesh", fields, node)

    def weigh(self, skin, bone, bound_at, weights):
        """The bone was bound that far along X, unturned."""
        fields = [
            ("Indexes", np.array(list(weights), "i4")),
            ("Weights", np.array(list(weights.values()), float)),
            ("Transform", _columns(-bound_at)),
            ("TransformLink", _columns(bound_at)),
        ]
        self.connect(bone, self.add("Deformer", "", "Cluster", fields, skin))

    def take(self, name, start=0, stop=0):
        """Gives its layer."""
        span = properties(LocalStart=start * SECOND, LocalStop=stop * SECOND)
        return self.add("AnimationLayer", "", to=self.add("AnimationStack", name, fields=[span]))

    def key(self, layer, node, channel, axis, keys, flags=LINEAR, data=(0, 0, 0, 0)):
        driver = self.add("AnimationCurveNode", "", to=layer)
        self.connect(driver, node, channel)
        fields = [
            ("KeyTime", np.array(list(keys), "i8") * SECOND),
            ("KeyValueFloat", np.array(list(keys.values()), "f4")),
            ("KeyAttrFlags", np.array([flags], "i4")),
            ("KeyAttrDataFloat", np.array(data, "f4")),
            ("KeyAttrRefCount", np.array([len(keys)], "i4")),
        ]
        self.add("AnimationCurve", "", fields=fields, to=driver, driving=f"d|{axis}")

    def data(self, version=7400, packed=False):
        template = ("PropertyTemplate", "FbxNode", [properties(**self.template)])
        records = [
            ("GlobalSettings", [properties(**self.settings)]),
            ("Definitions", [("ObjectType", "Model", [template])]),
            ("Objects", self.objects),
            ("Connections", self.connections),
        ]
        start = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", version)
        return start + _records(
            records, len(start), struct.Struct("<3QB" if version >= 7500 else "<3IB"), packed
        )


def arm(with_mesh=True):
    """An arm along X, saved with its hand slid out by 1. Its clip turns it a quarter about Z."""
    fbx = Fbx()
    upper = fbx.node("arm", fbx.node("Armature", subtype="Null"))
    hand = fbx.node("hand", upper, Lcl_Translation=(3, 0, 0))
    if with_mesh:
        quad = fbx.mesh(
            fbx.node("body", subtype="Mesh"), [(1, 0, 0), (2, 0, 0), (2, 1, 0), (0, 1, 0)], [(0, 1, 2, 3)]
        )
        skin = fbx.add("Deformer", "", "Skin", to=quad)
        fbx.weigh(skin, upper, 0, {0: 1, 1: 0.5})
        fbx.weigh(skin, hand, 2, {1: 0.5, 2: 1})
        sword = fbx.node("sword", hand, "Mesh", GeometricTranslation=(0, 0, 1), GeometricScaling=(2, 2, 2))
        fbx.mesh(sword, np.eye(3), [(0, 1, 2)])
    fbx.take("Take 001", 0, 3)
    fbx.key(fbx.take("mixamo.com", 1, 2), upper, "Lcl Rotation", "Z", {1: 0, 2: 90})
    fbx.connect(999, upper)
    fbx.connect(hand, 998)
    return fbx
