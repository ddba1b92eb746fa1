"""All that decides a rally, beside its first serve."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from rayscope.pong.field import Field

Player = Literal["perfect", "delayed", "still", "mouse", "cheat"]

LONGEST_RALLY = 3600.0
"""Seconds."""

_Positive = Annotated[float, Meta(gt=0)]
_NotNegative = Annotated[float, Meta(ge=0)]


class RallyRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    seed: int = 0
    seconds: Annotated[float, Meta(gt=0, le=LONGEST_RALLY)] = 60.0
    left: Player = "perfect"
    right: Player = "delayed"
    paddle_height: _Positive | None = None
    """A fifth of the field's height if None."""
    paddle_speed: _Positive | None = None
    """Half the field's height each second if None."""
    reaction: _NotNegative = 0.6
    """Seconds for which a delayed player waits."""
    steer: Annotated[float, Meta(ge=0, le=90)] = 60.0
    """Degrees at which the paddle's very edge returns the ball. With 0, the paddle is a mirror."""
    speed_up: _Positive = 1.05
    """Each return multiplies the speed by this."""
    speed_limit: Annotated[float, Meta(ge=1)] = 3.0
    """Returns keep the speed within this factor of the serve's."""
    serve_pause: _NotNegative = 0.5
    """Seconds from a point to the next serve."""
    latency_ms: _NotNegative = 0.0
    """One way."""
    jitter_ms: _NotNegative = 0.0
    """Each message takes up to this much longer or shorter."""
    clock_offset_ms: float = 0.0
    """The client's clock minus the server's."""
    clock_sync: bool = True
    loss_percent: Annotated[float, Meta(ge=0, lt=100)] = 0.0
    """How often a message's packet is lost on its way to the client."""
    resend_ms: _Positive | None = None
    """A lost packet is sent again after this, as over a websocket. If None it is gone, as over UDP."""
    late_view: bool = False
    """The players see the client's ball, and their paddles' moves take the latency to reach the server."""
    inputs: tuple[tuple[_NotNegative, float], ...] = ()
    """The time and the y of each move of the mouse."""

    def paddle(self, field: Field) -> tuple[float, float]:
        """A paddle's height and top speed."""
        return self.paddle_height or field.height / 5, self.paddle_speed or field.height / 2
