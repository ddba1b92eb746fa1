"""Opening a game's file, and saving changed zones into it as the window does."""

from rayscope.formats.patch import apply_patches
from rayscope.games.registry import read_asset
from rayscope.scene import saving_back
from rayscope.scene.editing import with_rig
from rayscope.scene.model import Scene
from rayscope.scene.resolve import resolve
from rayscope.scene.zone_edits import with_zones


def opened(*paths, **settings):
    return resolve(with_rig(Scene(), files=tuple(map(str, paths)), **settings), [*map(read_asset, paths)])


def saved(setup, zones):
    """The plan, and the setups after the save: of the scene with these zones, and of the one before them."""
    changed = resolve(with_zones(setup, zones), setup.files)
    plan = saving_back.plan(changed)
    apply_patches(plan.patches)
    files = tuple(read_asset(file.path) for file in setup.files)
    rebase = saving_back.Rebase(changed, files)
    return plan, resolve(rebase(changed.scene), files), resolve(rebase(setup.scene), files)
