"""What the user asks of a fit, within what the target can hold."""

from dataclasses import dataclass, replace
from typing import Self

from rayscope.errors import InputError, choices, place_of
from rayscope.geometry.shapes import SHAPES
from rayscope.hits.zone import Limits, Zone, ZoneFormat

USUAL_MOST = 20
MOST_FITTED = 100
"""Zones in one fit."""


@dataclass(frozen=True, kw_only=True)
class FitOptions:
    shapes: tuple[str, ...] | None = None
    """None: all that the target can hold. A zone that is refitted then keeps its own."""
    max_zones: int | None = None
    """None: `USUAL_MOST` on a mesh, and as many as a bare skeleton needs."""
    generosity: float = 0.0
    """From −1, which gives up the character's edges to stay out of the air, to 1, which does the reverse."""
    compiler: str | None = None
    """One of the format's `compilers`. None: whichever can take the most."""

    def __post_init__(self) -> None:
        if self.max_zones is not None and not 1 <= self.max_zones <= MOST_FITTED:
            raise InputError(f"the most zones must be 1 to {MOST_FITTED}, not {self.max_zones}")
        if not -1 <= self.generosity <= 1:
            raise InputError(f"generosity must be -1 to 1, not {self.generosity:g}")
        if self.shapes is not None and not self.shapes:
            raise InputError("choose at least one shape")
        for name in self.shapes or ():
            if name not in SHAPES:
                raise InputError(f'there is no shape "{name}"{choices(name, list(SHAPES), "shapes")}')

    def within(self, form: ZoneFormat) -> Self:
        """Without the compiler and the shapes that this format does not have."""
        compiler = self.compiler if self.compiler in form.compilers else None
        held = [shape.name for shape in limits_of(form, compiler).shapes]
        shapes = tuple(name for name in self.shapes or () if name in held)
        return replace(self, compiler=compiler, shapes=shapes or None)

    def limits(self, form: ZoneFormat, refitted: Zone | None = None) -> Limits:
        """Raises if a shape is asked for that the target cannot hold."""
        held, target = limits_of(form, self.compiler), self.compiler or "these files"
        names = [shape.name for shape in held.shapes]
        for name in self.shapes or ():
            if name not in names:
                raise InputError(f"{target} cannot hold a {name}, only a {' or a '.join(names)}")
        wanted = self.shapes or ([refitted.shape] if refitted and refitted.shape in names else names)
        return Limits(tuple(each for each in held.shapes if each.name in wanted), held.turns)


def limits_of(form: ZoneFormat, compiler: str | None) -> Limits:
    if compiler is None:
        return Limits(form.shapes, form.turns)
    names = list(form.compilers)
    if (place := place_of(compiler, names)) is None:
        hint = choices(compiler, names, "compilers") if names else ": no compiler reads these files' zones"
        raise InputError(f'there is no compiler "{compiler}"{hint}')
    return form.compilers[names[place]]
