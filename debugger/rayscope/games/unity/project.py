"""Finding a project's files by the GUIDs in the `.meta` files beside them."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MOST_ENTRIES = 1_000_000
"""Files and folders that one search lists."""

_MODELS = ("fbx", "blend", "obj", "dae", "gltf", "glb", "vrm", "3ds", "max", "ma", "mb")
_WANTED = tuple(f".{suffix}.meta" for suffix in ("prefab", "controller", "overridecontroller", *_MODELS))
"""Most of a project's files are textures and scripts, whose `.meta` files need not be opened."""
_GUID = re.compile(rb"guid: *([0-9a-f]{32})")
_HEAD = 256
_exists = os.path.exists
"""Unlike `Path.exists`, it never raises."""


def meta_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.meta")


def _folders(start: Path) -> list[Path]:
    """Where to look, nearest first: outwards to the top of the project or package, and in its packages."""
    line = [start, *start.parents]
    for place, folder in enumerate(line[:-1]):
        if (
            folder.name in ("Assets", "Packages")
            and _exists(folder.with_name("Assets"))
            and not _exists(meta_of(folder))
        ):
            return [
                *line[:place],
                *(folder.parent / name for name in ("Assets", "Packages", "Library/PackageCache")),
            ]
    # Outside a project, only what plainly belongs together is searched.
    top = next((place for place, folder in enumerate(line) if _exists(meta_of(folder / "package.json"))), 0)
    while line[top].name and (_exists(meta_of(line[top])) or line[top].name.lower().startswith("prefab")):
        top += 1
    return line[: top + 1]


def _metas(folders: list[Path]) -> Iterator[str]:
    listed, seen = 0, set()
    for top in folders:
        for folder, inner, names in os.walk(top, followlinks=True):
            listed += 1 + len(names)
            if listed > MOST_ENTRIES:
                return
            if (real := os.path.realpath(folder)) in seen:
                inner.clear()
                continue
            seen.add(real)
            inner[:] = sorted(name for name in inner if not name.startswith("."))
            yield from (f"{folder}/{name}" for name in sorted(names) if name.lower().endswith(_WANTED))


class Project:
    """It searches only as far as each question needs, and once, so it serves one reading."""

    def __init__(self, prefab: Path) -> None:
        self._unread = _metas(_folders(Path(os.path.abspath(prefab)).parent))  # noqa: PTH100 (links stay)
        self._found: dict[str, Path] = {}

    def file(self, guid: str) -> Path | None:
        while guid not in self._found and (name := next(self._unread, None)):
            meta = Path(name)
            with suppress(OSError):
                if meta.is_file():
                    with meta.open("rb") as stream:
                        if found := _GUID.search(stream.read(_HEAD)):
                            self._found.setdefault(found[1].decode(), meta.with_suffix(""))
        return self._found.get(guid)
