"""The skeletons that Godot's importer makes of a model's nodes, and the names that it gives them all."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

from rayscope.games.godot.model_source import ModelSource
from rayscope.rig.skeleton import depth_levels

SKELETON = "Skeleton3D"
NEWEST_NAMING = 2
"""The importer's naming version since Godot 4.5. Version 1 came with 4.2."""


def node_name(name: str) -> str:
    return re.sub(r'[.:@/"%]', "_", name)


class Names:
    """Hands out each name once, and numbers its repeats from 2."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken = set(taken)
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))

    def unique(self, name: str, joiner: str = "") -> str:
        free = name
        while free in self.taken:
            free = f"{name}{joiner}{next(self._numbers[name + joiner])}"
        self.taken.add(free)
        return free


class Layout:
    def __init__(self, source: ModelSource, naming: int, all_bones: bool) -> None:
        """`all_bones` is the option Import as Skeleton Bones."""
        self._source, self._naming = source, naming
        self._parents = source.file.tree.parents
        self.depths = {
            node: depth for depth, level in enumerate(depth_levels(self._parents)) for node in level.tolist()
        }
        self.children: dict[int, list[int]] = defaultdict(list)
        for node, parent in enumerate(self._parents):
            self.children[parent].append(node)
        self.skeletons = self._skeletons([*source.skins, self.children[-1] * all_bones], all_bones)
        """By the node that each hangs from, or -1: its bones, in the order of their indices."""
        self.skeleton_of = {bone: holder for holder, bones in self.skeletons.items() for bone in bones}
        self.names = self._names()

    def below(self, tops: list[int]) -> Iterator[int]:
        """These and their descendants, depth first."""
        waiting = tops[::-1]
        while waiting:
            yield (node := waiting.pop())
            waiting += self.children[node][::-1]

    def _tops(self, joints: list[int]) -> set[int]:
        """The siblings that hold all of a skin's joints."""
        members = set(joints)
        tops = {joint for joint in joints if self._parents[joint] not in members}
        while len({self._parents[top] for top in tops}) > 1:
            deepest = max(self.depths[top] for top in tops)
            tops = {self._parents[top] if self.depths[top] == deepest else top for top in tops}
        return tops

    def _skeletons(self, skins: list[list[int]], all_bones: bool) -> dict[int, list[int]]:
        """Skins that touch share a skeleton. Before Godot 4.5, all that hangs from a bone is one too."""
        tops = {top for joints in skins for top in self._tops(joints)}
        holding = {joint for joints in skins for joint in joints}
        for node in reversed(self.depths):
            holding |= {self._parents[node]} if node in holding else set()
        takes_all = all_bones or self._naming < NEWEST_NAMING
        skeletons: dict[int, list[int]] = {}
        holders: dict[int, int] = {}
        for node in self.below(self.children[-1]):
            parent = self._parents[node]
            is_bare_skin = node in self._source.skinned and not self.children[node]
            if node in tops or (parent in holders and (node in holding or (takes_all and not is_bare_skin))):
                holders[node] = holders.get(parent, parent)
                skeletons.setdefault(holders[node], []).append(node)
        return skeletons

    def _names(self) -> dict[int, str]:
        """A name that is taken gets a number. In a glTF the bones choose last, and in an FBX first."""
        source, names = self._source, {}
        shared = Names([SKELETON, *([node_name(source.scene_name)] if self._naming == 0 else [])])
        meshes = set(source.file.tree.meshes)

        def name_nodes(order: Iterable[int]) -> None:
            for node in order:
                if node not in self.skeleton_of:
                    unnamed = "Mesh" if node in meshes else "Node"
                    names[node] = shared.unique(node_name(source.names[node] or unnamed))

        if not source.is_fbx:
            name_nodes(range(len(self._parents)))
        before = set(shared.taken)
        for bones in self.skeletons.values():
            own = shared if self._naming < NEWEST_NAMING else Names(before)
            for bone in bones:
                names[bone] = own.unique(re.sub("[:/]", "_", source.names[bone]) or "bone", "_")
                shared.taken.add(names[bone])
        if source.is_fbx:
            name_nodes(self.depths)
        return names
