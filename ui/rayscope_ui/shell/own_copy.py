"""Samples are never written to. Saving one gives the user a copy, with its files beside it."""

from pathlib import Path

from rayscope.errors import InputError
from rayscope.formats.files import read_bytes, replace_file
from rayscope.scene.model import Scene
from rayscope_ui.document import Document


def save_own_copy(document: Document, path: Path, stamped: Scene) -> None:
    named = {document.folder / name for name in stamped.files}
    read = {source for file in document.setup.files for source in file.sources}
    own = [source for source in named | read if source.parent.resolve() == document.folder.resolve()]
    folder = document.source.folder_once_saved(path)
    copies = {folder / source.name: read_bytes(source) for source in own}
    for target, data in copies.items():
        if target.exists() and read_bytes(target) != data:
            raise InputError("the sample needs a file of this name beside it; choose another folder", target)
    for target, data in copies.items():
        if not target.exists():
            replace_file(target, data)
    document.save(path, stamped, files_from=folder)
