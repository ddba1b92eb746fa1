"""Between QImage, numpy and PNG files."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QBuffer, QIODevice
from PySide6.QtGui import QImage

from rayscope.errors import InputError
from rayscope.formats.files import read_bytes, replace_file

Pixels = NDArray[np.uint8]
"""(height, width, 4): red, green, blue and alpha."""


def to_pixels(image: QImage) -> Pixels:
    rgba = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.frombuffer(rgba.constBits(), np.uint8).reshape(rgba.height(), rgba.width(), 4).copy()


def to_image(pixels: Pixels) -> QImage:
    height, width, _ = pixels.shape
    return QImage(pixels.tobytes(), width, height, QImage.Format.Format_RGBA8888).copy()


def save_png(image: QImage, path: Path) -> None:
    """Makes the folder if need be, as a CI job's output folder is seldom there."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"its folder cannot be made: {error.strerror}", path) from None
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    replace_file(path, bytes(buffer.data().data()))


def load_png(path: Path) -> QImage:
    image = QImage.fromData(read_bytes(path))
    if image.isNull():
        raise InputError("this is not a PNG image", path)
    return image
