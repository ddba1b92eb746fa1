"""Long work off the UI thread. Only the newest request's result is delivered."""

import gc
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from PySide6.QtCore import QEventLoop, QObject, QTimer, Signal

from rayscope.errors import InputError
from rayscope.progress import Cancelled, Progress

Result = TypeVar("Result")

SETTLE_MS = 120
"""A wait before work that follows every edit, so that it takes no time from a drag."""

_POLL_MS = 10
_OVERDUE = 20
_UNNOTICED = 0.01
"""Seconds that the window may stand still, for work that is done by then."""
_pool = ThreadPoolExecutor(4, "rayscope")
_running: set[Future[Any]] = set()


class _Request:
    def __init__(self, work: Callable[[Progress], Any], deliver: Callable[[Any], None]) -> None:
        self._work, self.deliver = work, deliver
        self.share = 0.0
        self.wanted = True
        self.future: Future[Any] | None = None

    def begin(self) -> None:
        gc.disable()
        self.future = _pool.submit(self._work, self._progress)
        collect_garbage_here(self.future)

    def _progress(self, share: float) -> None:
        if not self.wanted:
            raise Cancelled
        self.share = share


def waited_for(work: Callable[[], Result]) -> Result:
    """The result of work that touches no widget. Events go on meanwhile, and may change anything."""
    gc.disable()
    with ThreadPoolExecutor(1, "rayscope") as own:
        collect_garbage_here(future := own.submit(work))
        if not wait([future], _UNNOTICED).done:
            loop, timer = QEventLoop(), QTimer(interval=_POLL_MS)
            timer.timeout.connect(loop.quit)
            timer.start()
            while not future.done() and loop.exec() == 0:
                pass
    return future.result()


def collect_garbage_here(until: Future[Any]) -> None:
    """Python collects garbage on whichever thread allocates, and a widget must die on the UI's."""
    if not _running:
        gc.disable()
        QTimer.singleShot(_POLL_MS, _collect_again_when_done)
    _running.add(until)


def _collect_again_when_done() -> None:
    """Runs on the UI thread, so that the overdue collection does too."""
    _running.difference_update([future for future in _running if future.done()])
    if _running:
        # The threads that watch a game run for hours. The oldest generation is slow to go through.
        counts, limits = gc.get_count(), gc.get_threshold()
        if counts[0] > _OVERDUE * limits[0]:
            gc.collect(2 if counts[2] > _OVERDUE * limits[2] else 1)
        QTimer.singleShot(_POLL_MS, _collect_again_when_done)
    else:
        gc.collect(0)
        gc.enable()


class Job(QObject):
    """One kind of long work. The work gets a `Progress`, and must touch no widget."""

    progressed = Signal(float)
    busy_changed = Signal(bool)
    failed = Signal(str)
    """The work met bad input."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._request: _Request | None = None
        self.failure: InputError | None = None
        """What the latest request ended with, if it met bad input."""
        self.was_cancelled = False
        """The latest request was stopped before it gave anything."""
        self.question: object = None
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._poll)

    @property
    def busy(self) -> bool:
        return self._request is not None

    def start(
        self, work: Callable[[Progress], Result], deliver: Callable[[Result], None], after_ms: int = 0
    ) -> None:
        """Cancels what is running. `deliver` gets the result on the UI thread."""
        if self._request:
            self._request.wanted = False
        self._request, self.failure, self.was_cancelled = _Request(work, deliver), None, False
        self._timer.start(after_ms)
        self.busy_changed.emit(True)

    def ask(
        self, question: object, work: Callable[[Progress], Result], deliver: Callable[[Result], None]
    ) -> bool:
        """`start` once edits have settled, unless this was the last question. True if it is a new one."""
        is_new, self.question = question != self.question, question
        if is_new:
            self.start(work, deliver, SETTLE_MS)
        return is_new

    def drop(self) -> None:
        """Cancels, and forgets the question, so that it is worked out when it is next asked."""
        self.question, self.was_cancelled = None, False
        self._end()

    def cancel(self) -> None:
        self.was_cancelled |= self.busy
        self._end()

    def _end(self) -> None:
        self.failure = None
        if self._request:
            self._request.wanted = False
            self._request = None
            self._timer.stop()
            self.busy_changed.emit(False)

    def _poll(self) -> None:
        request = self._request
        if request is None:
            return
        if request.future is None:
            request.begin()
            self._timer.start(_POLL_MS)
            return
        if not request.future.done():
            self.progressed.emit(request.share)
            return
        self._end()
        try:
            result = request.future.result()
        except InputError as error:
            self.failure = error
            self.failed.emit(str(error))
        else:
            request.deliver(result)


def any_busy(owner: QObject) -> bool:
    return any(job.busy for job in owner.findChildren(Job))
