"""The `.config` that UE Viewer writes beside a `.psa`: which of its values the game takes from the mesh."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rayscope.errors import InputError
from rayscope.formats.files import digest
from rayscope.formats.lookup import Finder
from rayscope.formats.text import read_text
from rayscope.formats.words import lines, quoted

_REMOVED = re.compile(r"(.*)\.(\d{1,9})\s*=\s*(all|trans|rot)")
_COLUMNS = {"rot": [0], "trans": [1], "all": [0, 1]}


class PsaConfig:
    """Without such a file, it leaves nothing to the skeleton."""

    def __init__(self, psa: Path, bones: Sequence[str], encoding: str | None) -> None:
        self.sources: dict[Path, str] = {}
        self.warnings: list[str] = []
        self._bones = [bone.casefold() for bone in bones]
        self._removed: dict[str, list[tuple[int, list[int]]]] = {}
        self._rotation_only = False
        self._listed: dict[str, set[str]] = {
            "[usetranslationbonenames]": set(),
            "[forcemeshtranslationbonenames]": set(),
        }
        if path := Finder().file(psa.parent, f"{psa.stem}.config"):
            try:
                self._read(path, encoding)
            except InputError as error:
                self.warnings.append(f"{error}; this file is left out")
        moving, fixed = self._listed.values()
        self._fixed = [
            place
            for place, bone in enumerate(self._bones)
            if place and (bone in fixed or (self._rotation_only and bone not in moving))
        ]

    def _read(self, path: Path, encoding: str | None) -> None:
        source = read_text(path, encoding=encoding)
        self.sources[path] = digest(source.data)
        section = ""
        for line in lines(source):
            text = line[0].strip().casefold()
            if text.startswith("["):
                section = text
            elif not (text.startswith((";", "#", "//")) or self._understands(section, text) or self.warnings):
                cause = f"{quoted(line[0].strip())} is not understood, so the poses may be wrong"
                self.warnings.append(str(source.error(cause, line.start())))

    def _understands(self, section: str, text: str) -> bool:
        removed = _REMOVED.fullmatch(text)
        if section in self._listed:
            self._listed[section].add(text)
        elif section == "[removetracks]" and removed and int(removed[2]) < len(self._bones):
            self._removed.setdefault(removed[1].strip(), []).append((int(removed[2]), _COLUMNS[removed[3]]))
        elif section == "[animset]" and (flag := re.fullmatch(r"banimrotationonly\s*=\s*([01])", text)):
            self._rotation_only = flag[1] == "1"
        else:
            return False
        return True

    def left_to_skeleton(self, sequence: str) -> NDArray[np.bool_] | None:
        """As `Clip` has it."""
        removed = self._removed.get(sequence.strip().casefold(), [])
        if not removed and not self._fixed:
            return None
        left = np.zeros((len(self._bones), 2), dtype=bool)
        left[self._fixed, 1] = True
        for bone, columns in removed:
            left[bone, columns] = True
        return left
