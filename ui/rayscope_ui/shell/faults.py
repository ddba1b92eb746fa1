"""Exceptions in the methods that Qt calls, kept out of Qt.

PySide leaves such an exception pending while Qt goes on. Each further method that Qt then looks up
loses a reference, until it is freed and the program crashes, at once or much later.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from PySide6.QtCore import QObject

_WHEN_FAILED = {"event": False, "eventFilter": False, "paint": None, "data": None, "headerData": None}
"""What Qt is answered by a method that raised. It also calls those named `…Event`, which give nothing."""

_guarded: set[type] = set()


def guard_handlers(base: type[QObject] = QObject) -> None:
    """Sends the exceptions of Rayscope's handlers to `sys.excepthook`.

    Call it between importing a class and making its first object, since PySide remembers the methods.
    """
    for each in base.__subclasses__():
        if each.__module__.startswith("rayscope_ui.") and each not in _guarded:
            _guarded.add(each)
            for name, method in list(vars(each).items()):
                if name.endswith("Event") or name in _WHEN_FAILED:
                    setattr(each, name, _reporting(method, _WHEN_FAILED.get(name)))
        guard_handlers(each)


def _reporting(method: Callable[..., Any], when_failed: object) -> Callable[..., Any]:
    @wraps(method)
    def handler(*arguments: Any, **named: Any) -> Any:
        try:
            return method(*arguments, **named)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            return when_failed

    return handler


@contextmanager
def raising_faults() -> Iterator[None]:
    """Raises the first exception of a handler or slot, so that no test passes on a half-drawn window."""
    faults: list[BaseException] = []
    hook, sys.excepthook = sys.excepthook, lambda _kind, error, _trace: faults.append(error)
    try:
        yield
    finally:
        sys.excepthook = hook
        if faults:
            raise faults[0]
