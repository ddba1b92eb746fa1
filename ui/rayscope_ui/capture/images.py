"""Between QImage, numpy and PNG files."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QBuffer, QIODevice
from PySide6.QtGui import QImage

from rayscope.errors import InputError
from rayscope.formats.files import make_folder, read_bytes, replace_file

Pixels = NDArray[np.uint8]
"""(height, width, 4): red, green, blue and alpha."""

_PNG_START = b"\x89PNG"


def to_pixels(image: QImage) -> Pixels:
    rgba = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.frombuffer(rgba.constBits(), np.uint8).reshape(rgba.height(), rgba.width(), 4).copy()


def to_image(pixels: Pixels) -> QImage:
    height, width, _ = pixels.shape
    return QImage(pixels.tobytes(), width, height, QImage.Format.Format_RGBA8888).copy()


def png_bytes(image: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def save_png(image: QImage, path: Path) -> None:
    """Replaces only a picture. Makes the folder if need be, as a CI job's output folder is seldom there."""
    # A name is enough, since Git LFS leaves a line of text in place of a picture that it has not fetched.
    named_png = os.path.realpath(path).lower().endswith(".png")
    if not named_png and os.path.lexists(path) and read_bytes(path)[:4] not in (b"", _PNG_START):
        raise InputError("this is not a PNG image, so it is not replaced with one; name another file", path)
    make_folder(path.parent)
    replace_file(path, png_bytes(image))


def load_png(path: Path) -> QImage:
    image = QImage.fromData(read_bytes(path))
    if image.isNull():
        raise InputError("this is not a PNG image", path)
    return image
