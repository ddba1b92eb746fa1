"""An `.fbx` that a QC names, read as its `.smd` files are."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from rayscope.errors import InputError, located
from rayscope.rig.clip import DEFAULT_RATE, Clip

_SAME_SCALE = 0.01
_SCALED = "its bones are scaled, which hitboxes are not, so the two may not match; apply the scale"


class FbxModel:
    def __init__(self, path: Path, encoding: str | None = None) -> None:
        from rayscope.formats.fbx import read_fbx

        try:
            asset = read_fbx(path, encoding)
        except InputError as error:
            raise InputError(error.cause, path) from None
        assert asset.skeleton
        self.skeleton, self.skin, self.digest = asset.skeleton, asset.skin, asset.sources[path]
        self._take = next(iter(asset.clips), None)
        self.rate = self._take.rate if self._take else DEFAULT_RATE
        axes = self.skeleton.in_world(self.skeleton.rest)[: len(self.skeleton.bones), :3, :3]
        is_scaled = np.abs(np.linalg.norm(axes, axis=1) - 1).max() > _SAME_SCALE
        self.warnings = asset.warnings + (located(_SCALED, path),) * bool(is_scaled)

    def clip(self, name: str, rate: float) -> Clip:
        """The frames of its first take at this rate, or else its one pose."""
        take, skeleton = self._take, self.skeleton
        if take is None:
            return Clip(name, rate, 0.0, skeleton.names, lambda _: skeleton.rest, skeleton)
        speed = rate / take.rate
        return replace(
            take,
            name=name,
            rate=rate,
            duration=take.duration / speed,
            sample=lambda time: take.sample(time * speed),
        )
