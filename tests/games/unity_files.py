"""A small Unity project, for these tests, and a check that a prefab's objects agree with each other."""

import re

import xxhash
import yaml

from tests.formats.fbx_files import arm

MODEL, BASE = "a" * 32, "b" * 32
CLASSES = {1: "GameObject", 4: "Transform", 64: "MeshCollider", 65: "BoxCollider", 135: "SphereCollider"}
CLASSES |= {136: "CapsuleCollider", 1001: "PrefabInstance", 114: "MonoBehaviour", 95: "Animator"}
CLASSES |= {137: "SkinnedMeshRenderer", 33: "MeshFilter", 23: "MeshRenderer"}
HEAD = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n"
QUARTER_ABOUT_Z = (0, 0, 0.7071068, 0.7071068)


def hashed(key):
    return int.from_bytes(xxhash.xxh64(f"Type:{key}0".encode()).digest(), signed=True)


ROOT_TRANSFORM = -8679921383154817045
HAND = hashed("GameObject->//RootNode/root/Armature/arm/hand")


def vector(*parts):
    return "{" + ", ".join(f"{axis}: {part}" for axis, part in zip("xyzw", parts, strict=False)) + "}"


def link(file_id, guid=""):
    return f"{{fileID: {file_id}, guid: {guid},\n        type: 3}}" if guid else f"{{fileID: {file_id}}}"


def listed(key, entries, indent="  "):
    return f"{key}:" + ("".join(f"\n{indent}- {entry}" for entry in entries) or " []")


def document(kind, file_id, *lines):
    return f"--- !u!{kind} &{file_id}\n{CLASSES[kind]}:\n" + "".join(f"  {line}\n" for line in lines)


def node(
    file_id,
    name,
    father=0,
    children=(),
    parts=(),
    at=(0, 0, 0),
    turn=(0, 0, 0, 1),
    scale=(1, 1, 1),
    layer=0,
    active=1,
):
    """Its transform's id is the next after its own."""
    components = listed("m_Component", [f"component: {link(each)}" for each in (file_id + 1, *parts)])
    holder = document(1, file_id, components, f"m_Layer: {layer}", f"m_Name: {name}", f"m_IsActive: {active}")
    values = (
        f"m_LocalRotation: {vector(*turn)}",
        f"m_LocalPosition: {vector(*at)}",
        f"m_LocalScale: {vector(*scale)}",
    )
    family = listed("m_Children", map(link, children)), f"m_Father: {link(father)}"
    return holder + document(4, file_id + 1, f"m_GameObject: {link(file_id)}", *values, *family)


def component(kind, file_id, holder, *lines, enabled=1):
    settings = "m_Material: {fileID: 0}", "m_IsTrigger: 1", f"m_Enabled: {enabled}"
    return document(kind, file_id, f"m_GameObject: {link(holder)}", *settings, *lines)


def sphere(file_id, holder, radius=0.5, centre=(0, 0, 0), **more):
    return component(135, file_id, holder, f"m_Radius: {radius}", f"m_Center: {vector(*centre)}", **more)


def instance(file_id, guid, father=0, overrides=(), added=None):
    """Without `added`, it is as Unity wrote it before 2022."""
    entries = [
        f"target: {link(target, guid)}\n      propertyPath: {path}\n      value: {value}\n"
        "      objectReference: {fileID: 0}"
        for target, path, value in overrides
    ]
    lines = [
        f"m_TransformParent: {link(father)}",
        listed("m_Modifications", entries, "    "),
        "m_RemovedComponents: []",
    ]
    if added is not None:
        entries = [
            f"targetCorrespondingSourceObject: {link(target, guid)}\n      insertIndex: -1\n"
            f"      addedObject: {link(each)}"
            for target, each in added
        ]
        lines += ["m_AddedGameObjects: []", listed("m_AddedComponents", entries, "    ")]
    return document(
        1001,
        file_id,
        "m_Modification:",
        *(f"  {line}" for line in lines),
        f"m_SourcePrefab: {link(100100000, guid)}",
    )


def stripped(file_id, source, guid, owner):
    lines = f"m_CorrespondingSourceObject: {link(source, guid)}", f"m_PrefabInstance: {link(owner)}"
    return document(1, file_id, *lines).replace("\n", " stripped\n", 1)


UNPACKED = (
    node(10, "Robot", children=[21], parts=[12], at=(1, 0, 0))
    + document(114, 12, "m_GameObject: {fileID: 10}", "weakSpot: {fileID: 32}")
    + node(20, "Spine", 11, [31, 41], [22], at=(0, 1, 0), scale=(2, 2, 2))
    + component(65, 22, 20, f"m_Size: {vector(0.2, 0.3, 0.1)}", f"m_Center: {vector(0, 0.15, 0)}")
    + node(30, "Head", 21, [51], [32], at=(0, 0.4, 0))
    + sphere(32, 30, 0.05)
    + node(40, "LeftArm", 21, [], [42], at=(-0.1, 0.3, 0), turn=QUARTER_ABOUT_Z)
    + component(
        136, 42, 40, "m_Radius: 0.02", "m_Height: 0.3", "m_Direction: 1", f"m_Center: {vector(0, 0.15, 0)}"
    )
    + node(50, "Visière", 31, [], [52], at=(0, 0, 0.1), scale=(1, 3, 2))
    + component(
        136, 52, 50, "m_Radius: 0.01", "m_Height: 0.1", "m_Direction: 0", f"m_Center: {vector(0.1, 0, 0)}"
    )
)


def on_model(added=((HAND, 7),), hand=HAND):
    """A sphere on the hand of an instance of the arm, which is lifted by 1."""
    lifted = [(ROOT_TRANSFORM, "m_LocalPosition.y", 1)]
    return (
        instance(5, MODEL, 0, lifted, added) + stripped(6, hand, MODEL, 5) + sphere(7, 6, 0.25, (-0.5, 0, 0))
    )


def add(folder, name, data, guid=BASE, settings=""):
    """A file of the project in that folder, with its `.meta`."""
    path = folder / "Assets" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else (HEAD + data).encode())
    path.with_name(f"{path.name}.meta").write_text(f"fileFormatVersion: 2\nguid: {guid}\n{settings}")
    return path


def add_model(folder, fbx=None, name="Models/Arm.fbx", guid=MODEL, more="", **meshes):
    """The file's unit is the centimetre, so at first one of them is a metre in Unity."""
    values = {"globalScale": 100, "useFileScale": 1, "fileIdsGeneration": 2} | meshes
    settings = "ModelImporter:\n  meshes:\n" + "".join(f"    {key}: {each}\n" for key, each in values.items())
    return add(folder, name, (fbx or arm()).data(), guid, settings + more)


def disagreements(path):
    """What Unity would trip over: a link to nothing, or an object that its owner does not list."""
    text = path.read_text("utf-8-sig")
    heads = re.findall(r"^--- !u!\d+ &(-?\d+)( stripped)?", text, re.M)
    plain = re.sub(r"^--- .*", "---", text[text.index("---") :], flags=re.M)
    bodies = [next(iter(each.values())) for each in yaml.load_all(plain, yaml.CBaseLoader)]
    objects = dict(zip((file_id for file_id, _ in heads), bodies, strict=True))
    faults = {"an id repeats"} if len(objects) < len(heads) else set()
    faults |= {
        f"link to {each}" for each in re.findall(r"\{fileID: (-?\d+)}", text) if each not in {*objects, "0"}
    }
    claims, lists = [], []
    for (file_id, is_stripped), body in zip(heads, bodies, strict=True):
        lists += [(file_id, next(iter(each.values()))["fileID"]) for each in body.get("m_Component", [])]
        lists += [(file_id, each["fileID"]) for each in body.get("m_Children", [])]
        for key in ("m_AddedComponents", "m_AddedGameObjects"):
            for each in body.get("m_Modification", {}).get(key, []):
                lists.append(
                    (
                        (file_id, each["targetCorrespondingSourceObject"]["fileID"]),
                        each["addedObject"]["fileID"],
                    )
                )
        for key in () if is_stripped else ("m_GameObject", "m_Father"):
            owner = body.get(key, {}).get("fileID", "0")
            if (owner, " stripped") in heads:
                held_by, source = (
                    objects[owner][each]["fileID"]
                    for each in ("m_PrefabInstance", "m_CorrespondingSourceObject")
                )
                claims += [((held_by, source), file_id)] * (
                    "m_AddedComponents" in objects[held_by]["m_Modification"]
                )
            elif owner != "0":
                claims.append((owner, file_id))
    lists = [each for each in lists if (each[1], " stripped") not in heads]
    return faults | {str(each) for each in {*claims, *lists} if claims.count(each) != lists.count(each)}
