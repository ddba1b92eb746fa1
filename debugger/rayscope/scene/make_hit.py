"""Make this shot hit: the least change to one zone for which the shot counts and every other pin holds."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from rayscope.errors import InputError
from rayscope.hits.reaching import Reach, Way, counting_stretch, counts
from rayscope.hits.targets import targets
from rayscope.hits.trace import trace
from rayscope.hits.zone import Zone
from rayscope.progress import Progress, unwatched
from rayscope.rig.clip import Moment
from rayscope.scene.checking import shot_differences, shot_title
from rayscope.scene.model import Scene
from rayscope.scene.resolve import Setup
from rayscope.scene.zone_edits import with_replaced
from rayscope.values import figure, figures

_SPREADS = (0.0, 0.35, 0.1)
"""After all directions, the search narrows in round the best: by how much the next ones stray from it."""
_CHANGED = ("radius", "height", "size", "offset")
_MOST_NAMED = 3


@dataclass(frozen=True)
class MadeHit:
    scene: Scene
    before: Zone
    after: Zone
    distance: float
    """The farthest that any point of the zone's surface went."""
    avoided: str | None
    """The pin that a smaller change would have broken."""
    own_pin_breaks: bool
    """The shot is pinned to another result than the one that it has with this change."""

    @property
    def lines(self) -> list[str]:
        """What changed, with the old and the new values."""
        pairs = {key: (getattr(self.before, key), getattr(self.after, key)) for key in _CHANGED}
        changes = {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}
        verb = "Moved" if changes.keys() == {"offset"} else "Grew"
        return [
            f"{verb} {self.after.label} by {figure(self.distance, 3)}",
            *(
                f"{key}: {' → '.join(figures(np.ravel(each), 6) for each in pair)}"
                for key, pair in changes.items()
            ),
            *([f'Less would break the pin of "{self.avoided}"'] if self.avoided else []),
            *(["This shot's own pin needs renewing"] if self.own_pin_breaks else []),
        ]


def make_hit(
    setup: Setup, place: int, zone: Zone, moment: Moment | None = None, progress: Progress = unwatched
) -> MadeHit:
    """For the scene's shot at `place`, in its own pose, or else at `moment`, or else in the scene's.

    Pins that are broken already do not bind it. It raises, and names the cause, where no change will do.
    """
    shots, character = setup.scene.shots, setup.character
    shot = shots[place]
    if zone not in character.hittable:
        cause = "the bounds, which is never a hit" if zone.bounds else "on no bone of this skeleton"
        raise InputError(f"no shot can hit zone {zone.index}: it is {cause}")
    body = character.body(*(setup.moment(shot) if shot.has_own_pose or moment is None else moment))
    ray, options, row = shot.ray(), setup.options(shot), body.zones.index(zone)
    aim = targets(body, options)
    for gate in body.gates:
        if np.isnan(gate.solids.spans(ray.origin[None], ray.direction[None], ray.length)[0]).all():
            raise InputError(
                f"the shot misses {gate.name}, so the game would drop it whatever {zone.label} is"
            )
    if counts(aim, ray, row):
        raise InputError(f"the shot counts for {zone.label} already")
    if (stretch := counting_stretch(aim, ray, row)) is None:
        taker = max(trace(body, ray, options).hits, key=lambda hit: hit.damage).zone
        raise InputError(
            f"under the {aim.rule.name} rule {taker.label} takes this shot, wherever {zone.label} is"
        )

    pins = [at for at, each in enumerate(shots) if at != place and shot_differences(setup, each) == []]
    reach, broken = Reach(body, row, options, ray, aim.solids.take([row])), Counter[int]()
    best: tuple[Way, Zone] | None = None
    for done, spread in enumerate(_SPREADS):
        ways = reach.ways(stretch, best[0].direction if best else None, spread)
        for tried, way in enumerate(ways):
            progress((done + tried / len(ways)) / len(_SPREADS))
            if best and way.distance >= best[0].distance:
                break
            if (new := reach.changed(way)) is None:
                continue
            # The pin that is most often in the way is the quickest to rule a change out.
            changed, likeliest = _wearing(setup, new), sorted(pins, key=lambda at: -broken[at])
            if (pin := next((at for at in likeliest if shot_differences(changed, shots[at])), None)) is None:
                best = way, new
                break
            broken[pin] += 1
        if not (best and broken):
            break
    titles = [shot_title(shots[at], at) for at in broken]
    if best is None:
        named = " or ".join(f'"{title}"' for title in titles[:_MOST_NAMED]) + ", or others" * bool(
            titles[_MOST_NAMED:]
        )
        cause = (
            f"each way that was tried breaks the pin of {named}" if titles else "it cannot be made to count"
        )
        raise InputError(f"no move or growth of {zone.label} makes this shot hit: {cause}")
    way, new = best
    breaks = bool(shot_differences(_wearing(setup, new), shot))
    return MadeHit(with_replaced(setup, [new]), zone, new, way.distance, next(iter(titles), None), breaks)


def _wearing(setup: Setup, new: Zone) -> Setup:
    """Enough of a setup to judge shots by, and far quicker than resolving a scene."""
    zones = tuple(new if zone.index == new.index else zone for zone in setup.character.zones)
    return replace(setup, character=replace(setup.character, zones=zones))
