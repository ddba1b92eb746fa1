"""Long drawing for a user's window, in a process of its own.

That process has the pinned, offscreen Qt of the commands. So the window stays usable and keeps its
theme and playhead, and the result has the bytes that a command would give.
"""

import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from rayscope.errors import InputError
from rayscope.progress import Progress, part_of
from rayscope.scene.opening import Opened
from rayscope_ui.capture.take import Take
from rayscope_ui.qt_setup import pin_environment

if TYPE_CHECKING:
    from rayscope_ui.capture.findings import AnyFinding

Work = Callable[[Progress], bytes]

_POLL_SECONDS = 0.05
_MOST_DETAILS = 4000


def in_own_process(work: Work, progress: Progress) -> bytes:
    """`work` is one of this module's functions, with its arguments. Cancelling ends the process."""
    with tempfile.TemporaryDirectory(prefix="rayscope-") as name:
        folder = Path(name)
        (folder / "work").write_bytes(pickle.dumps(work))
        (folder / "share").write_bytes(b"\0")
        # With -P, no file in the user's folder is imported in a library's place.
        command = [sys.executable, "-P", "-m", __name__, name]
        with (folder / "errors").open("wb") as errors:
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=errors, stderr=errors)
        with process:
            try:
                while process.returncode is None:
                    progress((folder / "share").read_bytes()[0] / 255)
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(_POLL_SECONDS)
            finally:
                process.kill()
        if (folder / "refusal").exists():
            raise InputError((folder / "refusal").read_text("utf-8", "replace"))
        if not (folder / "done").exists():
            details = (folder / "errors").read_text("utf-8", "replace")[-_MOST_DETAILS:]
            raise InputError(f"the drawing stopped with status {process.returncode}", details=details)
        return (folder / "done").read_bytes()


def character_report(opened: Opened, progress: Progress) -> bytes:
    from rayscope.scene.sharing.survey import survey
    from rayscope_ui.capture.report.character import character_page

    result = survey(opened, opened.setup(), progress=part_of(progress, 0, 0.75))
    return character_page(result, part_of(progress, 0.75, 1))


def animation(
    opened: Opened,
    size: tuple[int, int],
    theme: Literal["light", "dark"],
    take: Take,
    finding: "AnyFinding | None",
    progress: Progress,
) -> bytes:
    from rayscope_ui.capture.animation import record
    from rayscope_ui.capture.findings import show_finding
    from rayscope_ui.capture.screenshot import disposing, go_to, pinned_window

    with disposing(pinned_window(theme=theme)) as window:
        window.document.load(opened)
        window.resize(*size)
        go_to(window, take.view, None, None, None)
        if finding:
            show_finding(window, finding)
        return record(window, take, finding, progress).data


def _serve(folder: Path) -> None:
    pin_environment()
    work: Work = pickle.loads((folder / "work").read_bytes())
    with (folder / "share").open("r+b", buffering=0) as file:

        def progress(share: float) -> None:
            file.seek(0)
            file.write(bytes([round(255 * min(max(share, 0), 1))]))

        try:
            (folder / "result").write_bytes(work(progress))
            (folder / "result").rename(folder / "done")
        except InputError as error:
            (folder / "refusal").write_text(str(error), "utf-8", "replace")


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
