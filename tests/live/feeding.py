"""Feeds a watch by hand, and reads what it announces."""

import time

from rayscope.live.inbox import Inbox
from rayscope.live.watch import Watch
from rayscope.scene.log import LogSettings


def new_watch(**settings):
    return Watch(Inbox(), LogSettings(**settings))


def feed(watch, stream, text, lines_a_step=50):
    """Each announced finding, with how many lines had been sent by then."""
    lines, told = text.splitlines(keepends=True), []
    for start in range(0, len(lines), lines_a_step):
        stream.add("".join(lines[start : start + lines_a_step]))
        told += [(found.finding, stream.count) for found in watch.step()]
        while watch.is_behind:
            told += [(found.finding, stream.count) for found in watch.step()]
    return told


def step_until(watch, condition, seconds=20):
    deadline = time.monotonic() + seconds
    while watch.step() is not None and not condition():
        assert time.monotonic() < deadline, watch.inbox.notices
        time.sleep(0.005)


def places(findings):
    return [(finding.kind, finding.line) for finding in findings]
