"""Running the user's program, within limits of time and output."""

import os
import subprocess
import time
from collections.abc import Sequence
from tempfile import TemporaryFile
from typing import IO

from rayscope.errors import InputError
from rayscope.pong.verify_children import running
from rayscope.progress import Progress
from rayscope.values import require_positive

TIMEOUT = 10.0
OUTPUT_LIMIT = 8 << 20
_POLL_SECONDS = 0.01
_QUOTED_ERROR_BYTES = 1000


def run_command(command: Sequence[str], given: str, timeout: float, progress: Progress) -> str:
    """What `command` prints when it reads `given`. Neither it nor its children outlive the call."""
    if not command:
        raise InputError("give the command to test, as in: rayscope verify -- node ball.js")
    require_positive("timeout", timeout)
    program = command[0]
    # Files, unlike pipes, never block either side, whatever order the program reads and writes in.
    with TemporaryFile() as stdin, TemporaryFile() as stdout, TemporaryFile() as stderr:
        stdin.write(given.encode())
        stdin.seek(0)
        try:
            with running(command, stdin=stdin, stdout=stdout, stderr=stderr) as process:
                _wait(process, program, (stdout, stderr), timeout, progress)
        except FileNotFoundError:
            hint = "; give each word as its own argument, without quotes" if " " in program else ""
            raise InputError(f'the command "{program}" was not found{hint}') from None
        except OSError as error:
            raise InputError(f'the command "{program}" cannot be run: {error.strerror}') from None
        if status := process.returncode:
            stderr.seek(max(_size(stderr) - _QUOTED_ERROR_BYTES, 0))
            said = stderr.read().decode(errors="replace").strip()
            # Python's heading would make the program's failure look like ours.
            said = said.replace("Traceback (most recent call last):", f"In {program}:")
            ending = f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"
            raise InputError(f"{program} {ending}{':' if said else ''}", details=said)
        stdout.seek(0)
        return stdout.read().decode("utf-8-sig", errors="replace")


def _wait(
    process: subprocess.Popen[bytes],
    program: str,
    outputs: Sequence[IO[bytes]],
    timeout: float,
    progress: Progress,
) -> None:
    start = time.monotonic()
    while True:
        finished = process.poll() is not None
        if max(map(_size, outputs)) > OUTPUT_LIMIT:
            raise InputError(f"{program} printed over {OUTPUT_LIMIT >> 20} MB, and was stopped")
        if finished:
            return
        if (elapsed := time.monotonic() - start) > timeout:
            raise InputError(
                f"{program} did not finish within {timeout:g} s, and was stopped; "
                "it must exit when its input ends"
            )
        progress(elapsed / timeout)
        time.sleep(_POLL_SECONDS)


def _size(stream: IO[bytes]) -> int:
    return os.fstat(stream.fileno()).st_size
