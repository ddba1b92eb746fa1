"""`rayscope report`"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import click
from msgspec import structs

from rayscope.errors import InputError
from rayscope.formats.files import require_file
from rayscope.formats.shots import is_shot_log
from rayscope.pong.recording import LogOptions
from rayscope.scene.log_analysis import analyze_logs, logs_of
from rayscope.scene.model import Tab
from rayscope.scene.opening import is_rig_file, is_scene, open_files
from rayscope_ui.cli import analyze
from rayscope_ui.cli.options import FILE, json_option
from rayscope_ui.cli.output import (
    print_json,
    print_line,
    print_lines,
    print_warnings,
    progress_bar,
    require_replaceable,
    write_output,
)
from rayscope_ui.cli.rig_options import (
    files_argument,
    online_option,
    open_rig,
    rig_options,
    rig_values,
    weapon_options,
)
from rayscope_ui.qt_setup import pin_environment, require_qt

_KINDS = {".html": "page", ".htm": "page", ".md": "markdown", ".toml": "case"}
_DECLARATIONS = [key for key in LogOptions.__struct_fields__ if key != "encoding"]

Made = tuple[dict[Path, bytes] | str, int, Sequence[Path]]
"""The files or the Markdown, how many findings there are in all, and the files that were read."""


@click.command("report")
@files_argument
@click.option(
    "-o",
    "--output",
    type=FILE,
    metavar="FILE",
    help="A page (.html), Markdown (.md), or a log's --finding as a case (.toml).  [default: print Markdown]",
)
@click.option("--finding", "number", type=int, metavar="N", help="Only this one, as the page numbers them.")
@click.option(
    "--tab",
    type=click.Choice(get_args(Tab), case_sensitive=False),
    help="Of a scene with both: its log (pong), or its character (hits).",
)
@json_option
@rig_options
@weapon_options
@online_option
def command(
    files: tuple[Path, ...],
    output: Path | None,
    number: int | None,
    tab: Tab | None,
    as_json: bool,
    **options: Any,
) -> None:
    """One self-contained page about a character or a log, or its findings as Markdown or as a small case.

    A character takes the options of `audit`, and is audited in every clip unless --clip names one.
    A log, or a server's and then a client's, takes the declarations of `analyze`.
    """
    kind = _KINDS.get(output.suffix.lower()) if output else "markdown"
    if kind is None:
        raise InputError(
            "the name must end in .html for a page, .md for Markdown or .toml for a case", output
        )
    if kind == ("case" if number is None else "page"):
        raise InputError("--finding N goes with Markdown or a case (.toml), and a case needs it")
    if output:
        require_replaceable(output, files)
    for file in files:
        require_file(file)
    documents = [file for file in files if is_scene(file) or is_rig_file(file)]
    shot_logs = [file for file in files if file not in documents and is_shot_log(file)]
    logs = [file for file in files if file not in (*documents, *shot_logs)]
    declared = {key: value for key in _DECLARATIONS if (value := options.pop(key, None)) not in (None, ())}
    values, scene = rig_values(options), open_files(documents).scene
    if (tab or ("pong" if logs else scene.first_tab)) == "pong":
        declared |= {"encoding": values.pop("encoding")} if "encoding" in values else {}
        if values or shot_logs or any(map(is_rig_file, files)):
            raise InputError(
                "a report is of a log or of a character, so leave out the other's files and options"
            )
        y_up = bool(scene.pong and scene.pong.y_up)
        made, count, read = _of_log([*documents, *logs], declared, kind, number, output, y_up=y_up)
    elif declared or logs or shot_logs[1:] or not (scene.rig or scene.shots):
        raise InputError("give a character's files, with one log of shots at most, or else a ball's log")
    elif kind == "case":
        raise InputError("a case is cut from a log. For an audit's finding, write Markdown (.md)", output)
    else:
        made, count, read = _of_character(documents, shot_logs, values, kind, number, output)

    text = made if isinstance(made, str) else None
    written = made if isinstance(made, dict) else {output: made.encode()} if output else {}
    for path in written:
        require_replaceable(path, [*files, *read])
    for path, data in written.items():
        write_output(path, data)
    if as_json:
        print_json({"files": list(map(str, written)), "findings": count, "markdown": text})
    elif written:
        print_line(f"Wrote {', '.join(f'{path} ({_size(path, data)})' for path, data in written.items())}")
    else:
        print_lines(text or "")


command.params += [each for each in analyze.command.params if each.name in _DECLARATIONS]


def _size(path: Path, data: bytes) -> str:
    rows = data.count(b"\n") - 1
    return f"{rows:,} rows" if path.suffix == ".csv" else f"{-(-len(data) // 1000):,} kB"


def _of_log(
    files: list[Path],
    declared: dict[str, Any],
    kind: str,
    number: int | None,
    output: Path | None,
    *,
    y_up: bool,
) -> Made:
    from rayscope.scene.sharing.briefs import log_basis, log_brief, numbered
    from rayscope.scene.sharing.case import make_case
    from rayscope_ui.capture.markdown import MOST_FINDINGS, markdown
    from rayscope_ui.capture.report.log import log_page

    paths, settings = logs_of(files)
    settings = structs.replace(settings, **declared)
    with progress_bar("Analysing") as progress:
        analysis = analyze_logs(paths, settings, progress)
    print_warnings(analysis.warnings)
    findings = analysis.findings if number is None else (numbered(analysis.findings, number),)
    made: dict[Path, bytes] | str
    if output and kind == "page":
        made = {output: log_page(analysis, settings, y_up=y_up)}
    elif output and kind == "case":
        with progress_bar("Cutting") as progress:
            made = make_case(analysis, findings[0], settings, progress).files(output)
    else:
        briefs = [log_brief(analysis, each) for each in findings[:MOST_FINDINGS]]
        made = markdown(briefs, log_basis(analysis), len(findings))
    return made, len(analysis.findings), paths


def _of_character(
    files: list[Path],
    shot_logs: list[Path],
    values: dict[str, Any],
    kind: str,
    number: int | None,
    output: Path | None,
) -> Made:
    from rayscope.scene.sharing.briefs import numbered
    from rayscope.scene.sharing.survey import audit_basis, audit_brief, audited, survey
    from rayscope_ui.capture.markdown import MOST_FINDINGS, markdown

    opened, setup = open_rig(files, values)
    one_clip = "clip" in values or "blend" in values
    if output and kind == "page":
        pin_environment()
        require_qt()
        from rayscope_ui.capture.report.character import character_page

        for log in shot_logs:
            setup = replace(setup, scene=structs.replace(setup.scene, shot_log=str(log.absolute())))
        with progress_bar("Measuring") as progress:
            result = survey(opened, setup, one_clip=one_clip, progress=progress)
        with progress_bar("Drawing") as progress:
            return {output: character_page(result, progress)}, len(result.audit.findings), setup.sources
    with progress_bar("Auditing") as progress:
        audit = audited(setup, one_clip=one_clip, progress=progress)
    findings = audit.findings if number is None else [numbered(audit.findings, number)]
    briefs = [audit_brief(setup, each) for each in findings[:MOST_FINDINGS]]
    return markdown(briefs, audit_basis(setup, audit), len(findings)), len(audit.findings), setup.sources
