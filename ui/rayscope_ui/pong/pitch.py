"""The field as both views draw it: once with its walls, and stacked without end."""

import math
from dataclasses import dataclass

from rayscope.pong.field import Field
from rayscope.pong.recording import Ends
from rayscope.values import Vec2, figure
from rayscope_ui.pong.canvas import Box, Canvas
from rayscope_ui.theme import colour

_LABEL_ROOM = 60
_THINNEST_TILE = 3.0
"""Pixels. Thinner tiles are not drawn one by one."""


@dataclass(frozen=True)
class Pitch:
    outline: Box
    tile: Vec2
    """Where the ball's centre turns, as far as is known."""
    walls: Ends
    axes: Ends
    """The paddles'."""
    letters: tuple[str, str] = ("x", "y")
    """The game's, for along and across."""
    swapped: bool = False
    wall_note: str = ""
    obstacles: tuple[tuple[Box, str], ...] = ()
    """Each with its label."""
    turns: tuple[float, ...] = ()
    """Heights at which the ball turns, though the wall is declared elsewhere."""

    @classmethod
    def of(cls, field: Field) -> "Pitch":
        radius = field.radius
        tile = radius, field.height - radius
        return cls(((0, field.width), (0, field.height)), tile, tile, (radius, field.width - radius))

    @property
    def span(self) -> float:
        return self.tile[1] - self.tile[0]

    def tile_at(self, height: float) -> int:
        return math.floor((height - self.tile[0]) / self.span)

    def tiles_around(self, low: float, high: float) -> Vec2:
        """The whole tiles that hold these heights, and at least two, so that the stack reads as one."""
        hair = 1e-9 * self.span
        first, last = min(self.tile_at(low + hair), 0), max(self.tile_at(high - hair), 0)
        if self.walls[1] is None and self.walls[0] is not None:
            first = min(first, -1)
        return self.tile[0] + first * self.span, self.tile[0] + max(last + 1, first + 2) * self.span

    def wording(self, point: Vec2) -> str:
        """In the game's order."""
        first, second = reversed(point) if self.swapped else point
        return f"({figure(first, 4)}, {figure(second, 4)})"


def draw_field(canvas: Canvas, pitch: Pitch) -> None:
    look, (along, across) = canvas.look, pitch.outline
    canvas.fill(pitch.outline, colour(look.accent, 0.06))
    visible = canvas.camera.visible
    middle = (max(along[0], visible[0][0]) + min(along[1], visible[0][1])) / 2
    whole = visible[0][0] <= along[0] and along[1] <= visible[0][1]
    for wall, edge, outward in zip(pitch.walls, across, (-1, 1), strict=True):
        if wall is None:
            if pitch.wall_note and canvas.shows((middle, edge)):
                canvas.label((middle, edge), "no wall seen here", (0, outward))
            continue
        canvas.rule((along[0], edge), (along[1], edge), look.muted, 2)
        if wall != edge:
            canvas.rule((along[0], wall), (along[1], wall), colour(look.muted, 0.45), dashed=True)
        if visible[1][0] <= wall <= visible[1][1]:
            # Beside the wall's end, or else behind the wall.
            beside = not pitch.swapped and canvas.camera.pixel((along[0], wall)).x() > _LABEL_ROOM
            place = (along[0], wall) if beside else (max(along[0], visible[0][0]), edge)
            text = f"{pitch.letters[1]} = {figure(wall, 4)}"
            canvas.label(place, text, (-1, 0) if beside else (1, outward), gap=12 if beside else 6)
            # A close-up keeps its middle for the fault.
            if pitch.wall_note and whole and (outward < 0 or pitch.walls[0] is None):
                canvas.label((middle, edge), pitch.wall_note, (0, outward))
    for turn in pitch.turns:
        canvas.rule((along[0], turn), (along[1], turn), look.amber, dashed=True)
        if canvas.shows((middle, turn)):
            text = f"turns at {pitch.letters[1]} = {figure(turn, 4)}"
            canvas.label((min(along[1], visible[0][1]), turn), text, (-1, 1), look.amber, backed=True)
    for box, text in pitch.obstacles:
        canvas.fill(box, colour(look.muted, 0.16))
        if canvas.shows(centre := (sum(box[0]) / 2, sum(box[1]) / 2)):
            canvas.label(centre, text, (0, 0))
    _draw_axes(canvas, pitch, across)


def _draw_axes(canvas: Canvas, pitch: Pitch, across: Vec2, *, backed: bool = False) -> None:
    low, high = canvas.camera.visible[0]
    downwards = 1 if canvas.camera.scale[1] > 0 else -1
    for axis in pitch.axes:
        if axis is not None and low <= axis <= high:
            canvas.rule((axis, across[0]), (axis, across[1]), canvas.look.accent, dashed=True)
            text = f"{pitch.letters[0]} = {figure(axis, 4)}"
            foot = axis, across[downwards > 0]
            # A foot that is out of sight would put the number on the line.
            backed = backed or not canvas.shows(foot)
            canvas.label(foot, text, (0, downwards), canvas.look.accent, gap=18, backed=backed)


def draw_tiles(canvas: Canvas, pitch: Pitch, beside: Vec2) -> None:
    """Heights are written before the range `beside`, and the tiles' numbers after it."""
    look, along, (low, high) = canvas.look, pitch.outline[0], canvas.camera.visible[1]
    first, last = pitch.tile_at(low), pitch.tile_at(high)
    # With one wall there is just its mirror image, and no edge that the log does not show.
    edges = [at for at, wall in enumerate(pitch.walls) if wall is not None]
    if len(edges) < 2:
        first, last = max(first, -(0 in edges)), min(last, int(1 in edges))
    size = abs(canvas.camera.scale[1]) * pitch.span

    def edge(tile: float) -> float:
        return pitch.tile[0] + tile * pitch.span

    if size < _THINNEST_TILE and len(edges) == 2:
        canvas.fill((along, (low, high)), colour(look.muted, 0.07))
    else:
        for tile in range(first, last + 1):
            if tile % 2 or not tile:
                ink = colour(look.muted, 0.13) if tile else colour(look.accent, 0.08)
                canvas.fill((along, (edge(tile), edge(tile + 1))), ink)
    every = _round_step((110 if pitch.swapped else 26) / size) if len(edges) == 2 else 1
    for tile in range(first - first % every, last + 1, every):
        if low <= edge(tile) <= high and (len(edges) == 2 or tile in edges):
            canvas.rule((along[0], edge(tile)), (along[1], edge(tile)), colour(look.muted, 0.5))
            canvas.label((beside[0], edge(tile)), _height_text(edge(tile)), (-1, 0))
        shown = max(edge(tile), low), min(edge(tile + 1), high)
        if min(sum(shown) / 2 - low, high - sum(shown) / 2) / pitch.span * size >= (
            45 if pitch.swapped else 24
        ):
            note = "" if every > 1 else ", inverted" if tile % 2 else "" if tile else ", the field"
            canvas.label((beside[1], sum(shown) / 2), f"tile {tile:,}{note}", (1, 0), gap=10)
    _draw_axes(canvas, pitch, (low, high), backed=True)


def _height_text(height: float) -> str:
    return figure(height, 4) if abs(height) < 1e7 else f"{height:.9g}"


def _round_step(least: float) -> int:
    """The first of 1, 2, 5, 10, 20… that is not below `least`."""
    power = 10 ** max(math.floor(math.log10(least)), 0)
    return int(next(power * digit for digit in (1, 2, 5, 10) if power * digit >= least))
