"""Characters to analyse: the samples, the corpus, and small ones built here."""

from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np

from rayscope.games.unreal2.zone_formats import AREA_FORMAT, HITPOINT_FORMAT
from rayscope.games.valve.qc_writer import SCRIPT_FORMAT
from rayscope.geometry.transforms import affine
from rayscope.hits.character import Character
from rayscope.hits.zone import PLAIN, Zone
from rayscope.rig import standin
from rayscope.rig.rig import Rig
from rayscope.rig.skeleton import Skeleton
from rayscope.scene.opening import open_files

SAMPLES = Path(str(files("rayscope_samples")))
SHIPPED = {
    "zombie": ["goldsrc/zombie/zombie_ld.qc"],
    "sas": ["source/ctm_sas.qc"],
    "combine": [
        "source/combine/combine_soldier.qc",
        "source/combine/combine_soldier_Soldier_reference_lod4.smd",
    ],
    "hl2mp": ["source/hl2mp/hitbox.qci", "source/hl2mp/crouch_walkn.smd"],
}
CORPUS = SHIPPED | {
    "cesium": ["gltf/CesiumMan.glb"],
    "fox": ["gltf/Fox2.glb"],
    "grunt": ["actorx/Grunt_Preview_LOD0.psk"],
    "cmu": ["bvh/cmu_12_01_walk.bvh"],
    "xsens": ["bvh/bvh_test2.bvh"],
    "stub": ["bvh/rotation_first_root.bvh"],
}


def sample(name):
    return open_files([SAMPLES / name]).setup().character


def from_corpus(shared, name):
    return open_files([shared / "corpus" / path for path in CORPUS[name]]).setup().character


FORMATS = {"scene": PLAIN, "hitpoint": HITPOINT_FORMAT, "area": AREA_FORMAT, "hitbox": SCRIPT_FORMAT}


def changed(character, index, **values):
    zones = (replace(zone, **values) if zone.index == index else zone for zone in character.zones)
    return replace(character, zones=tuple(zones))


def skeleton_of(names, parents, world):
    """From (bones, 4, 4) in the world."""
    above = np.array([world[parent] if parent >= 0 else np.eye(4) for parent in parents])
    return Skeleton(tuple(names), tuple(parents), np.linalg.inv(above) @ world)


def jointed(joints):
    """From name → (parent, position), with every bone's axes the world's."""
    names = list(joints)
    parents = [names.index(parent) if parent else -1 for parent, _ in joints.values()]
    return skeleton_of(names, parents, affine([at for _, at in joints.values()], np.eye(3)))


def with_axes(turns):
    """The stand-in with each bone's axes turned by its own of (bones, 3, 3)."""
    plain = standin.skeleton()
    world = plain.in_world(plain.rest)
    world[:, :3, :3] = turns(world[:, :3, :3])
    return skeleton_of(plain.names, plain.parents, world)


def dog():
    """On all fours and facing +X, with a root on the floor and names that say nothing."""
    joints = {"root": ("", (0, 0, 0)), "hip": ("root", (-4, 0, 6)), "back": ("hip", (0, 0, 6.2))}
    joints |= {"withers": ("back", (4, 0, 6)), "neck": ("withers", (5, 0, 7)), "head": ("neck", (6.5, 0, 8))}
    joints |= {"tail": ("hip", (-5, 0, 6.5)), "tail end": ("tail", (-8, 0, 8))}
    for holder, x in (("hip", -4), ("withers", 4)):
        for y in (1, -1):
            parent = holder
            for z in (5.5, 3, 0.6):
                joints[f"{x},{y},{z}"], parent = (parent, (x, y, z)), f"{x},{y},{z}"
    return replace(jointed(joints), names=tuple(f"Bone.{number:03}" for number in range(len(joints))))


def still_life(*zones):
    """Zones on one bone at the origin, whose axes are the world's."""
    rig = Rig(skeleton=jointed({"root": ("", (0, 0, 0))}), up="z")
    return Character(
        rig=rig, zones=tuple(Zone(index=index, bone="root", **zone) for index, zone in enumerate(zones))
    )
