"""The clips of a prefab's models, and of the other models that its animators play."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from rayscope.errors import InputError, located
from rayscope.formats.fbx.clips import Take
from rayscope.formats.model_file import first_of
from rayscope.formats.words import quoted
from rayscope.games.unity.documents import ANIMATOR, Link
from rayscope.games.unity.hierarchy import Hierarchy
from rayscope.games.unity.model import Model, split
from rayscope.geometry.transforms import Floats, affine
from rayscope.rig.clip import Clip
from rayscope.values import counted

MOST_FILES = 128
"""That animators bring, with the controllers themselves."""
MOST_CLIPS = 4096

_PLAYED = re.compile(r"m_(?:Motion|OverrideClip|Controller): \{fileID: -?\d{1,20},\s+guid: (\w{32})")
_CONTROLLERS = (".controller", ".overridecontroller")
_BORROWED = "is a humanoid's from another model, and plays bone for bone, without Unity's retargeting"
_UNNAMED = ("mixamo.com", "Take 001")


def _bare(name: str) -> str:
    """Without its namespace, which differs from one Mixamo character to the next."""
    return name.rpartition(":")[2]


class _Binding:
    """Which nodes of a prefab a model's takes move: as in Unity, those in the same place of the tree."""

    def __init__(self, hierarchy: Hierarchy, model: Model) -> None:
        self._model, is_own = model, model in hierarchy.models
        names = [_bare(holder.name) for holder in hierarchy.holders]
        by_name: dict[str, list[int]] = {}
        for node in hierarchy.tree.places:
            by_name.setdefault(names[node], []).append(node)
        pairs: dict[int, int] = {}
        named: set[int] = set()
        tops = {_bare(each.names[node]) for each in hierarchy.models for node in each.tops}
        for track, source in enumerate(model.placed.tolist()):
            above = model.parents[source]
            expected = model.own_names[above], model.names[above]
            for node in by_name.get(_bare(model.names[source]), []) if above >= 0 else ():
                named.add(node)
                parent = hierarchy.parents[node]
                is_at_top = is_own or names[node] in tops or hierarchy.has(parent, ANIMATOR)
                if parent >= 0 and (
                    names[parent] in map(_bare, expected) or (above == model.root and is_at_top)
                ):
                    pairs.setdefault(node, track)
        bones = hierarchy.rigged or set(hierarchy.tree.bones)
        self.elsewhere = [hierarchy.tree.names[node] for node in sorted((named & bones) - pairs.keys())]
        """Bones that the model has too, but under other parents."""
        self.fits = bool(pairs) and (
            is_own or (not self.elsewhere and 2 * len(bones & pairs.keys()) > len(bones))
        )
        self.is_borrowed = model.is_humanoid and not is_own
        self._tracks = np.array(list(pairs.values()), np.intp)
        self._names = tuple(hierarchy.tree.names[node] for node in pairs)
        self._rest = split(hierarchy.local[list(pairs)])
        self._taken = np.ones((len(pairs), 3), bool)
        if self.is_borrowed:
            # A humanoid keeps its own proportions: only the hips, where legs and spine part, shift.
            children = Counter(hierarchy.parents[bone] for bone in bones)
            hips = min((node for node in pairs if children[node] > 2), default=0)
            self._taken[:, 0], self._taken[:, 2] = [node <= hips for node in pairs], False

    def _sample(self, take: Take, keyed: NDArray[np.bool_], start: float, time: float) -> Floats:
        """What has no keys stays as the prefab has it."""
        local = self._model.imported(
            take.sample(start + time)[self._tracks], self._model.placed[self._tracks]
        )
        (positions, turns, scales), rest = split(local), self._rest
        return affine(
            np.where(keyed[:, 0, None], positions, rest[0]),
            np.where(keyed[:, 1, None, None], turns, rest[1]),
            np.where(keyed[:, 2, None], scales, rest[2]),
        )

    def clips(self) -> Iterator[Clip]:
        """As the import settings cut and name them, or else each take whole."""
        model = self._model
        takes = {take.name: take for take in model.file.asset.clips if isinstance(take, Take)}
        cuts = model.importer["animations"]["clipAnimations"].entries[:MOST_CLIPS]
        for cut in cuts:
            if take := takes.get(cut["takeName"].text):
                first, last = (
                    cut[key].number(0) / take.rate - take.start for key in ("firstFrame", "lastFrame")
                )
                yield self._clip(cut["name"].text, take, take.clamped(first), take.clamped(last))
        if not any(cut["takeName"].text in takes for cut in cuts):
            yield from (self._clip(name, take, 0.0, take.duration) for name, take in takes.items())

    def _clip(self, name: str, take: Take, start: float, end: float) -> Clip:
        name = self._model.path.stem.rpartition("@")[2] if name in _UNNAMED else name
        sample = partial(self._sample, take, take.keyed[self._tracks] & self._taken, start)
        return Clip(name, take.rate, max(end - start, 0.0), self._names, sample)


class Clips:
    def __init__(self, hierarchy: Hierarchy) -> None:
        self._hierarchy, self._prefab = hierarchy, hierarchy.prefab
        self.clips: list[Clip] = []
        self.warnings: list[str] = []
        self.clip_warnings: dict[str, str] = {}
        instanced = [holder.origin[0] for holder in hierarchy.holders if holder.origin]
        own, strange = dict.fromkeys([*hierarchy.models, *instanced]), []
        for model in own | self._played():
            if model.file.asset.clips and not self.add(model) and model not in own:
                strange.append(model.path.name)
        if strange:
            self.warnings.append(
                f"the clips of {first_of(strange)} are left out: they were made for another skeleton"
            )

    def add(self, model: Model) -> bool:
        """False if its clips do not fit."""
        binding = _Binding(self._hierarchy, model)
        cause = _BORROWED if binding.is_borrowed else ""
        if binding.elsewhere:
            cause = f"does not move {first_of(binding.elsewhere)}, which the prefab hangs from another parent"
        for clip in binding.clips() if binding.fits else ():
            self.clips.append(clip)
            if cause:
                self.clip_warnings[clip.name] = located(
                    f"the clip {quoted(clip.name)} {cause}", self._prefab.source.path
                )
        return binding.fits

    def _played(self) -> dict[Model, None]:
        links = (animator.links.get("m_Controller") for animator in self._hierarchy.of_kind(ANIMATOR))
        guids = list(dict.fromkeys(link.guid for link in links if isinstance(link, Link) and link.guid))
        models: dict[Model, None] = {}
        lost = 0
        # The list grows as controllers name their clips and each other.
        for guid in islice(guids, MOST_FILES):
            try:
                if (path := self._prefab.project.file(guid)) and path.suffix.lower() in _CONTROLLERS:
                    guids[:] = dict.fromkeys([*guids, *_PLAYED.findall(self._prefab.read(path).text)])
                else:
                    models[self._prefab.model(guid)] = None
            except InputError:
                lost += 1
        if lost:
            files = counted(lost, "file")
            self.warnings.append(f"left out {files} of its animators: only the project's FBX clips are read")
        if guids[MOST_FILES:]:
            self.warnings.append(
                f"its animators play more than {MOST_FILES} files, and the rest are left out"
            )
        return models
