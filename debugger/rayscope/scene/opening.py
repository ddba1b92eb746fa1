"""Turning the files that a user names into one scene."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from rayscope.errors import InputError
from rayscope.formats.asset import Asset
from rayscope.formats.files import require_file
from rayscope.games.registry import RIG_SUFFIXES, read_asset
from rayscope.scene.keys import KeyedError, KeyPath, line_of, value_at
from rayscope.scene.model import Scene
from rayscope.scene.reading import parse_scene, scene_folder, scene_text_and_folder
from rayscope.scene.resolve import Setup, resolve
from rayscope.scene.rig_tables import RigSettings


def is_scene(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def is_rig_file(path: Path) -> bool:
    return path.suffix.lower() in RIG_SUFFIXES


@dataclass(frozen=True)
class Opened:
    scene: Scene
    path: Path | None = None
    """The scene's file, if there is one."""
    text: str = ""
    """That file's text, whose comments a save keeps."""
    folder: Path = Path()
    """What the scene's paths are relative to."""

    def folder_once_saved(self, path: Path) -> Path:
        """What its paths must be relative to when it is written to `path`."""
        return self.folder if path == self.path else scene_folder(path)

    def rig_files(self) -> tuple[Asset, ...]:
        rig = self.scene.rig or RigSettings()
        paths = (self.file(name, ("rig", "files", place)) for place, name in enumerate(rig.files))
        return tuple(read_asset(path, rig.encoding) for path in paths)

    def file(self, name: str, keys: KeyPath) -> Path:
        """A file that the scene names at `keys`. If it is not there, the fault is the scene's."""
        try:
            require_file(self.folder / name)
        except InputError as error:
            raise self._placed(KeyedError(str(error), keys), error) from None
        return self.folder / name

    def setup(self, files: Sequence[Asset] = ()) -> Setup:
        """`files` are its `rig_files`, if the caller has read them already."""
        files = files or self.rig_files()
        try:
            return resolve(self.scene, files)
        except KeyedError as error:
            raise self._placed(error, error) from None
        except InputError as error:
            raise InputError(error.cause, error.path or self.path, error.line) from None

    def _placed(self, error: KeyedError, otherwise: InputError) -> InputError:
        """The error at its line of the scene, unless the value came from elsewhere, such as an option."""
        if self.path and self.text:
            written = value_at(parse_scene(self.text, self.path), error.keys)
            if written == value_at(self.scene, error.keys):
                return InputError(error.cause, self.path, line_of(self.text, error.keys))
        return otherwise


def open_scene(path: Path) -> Opened:
    scene, text, folder = scene_text_and_folder(path)
    return Opened(scene, path, text, folder)


def open_files(paths: Sequence[Path]) -> Opened:
    """At most one scene, and any game files, which join those that the scene names."""
    scenes = [path for path in paths if is_scene(path)]
    if len(scenes) > 1:
        raise InputError(f"only one scene can be open at a time, and {scenes[0].name} is one", scenes[1])
    opened = open_scene(scenes[0]) if scenes else Opened(Scene())
    names = tuple(str(path.absolute() if scenes else path) for path in paths if not is_scene(path))
    if not names:
        return opened
    rig = opened.scene.rig or RigSettings()
    scene = structs.replace(opened.scene, rig=structs.replace(rig, files=rig.files + names))
    return replace(opened, scene=scene)
