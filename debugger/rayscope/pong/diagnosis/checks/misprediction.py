"""A ball that arrives out of reach of where the game's bot expected it."""

from collections import Counter
from itertools import compress

import numpy as np

from rayscope.findings import Unchecked
from rayscope.pong.diagnosis.arena import Touch
from rayscope.pong.diagnosis.game import Game, Incident, Verdicts, amount
from rayscope.pong.recording import Floats, Indices
from rayscope.pong.verify_causes import mistaken_folds
from rayscope.values import figure

CAUSE = "The bot's fold is wrong, or it uses a stale velocity. `rayscope verify` tests its function."


def check(game: Game) -> Verdicts | None:
    recording = game.track.recording
    if recording.prediction is not None:
        return _mispredictions(game, recording.prediction[game.track.sample])
    why = "declare {} as the prediction, if it is one"
    return [Unchecked("misprediction", why.format(name)) for name in recording.fields.predictions[:1]] or None


def _mispredictions(game: Game, prediction: Floats) -> Verdicts:
    track, arena, size = game.track, game.arena, game.options.paddle_size
    (low, high), radius = arena.walls[0].limits, game.options.radius or 0
    reach = size / 2 + radius if size else float(np.ptp(game.contacts.place[arena.across])) / 20
    flights = _predicted_flights(game, prediction)
    if not flights:
        yield Unchecked("misprediction", "no whole flight comes to a paddle with a new prediction")
    wrong = []
    for guesses, arrival, unfolded in flights:
        for point in guesses:
            if abs(prediction[point] - track.points[arena.across, arrival]) > reach + track.step:
                causes = []
                if low is not None and high is not None and low < high:
                    causes = mistaken_folds(unfolded, prediction[point], (low, high), radius, track.step)
                # A first guess that the bot corrects in flight is a fault only if a known mistake gives it.
                if causes or point == guesses[-1]:
                    wrong.append((point, arrival, causes))
                    break
    # Several mistakes can give one guess by chance, so the one that gives the most goes first.
    votes = Counter(cause for _, _, causes in wrong for cause in causes)
    for point, arrival, causes in wrong:
        expected, actual = prediction[point], track.points[arena.across, arrival]
        message = (
            f"The bot expects the ball at {game.letter(arena.across)} = {figure(expected, 4)}, but it "
            f"arrives at {figure(actual, 4)} on line {track.line(arrival):,}. That is "
            f"{amount(abs(expected - actual))} away, and a paddle reaches {amount(reach)}"
        )
        message += "." if size else " if it is a tenth of the field."
        yield Incident(point, point, message, max(causes, key=votes.__getitem__, default=""))


def _arrivals(game: Game, end: int) -> Indices:
    """Where the ball first meets one paddle's line, be it then missed or returned, however late."""
    contacts, arena = game.contacts, game.arena
    arrivals, line = arena.arrivals[end], arena.lines[end]
    if arrivals is None or line is None:
        return np.zeros(0, np.intp)
    back = contacts.reversing(arena.along, end) & (arena.touch == Touch.PADDLE)
    late = (contacts.place[arena.along, back] - line) / contacts.into.value[arena.along, back]
    returns = contacts.turned[arena.along, back] - late.clip(0, contacts.first[back]).astype(np.intp)
    return np.union1d(returns, arrivals.point[~arrivals.returned])


def _predicted_flights(game: Game, prediction: Floats) -> list[tuple[tuple[int, int], int, float]]:
    """The points of the bot's first and last guess, the point of arrival, and the unfolded height there."""
    contacts, arena, points = game.contacts, game.arena, game.track.points
    launches = np.flatnonzero(arena.touch != Touch.WALL)
    flights = []
    for end, line in enumerate(arena.lines):
        own, renewed = [], []
        for arrival in _arrivals(game, end).tolist():
            launch = launches[max(np.searchsorted(contacts.last[launches], arrival - 2) - 1, 0)]
            start, earliest = int(contacts.last[launch]), int(contacts.first[launch])
            made = earliest + 1 + np.flatnonzero(np.isfinite(prediction[earliest + 1 : arrival - 2]))
            fresh = made[(prediction[made] != prediction[earliest]) | (launch == 0)]
            is_new = np.count_nonzero(fresh >= start) > 3
            fresh = fresh if is_new else made[made >= start]
            forward, sideways = contacts.out.value[[arena.along, arena.across], launch]
            if len(fresh) > 3 and forward and arena.touch[launch] != Touch.NOTHING:
                rise = sideways / forward * (line - points[arena.along, start])
                last = fresh[np.argmax(prediction[fresh] == prediction[fresh[-1]])]
                # A guess from within the launch counts if it still stands in the flight.
                first = fresh[np.argmax(prediction[fresh] == prediction[fresh[fresh >= start][0]])]
                own.append(((int(first), int(last)), arrival, points[arena.across, start] + rise))
                renewed.append(is_new)
        # A guess that stays as it was is one for this flight only if the bot mostly guesses for this end.
        own = own if 2 * sum(renewed) > len(own) else list(compress(own, renewed))
        # A bot that goes back to the middle while the ball flies away predicts nothing for that end.
        if len({prediction[guesses[-1]] for guesses, _, _ in own}) > 1 or len(own) == 1:
            flights += own
    return flights
