"""Rayscope's Python API. Results are the JSON of the command of the same name, as dicts and lists."""

import importlib
from typing import TYPE_CHECKING, Any

from rayscope.errors import InputError

if TYPE_CHECKING:
    from rayscope.api import Target, analyze, check, load, predict

__all__ = ["InputError", "Target", "analyze", "check", "load", "predict"]


def __getattr__(name: str) -> Any:
    # Every command imports this package, and should not pay for the whole engine.
    if name in __all__:
        return getattr(importlib.import_module("rayscope.api"), name)
    raise AttributeError(f"module 'rayscope' has no attribute {name!r}")
