"""Reading bytes within a limit, and replacing a file so that a failure loses nothing."""

import hashlib
import os
import secrets
import shutil
from pathlib import Path

from rayscope.errors import InputError

MEGABYTE = 1 << 20
SIZE_LIMIT = 256 * MEGABYTE


def require_file(path: Path) -> int:
    """Its size. A folder, a pipe or a device is refused."""
    try:
        size = path.stat().st_size
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None
    if not path.is_file():
        raise InputError("this is not a file", path)
    return size


def read_bytes(path: Path, limit: int = SIZE_LIMIT) -> bytes:
    if (size := require_file(path)) > limit:
        raise InputError(f"{size / MEGABYTE:,.0f} MB is over the limit of {limit // MEGABYTE} MB", path)
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None


def digest(data: bytes) -> str:
    """Tells whether a file has changed since it was read."""
    return hashlib.sha256(data).hexdigest()


def same_file(one: Path, other: Path) -> bool:
    """Under any spelling, and through any link. Files that are not there yet are compared by name."""
    try:
        return one.samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot be made a folder: {error.strerror}", folder) from None


def replace_file(path: Path, data: bytes) -> None:
    """Write `data` whole or not at all. The file keeps its links, its owner and its permissions.

    A draft is written beside the file, and then takes its place in one step. That step would part
    the file from its hard links, or from an owner to whom the draft cannot be given, so such a file
    is written over instead. This trades the single step away: another program may briefly read half
    a file, and a power cut leaves the whole text only in the draft. Windows does not tell Python a
    file's owner, so there the draft keeps the owner and access list that its folder gives it.
    """
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".rayscope-{secrets.token_hex(4)}.tmp")
    try:
        # A rename would get past the read-only flag by which version control locks a file.
        if target.exists() and not (target.is_file() and target.stat().st_mode & 0o222):
            raise InputError("cannot be written: it is read-only, or not a file", path)
        draft.touch(exist_ok=False)
        try:
            can_take_its_place = not target.exists() or _made_like(draft, target)
            _write(draft, data)
            if can_take_its_place:
                draft.replace(target)
            else:
                _write_over(target, data, draft)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path) from None


def _made_like(draft: Path, target: Path) -> bool:
    """Gives the draft the target's owner and permissions. False if it still cannot stand in for it."""
    old, new = target.stat(), draft.stat()
    try:
        shutil.copystat(target, draft)
        if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
            shutil.chown(draft, old.st_uid, old.st_gid)
    except OSError:
        return False
    return old.st_nlink <= 1


def _write(path: Path, data: bytes) -> None:
    # The file is cut last, so that on a full disk it keeps the room that its old bytes need.
    with path.open("r+b") as stream:
        stream.write(data)
        stream.truncate()
        os.fsync(stream.fileno())


def _write_over(target: Path, data: bytes, draft: Path) -> None:
    """A failure puts the old bytes back. If that fails too, the draft is kept."""
    old = target.read_bytes()
    try:
        _write(target, data)
    except BaseException:
        try:
            if target.read_bytes() != old:
                _write(target, old)
        except OSError as error:
            kept = draft.rename(draft.with_suffix(".saved"))
            raise InputError(
                f"was only half written ({error.strerror}); all of it is in {kept}", target
            ) from None
        raise
