"""A character's pictures, each in both themes, of which the reader's browser shows one."""

import io
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import replace

from PIL import Image

from rayscope.geometry.transforms import floats
from rayscope.hits.audit import ZoneFinding
from rayscope.scene.resolve import Setup
from rayscope.scene.sharing.survey import moment_of, shot_of
from rayscope_ui.capture.images import to_pixels
from rayscope_ui.capture.report.markup import Markup, joined, tag
from rayscope_ui.capture.report.page import figure_of
from rayscope_ui.hits.camera import Camera
from rayscope_ui.hits.picture import framed, picture_image
from rayscope_ui.hits.snapshot import Picture, Snapshot
from rayscope_ui.shell.application import application
from rayscope_ui.theme import apply_theme

_RATIO = 2
"""Pixels to each of the page's, for sharp screens and for paper."""
_THIRD, _HALF, _TALL = (332, 400), (504, 400), (504, 470)
_LEGEND, _CAPTIONS = 70, 28
"""Pixels above the body for the match map's legend, and below it for what every picture says there."""

Captioned = Iterator[tuple[str, Markup]]


def _camera(setup: Setup, size: tuple[int, int], yaw: float = 0, pitch: float = 0) -> Camera:
    return Camera(setup.character.rig, yaw, pitch, floats((0, 0, 0)), 1, size)


def _plain(setup: Setup) -> Picture:
    return Picture(snapshot=Snapshot(setup, (setup.clip, setup.time), None))


def _drawn(picture: Picture, camera: Camera, label: str) -> Markup:
    application(pinned=True)
    camera, images = framed(picture, camera), []
    top, height = _LEGEND * bool(picture.match), camera.pixels[1]
    camera = camera.zoomed(1 - (top + _CAPTIONS) / height, (camera.pixels[0] / 2, height / 2))
    camera = camera.panned((0, (top - _CAPTIONS) / 2))
    for name in ("dark", "light"):
        apply_theme(name)
        data = io.BytesIO()
        pixels = to_pixels(picture_image(picture, camera, _RATIO))[..., :3]
        Image.fromarray(pixels).save(data, "WEBP", quality=88, method=2)
        source = Markup(f"data:image/webp;base64,{b64encode(data.getvalue()).decode()}")
        # A <picture> would not do: a browser prints the one that it chose for the screen.
        images.append(tag(f"img.{name}", src=source, alt=label, width=camera.pixels[0], height=height))
    return joined(images)


def views(setup: Setup) -> Captioned:
    for name, yaw, pitch in (("Front", 0, 0), ("Three quarters", 35, 12), ("Side", 90, 0)):
        yield name, _drawn(_plain(setup), _camera(setup, _THIRD, yaw, pitch), name)


def coverage_maps(setup: Setup) -> Captioned:
    plain = replace(_plain(setup), collision=not setup.character.zones)
    for name, picture in (
        ("The zone that a shot meets first", replace(plain, coverage="zone")),
        ("Shots to kill", replace(plain, coverage="shots_to_kill")),
    ):
        yield name, _drawn(picture, _camera(setup, _HALF), name)


def match_maps(setup: Setup) -> Captioned:
    picture = replace(_plain(setup), match="body", collision=False)
    for name, yaw in (("From the front, in the scene's pose", 0), ("From the side", 90)):
        yield name, _drawn(picture, _camera(setup, _TALL, yaw), name)


def finding(setup: Setup, found: ZoneFinding) -> Markup | None:
    shot = shot_of(found)
    if not (shot or found.zones):
        return None
    picture = Picture(snapshot=Snapshot(setup, moment_of(setup, found), shot), selected=tuple(found.zones))
    camera = _camera(setup, (320, 340), 20, 8)
    captions = ["seen along the shot"] * bool(shot) + ["its zones are outlined"] * bool(found.zones)
    if shot:
        camera = camera.looking_along(floats(shot.direction))
    return figure_of(_drawn(picture, camera, found.message), f"{'; '.join(captions).capitalize()}.")
