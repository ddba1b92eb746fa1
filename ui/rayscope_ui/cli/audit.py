"""`rayscope audit`"""

import shlex
from collections.abc import Mapping
from typing import Any

import click

from rayscope.hits.audit import audit
from rayscope.hits.reports import audit_report
from rayscope.reports import plain
from rayscope.scene.opening import Opened
from rayscope.scene.resolve import Setup
from rayscope.values import counted
from rayscope_ui.cli.options import json_option
from rayscope_ui.cli.output import FOUND_SOMETHING, print_json, print_line, progress_bar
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
    words += [word for value in params["blend"] for word in ("--blend", str(value))]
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
    warn_without_zones(setup)
    with progress_bar("Auditing") as progress:
        result = audit_report(audit(character, clip, setup.options(), progress, frames))
    findings = result.findings
    if as_json:
        print_json(plain(result))
    else:
        judged = _typed_options(context.params)
        for finding in findings:
            print_line(f"{finding.kind}: {finding.message}")
            if finding.origin and finding.direction:
                origin, direction = (
                    ",".join(f"{round(part, 9) + 0.0:.7g}" for part in each)
                    for each in (finding.origin, finding.direction)
                )
                pose = ["--clip", clip.name, "--frame", str(finding.frame)] if clip else []
                shot = [*pose, *judged, *(["--online"] if finding.online else [])]
                print_line(
                    f"  trace it with: {shlex.join([*shot, '--origin', origin, '--direction', direction])}"
                )
            print_line()
        swept = f'{counted(len(frames), "frame")} of "{clip.name}"' if clip else "the reference pose"
        print_line(f"{counted(len(findings), 'finding') if findings else 'Nothing found'} in {swept}.")
        if result.checked:
            print_line(f"Checked: {', '.join(result.checked)}.")
        for each in result.unchecked:
            print_line(f"Not checked: {each.kind}, as {each.why}.")
        print_basis(setup)
        if clip is None and character.rig.clips:
            print_line(f"To sweep an animation, add --clip, such as {character.rig.clips[0].name}.")
    if findings:
        context.exit(FOUND_SOMETHING)
