"""A wall that turns the ball elsewhere than declared."""

from rayscope.findings import Unchecked
from rayscope.pong.diagnosis.contacts import SIDES
from rayscope.pong.diagnosis.game import Game, Incident, Verdicts, amount
from rayscope.values import counted, figure

CAUSE = "The test leaves out the radius or the wall's thickness, or takes the ball's corner for its centre."


def check(game: Game) -> Verdicts | None:
    return None if game.messages else _misplaced(game)


def _misplaced(game: Game) -> Verdicts:
    if game.options.limits is None:
        yield Unchecked("misplaced_wall", "a log cannot tell where its walls should be; declare the limits")
        return
    walls, letter = game.arena.walls[0], game.letter(game.arena.across)
    for end, (limit, seen, wrong) in enumerate(
        zip(game.options.limits, walls.seen, walls.misplaced, strict=True)
    ):
        if len(wrong) and seen is not None:
            point = int(game.contacts.turned[walls.axis, wrong[0]])
            where = "beyond" if SIDES[end] * (seen - limit) > 0 else "short of"
            message = (
                f"The ball turns at {letter} = {figure(seen, 4)}, {amount(abs(seen - limit))} {where} the "
                f"declared limit {figure(limit, 4)}. It does so {counted(len(wrong), 'time')}."
            )
            yield Incident(point, point, message)
        elif end not in walls.bounces.end:
            yield Unchecked("misplaced_wall", f"the ball never bounces off {letter} = {figure(limit, 4)}")
