"""What every table of a scene has in common."""

from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import asdict

Positive = Annotated[float, Meta(gt=0)]
NotNegative = Annotated[float, Meta(ge=0)]
Count = Annotated[int, Meta(ge=0)]
Expectation = dict[str, Any]
"""Any part of the matching command's JSON."""


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    """TOML has no null, so None is a key that was left out."""

    def given(self, *skipped: str) -> dict[str, Any]:
        """The keys that are set."""
        return {key: value for key, value in asdict(self).items() if value is not None and key not in skipped}
