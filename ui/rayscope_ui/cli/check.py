"""`rayscope check`"""

import sys
from dataclasses import astuple, replace
from pathlib import Path

import click

from rayscope.errors import located
from rayscope.scene.checking import check_scene
from rayscope.scene.opening import open_scene
from rayscope.scene.writing import write_scene
from rayscope_ui.cli.options import FILE, json_option
from rayscope_ui.cli.output import FOUND_SOMETHING, print_json, print_line, print_table, print_warnings


@click.command("check")
@click.argument("scenes", nargs=-1, required=True, type=FILE, metavar="SCENE...")
@click.option("--update", is_flag=True, help="Rewrite the failed expectations to what happens now.")
@json_option
def command(scenes: tuple[Path, ...], update: bool, as_json: bool) -> None:
    """Run the expectations of scenes."""
    # Every scene is read and run before any is rewritten, so bad input changes nothing.
    results = [(opened, check_scene(opened)) for opened in map(open_scene, scenes)]
    rows = []
    for path, (opened, result) in zip(scenes, results, strict=True):
        print_warnings(located(warning, path if scenes[1:] else None) for warning in result.warnings)
        now = result.checks
        if update and result.updated != opened.scene:
            write_scene(result.updated, path, opened.text)
            now = check_scene(replace(opened, scene=result.updated)).checks
        for before, after in zip(result.checks, now, strict=True):
            state = "failed" if not after.passed else "passed" if before.passed else "updated"
            rows.append((path, before if after.passed else after, state))
    states = [state for _, _, state in rows]
    counts = {state: states.count(state) for state in ("passed", "failed", *(["updated"] if update else []))}
    if as_json:
        checks = [
            {
                "scene": str(path),
                "name": check.name,
                "state": state,
                "differences": list(map(vars, check.differences)),
            }
            for path, check, state in rows
        ]
        print_json({"checks": checks, **counts})
    else:
        for path, check, state in rows:
            print_line(f"{state:8}{path}: {check.name}")
            print_table(["field", "expected", "actual"], map(astuple, check.differences))
        print_line(", ".join(f"{count} {state}" for state, count in counts.items()))
    if counts["failed"]:
        sys.exit(FOUND_SOMETHING)
