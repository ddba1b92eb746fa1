"""Small rig files, written for these tests."""

import base64
import json
import math
import struct

import numpy as np

from rayscope.games.registry import read_asset
from rayscope.rig.clip import Playing

ENCODINGS = {
    "utf-8": ("utf_8", b""),
    "utf-8 marked": ("utf_8", b"\xef\xbb\xbf"),
    "cp1251": ("cp1251", b""),
    "utf-16 le": ("utf_16_le", b"\xff\xfe"),
    "utf-16 be": ("utf_16_be", b"\xfe\xff"),
    "utf-16 unmarked": ("utf_16_le", b""),
}

UC = """\
// Зоны попадания, по одной на каждую часть тела
class Guard extends Object;

function Reset() { HeadRadius=99; Log("defaultproperties {"); }

defaultproperties
{
\tBegin Object Class=Light Name=Lamp
\t\tCollisionRadius=500
\tEnd Object
\tHitpoints(0)=(PointRadius=60.0,PointHeight=70.0,PointScale=1.0,PointBone="spine")
\tHitpoints(1)=(PointRadius=6.5,PointHeight=8.0,PointScale=1.25,PointBone="head",PointOffset=(X=2.0,Z=-1.0),\
DamageMultiplier=2.0,HitPointType=PHP_Head) // шлем
\t/* Hitpoints(1)=(PointRadius=50.0) */
\tBallisticCollision(0)=(AreaClass=Class'Mod.HeadArea',AreaRadius=5.0,AreaHeight=7.0,AreaBone="head")
\tBallisticCollision(1)=(AreaClass=Class'Headless.Body',AreaRadius=20.0,AreaHeight=30.0,AreaImpactStrength=9.0)
\tHeadBone="head"
\tHeadRadius=7.0
\tHealth=250
}
"""

QC = """\
// Хитбоксы для проверки, по одному на каждую кость
$modelname "guard.mdl"
$definebone "root" "" 0 0 10 0 90 0 0 0 0 0 0 0
$definebone "L arm" "root" 5 0 0 0 0 0 0 0 0 0 0 0
$hboxset "default"
$hbox 3 "root"   -1.00 -2.00 -3.00   3.00 2.00 3.00 // живот
$hbox 4 "L arm" 2 0 0 2 6 0 0 90 0 1.5 "sleeve"
$hbox 1 "root" 4 1 -1 2 -1 1 10 20 30 -1
$sequence idle { "idle" fps 15 { event 1 2 } }
"""

SMD = """\
version 1
nodes
0 "root" -1
1 "L arm" 0
end
skeleton
time 0
0 0 0 10 0 0 0
1 5 0 0 0 0 0
time 1
0 0 0 10 1.5707963267948966 1.5707963267948966 0
time 2
1 7 0 0 0 0 0
end
"""

BVH = """\
HIERARCHY
ROOT rig:Hips
{
  OFFSET 9 9 9
  CHANNELS 5 Xposition Yposition Zposition Zrotation Xrotation
  JOINT Bip01 L Arm
  {
    OFFSET 0 2 0
    CHANNELS 0
    End Site
    {
      OFFSET 0 1 0
    }
  }
}
MOTION
Frames: 3
Frame Time: 0.5
1 0 0 0 0
3 0 0 90 0
3 0 0 90 90
"""

QUARTER_TURN_Z = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]


def encoded(text, encoding="utf-8", line_end="\n"):
    codec, mark = ENCODINGS[encoding]
    return mark + text.replace("\n", line_end).encode(codec)


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(folder, name, content):
    return read_asset(write(folder, name, content))


def zones_in(file, name):
    return next((each.zones for each in file.zone_sets if each.name == name), ())


def positions(skeleton, clip=None, time=0.0):
    """Each bone's place in the world."""
    local = Playing(clip, skeleton).local(time) if clip else skeleton.rest
    return skeleton.in_world(local)[: len(skeleton.bones), :3, 3]


class Gltf:
    """An armature, scaled by 2, that carries a hip with a knee 1 along its X."""

    def __init__(self):
        self.binary = b""
        self.tree = {
            "asset": {"version": "2.0"},
            "nodes": [
                {"name": "knee", "translation": [1, 0, 0]},
                {"name": "hip", "children": [0]},
                {"children": [1], "matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 5, 0, 1]},
                {"name": "body", "mesh": 0, "skin": 0},
            ],
            "skins": [{"joints": [1, 0]}],
            "accessors": [],
            "bufferViews": [],
            "animations": [],
        }

    def view(self, values, kind="<f4", **extra):
        data = np.array(values, kind).tobytes()
        views = self.tree["bufferViews"]
        views.append({"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data), **extra})
        self.binary += data + bytes(-len(data) % 4)
        return len(views) - 1

    def accessor(self, shape, count, **extra):
        self.tree["accessors"].append({"type": shape, "count": count, "componentType": 5126, **extra})
        return len(self.tree["accessors"]) - 1

    def animate(self, node, part, times, keys, interpolation="LINEAR"):
        """`keys` is a list, or an accessor."""
        if isinstance(keys, list):
            keys = self.accessor(f"VEC{len(keys[0])}", len(keys), bufferView=self.view(keys))
        clock = self.accessor("SCALAR", len(times), bufferView=self.view(times))
        sampler = {"input": clock, "output": keys, "interpolation": interpolation}
        channel = {"sampler": 0, "target": {"node": node, "path": part}}
        self.tree["animations"].append({"samplers": [sampler], "channels": [channel]})
        return self

    def text(self, uri=None):
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.binary).decode()
        return json.dumps(self.tree | {"buffers": [{"uri": uri, "byteLength": len(self.binary)}]})

    def glb(self):
        text = json.dumps(self.tree | {"buffers": [{"byteLength": len(self.binary)}]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def turning_gltf():
    return Gltf().animate(1, "rotation", [0, 1], [[0, 0, 0, 1], QUARTER_TURN_Z])


def section(name, records, count=None):
    size = len(records[0]) if records else 0
    return struct.pack("<20siii", name, 0, size, len(records) if count is None else count) + b"".join(records)


def _bones(parents):
    return [
        struct.pack("<64siii4f3f4f", name.ljust(63), 0, 0, parent, *QUARTER_TURN_Z, 1, 0, 0, 0, 0, 0, 0)
        for name, parent in zip([b"root", b"arm", b"arm"], parents, strict=True)
    ]


def psk():
    """A chain of three bones, each 1 along X and stored with a quarter turn about Z."""
    bones = section(b"REFSKELT", _bones([0, 0, 1]))
    return section(b"ACTRHEAD", []) + section(b"NEWTHING", [b"1234"]) + bones


def psa(first_frame=0, parents=(-1, 0, 1)):
    """Two frames for that chain, which straighten it and then stretch it."""
    info = struct.pack("<64s64s4i3f3i", b"reach ", b"", 3, 0, 0, 0, 0, 0, 10, 0, first_frame, 2)
    keys = [struct.pack("<8f", x, 0, 0, 0, 0, 0, 1, 0) for x in (1, 1, 1, 2, 2, 2)]
    tables = section(b"BONENAMES", _bones(parents)) + section(b"ANIMINFO", [info])
    return section(b"ANIMHEAD", []) + tables + section(b"NEWTHING", []) + section(b"ANIMKEYS", keys)
