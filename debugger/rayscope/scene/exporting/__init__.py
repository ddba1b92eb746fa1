"""Taking zones to an engine that they did not come from."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from rayscope.errors import InputError
from rayscope.scene.exporting import targets
from rayscope.scene.exporting.on_bones import Export, OnBones
from rayscope.scene.resolve import Setup


class Target(NamedTuple):
    suffixes: tuple[str, ...]
    """The usual one first."""
    write: Callable[[OnBones, Path], Export]
    next_step: str = ""


TARGETS = {
    "godot": Target(
        (".tscn",),
        targets.godot_scene,
        'In Godot, cast rays with collide_with_areas, and read the hit area\'s get_meta("multiplier").',
    ),
    "qc": Target(
        (".qc", ".qci"), targets.hbox_lines, "Paste the lines into the model's QC, or $include them."
    ),
    "uc": Target((".uc",), targets.unreal_class, "Paste the lines into your pawn's defaultproperties."),
    "json": Target((".json",), targets.json_zones),
}


def export(setup: Setup, target: str, output: Path) -> Export:
    """What to write for one of the `TARGETS`. Nothing is written."""
    if output.suffix.lower() not in (suffixes := TARGETS[target].suffixes):
        raise InputError(f"an export to {target} has to end in {' or '.join(suffixes)}", output)
    on_bones = OnBones(setup)
    if not on_bones.zones:
        raise InputError("there are no zones on bones to export; Fit, or `rayscope fit`, makes some")
    result = TARGETS[target].write(on_bones, output)
    return result._replace(notes=[*on_bones.notes, *result.notes])
