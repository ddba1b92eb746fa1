"""Starting a program so that it can be stopped together with all that it starts."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

if sys.platform == "win32":
    import ctypes
    from ctypes.wintypes import HANDLE

    _CREATE_SUSPENDED = 0x4

    @contextmanager
    def running(command: Sequence[str], **streams: Any) -> Iterator[subprocess.Popen[bytes]]:
        """In a job, which holds even the children whose parent has exited."""
        # By itself Windows finds only an .exe, and npx, yarn and gradlew are .cmd or .bat files.
        folder, name = os.path.split(command[0])
        program = shutil.which(name, path=folder or None) or command[0]
        # It is held until it is in the job, so that no child starts outside.
        process = subprocess.Popen([program, *command[1:]], creationflags=_CREATE_SUSPENDED, **streams)
        kernel, handle = ctypes.WinDLL("kernel32"), HANDLE(process._handle)  # type: ignore[attr-defined]
        kernel.CreateJobObjectW.restype = HANDLE
        job = HANDLE(kernel.CreateJobObjectW(None, None))
        try:
            kernel.AssignProcessToJobObject(job, handle)
            ctypes.WinDLL("ntdll").NtResumeProcess(handle)
            yield process
        finally:
            kernel.TerminateJobObject(job, 1)
            kernel.CloseHandle(job)
            process.kill()
            process.wait()

else:

    @contextmanager
    def running(command: Sequence[str], **streams: Any) -> Iterator[subprocess.Popen[bytes]]:
        """In a process group of its own."""
        process = subprocess.Popen(command, start_new_session=True, **streams)
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
