"""Frames into a GIF. They share one palette and are not dithered, so what stands still costs no bytes."""

import io
import zlib
from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from rayscope.progress import Progress, unwatched
from rayscope_ui.capture.images import Pixels

_COLOURS = 255
"""The last of the 256 stands for a pixel that has not changed."""
_EXACT = 48
"""The commonest colours, which are the flat ones of the theme, keep their very values."""
_BATCH = 8192
_UNSEEN = 255

Packed = NDArray[np.uint32]
"""Each colour as one number, with red in its lowest byte."""


def _channels(colours: Packed) -> NDArray[np.uint8]:
    return np.ascontiguousarray(colours, "<u4").view(np.uint8).reshape(-1, 4)[:, :3]


class Gif:
    def __init__(self) -> None:
        self._frames: list[bytes] = []
        self._milliseconds: list[int] = []
        self._counts: Counter[int] = Counter()
        self._last: Packed | None = None

    @property
    def size(self) -> tuple[int, int]:
        assert self._last is not None
        return self._last.shape[1], self._last.shape[0]

    def add(self, pixels: Pixels, milliseconds: int) -> None:
        """A frame of another size than the first is cut or padded to it."""
        frame = pixels.view("<u4")[..., 0] & np.uint32(0xFFFFFF)
        fresh = frame.ravel()
        if self._last is not None:
            height, width = self._last.shape
            frame = frame[:height, :width]
            frame = np.pad(frame, ((0, height - frame.shape[0]), (0, width - frame.shape[1])), "edge")
            fresh = frame[frame != self._last]
        colours, counts = np.unique(fresh, return_counts=True)
        self._counts.update(dict(zip(colours.tolist(), counts.tolist(), strict=True)))
        self._frames.append(zlib.compress(frame.tobytes(), 1))
        self._milliseconds.append(milliseconds)
        self._last = frame

    def _palette(self) -> NDArray[np.uint8]:
        ranked = np.array(sorted(self._counts.items(), key=lambda pair: (-pair[1], pair[0])))
        colours = _channels(ranked[:, 0])
        if len(colours) <= _COLOURS:
            return colours
        # By its logarithm, a colour's count leaves room for the rare ones, such as a thin red ray's.
        rest = np.repeat(colours[_EXACT:], np.log2(ranked[_EXACT:, 1]).astype(int) + 1, axis=0)
        cut = Image.fromarray(rest[None]).quantize(_COLOURS - _EXACT, Image.Quantize.MAXCOVERAGE, kmeans=2000)
        shared = np.array(cut.getpalette(), np.uint8).reshape(-1, 3)[: _COLOURS - _EXACT]
        return np.concatenate([colours[:_EXACT], shared])

    def encoded(self, progress: Progress = unwatched) -> bytes:
        """It loops for ever."""
        palette, nearest = self._palette(), np.full(1 << 24, _UNSEEN, np.uint8)
        # Pillow's own mapping looks only at each channel's top bits, which tints the flat colours.
        seen, inks = np.array(list(self._counts), np.uint32), palette.astype(np.int32)
        for batch in np.array_split(seen, len(seen) // _BATCH + 1):
            nearest[batch] = ((inks**2).sum(axis=1) - _channels(batch) @ (2 * inks.T)).argmin(axis=1)
        table = palette.tobytes().ljust(768, b"\0")

        def images() -> Iterator[Image.Image]:
            for done, data in enumerate(self._frames):
                progress(done / len(self._frames))
                indices = nearest[np.frombuffer(zlib.decompress(data), "<u4")]
                image = Image.frombytes("P", self.size, indices.tobytes())
                image.putpalette(table)
                yield image

        frames, file = images(), io.BytesIO()
        options = {
            "duration": self._milliseconds,
            "loop": 0,
            "disposal": 1,
            "optimize": True,
            "palette": table,
        }
        next(frames).save(file, "GIF", save_all=True, append_images=frames, **options)
        return file.getvalue()
