"""The finding that a window shows, and bringing one into view."""

from dataclasses import replace

from msgspec import structs

from rayscope.errors import InputError
from rayscope.geometry.transforms import floats
from rayscope.hits.audit import ZoneFinding
from rayscope.pong.diagnosis.results import LogFinding
from rayscope.scene.sharing.briefs import numbered
from rayscope.scene.sharing.survey import audited, showing
from rayscope.scene.view import CameraSettings
from rayscope_ui.hits.camera import Camera
from rayscope_ui.pong.log_mode import LogMode
from rayscope_ui.shell.window import Window

AnyFinding = LogFinding | ZoneFinding


def shown_log(window: Window) -> LogMode | None:
    """The Pong tab's Log mode, if it is in front with a log."""
    modes = window.tab().findChildren(LogMode)
    return next((mode for mode in modes if mode.in_front and mode.logs), None)


def numbered_finding(window: Window, number: int, *, one_clip: bool) -> AnyFinding:
    """Of the tab in front, as its report counts them."""
    if window.tab_name == "hits":
        return numbered(audited(window.document.setup, one_clip=one_clip).findings, number)
    if not ((mode := shown_log(window)) and mode.logs):
        raise InputError("only a log or a character has findings")
    return numbered(mode.logs.analysis.findings, number)


def show_finding(window: Window, finding: AnyFinding) -> None:
    """An audit's finding takes the place of the open work, so this is not for a user's own window."""
    if isinstance(finding, LogFinding):
        mode = shown_log(window)
        analysis = mode and mode.logs and mode.logs.analysis
        if not (mode and analysis and finding in (*analysis.findings, *analysis.accepted)):
            raise InputError("the log has changed, and no longer gives this finding")
        mode.go_to_finding(finding)
        return
    document = window.document
    scene = showing(document.setup, finding)
    camera = Camera(document.setup.character.rig, 20, 8, floats((0, 0, 0)), 1, (1, 1))
    if finding.direction:
        camera = camera.looking_along(floats(finding.direction))
    view = structs.replace(scene.view, camera=CameraSettings(yaw=camera.yaw, pitch=camera.pitch))
    document.load(
        replace(document.source, scene=structs.replace(scene, view=view)), is_sample=document.is_sample
    )
    window.show_tab("hits")
