"""`rayscope audit`"""

import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from rayscope.errors import InputError
from rayscope.hits.audit import Audit, audit, audit_all_clips
from rayscope.hits.reports import audit_report
from rayscope.reports import plain
from rayscope.scene.accepting import judged, with_accepted
from rayscope.scene.editing import with_rig
from rayscope.scene.opening import Opened, open_scene
from rayscope.scene.resolve import Setup
from rayscope.scene.writing import write_scene
from rayscope_ui.cli.options import json_option
from rayscope_ui.cli.output import FOUND_SOMETHING, print_json, print_line, print_warnings, progress_bar
from rayscope_ui.cli.rig_options import (
    online_option,
    print_basis,
    takes_rig,
    warn_without_zones,
    weapon_options,
)


def _typed_options(params: Mapping[str, Any]) -> list[str]:
    """Those that a trace must repeat, to show what the audit saw."""
    flags = {
        "zone_set": "--zones",
        **{name: f"--{name}" for name in ("test", "rule", "round", "damage", "multipliers")},
    }
    words = [
        word for name, flag in flags.items() if params[name] is not None for word in (flag, str(params[name]))
    ]
    for name in ("blend", "show", "hide"):
        words += [word for value in params[name] for word in (f"--{name}", str(value))]
    if params["clip"] == "":
        words += ["--clip", ""]
    if params["squared_radius"] is not None:
        words.append("--squared-radius" if params["squared_radius"] else "--plain-radius")
    return words


@click.command("audit")
@takes_rig
@weapon_options
@online_option
@click.option("--all-clips", is_flag=True, help="Sweep every clip, and report each fault once.")
@click.option("--accept", is_flag=True, help="Remember these findings in the scene, as accepted.")
@json_option
def command(opened: Opened, setup: Setup, all_clips: bool, accept: bool, as_json: bool) -> None:
    """Gaps, wrong hit groups and other weak spots, over a whole clip.

    With --frame or --time, only that frame. Exits with 1 when it finds something that the scene
    does not accept.
    """
    context, clip, character = click.get_current_context(), setup.clip, setup.character
    one_frame = (context.params["frame"], context.params["time"]) != (None, None)
    if all_clips and (one_frame or context.params["clip"] is not None or context.params["blend"]):
        raise InputError("--all-clips sweeps every clip, so leave out --clip, --frame, --time and --blend")
    if accept and opened.path is None:
        raise InputError(
            "--accept writes to a scene, so give one: a .toml file whose [rig] names these files"
        )
    warn_without_zones(setup)
    with progress_bar("Auditing") as progress:
        if all_clips:
            result = audit_all_clips(character, setup.options(), progress)
        else:
            frames = range(clip.frames)[clip.frame_at(setup.time) :][:1] if clip and one_frame else None
            result = audit(character, clip, setup.options(), progress, frames)
    if accept and opened.path:
        setup = _accept(opened.path, setup, result)
    result = audit_report(judged(result, setup))
    print_warnings(result.warnings)
    if as_json:
        print_json(plain(result))
    else:
        _print(result, _typed_options(context.params))
        print_basis(setup)
        if not result.clips and character.rig.clips and not all_clips:
            print_line(f"To sweep animations, add --all-clips, or --clip {character.rig.clips[0].name}.")
    if result.findings:
        context.exit(FOUND_SOMETHING)


def _accept(path: Path, setup: Setup, result: Audit) -> Setup:
    """Only the accepted findings are written, and none of the command's options."""
    scene = with_accepted(setup, judged(result, setup).findings)
    if scene.rig and scene.rig.accepted != setup.settings.accepted:
        saved = open_scene(path)
        write_scene(with_rig(saved.scene, accepted=scene.rig.accepted), path, saved.text)
        print_line(f"Updated [rig] in {path}", err=True)
    return replace(setup, scene=scene)


def _print(result: Audit, options: list[str]) -> None:
    for finding in result.findings:
        print_line(f"{finding.kind}: {finding.message}")
        if finding.origin and finding.direction:
            origin, direction = (
                ",".join(f"{round(part, 9) + 0.0:.7g}" for part in each)
                for each in (finding.origin, finding.direction)
            )
            pose = ["--clip", finding.clip, "--frame", str(finding.frame)] if finding.clip else []
            shot = [*pose, *options, *(["--online"] if finding.online else [])]
            print_line(
                f"  trace it with: {shlex.join([*shot, '--origin', origin, '--direction', direction])}"
            )
        print_line()
    for finding in result.accepted:
        print_line(f"Accepted, {finding.kind}: {finding.message}")
    print_line(result.summary if result.findings or result.accepted else f"Nothing found in {result.swept}.")
    if result.checked:
        print_line(f"Checked: {', '.join(result.checked)}.")
    for sentence in result.hindrances:
        print_line(sentence)
