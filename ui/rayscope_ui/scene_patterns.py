"""The scenes that a pattern such as `scenes/**/*.toml` names."""

import os
import re
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path


def matching_scenes(pattern: str, root: Path, skip_folder: Callable[[Path], bool]) -> list[Path]:
    """A `*` also reaches into folders, though not into those to skip, and `**/` may stand for none."""
    parts = Path(pattern.replace("\\", "/")).parts
    fixed = next((at for at, part in enumerate(parts) if re.search(r"[*?[]", part)), len(parts) - 1)
    start, rest = Path(os.path.normpath(root.joinpath(*parts[:fixed]))), "/".join(parts[fixed:])
    scenes = []
    for folder, folders, names in os.walk(start, followlinks=True):
        folders[:] = [name for name in folders if not skip_folder(Path(folder, name))]
        for name in names:
            if name.lower().endswith(".toml") and name != "pyproject.toml":
                below = Path(folder, name).relative_to(start).as_posix()
                if fnmatch(below, rest) or fnmatch(below, rest.replace("**/", "")):
                    scenes.append(start / below)
    return sorted(scenes)
