import os
import socket
from contextlib import ExitStack

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from rayscope.errors import InputError
from rayscope.live.listener import LARGEST_MESSAGE, MOST_CONNECTIONS, Listener
from rayscope.live.sources import follow_files, read_pipe
from tests.live.feeding import new_watch, places, step_until
from tests.pong.game import Game, play

LOG = play(Game(rows=500, speed=400, faults=(("teleport", 400),)))
FOUND = [("teleport", LOG.struck[0])]


@pytest.fixture
def watch():
    watch = new_watch()
    yield watch
    watch.inbox.stopped.set()


@pytest.fixture
def listener(watch):
    listener = Listener(watch.inbox, 0, ["HTTPS://Game.example:443/"])
    yield listener
    listener.close()


def join(listener, path="", **named):
    return connect(listener.url + path, proxy=None, **named)


def samples(watch):
    return len(watch.latest.logs[0].recording.lines) if watch.latest else 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_pipe_may_be_cut_anywhere(watch, encoding):
    reading, writing = os.pipe()
    read_pipe(watch.inbox, reading)
    data = LOG.csv().replace("\n", "\r\n").encode(encoding)
    for start in range(0, len(data), 7001):
        os.write(writing, data[start : start + 7001])
        watch.step()
    os.close(writing)
    step_until(watch, lambda: watch.has_ended)
    os.close(reading)
    assert places(watch.latest.findings) == FOUND and samples(watch) == 500


def test_a_game_is_not_held_up_by_a_reader_that_has_stalled(watch, monkeypatch):
    monkeypatch.setattr("rayscope.live.stream.MOST_LINES", 2000)
    monkeypatch.setattr("rayscope.live.stream.PATIENCE", 0.1)
    reading, writing = os.pipe()
    read_pipe(watch.inbox, reading)
    # This is many times what a pipe holds, and nothing is diagnosed until all of it is written.
    with os.fdopen(writing, "w") as game:
        game.writelines(f"t={row / 60} x={row} y={row}\n" for row in range(40_000))
    step_until(watch, lambda: watch.has_ended)
    os.close(reading)
    assert watch.streams[0].count == 40_000 and watch.streams[0].dropped > 30_000


def test_a_file_is_followed_as_it_grows_and_when_it_is_begun_anew(watch, tmp_path):
    path, text = tmp_path / "match.csv", LOG.csv()
    path.write_text(text[:5000])
    follow_files(watch.inbox, [path])
    step_until(watch, lambda: samples(watch) == text[:5000].count("\n") - 1)
    with path.open("a") as file:
        file.write(text[5000:])
    step_until(watch, lambda: samples(watch) == 500)
    path.write_text(play(Game(seed=2, rows=700)).csv())
    step_until(watch, lambda: samples(watch) == 700)
    assert places(each.finding for each in watch.found) == FOUND and not watch.latest.findings


@pytest.mark.parametrize(
    "origin", [None, "http://localhost:5173", "https://127.0.0.1", "http://[::1]:80", "https://game.example"]
)
def test_programs_local_pages_and_allowed_origins_connect(watch, listener, origin):
    with join(listener, origin=origin) as game:
        game.send("x=1 y=2")
    step_until(watch, lambda: samples(watch) == 1)


@pytest.mark.parametrize(
    "origin", ["null", "https://other.example", "http://localhost.other.example", "http://game.example"]
)
def test_any_other_origin_gets_403(watch, listener, origin):
    with pytest.raises(InvalidStatus, match="403"):
        join(listener, origin=origin)
    assert origin in watch.inbox.notices["origin"]


def test_it_is_on_the_loopback_alone_and_a_port_in_use_is_named(watch, listener):
    assert listener._socket.getsockname()[0] == "127.0.0.1"
    with pytest.raises(InputError, match=f"cannot listen on port {listener.port}: .*in use"):
        Listener(watch.inbox, listener.port)
    with pytest.raises(InputError, match="not an origin"):
        Listener(watch.inbox, 0, ["*"])
    with join(listener):
        listener.close()
    Listener(new_watch().inbox, listener.port).close()


def test_bad_clients_do_not_keep_a_game_out(watch, listener):
    with socket.create_connection(("127.0.0.1", listener.port)) as plain:
        plain.sendall(b"\xff\0 no handshake\r\n\r\n")
    with join(listener) as large, pytest.raises(ConnectionClosed, match="1009"):
        large.send("x" * (LARGEST_MESSAGE + 1))
        large.recv(5)
    step_until(watch, lambda: "large" in watch.inbox.notices)
    stack = ExitStack()
    crowd = [stack.enter_context(join(listener)) for _ in range(MOST_CONNECTIONS)]
    with pytest.raises(InvalidStatus, match="503"):
        join(listener)
    crowd[0].send(b"\xff\xfe{[" * 1000)
    for line in LOG.csv().splitlines():
        crowd[1].send(line)
    stack.close()
    step_until(watch, lambda: watch.has_ended and samples(watch) == 500)
    assert places(watch.latest.findings) == FOUND


def test_rows_that_go_on_after_a_reconnect_keep_their_header(watch, listener):
    lines = LOG.csv().splitlines()
    for part, count in ((lines[:101], 100), (lines[101:], 400)):
        with join(listener) as game:
            game.send("\n".join(part))
        step_until(watch, lambda count=count: watch.has_ended and samples(watch) == count)
    assert watch.latest.logs[0].recording.fields.x == "ball_x"
    assert places(watch.latest.findings) == [("teleport", LOG.struck[0] - 100)]
