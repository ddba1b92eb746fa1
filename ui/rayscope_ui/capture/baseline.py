"""Comparing a screenshot with its baseline."""

import os
import platform
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtGui import QImage

from rayscope.errors import InputError
from rayscope.formats.files import same_file
from rayscope_ui.capture.images import Pixels, load_png, save_png, to_image, to_pixels
from rayscope_ui.capture.screenshot import MADE_WITH
from rayscope_ui.printable import printable

PLATFORM = {"Darwin": "macos"}.get(platform.system(), platform.system().lower())

_MARK = (255, 0, 160, 255)


@dataclass(frozen=True)
class Comparison:
    passed: bool
    message: str
    differing: int | None = None
    """Pixels. None when there was nothing to compare with."""
    region: tuple[int, int, int, int] | None = None
    """Left, top, right and bottom of what differs, ends included."""
    diff: Path | None = None

    def report(self) -> dict[str, Any]:
        return vars(self) | {"diff": str(self.diff) if self.diff else None}


def compare(
    image: QImage, baseline: Path, actual: Path, *, tolerance: float = 0, update: bool = False
) -> Comparison:
    """`tolerance` is the share of pixels that may differ. A failure leaves its diff beside `actual`.

    A baseline of this platform's own, such as `NAME.linux.png`, goes before `NAME.png`.
    """
    own = baseline.parent / f"{baseline.stem}.{PLATFORM}{baseline.suffix}"
    diff_path = actual.with_name(f"{actual.stem}.diff.png")
    for written in [diff_path] if update else [diff_path, actual]:
        if same_file(written, baseline) or same_file(written, own):
            raise InputError("-o would overwrite the baseline; name another file", written)
    baseline = own if os.path.lexists(own) else baseline
    with suppress(OSError):
        diff_path.unlink()
    if update:
        if baseline != own and _from_another_platform(baseline):
            save_png(image, own)
            return Comparison(True, f"Added the baseline {own}, since {baseline.name} is another platform's")
        save_png(image, baseline)
        return Comparison(True, f"Updated the baseline {baseline}")
    if not baseline.exists():
        return Comparison(
            False, f"There is no baseline {baseline}. Look at {actual}, and update to accept it"
        )
    expected = load_png(baseline)
    size = max(image.height(), expected.height()), max(image.width(), expected.width())
    before, after = _padded(expected, size), _padded(image, size)
    changed = (before != after).any(axis=2)
    count = int(changed.sum())
    amount = f"{count:,} of {changed.size:,} pixels differ ({count / changed.size:.3%})"
    if count <= tolerance * changed.size and expected.size() == image.size():
        return Comparison(True, f"Within the tolerance: {amount}" if count else f"Matches {baseline}", count)

    rows, columns = np.nonzero(changed)
    left, top, right, bottom = int(columns.min()), int(rows.min()), int(columns.max()), int(rows.max())
    marked = (before // 4 + 191).astype(np.uint8)
    marked[changed] = _MARK
    save_png(to_image(marked), diff_path)
    sentences = [
        f"Differs from {baseline}: {amount}, within x {left}–{right}, y {top}–{bottom}. See {diff_path}"
    ]
    if expected.size() != image.size():
        was, now = (f"{each.width()}x{each.height()}" for each in (expected, image))
        sentences.append(f"The baseline is {was}, and this is {now}")
    sentences.append(
        f"Baseline: {expected.text(MADE_WITH) or 'unknown Qt'}. This picture: {image.text(MADE_WITH)}"
    )
    if baseline != own and _from_another_platform(baseline):
        sentences.append(f"Updating keeps that baseline, and adds {own.name} for this platform")
    return Comparison(
        False, "\n".join(map(printable, sentences)), count, (left, top, right, bottom), diff_path
    )


def _from_another_platform(baseline: Path) -> bool:
    try:
        made_with = load_png(baseline).text(MADE_WITH)
    except InputError:
        return False
    return bool(made_with) and f" on {platform.system()} " not in made_with


def _padded(image: QImage, size: tuple[int, int]) -> Pixels:
    pixels = np.zeros((*size, 4), np.uint8)
    pixels[: image.height(), : image.width()] = to_pixels(image)
    return pixels
