"""Killing Floor's `IsHeadShot`, with every number that it works through."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from rayscope.errors import InputError
from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import Floats, vec3
from rayscope.hits.actor import Branch, HeadCheck, HeadSphere
from rayscope.hits.character import Body, Character
from rayscope.hits.options import TraceOptions
from rayscope.values import Vec3, decimals_for, figure, figures

if TYPE_CHECKING:
    from rayscope.games.unreal2.pawn import Pawn

MELEE_SCALE = 1.25


def segment_length(actor: "Pawn") -> float:
    return 2 * actor.collision_height + 2 * actor.collision_radius


def head_sphere(actor: "Pawn", body: Body, options: TraceOptions) -> HeadSphere | str:
    """The sphere that the check tests, or the reason why there is none."""
    character = body.character
    if options.decapitated:
        return "The body is decapitated"
    if not actor.head_bone:
        return "The class has no HeadBone"
    if not actor.checks_head:
        return "This game never asks for the head check"
    scales = [actor.head_scale, options.additional_scale]
    names = "HeadRadius · HeadScale · A"
    if options.online:
        centre = character.on_actor(actor.online_offset)
        placed = f"location + OnlineHeadshotOffset = ({_n(character.location)}) + ({_n(actor.online_offset)})"
        scales.append(actor.online_scale)
        names += " · OnlineHeadshotScale"
    elif not (anchor := character.anchors[actor.bones[0]]):
        return f'The skeleton has no bone "{actor.bones[0]}"'
    elif actor.head_point:
        centre, placed = body.pose.frame(anchor)[0], "the origin of HeadHitPointName"
    else:
        origin, axes = body.pose.frame(anchor)
        centre = origin + axes[:, 0] * actor.head_height * np.prod(scales)
        rise = _product(actor.head_height, *scales)
        placed = f"bone + X · HeadHeight · HeadScale · A = ({_n(origin)}) + X · {rise}"
    radius = actor.head_radius * float(np.prod(scales))
    steps = (
        ("Centre", f"{placed} = ({_n(centre)})"),
        ("Threshold", f"({names})² = ({_product(actor.head_radius, *scales)})² = {figure(radius**2)}"),
    )
    return HeadSphere(centre, radius, steps)


def check_head(actor: "Pawn", body: Body, shot: Ray, options: TraceOptions) -> HeadCheck:
    """The check itself, with `Loc` at the ray's origin. The ray's own length plays no part."""
    sphere = head_sphere(actor, body, options)
    if isinstance(sphere, str):
        return HeadCheck(None, (("Result", f"{sphere}: no head shot"),))
    length = segment_length(actor)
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


def check_shot(actor: "Pawn", body: Body, ray: Ray, options: TraceOptions) -> HeadCheck:
    """The check as the game runs it: from where the ray first meets a collision cylinder."""
    collision = actor.collision(body.character)
    entries, _ = collision.spans(ray.origin[None], ray.direction[None], ray.length)
    if not np.isnan(entries).all():
        loc = ray.at(np.nanmin(entries))
        at_loc = Ray(loc, ray.direction)
        check = check_head(actor, body, at_loc, options)
        steps = (("Loc", f"where the shot meets the collision = ({_n(loc)})"), *check.steps)
        if check.hit or check.sphere is None or check.distance_squared is None:
            return replace(check, steps=steps)
        outside = figure(math.sqrt(check.distance_squared) - check.sphere.radius, 3)
        why_not = f"{outside} outside the " + ("online sphere" if options.online else "head's sphere")
        if options.online and check_head(actor, body, at_loc, replace(options, online=False)).hit:
            why_not += ", though it hits offline"
        return replace(check, steps=steps, why_not=why_not)
    cause = "The shot misses the collision" if len(collision) else "The class has no collision cylinder"
    skipped = ("Not checked", f"{cause}, so the game never checks the head")
    sphere = head_sphere(actor, body, options)
    if isinstance(sphere, str):
        return HeadCheck(None, (skipped,), checked=False)
    nearest = ray.at(ray.nearest(sphere.centre))
    distance_squared = float(np.sum((sphere.centre - nearest) ** 2))
    passing = f"distance² from the ray = {figure(distance_squared)}, against {figure(sphere.radius**2)}"
    steps = (*sphere.steps, ("Distance", passing), skipped)
    return HeadCheck(
        sphere, steps, False, None, nearest, distance_squared, why_not=cause[0].lower() + cause[1:]
    )


def online_offset_for(actor: "Pawn", character: Character, head: Floats) -> Vec3:
    """The `OnlineHeadshotOffset` that centres the online sphere on a point, unless it is unsafe."""
    if character.misfit:
        raise InputError(character.misfit)
    offset = ((head - character.location) @ character.rig.actor_axes).round(
        decimals_for(actor.head_radius, 2)
    )
    if character.rig.stand_in:
        # It stands straight, so it cannot tell how far the real body leans.
        offset[:2] = actor.online_offset[:2]
    # A head may lean out of the collision and still be checked, but not one above or below all of it.
    up, collision = character.rig.up_vector, actor.collision(character)
    heights = np.abs((collision.centres - character.on_actor(offset)) @ up)
    if not (heights <= collision.sizes[:, 0]).any():
        raise InputError("at the head's height there is no collision, so no level shot is checked there")
    return vec3(offset)


def _n(vector: Floats | tuple[float, ...]) -> str:
    return figures((round(part, 3) for part in vector), 4)


def _product(*factors: float) -> str:
    return " · ".join(map(figure, factors))
