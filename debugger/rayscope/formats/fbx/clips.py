"""The animation stacks of an FBX file, which are also called takes."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rayscope.errors import InputError
from rayscope.formats.fbx.curves import Curves
from rayscope.formats.fbx.document import Document, Object
from rayscope.formats.fbx.nodes import CHANNELS, Nodes
from rayscope.formats.model_file import first_of
from rayscope.formats.words import quoted
from rayscope.geometry.transforms import Floats, Indices
from rayscope.rig.clip import DEFAULT_RATE, Clip
from rayscope.rig.skeleton import Skeleton

_RATES = dict(
    enumerate((30, 120, 100, 60, 50, 48, 30, 30, 29.97, 29.97, 25, 24, 1000, 23.976, 0, 96, 72, 59.94))
)
"""By `TimeMode`. At 0, the file states its own."""
_CHANNELS = {name.encode(): place for place, name in enumerate(CHANNELS)}
_AXES = {b"d|X": 0, b"d|Y": 1, b"d|Z": 2}
_LATEST_TICK = 2.0**63


@dataclass(frozen=True, eq=False, kw_only=True)
class Take(Clip):
    start: float
    """The second of the file's own timeline at which it begins."""
    keyed: NDArray[np.bool_]
    """(nodes, 3): which positions, turns and scales have keys."""


class _Layer:
    """What drives each channel of the skeleton's nodes. The keys are read when it is first sampled."""

    def __init__(self, layer: Object, document: Document, nodes: Nodes) -> None:
        self._ticks, self._nodes = document.ticks, nodes
        self._drivers: dict[tuple[int, int], Object] = {}
        self.passed_over: set[str] = set()
        for driver in layer.linked("AnimationCurveNode"):
            for target, driven in driver.outputs:
                if driven in _CHANNELS and nodes.numbers.get(target) in nodes.tree.places:
                    self._drivers[nodes.numbers[target], _CHANNELS[driven]] = driver
                elif driven == b"DeformPercent" and _is_ever_set(driver):
                    self.passed_over.add("blend shapes stay still")
        self._keyed = {
            (*place, _AXES[axis]): curve
            for place, driver in self._drivers.items()
            for curve, axis in driver.inputs
            if curve.kind == "AnimationCurve" and axis in _AXES
        }
        self.moves = bool(self._keyed)

    @cached_property
    def keyed(self) -> NDArray[np.bool_]:
        places = self._nodes.tree.places
        keyed = np.zeros((len(places), len(CHANNELS)), bool)
        for node, channel, _ in self._keyed:
            keyed[places[node], channel] = True
        return keyed

    @cached_property
    def _unkeyed(self) -> Floats:
        """The channels, with each driver's own value for the axes that have no curve."""
        channels = self._nodes.channels.copy()
        for place, driver in self._drivers.items():
            own = zip(_AXES, channels[place], strict=True)
            channels[place] = [driver.properties.number(axis.decode(), value) for axis, value in own]
        return channels

    @cached_property
    def curves(self) -> tuple[tuple[Indices, ...], Curves]:
        """With the place of each in the channels."""
        keyed = {place: each.fields for place, each in self._keyed.items() if each.fields.count(b"KeyTime")}
        if not keyed:
            raise InputError("none of its curves has a key")
        return tuple(np.array(list(keyed)).T), Curves(list(keyed.values()), self._ticks)

    def local(self, time: float) -> Floats:
        channels, (places, curves) = self._unkeyed.copy(), self.curves
        channels[places] = curves.at(time)
        return self._nodes.local(channels)[list(self._nodes.tree.places)]


def _is_ever_set(driver: Object) -> bool:
    """Exporters key every blend shape in every clip, mostly with zeros."""
    with suppress(InputError):
        return any(each.fields.numbers(b"KeyValueFloat").any() for each in driver.linked("AnimationCurve"))
    return False


def _clip(
    path: Path, name: str, stack: Object, layer: _Layer, document: Document, skeleton: Skeleton
) -> Clip:
    start, stop = (
        stack.properties.number(end, largest=_LATEST_TICK) / document.ticks
        for end in ("LocalStart", "LocalStop")
    )
    if stop <= start:
        start, stop = layer.curves[1].span
    settings = document.settings
    rate = _RATES.get(int(settings.number("TimeMode"))) or settings.number("CustomFrameRate")

    def sample(time: float) -> Floats:
        try:
            return layer.local(start + time)
        except InputError as error:
            raise InputError(f"the clip {quoted(name)} is damaged: {error.cause}", path) from None

    rate = float(rate) if rate > 0 else DEFAULT_RATE
    return Take(name, rate, stop - start, skeleton.names, sample, skeleton, start=start, keyed=layer.keyed)


def read_clips(
    path: Path, document: Document, nodes: Nodes, skeleton: Skeleton, warnings: list[str]
) -> list[Clip]:
    """A stack that moves nothing is none, such as the `Take 001` that Mixamo's files start with."""
    clips = []
    notes: dict[str, list[str]] = {}
    layers = {each: _Layer(each, document, nodes) for each in document.all("AnimationLayer")}
    for index, stack in enumerate(document.all("AnimationStack")):
        name = stack.name or str(index)
        own = [layers[each] for each in stack.linked("AnimationLayer")]
        moving = [layer for layer in own if layer.moves]
        causes = {cause for layer in own for cause in layer.passed_over}
        for cause in sorted(causes | ({"only the first layer plays"} if moving[1:] else set())):
            notes.setdefault(cause, []).append(name)
        try:
            clips += [_clip(path, name, stack, layer, document, skeleton) for layer in moving[:1]]
        except InputError as error:
            warnings.append(f"the clip {quoted(name)} is left out: {error.cause}")
    warnings += [f"{cause} in the clip {first_of(names)}" for cause, names in notes.items()]
    return clips
