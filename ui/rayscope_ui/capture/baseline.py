"""Comparing a screenshot with its baseline."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtGui import QImage

from rayscope_ui.capture.images import Pixels, load_png, save_png, to_image, to_pixels
from rayscope_ui.capture.screenshot import MADE_WITH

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
    """`tolerance` is the share of pixels that may differ. A failure leaves its diff beside `actual`."""
    diff_path = actual.with_name(f"{actual.stem}.diff.png")
    if diff_path.is_file():
        diff_path.unlink()
    if update:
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
    return Comparison(False, "\n".join(sentences), count, (left, top, right, bottom), diff_path)


def _padded(image: QImage, size: tuple[int, int]) -> Pixels:
    pixels = np.zeros((*size, 4), np.uint8)
    pixels[: image.height(), : image.width()] = to_pixels(image)
    return pixels
