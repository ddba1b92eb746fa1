"""`rayscope audit`"""

import shlex
from collections.abc import Mapping
from typing import Any

import click

from rayscope.hits.audit import audit
from rayscope.scene.opening import Opened
from rayscope.scene.resolve import Setup
from rayscope.values import counted
from rayscope_ui.cli.options import json_option
from rayscope_ui.cli.output import FOUND_SOMETHING, print_json, progress_bar
from rayscope_ui.cli.rig_options import online_option, takes_rig, warn_without_zones, weapon_options


def _typed_options(params: Mapping[str, Any]) -> list[str]:
    """Those that a trace must repeat, to show what the audit saw."""
    flags = {"zone_set": "--zones", **{name: f"--{name}" for name in ("test", "rule", "round", "damage")}}
    words = [
        word for name, flag in flags.items() if params[name] is not None for word in (flag, str(params[name]))
    ]
    if params["clip"] == "":
        words += ["--clip", ""]
    if params["squared_radius"] is not None:
        words.append("--squared-radius" if params["squared_radius"] else "--plain-radius")
    return words


@click.command("audit")
@takes_rig
@weapon_options
@online_option
@json_option
def command(_opened: Opened, setup: Setup, as_json: bool) -> None:
    """Gaps, hidden heads and other weak spots, over a whole clip.

    With --frame or --time, only that frame. Exits with 1 when it finds something.
    """
    context, clip, character = click.get_current_context(), setup.clip, setup.character
    frames = range(clip.frames if clip else 1)
    if clip and (context.params["frame"], context.params["time"]) != (None, None):
        frames = frames[clip.frame_at(setup.time) :][:1]
    if not character.actor.has_head_settings:
        warn_without_zones(setup)
    with progress_bar("Auditing") as progress:
        findings = audit(character, clip, setup.options(), progress, frames)
    if as_json:
        print_json({"findings": [finding.report() for finding in findings], "frames": len(frames)})
    else:
        judged = _typed_options(context.params)
        for finding in findings:
            click.echo(f"{click.style(finding.kind, bold=True)}: {finding.message}")
            if finding.origin and finding.direction:
                origin, direction = (
                    ",".join(f"{round(part, 9) + 0.0:.7g}" for part in each)
                    for each in (finding.origin, finding.direction)
                )
                pose = ["--clip", clip.name, "--frame", str(finding.frame)] if clip else []
                shot = [*pose, *judged, *(["--online"] if finding.kind == "online_head" else [])]
                click.echo(
                    f"  trace it with: {shlex.join([*shot, '--origin', origin, '--direction', direction])}"
                )
            click.echo()
        swept = f'{counted(len(frames), "frame")} of "{clip.name}"' if clip else "the reference pose"
        click.echo(f"{counted(len(findings), 'finding') if findings else 'Nothing found'} in {swept}.")
        if clip is None and character.rig.clips:
            click.echo(f"To sweep an animation, add --clip, such as {character.rig.clips[0].name}.")
    if findings:
        context.exit(FOUND_SOMETHING)
