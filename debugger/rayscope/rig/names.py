"""What a bone's name says about it, across the naming habits of engines and tools."""

import re
from typing import Literal

Side = Literal["left", "right"]
Part = Literal[
    "pelvis", "spine", "chest", "neck", "head", "clavicle", "upper_arm", "forearm", "hand",
    "thigh", "calf", "foot", "toe", "tail",
]  # fmt: skip

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_RIG_PREFIX = re.compile(r"^.*[:|]|valvebiped|mixamorig\d*|bip\d+", re.I)
_SIDES: dict[str, Side] = {"l": "left", "left": "left", "r": "right", "right": "right"}
_OPPOSITES = {"l": "r", "r": "l", "left": "right", "right": "left"}
_GLUED_SIDE = re.compile(
    r"(left|right|l|r)((?:upper|lower|up|fore|f)?(?:arm|leg|thigh|calf|shin|knee|foot|ankle|toes?|hand|wrist|"
    r"palm|shoulder|collar|clavicle|elbow|hip|femur|tibia|humerus|radius|finger|thumb)\w*)"
)

# Tried in order on the name's words run together, so the more particular come first.
_PARTS: tuple[tuple[Part, str], ...] = (
    ("toe", r"toe|ball$"),
    ("foot", r"foot|ankle|paw|hoof"),
    ("hand", r"hand|wrist|palm"),
    ("forearm", r"forearm|farm|lowerarm|armlower|lowarm|elbow|radius"),
    ("clavicle", r"clavicle|collar"),
    ("upper_arm", r"arm(?!ature|ou?r)|humerus|shldr"),
    ("clavicle", r"shoulder"),
    ("thigh", r"thigh|upleg|upperleg|legupper|femur"),
    ("calf", r"calf|shin|knee|leg|tibia"),
    ("head", r"head|skull"),
    ("neck", r"neck"),
    ("tail", r"tail"),
    ("chest", r"chest|upperspine|ribcage|thorax"),
    ("spine", r"spine|torso|back$|abdomen|belly|waist"),
    ("pelvis", r"pelvis|hip"),
)
_DETAIL = re.compile(
    r"finger|thumb|index|middle|ring|pinky|little|twist|roll|helper|jiggle|ik|pole|target|weapon|gun|attach|"
    r"socket|prop|nub|end|tip|top|eye\w*|jaw|tongue|teeth|lips?|brow|cheek|nose|ear|hair|face|cam|camera|lock|"
    r"dummy|hlp|ctrl|bicep|ulna|trapezius|latt|pectoral|cloth|holster|forward|driver|armou?r|pad|corrective|"
    r"item|slot|sckt|scapula|breast|skirt|cape|fk|antenna"
)
_PLACES = ("middle", "forward")
"""Beside a leg, the neck or the back, these say which one is meant. Elsewhere they name a detail."""
_PLACED = re.compile(r"leg|neck|back|spine|tail")


def words(name: str) -> list[str]:
    """`Bip01 L UpperArm` → l, upper, arm. `lfarm` → l, farm."""
    found: list[str] = []
    for word in map(str.lower, _WORD.findall(_RIG_PREFIX.sub("", name))):
        glued = _GLUED_SIDE.fullmatch(word)
        found += glued.groups() if glued else [word]
    return found


def side_of(name: str) -> Side | None:
    """Blender's ending goes before any other word: `PalmR.L` is the left ring finger's palm."""
    found = [name[-1].lower()] if name.endswith((".L", ".R")) else words(name)
    return next((_SIDES[word] for word in found if word in _SIDES), None)


def unsided(name: str) -> str:
    """The name's words but its side, run together: twins share it."""
    return "".join(word for word in words(name) if word not in _SIDES)


def other_sides(name: str) -> list[str]:
    """How the twin might be spelt: `Bip01 L Arm` → `Bip01 R Arm`, `lfarm` → `rfarm`."""
    spellings = []
    for found in re.finditer("left|right|l|r", name, re.I):
        old = found[0]
        new = _OPPOSITES[old.lower()]
        new = new.upper() if old.isupper() else new.title() if old.istitle() else new
        spellings.append(name[: found.start()] + new + name[found.end() :])
    return [each for each in spellings if side_of(each) != side_of(name) and unsided(each) == unsided(name)]


def is_detail(name: str) -> bool:
    """A finger, a part of the face, or a helper that is no part of the body."""
    placed = _PLACED.search(unsided(name))
    return any(_DETAIL.fullmatch(word) and not (placed and word in _PLACES) for word in words(name))


def part_of(name: str) -> Part | None:
    if is_detail(name):
        return None
    stem = unsided(name)
    part = next((part for part, pattern in _PARTS if re.search(pattern, stem)), None)
    # Motion capture names a bone after the joint that it starts at.
    return "thigh" if part == "pelvis" and stem == "hip" and side_of(name) else part
