"""A QC of a character whose mesh is a box on each bone. As he comes, his hitboxes are those boxes."""

from itertools import product

from rayscope.scene.opening import open_files

# Bone → parent, joint from the parent's, hit group, and the corners of its box. He faces -Y.
_TRUNK = {
    "Pelvis": ("", (0, 0, 38), 3, (-7, -4, -4, 7, 4, 6)),
    "Spine": ("Pelvis", (0, 0, 6), 2, (-8, -4, 0, 8, 4, 18)),
    "Head": ("Spine", (0, 0, 18), 1, (-4, -4, 0, 4, 4, 10)),
}


def _limbs(side, x):
    arm, leg = (4, 6) if side == "L" else (5, 7)
    return {
        f"{side} UpperArm": ("Spine", (8 * x, 0, 15), arm, (0, -2.5, -2.5, 12 * x, 2.5, 2.5)),
        f"{side} Forearm": (f"{side} UpperArm", (12 * x, 0, 0), arm, (0, -2, -2, 11 * x, 2, 2)),
        f"{side} Hand": (f"{side} Forearm", (11 * x, 0, 0), arm, (0, -2, -2, 6 * x, 2, 2)),
        f"{side} Thigh": ("Pelvis", (4 * x, 0, -3), leg, (-3, -3, -17, 3, 3, 0)),
        f"{side} Calf": (f"{side} Thigh", (0, 0, -17), leg, (-3, -3, -18, 3, 3, 0)),
    }


BONES = _TRUNK | _limbs("L", 1) | _limbs("R", -1)
BOXES = {bone: (group, bone, box) for bone, (_, _, group, box) in BONES.items()}
_QUADS = ((0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5))


def _joint(bone):
    parent, offset = BONES[bone][:2]
    return [a + b for a, b in zip(_joint(parent), offset, strict=True)] if parent else offset


def _smd(lifts=(0,), flesh=()):
    """In each frame the spine is lifted off the pelvis by so much."""
    names = list(BONES)
    lines = ["version 1", "nodes"]
    lines += [f'{at} "{bone}" {names.index(BONES[bone][0]) if at else -1}' for at, bone in enumerate(names)]
    lines += ["end", "skeleton"]
    for time, lift in enumerate(lifts):
        lines.append(f"time {time}")
        for at, (bone, (_, (x, y, z), _, _)) in enumerate(BONES.items()):
            lines.append(f"{at} {x} {y} {z + lift * (bone == 'Spine')} 0 0 0")
    lines += ["end", "triangles"]
    for bone, box in flesh:
        ranges = [(at + box[axis], at + box[axis + 3]) for axis, at in enumerate(_joint(bone))]
        corners = [f"{names.index(bone)} {x} {y} {z} 0 0 1 0 0" for x, y, z in product(*ranges)]
        for a, b, c, d in _QUADS:
            lines += ["skin", *(corners[at] for at in (a, b, c)), "skin", *(corners[at] for at in (a, c, d))]
    return "\n".join([*lines, "end", ""])


def write_man(folder, boxes=None, flesh=None, clips=None, hidden=(), mesh=True):
    """`boxes` and `flesh` change or add (group, bone, box) by a name, or with None remove it."""
    shown = [each[1:] for each in (BOXES | (flesh or {})).values() if each and mesh]
    (folder / "man.smd").write_text(_smd(flesh=shown))
    lines = ['$body "body" "man"']
    if hidden:
        (folder / "gear.smd").write_text(_smd(flesh=hidden))
        lines.append('$bodygroup "gear"\n{\nblank\nstudio "gear"\n}')
    for name, lifts in (clips or {}).items():
        (folder / f"{name}.smd").write_text(_smd(lifts))
        lines.append(f'$sequence "{name}" "{name}"')
    for group, bone, box in filter(None, (BOXES | (boxes or {})).values()):
        lines.append(f'$hbox {group} "{bone}" {" ".join(map(str, box))}')
    (folder / "man.qc").write_text("\n".join([*lines, ""]))
    return folder / "man.qc"


def man(folder, *arguments, **keywords):
    return open_files([write_man(folder, *arguments, **keywords)]).setup().character


def regrouped(groups):
    return {bone: (group, *BOXES[bone][1:]) for bone, group in groups.items()}


def reshaped(bone, box):
    return {bone: (*BOXES[bone][:2], box)}
