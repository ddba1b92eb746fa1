"""Which findings of a log that is still growing will stand, whatever comes next.

The diagnosis takes a log as complete. So its newest rows may show half of something harmless, and its
first seconds an arena that later play corrects.
"""

from collections import defaultdict

import numpy as np

from rayscope.pong.diagnosis.arena import Touch
from rayscope.pong.diagnosis.checks.tunnelling import OUT_SECONDS
from rayscope.pong.diagnosis.diagnose import SAME_MOMENT
from rayscope.pong.diagnosis.paddles import is_mallet
from rayscope.pong.diagnosis.results import Analysis, LogAnalysis, LogFinding

LATER_STEPS = SAME_MOMENT + 2
"""That must follow an incident, to show all of it."""
LASTING_SECONDS = 0.2
"""After which an incident counts though it goes on. A mallet may hold the ball for five times that."""
LEARNING_CONTACTS = 6
CONTACTS_A_FINDING = 4
"""The arena is learnt once it explains that many bounces and serves, and these more for each finding."""
LEARNING_SECONDS = 20.0
"""Of play, after which the arena is taken as it is. A fault may be what keeps it from being learnt."""
OPENING_SECONDS = 5.0
"""The same for a fault in open flight, which asks nothing of the arena but may be a habit of the game."""
LEARNING_MESSAGES = 5
_SNAPSHOT_STEPS = 8
"""The most between two snapshots of a usual game."""


class AxisVotes:
    """For how many seconds of play each axis was taken for the paddles'."""

    def __init__(self) -> None:
        self._seconds: defaultdict[int, float] = defaultdict(float)
        self._counted = 0.0
        self.is_wavering = False
        """Another axis was taken for longer than the present one, as a few odd bounces can bring about."""

    def count(self, log: LogAnalysis) -> None:
        axis, now = log.game.arena.along, present(log)
        self._seconds[axis] += max(now - self._counted, 0)
        self._counted = now
        self.is_wavering = self._seconds[axis] < max(self._seconds.values())


def is_settled(finding: LogFinding, analysis: Analysis, votes: AxisVotes, *, is_quiet: bool) -> bool:
    """`is_quiet`: the game has stopped sending, so it is no use to wait until the arena is learnt."""
    log = analysis.logs[finding.log]
    now = present(log)
    if finding.log and analysis.comparison and not is_quiet:
        # The server's log may yet show the same incident, or that the two have parted.
        now = min(now, present(analysis.logs[0]) - analysis.comparison.shift)
        if now < finding.time:
            return False
    if finding.kind == "not_finite" and finding.last_line > log.recording.lines.max():
        return _is_lost_for_good(finding, log)
    if not _is_shown_in_full(finding, log, now):
        return False
    if finding.kind == "desync":
        return min(map(present, analysis.logs)) >= OPENING_SECONDS
    if _needs_no_arena(finding, log, now):
        return True
    return not votes.is_wavering and (is_quiet or now >= LEARNING_SECONDS or _is_learnt(log))


def present(log: LogAnalysis) -> float:
    """Seconds of play. The flight of the last trajectory message is played out ahead of its time."""
    game = log.game
    return float(game.track.time[game.messages.starts].max() if game.messages else game.track.time.max())


def _is_shown_in_full(finding: LogFinding, log: LogAnalysis, now: float) -> bool:
    track = log.game.track
    if log.game.messages:
        return finding.time <= now + track.tick
    own, rows = track.recording.balls[finding.ball], LATER_STEPS * track.hold
    newest = own.stop - own.start - 1
    if newest - finding.last_sample >= rows:
        return True
    lasting = LASTING_SECONDS * (5 if any(map(is_mallet, log.recording.things)) else 1)
    return newest - finding.sample >= rows and now - finding.time >= lasting


def _needs_no_arena(finding: LogFinding, log: LogAnalysis, now: float) -> bool:
    track, first = log.game.track, finding.sample
    ball = track.recording.position[:, track.recording.balls[finding.ball]]
    if finding.kind == "stuck":
        # A ball that rattles or slides is stuck for certain. One that rests may be waiting for its serve.
        moved = float(np.linalg.norm(ball[:, finding.last_sample] - ball[:, first]))
        return now >= OPENING_SECONDS or moved > track.step
    if finding.kind == "teleport" and first:
        # A short jump may be a mallet's shove, and one from an edge to mid-field a serve.
        jump, seen = ball[:, first] - ball[:, first - 1], ball[:, :first]
        least = 2 * np.abs(np.diff(seen[:, -_SNAPSHOT_STEPS:])).max(initial=track.step)
        at_edge = np.abs(np.where(jump < 0, seen.max(axis=1), seen.min(axis=1)) - seen[:, -1]) <= least
        served = at_edge & (np.abs(jump) > np.maximum(np.ptp(seen, axis=1) / 3, least))
        return bool(np.abs(jump).max() > least and not served.any())
    if finding.kind in ("deflection", "speed_change"):
        # Where these come thick and fast, or cut a corner, the positions may yet prove to be interpolated.
        room = np.minimum(ball.max(axis=1) - ball[:, first], ball[:, first] - ball.min(axis=1)).min()
        return now >= OPENING_SECONDS * len(log.findings) and room > _SNAPSHOT_STEPS * track.step
    return finding.kind == "time_reversal"


def _is_lost_for_good(finding: LogFinding, log: LogAnalysis) -> bool:
    """Some games have no ball from a miss until the serve."""
    track, arena = log.game.track, log.game.arena
    sample = track.recording.balls[finding.ball].start + finding.sample
    in_play = None not in arena.lines and not arena.at_paddle(track.recording.position[arena.along, sample])
    seconds = (finding.last_line - finding.line) * track.tick / track.hold
    return in_play or seconds >= OUT_SECONDS


def _is_learnt(log: LogAnalysis) -> bool:
    game, options = log.game, log.game.options
    if game.messages:
        return len(game.messages.starts) >= LEARNING_MESSAGES
    if options.limits and options.paddles and present(log) >= OPENING_SECONDS / 5:
        return True
    explained = int(np.isin(game.arena.touch, (Touch.WALL, Touch.PADDLE, Touch.SERVE)).sum())
    enough = LEARNING_CONTACTS + CONTACTS_A_FINDING * len(log.findings)
    # Under gravity the ball need never reach the ceiling.
    unseen_walls = log.limits.count(None) - bool(game.flights.gravity[game.arena.across, 0])
    return unseen_walls <= 0 and None not in log.paddles and explained >= enough
