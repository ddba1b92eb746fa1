"""A WebSocket on this machine alone. A message is a line of a log, and is never anything but data."""

import asyncio
import logging
import os
import re
import socket
import threading
from collections.abc import Sequence
from http import HTTPStatus

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response

from rayscope.errors import InputError
from rayscope.live.inbox import Inbox
from rayscope.live.stream import Role, Stream

HOST = "127.0.0.1"
MOST_CONNECTIONS = 8
LARGEST_MESSAGE = 1 << 18
"""Bytes."""
_LOCAL_PAGE = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?")
_ORIGIN = re.compile(r"null|file://|[a-z][a-z\d+.-]*://[^\s/*?#]+")
_INDENTED = re.compile(r"\r?\n(?=[ \t]|[\]}]\s*$)")
_CELLS = re.compile(r"[^,;\t|]")
_BURST, _BREATH = 100, 0.004
"""After so many messages a connection rests for so many seconds, which leaves a flood's host its share."""
_ROLES: dict[str, Role] = {"server": "server", "client": "client"}
_SILENT = logging.Logger("rayscope.listener", logging.CRITICAL + 1)


def origin_named(text: str) -> str:
    """An origin as a browser sends it."""
    origin = text.strip().lower()
    origin = origin if origin == "file://" else origin.removesuffix("/")
    if not _ORIGIN.fullmatch(origin):
        raise InputError(f'"{text}" is not an origin, such as https://example.com or http://192.168.1.5:3000')
    return re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", origin)


class Listener:
    """Listens from the moment it is made, on its own thread, until the inbox is stopped."""

    def __init__(self, inbox: Inbox, port: int, origins: Sequence[str] = ()) -> None:
        """Port 0 takes any that is free."""
        self._inbox = inbox
        self.origins = {origin_named(origin) for origin in origins}
        """Those allowed besides pages on localhost."""
        self.refused: str | None = None
        """The latest origin that was not."""
        self._connections: set[ServerConnection] = set()
        try:
            self._socket = socket.create_server((HOST, port))
        except OSError as error:
            why = os.strerror(error.errno or 0).lower()
            raise InputError(f"cannot listen on port {port}: {why}; choose another port") from None
        self.port: int = self._socket.getsockname()[1]
        self._thread = threading.Thread(
            target=lambda: asyncio.run(self._serve()), name="rayscope listener", daemon=True
        )
        self._thread.start()

    @property
    def url(self) -> str:
        return f"ws://{HOST}:{self.port}"

    def allow(self, origin: str) -> None:
        self.origins.add(origin)
        self.refused = None
        self._inbox.withdraw("origin")

    def close(self) -> None:
        """Stops the inbox, and returns once the port is free."""
        self._inbox.stopped.set()
        self._thread.join(1)

    async def _serve(self) -> None:
        server = await serve(
            self._receive,
            sock=self._socket,
            process_request=self._admit,
            max_size=LARGEST_MESSAGE,
            compression=None,
            # A game that stands at a breakpoint answers no ping.
            ping_interval=None,
            open_timeout=5,
            close_timeout=0.2,
            server_header=None,
            logger=_SILENT,
        )
        while not self._inbox.stopped.is_set():
            await asyncio.sleep(0.02)
        server.close()
        if self._connections:
            await asyncio.wait([asyncio.create_task(server.wait_closed())], timeout=0.3)
        await asyncio.sleep(0)

    def _admit(self, connection: ServerConnection, request: Request) -> Response | None:
        for origin in request.headers.get_all("Origin"):
            if origin not in self.origins and not _LOCAL_PAGE.fullmatch(origin):
                self.refused = origin = origin[:200]
                is_file = origin in ("null", "file://")
                what = "a page that was opened as a file, and not from localhost," if is_file else "a page"
                self._inbox.note("origin", f"{what} was refused: its origin, {origin}, is not allowed")
                return connection.respond(HTTPStatus.FORBIDDEN, "This origin is not allowed.\n")
        if len(self._connections) >= MOST_CONNECTIONS:
            self._inbox.note("full", f"a connection was refused: {MOST_CONNECTIONS} are open already")
            return connection.respond(HTTPStatus.SERVICE_UNAVAILABLE, "Too many connections.\n")
        return None

    async def _receive(self, connection: ServerConnection) -> None:
        if len(self._connections) >= MOST_CONNECTIONS:
            return
        self._connections.add(connection)
        role = _ROLES.get(connection.request.path.strip("/")) if connection.request else None
        stream: Stream | None = None
        count = 0
        try:
            while True:
                text = _as_lines((await connection.recv(decode=False)).decode("utf-8-sig", "replace"))
                if stream is None:
                    stream = self._inbox.open(role or "game", role)
                    text = self._missing_header(text) + text
                stream.add(text)
                count += 1 + len(text) // 1000
                while count >= _BURST or stream.is_flooded:
                    count = 0
                    await asyncio.sleep(_BREATH)
        except ConnectionClosed as closed:
            if closed.sent and closed.sent.code == CloseCode.MESSAGE_TOO_BIG and not closed.rcvd_then_sent:
                cause = f"a connection was closed: it sent a message of over {LARGEST_MESSAGE:,} bytes"
                self._inbox.note("large", cause)
        finally:
            self._connections.discard(connection)
            if stream:
                stream.close()

    def _missing_header(self, text: str) -> str:
        """The last table's, if a new connection starts with a row of as many cells."""
        header, row = self._inbox.header, text.partition("\n")[0]
        fits = _CELLS.sub("", row) in (_CELLS.sub("", line) or None for line in header.split("\n"))
        return header if fits and re.match(r"[-+.]?\d", row) else ""


def _as_lines(message: str) -> str:
    """JSON that was printed with indents is still one line."""
    if message.startswith(("{", "[")):
        message = _INDENTED.sub("", message)
    return message if message.endswith("\n") else message + "\n"
