"""A rally that a person is playing. Its moves, replayed, give the very same rally."""

import math

from msgspec.structs import replace

from rayscope.pong.rally import Rally
from rayscope.pong.rally_server import Server
from rayscope.scene.model import Scene
from rayscope.scene.pong_tables import PongSettings, RallyTable

_MOVE_SECONDS = 0.05
"""Moves are taken no oftener than this, which keeps the scene small."""


class MousePlay:
    def __init__(self, scene: Scene) -> None:
        pong, rules = scene.pong or PongSettings(), scene.rally or RallyTable()
        self._game = pong.launch(), scene.rally
        self.rules = rules if "mouse" in (rules.left, rules.right) else replace(rules, left="mouse")
        self._server = Server(pong.flight(), pong.timeout, self.rules)
        self._digits = 2 - math.floor(math.log10(pong.field[1]))
        self._moves: list[tuple[float, float]] = []
        self._wanted: float | None = None
        self.time = 0.0

    def point_at(self, y: float) -> None:
        self._wanted = round(y, self._digits)

    def advance(self, time: float) -> Rally:
        # Rounded as the scene will hold it.
        now = round(time, 3)
        last_time, last_y = self._moves[-1] if self._moves else (-math.inf, None)
        if self._wanted is not None and self._wanted != last_y and now - last_time >= _MOVE_SECONDS:
            self._moves.append((now, self._wanted))
            self._server.move_mouse(now, self._wanted)
        self.time = time
        return self._server.rally_until(now)

    def fits(self, scene: Scene) -> bool:
        """Whether the scene still describes the game that is being played."""
        return self._game == ((scene.pong or PongSettings()).launch(), scene.rally)

    def recorded_in(self, scene: Scene) -> Scene:
        return replace(scene, rally=replace(self.rules, inputs=tuple(self._moves)))
