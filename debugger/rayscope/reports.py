"""A report is a typed struct. The command prints it as JSON, and the API gives it as dicts and lists."""

from typing import Any

import msgspec


def plain(report: msgspec.Struct) -> dict[str, Any]:
    values: dict[str, Any] = msgspec.to_builtins(report)
    return values
