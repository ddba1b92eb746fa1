"""The files of a Godot project, and how they refer to each other."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from rayscope.errors import InputError
from rayscope.formats.files import MEGABYTE, digest
from rayscope.formats.lookup import Finder
from rayscope.formats.text import TextFile, read_text
from rayscope.games.godot.syntax import MOST_VALUES, Allowance, Call, Document, Section

MOST_MEGABYTES = 128
MOST_FILES = 2000
MOST_NODES = 100_000
RESOURCE_ROOT = "res://"

_MOST_SEARCHED = 20_000
_UID = re.compile(rb'uid="(uid://\w+)"')
_GODOT_4_FORMAT = 3


def project_root(folder: Path) -> Path | None:
    """The nearest folder, from this one upwards, that holds a `project.godot`."""
    return next((each for each in _upwards(folder) if os.path.isfile(each / "project.godot")), None)  # noqa: PTH113


def _upwards(folder: Path) -> list[Path]:
    start = Path(os.path.abspath(folder))  # noqa: PTH100 (links stay as Godot sees them)
    return [start, *start.parents]


class Project:
    """It serves one reading, in which each file is read once."""

    def __init__(self, scene: Path, encoding: str | None = None) -> None:
        self.encoding = encoding
        self.sources: dict[Path, str] = {}
        self._root = project_root(scene.parent)
        self._finder = Finder()
        self._documents: dict[Path, Document] = {}
        self._found: dict[Section, Path | None] = {}
        self._values = Allowance(MOST_VALUES, "lines and values")
        self._bytes = Allowance(MOST_MEGABYTES * MEGABYTE, "bytes of text")
        self._files = Allowance(MOST_FILES, "files")

    def document(self, path: Path) -> Document:
        if (real := path.resolve()) not in self._documents:
            source = read_text(path, MOST_MEGABYTES * MEGABYTE, self.encoding)
            self.sources[path] = digest(source.data)
            self._documents[real] = self.parsed(source)
        return self._documents[real]

    def parsed(self, source: TextFile) -> Document:
        self._files.spend()
        self._bytes.spend(len(source.data))
        Allowance(MOST_NODES, "nodes").spend(source.text.count("\n[node "))
        document = Document(source, self._values)
        for header in document.all("gd_scene") + document.all("gd_resource"):
            if header.attributes.value("format", float(_GODOT_4_FORMAT)) < _GODOT_4_FORMAT:
                raise header.error(
                    "this file is from Godot 3 or older, whose shapes are laid out differently. "
                    "Only Godot 4 is read: convert the project there, and save the scene again"
                )
        return document

    def file(self, written: str, beside: Path, uid: str = "") -> Path | None:
        """What the file `beside` means by a path. One that has moved is found by its id, as in Godot."""
        name = written.removeprefix(RESOURCE_ROOT)
        # Outside a project, any folder above may have been its root.
        roots = [self._root] if self._root else _upwards(beside.parent)
        for folder in [beside.parent] if name == written else roots:
            if found := self._finder.file(folder, name):
                return found
        if self._root is None:
            return self._finder.file(beside.parent, name.rpartition("/")[2])
        return self._by_uid.get(uid or written) if (uid or written).startswith("uid://") else None

    def external(self, section: Section) -> Path | None:
        """The file of an `[ext_resource]`."""
        if section not in self._found:
            self._found[section] = self.file(
                section.text("path"), section.document.source.path, section.text("uid")
            )
        return self._found[section]

    def resource(self, document: Document, reference: Any) -> Section | None:
        """What a value in the document refers to. None if that is missing, or in a binary file."""
        if not isinstance(reference, Call):
            return None
        if reference.name == "Resource":
            return self._text_resource(self.file(reference.text, document.source.path))
        section = document.resources.get((reference.name, reference.text))
        is_external = section and section.kind == "ext_resource"
        return self._text_resource(self.external(section)) if section and is_external else section

    def _text_resource(self, path: Path | None) -> Section | None:
        if path is None or path.suffix.lower() != ".tres":
            return None
        if not (sections := self.document(path).all("resource")):
            raise InputError("it holds no [resource]", path)
        return sections[0]

    @cached_property
    def _by_uid(self) -> dict[str, Path]:
        found: dict[str, Path] = {}
        for path in islice(_entries(self._root), _MOST_SEARCHED) if self._root else ():
            if path.suffix in (".tscn", ".tres", ".import") and path.is_file():
                with suppress(OSError), path.open("rb") as stream:
                    start = stream.read(300)
                    is_settings = path.suffix == ".import"
                    if uid := _UID.search(start if is_settings else start.partition(b"]")[0]):
                        found[uid[1].decode()] = path.with_suffix("") if is_settings else path
        return found


def _entries(root: Path) -> Iterator[Path]:
    """All below it, but for the hidden folders that Godot ignores."""
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(folder, name) for name in (*names, *folders))
