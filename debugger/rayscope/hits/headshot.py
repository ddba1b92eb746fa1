"""Killing Floor's `IsHeadShot`, with every number that it works through."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import Floats
from rayscope.hits.character import Body
from rayscope.hits.options import TraceOptions
from rayscope.values import figure, figures

Branch = Literal["behind", "along", "beyond"]


@dataclass(frozen=True, eq=False)
class HeadSphere:
    centre: Floats
    radius: float
    steps: tuple[tuple[str, str], ...]
    """How the centre and the threshold came about: a title and its arithmetic."""


@dataclass(frozen=True, eq=False)
class HeadCheck:
    sphere: HeadSphere | None
    """None when the check ends at its first step."""
    steps: tuple[tuple[str, str], ...]
    checked: bool = True
    """False when the shot misses the collision cylinders, so that the game never asks."""
    segment: tuple[Floats, Floats] | None = None
    """From `Loc` to `Loc` + R."""
    nearest: Floats | None = None
    """The point from which the distance to the centre is measured."""
    distance_squared: float | None = None
    branch: Branch | None = None
    hit: bool = False

    @property
    def verdict(self) -> str:
        return "head shot" if self.hit else "no head shot" if self.checked else "head not checked"

    def report(self) -> dict[str, Any]:
        """The JSON of `headshot`."""
        return {
            "hit": self.hit,
            "centre": self.sphere.centre.tolist() if self.sphere else None,
            "distance_squared": self.distance_squared,
            "threshold": self.sphere.radius**2 if self.sphere else None,
            "branch": self.branch,
        }


def head_sphere(body: Body, options: TraceOptions) -> HeadSphere | str:
    """The sphere that the check tests, or the reason why there is none."""
    character, actor = body.character, body.character.actor
    if options.decapitated:
        return "The body is decapitated"
    if not actor.head_bone:
        return "The class has no HeadBone"
    scales = [actor.head_scale, options.additional_scale]
    names = "HeadRadius · HeadScale · A"
    if options.online:
        centre = character.on_actor(actor.online_offset)
        placed = f"location + OnlineHeadshotOffset = ({_n(character.location)}) + ({_n(actor.online_offset)})"
        scales.append(actor.online_scale)
        names += " · OnlineHeadshotScale"
    elif anchor := character.anchors[actor.head_bone]:
        origin, axes = body.pose.frame(anchor)
        centre = origin + axes[:, 0] * actor.head_height * np.prod(scales)
        rise = _product(actor.head_height, *scales)
        placed = f"bone + X · HeadHeight · HeadScale · A = ({_n(origin)}) + X · {rise}"
    else:
        return f'The skeleton has no bone "{actor.head_bone}"'
    radius = actor.head_radius * float(np.prod(scales))
    steps = (
        ("Centre", f"{placed} = ({_n(centre)})"),
        ("Threshold", f"({names})² = ({_product(actor.head_radius, *scales)})² = {figure(radius**2)}"),
    )
    return HeadSphere(centre, radius, steps)


def check_head(body: Body, shot: Ray, options: TraceOptions) -> HeadCheck:
    """The check itself, with `Loc` at the ray's origin. The ray's own length plays no part."""
    sphere = head_sphere(body, options)
    if isinstance(sphere, str):
        return HeadCheck(None, (("Result", f"{sphere}: no head shot"),))
    actor = body.character.actor
    length = 2 * actor.collision_height + 2 * actor.collision_radius
    reach, to_centre = shot.direction * length, sphere.centre - shot.origin
    along, reach_squared = float(reach @ to_centre), length * length
    branch: Branch
    if along <= 0:
        branch, share, why = "behind", 0.0, f"R·D = {figure(along)} ≤ 0, so D stays"
    elif along < reach_squared:
        branch, share = "along", along / reach_squared
        why = f"0 < R·D = {figure(along)} < R·R = {figure(reach_squared)}, so D −= R · {figure(share)}"
    else:
        branch, share, why = (
            "beyond",
            1.0,
            f"R·D = {figure(along)} ≥ R·R = {figure(reach_squared)}, so D −= R",
        )
    left = to_centre - reach * share
    distance_squared, threshold = float(left @ left), sphere.radius**2
    hit = distance_squared < threshold
    comparison = f"{figure(distance_squared)} {'<' if hit else '≥'} {figure(threshold)}"
    sizes = f"2 · {figure(actor.collision_height)} + 2 · {figure(actor.collision_radius)}"
    steps = (
        *sphere.steps,
        ("Segment", f"R = Ray · ({sizes}) = ({_n(reach)});  D = centre − Loc = ({_n(to_centre)})"),
        (f"Branch: {branch}", f"{why} → D = ({_n(left)})"),
        ("Result", f"D·D = {comparison}: {'head shot' if hit else 'no head shot'}"),
    )
    segment = shot.origin, shot.origin + reach
    return HeadCheck(sphere, steps, True, segment, shot.origin + reach * share, distance_squared, branch, hit)


def check_shot(body: Body, ray: Ray, options: TraceOptions) -> HeadCheck:
    """The check as the game runs it: from where the ray first meets a collision cylinder."""
    collision = body.character.collision
    entries, _ = collision.spans(ray.origin[None], ray.direction[None], ray.length)
    if not np.isnan(entries).all():
        loc = ray.at(np.nanmin(entries))
        check = check_head(body, Ray(loc, ray.direction), options)
        return replace(
            check, steps=(("Loc", f"where the shot meets the collision = ({_n(loc)})"), *check.steps)
        )
    cause = "The shot misses the collision" if len(collision) else "The class has no collision cylinder"
    skipped = ("Not checked", f"{cause}, so the game never checks the head")
    sphere = head_sphere(body, options)
    if isinstance(sphere, str):
        return HeadCheck(None, (skipped,), checked=False)
    nearest = ray.at(ray.nearest(sphere.centre))
    distance_squared = float(np.sum((sphere.centre - nearest) ** 2))
    passing = f"distance² from the ray = {figure(distance_squared)}, against {figure(sphere.radius**2)}"
    steps = (*sphere.steps, ("Distance", passing), skipped)
    return HeadCheck(sphere, steps, False, None, nearest, distance_squared)


def _n(vector: Floats | tuple[float, ...]) -> str:
    return figures((round(part, 3) for part in vector), 4)


def _product(*factors: float) -> str:
    return " · ".join(map(figure, factors))
